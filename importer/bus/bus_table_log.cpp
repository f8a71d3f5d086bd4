// A table with a row for each bus cycle, or for each sample of a logic analyser.

#include <algorithm>
#include <charconv>

#include "importer/bus/capture.hpp"
#include "importer/csv_cells.hpp"
#include "importer/fields.hpp"

namespace latchtrace::logs {

namespace {

struct BusHeader {
  char separator = ',';
  bool is_a_row = false;  // its names are positions, or stand before each value as "ab=0810"
  std::vector<NamedSignal> signals;
  std::optional<std::size_t> time_column;
  bool has_pc = false;
};

// Blanks separate the cells where nothing else does.
void split_bus_row(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  Scanner scanner(trimmed(line));
  do {
    cells.push_back(read_csv_cell(separator == ' ' ? scanner.skip_blanks() : scanner, separator));
  } while (scanner.take(separator));
}

// Where the name before a value ends; npos if there is none.
std::size_t end_of_name(std::string_view cell) {
  return cell.ends_with(']') || cell.empty() || !is_letter(cell[0]) ? std::string_view::npos
                                                                    : cell.find_first_of("=:");
}

BusHeader read_bus_header(std::string_view line, const Layout& layout) {
  // sigrok may name its channels only in a comment: "; Channels (26/32): A0, A1, ..."
  if (line.starts_with("; Channels")) line.remove_prefix(line.find(':') + 1);
  if (line.starts_with('#')) line.remove_prefix(1);
  const char separator = separator_in(line);
  BusHeader header{line.find(separator) == std::string_view::npos ? ' ' : separator};
  std::vector<std::string_view> cells;
  split_bus_row(line, header.separator, cells);
  for (const std::string_view cell : cells) {
    const bool is_number = !cell.empty() && (digit_value(cell[0]) < 10 || cell[0] == '$');
    header.is_a_row |= is_number || end_of_name(cell) != std::string_view::npos;
  }
  for (const std::string_view cell : cells) {
    const std::size_t end = end_of_name(cell);
    const std::string name = header.is_a_row && end == std::string_view::npos
                                 ? std::to_string(header.signals.size() + 1)
                                 : std::string(cell.substr(0, end));
    if (lower_case(name).starts_with("time")) header.time_column = header.signals.size();
    header.has_pc |= field_named(layout.renamed(name), Cpu::Mos6510) == FieldId::Pc;
    header.signals.push_back({.name = name});
  }
  return header;
}

// A header that lacks one pin counts, so that the message can name it.
bool is_bus_header(std::string_view line, const Layout& layout) {
  constexpr std::size_t longest_header = 2000;
  if (line.size() > longest_header) return false;
  const BusHeader header = read_bus_header(line, layout);
  const bool may_be_other = header.has_pc || header.separator == ' ' || header.is_a_row;
  return Wiring(header.signals, layout).missing().size() <= (may_be_other ? 0 : 1);
}

class BusTableParser : public LineParser {
 public:
  BusTableParser(const LogStart& start, std::size_t header_line, BusHeader header)
      : header_(std::move(header)),
        first_row_(header_line + (header_.is_a_row ? 1 : 2)),
        capture_(start, header_.signals),
        radices_(header_.signals.size(), 10) {
    // Above the rows there may be comments, and a line of units or radices.
    const auto has_digit = [](std::string_view line) {
      return !line.starts_with(';') && line.find_first_of("0123456789") != std::string_view::npos;
    };
    while (first_row_ <= start.head.size() && !has_digit(start.head[first_row_ - 1])) ++first_row_;
    learn_radices(start.head.subspan(first_row_ - 1));
  }

  void parse(std::string_view line) override {
    if (line_number() < first_row_ || !split(line)) return;
    if (cells_.size() < header_.signals.size()) {
      reject("the row has fewer than the {} columns that the header names", header_.signals.size());
    }
    for (const Wire& wire : capture_.wires()) {
      const std::string_view cell = cells_[wire.signal];
      const std::optional<std::uint64_t> level = level_of(cell, radices_[wire.signal], wire.pin);
      if (!level) {
        reject("{} is '{}', which is not a number", printable(header_.signals[wire.signal].name),
               printable(cell));
      }
      wire.drive(sample_, *level);
    }
    sample_.time += 1;
    if (header_.time_column) {
      const std::string_view time = cells_[*header_.time_column];
      std::from_chars(time.data(), time.data() + time.size(), sample_.time);
    }
    capture_.add(sample_);
  }

  void finish(Header header) override { capture_.finish(std::move(header)); }

