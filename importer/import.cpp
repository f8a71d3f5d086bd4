#include "importer/import.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "importer/line_reader.hpp"
#include "importer/log_parser.hpp"

namespace latchtrace {

namespace {

using logs::LogFormat;

// From the strictest to the loosest, as the first that knows a line wins.
constexpr const LogFormat* known_formats[] = {
    &logs::text_export_format, &logs::json_lines_format, &logs::vice_format, &logs::vamiga_format,
    &logs::uae_format,         &logs::mame_format,       &logs::csv_format};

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

const LogFormat& format_of(std::span<const std::string_view> head, const std::string& name) {
  for (const std::string_view line : head) {
    for (const LogFormat* format : known_formats) {
      if (format->recognises(line)) return *format;
    }
  }
  fail("{}: it is text, but no line at its start is of a known log format ({})", name,
       list_of_formats());
}

void parse_lines(logs::LineReader& lines, logs::LogParser& parser, const std::string& name) {
  try {
    while (const auto line = lines.next()) parser.parse(*line);
  } catch (const logs::BadEntry& error) {
    // A log ends wherever its emulator was stopped.
    if (!lines.was_cut()) fail("{}:{}: {}", name, lines.line_number(), error.what());
  }
}

void import_stream(logs::LineReader::Fill fill, const std::string& name, OutputFile& trace,
                   const ImportOptions& options) {
  const LogFormat* format = options.format.empty() ? nullptr : &format_named(options.format);
  logs::LineReader lines(std::move(fill), name);
  const std::vector<std::string_view> head = lines.head();
  if (format == nullptr) format = &format_of(head, name);
  try {
    const auto parser = format->open({head, trace, options});
    parse_lines(lines, *parser, name);
    parser->finish({.producer = std::string(format->producer)});
  } catch (const logs::BadEntry& error) {
    fail("{}: read as a {}: {}", name, format->producer, error.what());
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

bool looks_like_log(ByteView start) {
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  const auto is_text = [](std::uint8_t c) {
    return c >= ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' || c == '\x1b';
  };
  const bool is_gzip = text.starts_with("\x1f\x8b\x08");
  const bool is_utf16 =
      text.starts_with("\xff\xfe") && text.size() > 5 && text[3] == 0 && text[5] == 0;
  return is_gzip || is_utf16 || (!start.empty() && std::ranges::all_of(start, is_text));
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
