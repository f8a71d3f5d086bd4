#include "symbols/listing.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "symbols/fields.hpp"

namespace latchtrace::a500 {
namespace {

// Takes fields from the front of a line. Spaces before a field do not matter, nor does letter case.
class ListingLine {
 public:
  explicit ListingLine(std::string_view text) : rest_(trimmed(text)) {}

  bool take(std::string_view word) {
    if (!equal_ignoring_case(trimmed(rest_).substr(0, word.size()), word)) return false;
    rest_ = trimmed(rest_).substr(word.size());
    return true;
  }

  bool take_number(std::uint32_t& value, int base) {
    rest_ = trimmed(rest_);
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    rest_.remove_prefix(end - rest_.data());
    return error == std::errc{};
  }

  std::string_view take_word() {
    rest_ = trimmed(rest_);
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_.remove_prefix(word.size());
    return word;
  }

  [[nodiscard]] std::string_view rest() const { return trimmed(rest_); }

 private:
  std::string_view rest_;
};

struct SectionPlace {
  std::uint32_t section = 0;  // from 0
  std::uint32_t offset = 0;
};

// "01:0000001A"
std::optional<SectionPlace> place_in(std::string_view word) {
  constexpr std::size_t digits = 8;
  const std::size_t colon = word.find(':');
  ListingLine line(word);
  SectionPlace place;
  if (colon != 2 || word.size() < colon + 1 + digits || !line.take_number(place.section, 16) ||
      !line.take(":") || !line.take_number(place.offset, 16)) {
    return std::nullopt;
  }
  return place;
}

struct ListedCode {
  SectionPlace place;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::optional<std::uint8_t> first_byte;
};

struct Listed {
  std::vector<ListedCode> code;
  std::vector<std::pair<SectionPlace, std::string>> labels;
  std::map<std::uint32_t, std::string> files;
};

std::optional<std::uint8_t> first_byte_in(std::string_view digits) {
  std::uint32_t value = 0;
  if (!ListingLine(digits.substr(0, 2)).take_number(value, 16)) return std::nullopt;
  return value;
}

std::string file_name_in(std::string_view path) {
  if (path.ends_with('"')) path.remove_suffix(1);
  return std::string(path.substr(path.find_last_of("\"/\\:") + 1, longest_source_name));
}

//   Source: "game.asm"
//   00:00000004 4E71        12: label: nop
//   00:00000006 4E71         1M  nop        (from a macro, and so counted to the line above)
//   label                   00:00000004
Listed read_wide_format(std::span<const std::string_view> lines) {
  Listed listed;
  std::uint32_t file = 0;
  std::uint32_t source_line = 0;
  for (const std::string_view text : lines) {
    ListingLine line(text);
    if (line.take("Source:")) {
      file = listed.files.size();
      listed.files[file] = file_name_in(line.rest());
      continue;
    }
    const std::string_view first = ListingLine(text).take_word();
    const auto place = place_in(first);
    std::optional<std::uint8_t> first_byte;
    if (place) {
      line.take_word();
      first_byte = first_byte_in(line.take_word());
    }
    if (std::uint32_t number = 0; line.take_number(number, 10) && line.take(":"))
      source_line = number;
    if (place && !listed.files.empty())
      listed.code.push_back({*place, file, source_line, first_byte});

    ListingLine symbol(text);
    symbol.take_word();
    const auto home = place_in(symbol.take_word());
    if (home && !place && symbol.rest().find(' ') == std::string_view::npos &&
        !first.ends_with(':')) {
      listed.labels.emplace_back(*home, first);
    }
  }
  return listed;
}

//   F00:0012       label: nop
//                  S01:00000004:  4E 71
//   S01  code
//   F00  game.asm
//   label LAB (0x4) sec=code
Listed read_old_format(std::span<const std::string_view> lines) {
  Listed listed;
  std::map<std::string_view, std::uint32_t> sections;
  std::uint32_t file = 0;
  std::uint32_t source_line = 0;
  for (const std::string_view text : lines) {
    std::uint32_t number = 0;
    std::uint32_t offset = 0;
    ListingLine line(text);
    const std::string_view name = ListingLine(text).take_word();
    if (const std::size_t home = text.find(" sec=");
        home != text.npos && name.find(':') == name.npos) {
      line.take_word();
      const auto section = sections.find(trimmed(text.substr(home + 5)));
      if (section == sections.end() || !line.take("LAB") || !line.take("(")) continue;
      line.take("0x");
      if (line.take_number(offset, 16))
        listed.labels.emplace_back(SectionPlace{section->second, offset}, name);
    } else if (line.take("F") && line.take_number(number, 10)) {
      if (!line.take(":")) listed.files[number] = file_name_in(line.rest());
      file = number;
      line.take_number(source_line, 10);
    } else if (line.take("S") && line.take_number(number, 10)) {
      if (!line.take(":")) {
        sections[line.rest()] = number - 1;
      } else if (line.take_number(offset, 16) && line.take(":")) {
        listed.code.push_back(
            {{number - 1, offset}, file, source_line, first_byte_in(line.rest())});
      }
    }
  }
  return listed;
}

Listed read_either_format(const NamedFile& listing) {
  const std::vector<std::string_view> lines = lines_of_symbol_file(listing);
  Listed listed = read_wide_format(lines);
  return listed.code.empty() ? read_old_format(lines) : listed;
}

// The section of each hunk. One that is empty may have made none.
std::vector<std::uint32_t> sections_of_hunks(const Listed& listed, std::size_t hunk_count) {
  std::set<std::uint32_t> filled;
  for (const ListedCode& code : listed.code) filled.insert(code.place.section);
  std::vector<std::uint32_t> sections(filled.begin(), filled.end());
  if (sections.size() != hunk_count) {
    sections.resize(hunk_count);
    std::iota(sections.begin(), sections.end(), 0);
  }
  return sections;
}

bool agrees(const Hunk& hunk, const ListedCode& code) {
  if (code.place.offset > hunk.size) return false;
  if (!code.first_byte || code.place.offset >= hunk.bytes.size()) return true;
  return hunk.bytes[code.place.offset] == *code.first_byte;
}

}  // namespace

bool is_listing(const NamedFile& file) { return !read_either_format(file).code.empty(); }

void add_listing(std::span<Hunk> hunks, const NamedFile& listing) {
  Listed listed = read_either_format(listing);
  if (listed.code.empty())
    fail("{}: not a vasm listing: no line has a section and an offset", listing.name);

  const auto sections = sections_of_hunks(listed, hunks.size());
  const auto hunk_of = [&](SectionPlace place) -> std::size_t {
    return std::ranges::find(sections, place.section) - sections.begin();
  };
  for (Hunk& hunk : hunks) hunk.lines.clear();
  for (const ListedCode& code : listed.code) {
    const std::size_t number = hunk_of(code.place);
    if (number >= hunks.size() || !agrees(hunks[number], code)) {
      fail("{}: this listing is not of this build: they differ at offset ${:x} of section {}",
           listing.name, code.place.offset, code.place.section);
    }
    std::vector<SourceLine>& known = hunks[number].lines;
    const std::string& file = listed.files[code.file];
    if (!known.empty() && known.back().line == code.line && known.back().file == file) continue;
    known.push_back({code.place.offset, 0, file, code.line});
  }
  for (const auto& [place, name] : listed.labels) {
    const std::size_t number = hunk_of(place);
    if (number == hunks.size() || place.offset > hunks[number].size) continue;
    hunks[number].symbols.push_back({name, place.offset});
  }
}

}  // namespace latchtrace::a500