 private:
  // False for a comment or an empty row.
  bool split(std::string_view line) {
    if (is_csv_comment(line, header_.separator == ' ' ? ',' : header_.separator)) return false;
    if (line.starts_with(';') && header_.separator != ';') return false;
    split_bus_row(line, header_.separator, cells_);
    for (std::string_view& cell : cells_) {
      if (header_.is_a_row) cell = trimmed(cell.substr(end_of_name(cell) + 1));
    }
    return !std::ranges::all_of(cells_, &std::string_view::empty);
  }

  static std::optional<std::uint64_t> level_of(std::string_view cell, unsigned radix, Pin pin) {
    if (cell.empty() && (pin == Pin::Address || pin == Pin::Cycle)) return std::nullopt;
    if (cell.find_first_not_of("xXzZ-?") == std::string_view::npos) return 0;
    if (pin >= Pin::Read && is_letter(cell[0])) {
      const std::string word = lower_case(cell);
      const std::initializer_list<std::string_view> high = {"r", "rd", "read", "true", "h"};
      const std::initializer_list<std::string_view> low = {"w", "wr", "write", "false", "l"};
      if (pin == Pin::Size) return word[0] == 'b' ? 1 : word[0] == 'w' ? 2 : 4;
      if (std::ranges::count(high, word) != 0) return 1;
      if (std::ranges::count(low, word) != 0) return 0;
      if (pin == Pin::Sync) return 1;  // the name of the opcode
    }
    Scanner scanner(cell);
    const std::optional<std::int64_t> number = scanner.signed_number(radix);
    scanner.take('h');
    return number && scanner.at_end() ? std::optional<std::uint64_t>(*number) : std::nullopt;
  }

  // Buses are hexadecimal if one holds a letter or a leading zero, and binary if as long as that.
  void learn_radices(std::span<const std::string_view> rows) {
    constexpr std::size_t fewest_bits = 8;
    std::vector<bool> is_binary(radices_.size(), true);
    bool is_hexadecimal = false;

    for (const std::string_view row : rows) {
      if (!split(row) || cells_.size() < radices_.size()) continue;
      for (const Wire& wire : capture_.wires()) {
        const std::string_view cell = cells_[wire.signal];
        if (wire.pin > Pin::DataOut || wire.is_one_bit || cell.empty() ||
            !std::ranges::all_of(cell, is_hex))
          continue;
        if (cell.size() >= fewest_bits && cell.find_first_not_of("01") == std::string_view::npos)
          continue;
        is_binary[wire.signal] = false;
        is_hexadecimal |=
            std::ranges::any_of(cell, is_letter) || (cell.size() > 1 && cell[0] == '0');
      }
    }
    for (const Wire& wire : capture_.wires()) {
      if (wire.pin <= Pin::DataOut)
        radices_[wire.signal] = is_binary[wire.signal] ? 2 : is_hexadecimal ? 16 : 10;
    }
  }

  BusHeader header_;
  std::uint64_t first_row_;
  Capture capture_;
  std::vector<unsigned> radices_;
  std::vector<std::string_view> cells_;
  Sample sample_;
};

std::unique_ptr<LineParser> open_bus_table(const LogStart& start) {
  const auto is_header = [&](std::string_view line) { return is_bus_header(line, start.layout); };
  auto header = std::ranges::find_if(start.head, is_header);
  if (header == start.head.end()) header = start.head.begin();
  if (header == start.head.end()) reject("there is no header");
  // A row of names below sigrok's comment may add one for the time.
  const auto is_comment = [](std::string_view line) { return line.starts_with(';'); };
  const auto below = std::find_if_not(header, start.head.end(), is_comment);
  if (below != start.head.end() && is_header(*below)) header = below;
  return std::make_unique<BusTableParser>(start, header - start.head.begin(),
                                          read_bus_header(*header, start.layout));
}

}  // namespace

// A table of instructions may have columns for an access, but some instructions make none.
bool has_a_row_for_each_cycle(std::span<const std::string_view> table, const Layout& layout) {
  const BusHeader header = read_bus_header(table.front(), layout);
  if (!header.has_pc) return true;
  const Wiring wiring(header.signals, layout);
  std::vector<std::string_view> cells;
  const auto has_direction = [&](std::string_view row) {
    split_bus_row(row, header.separator, cells);
    return std::ranges::all_of(wiring.wires(), [&](const Wire& wire) {
      const bool is_direction = wire.pin == Pin::Read || wire.pin == Pin::Write;
      return !is_direction || wire.signal >= cells.size() ||
             cells[wire.signal].find_first_not_of('-') != std::string_view::npos;
    });
  };
  constexpr std::size_t fewest_rows = 8;
  return wiring.has(Pin::Sync) ||
         (table.size() > fewest_rows && std::ranges::all_of(table, has_direction));
}

const LogFormat bus_table_format{"bus", "CSV bus capture", is_bus_header, open_bus_table};

}  // namespace latchtrace::logs
