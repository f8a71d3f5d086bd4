#include "importer/import.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "importer/line_reader.hpp"
#include "importer/log_file.hpp"
#include "importer/log_parser.hpp"
#include "importer/steps/journal.hpp"

namespace latchtrace {

namespace {

using logs::LogFormat;

// From the strictest to the loosest, as the first that knows a line wins.
constexpr const LogFormat* known_formats[] = {&logs::text_export_format, &logs::json_lines_format,
                                              &logs::vcd_format,         &logs::vice_format,
                                              &logs::vamiga_format,      &logs::uae_format,
                                              &logs::bus_table_format,   &logs::csv_format,
                                              &logs::mame_format,        &logs::lines_format};

constexpr std::pair<std::string_view, std::string_view> format_aliases[] = {
    {"chis", "vice"},  {"vice-chis", "vice"}, {"vice-trace", "vice"}, {"winuae", "uae"},
    {"fs-uae", "uae"}, {"fsuae", "uae"},      {"tsv", "csv"},         {"json", "jsonl"}};

std::string list_of_formats() {
  std::string list;
  for (const std::string& name : log_formats()) list += (list.empty() ? "" : ", ") + name;
  return list;
}

const LogFormat& format_named(std::string_view name) {
  for (const auto& [alias, meant] : format_aliases) {
    if (equal_ignoring_case(name, alias)) name = meant;
  }
  for (const LogFormat* format : known_formats) {
    if (equal_ignoring_case(name, format->name)) return *format;
  }
  fail("'{}' is not a log format; the formats are {}", printable(name), list_of_formats());
}

// Other emulators' lines can begin as these formats' do, or lie under a title like a header.
bool is_lookalike(const LogFormat* format, const logs::LogStart& start) {
  const auto names_values = [](std::string_view line) {
    return line.find_first_of("=:") != std::string_view::npos;
  };
  const bool may_be =
      format == &logs::uae_format || format == &logs::vamiga_format ||
      ((format == &logs::csv_format || format == &logs::bus_table_format) &&
       2 * std::ranges::count_if(start.head, names_values) > std::ssize(start.head));
  return may_be && logs::has_named_registers_or_clock(start);
}

const LogFormat& format_of(const logs::LogStart& start) {
  // A table's header has no more than a title above it.
  constexpr std::size_t latest_header = 200;
  for (std::size_t i = 0; i < start.head.size(); ++i) {
    for (const LogFormat* format : known_formats) {
      const bool is_table = format == &logs::bus_table_format || format == &logs::csv_format;
      if (format->recognises == nullptr || (is_table && i > latest_header)) continue;
      if (!format->recognises(start.head[i], start.layout)) continue;
      if (format == &logs::bus_table_format &&
          !has_a_row_for_each_cycle(start.head.subspan(i), start.layout))
        continue;
      return is_lookalike(format, start) ? logs::lines_format : *format;
    }
  }
  return logs::lines_format;
}

void parse_lines(logs::LineReader& lines, logs::LineParser& parser, const std::string& name) {
  try {
    while (const auto line = lines.next()) parser.take_line(*line, lines.was_cut());
  } catch (const logs::BadLine&) {
    throw;
  } catch (const logs::BadEntry& error) {
    // A log ends wherever its emulator was stopped.
    if (!lines.was_cut()) fail("{}:{}: {}", name, lines.line_number(), error.what());
  }
}

void import_lines(logs::LineReader::Fill fill, const std::string& name, OutputFile& trace,
                  const ImportOptions& options) {
  const LogFormat* format = options.format.empty() ? nullptr : &format_named(options.format);
  const logs::Layout layout = logs::Layout::parse(options.layout);
  logs::LineReader lines(std::move(fill), name);
  const std::vector<std::string_view> head = lines.head();
  const logs::LogStart start{head, trace, options, layout};
  try {
    if (format == nullptr) format = &format_of(start);
    const auto parser = format->open(start);
    parse_lines(lines, *parser, name);
    parser->finish({.producer = std::string(format->producer)});
  } catch (const logs::BadLine& error) {
    fail("{}:{}: {}", name, error.line, error.what());
  } catch (const logs::BadEntry& error) {
    if (format == nullptr || format == &logs::lines_format) fail("{}: {}", name, error.what());
    fail("{}: read as a {}: {}", name, format->producer, error.what());
  }
}

void import_stream(const logs::LineReader::Fill& fill, const std::string& name, OutputFile& trace,
                   const ImportOptions& options) {
  std::array<char, logs::journal_magic.size()> first{};
  std::string_view start(first.data(), fill(first));
  const bool is_partial = is_partial_trace(as_bytes(start));
  const auto fill_from_start = [&](std::span<char> buffer) {
    const std::size_t again = start.copy(buffer.data(), buffer.size());
    start.remove_prefix(again);
    return again + fill(buffer.subspan(again));
  };
  if (!is_partial) return import_lines(fill_from_start, name, trace, options);
  try {
    logs::replay_journal(fill_from_start, trace);
  } catch (const logs::BadEntry& error) {
    fail("{}: read as a trace that its emulator did not close: {}", name, error.what());
  }
}

}  // namespace

const Machine& logs::LogStart::machine(Family family) const {
  const Machine* likely = options.likely_machine;
  if (likely != nullptr && likely->family == family) return machine(*likely);
  return machine(usual_machine(family));
}

const Machine& logs::LogStart::machine(const Machine& shown) const {
  if (options.machine == nullptr) return shown;
  if (options.machine->family != shown.family) {
    reject("it comes from the {}, not the {}", shown.family_name, options.machine->name);
  }
  return *options.machine;
}

std::vector<std::string> log_formats() {
  std::vector<std::string> names;
  for (const LogFormat* format : known_formats) names.emplace_back(format->name);
  std::ranges::sort(names);
  return names;
}

bool is_partial_trace(ByteView start) { return as_text(start).starts_with(logs::journal_magic); }

bool looks_like_log(ByteView start) {
  const std::string_view text = as_text(start);
  const auto is_text = [](std::uint8_t c) {
    return c >= ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' || c == '\x1b';
  };
  const bool is_packed = text.starts_with("\x1f\x8b\x08") || logs::is_zstd(text);
  const bool is_utf16 =
      text.starts_with("\xff\xfe") && text.size() > 5 && text[3] == 0 && text[5] == 0;
  return is_packed || is_utf16 || (!start.empty() && std::ranges::all_of(start, is_text));
}

void import_log(const std::filesystem::path& log, OutputFile& trace, const ImportOptions& options) {
  const std::string name = log == "-" ? "standard input" : printable(log.string());
  logs::LogFile file(log, name);
  const auto fill = [&](std::span<char> buffer) {
    constexpr std::uint64_t parts = 1000;
    const double share = file.share_read();  // 0 for a pipe
    options.progress.advance(share * parts, share > 0 ? parts : 0);
    return file.read(buffer);
  };
  import_stream(fill, name, trace, options);
}

void import_log(std::string_view text, const std::string& name, OutputFile& trace,
                const ImportOptions& options) {
  const auto fill = [&](std::span<char> buffer) {
    const std::size_t count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  };
  import_stream(fill, name, trace, options);
}

}  // namespace latchtrace
