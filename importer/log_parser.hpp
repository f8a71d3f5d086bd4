#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "importer/import.hpp"
#include "importer/steps/run_builder.hpp"

namespace latchtrace::logs {

// What a parser starts from.
struct LogStart {
  std::span<const std::string_view> head;  // the first lines; parse() is given them again
  OutputFile& trace;
  const ImportOptions& options;

  // The machine that the user named, or else the likely one, or else the family's PAL machine.
  [[nodiscard]] const Machine& machine(Family family) const;
  // The same, where the log itself points to one.
  [[nodiscard]] const Machine& machine(const Machine& shown) const;
};

// Reads one format, line by line. It passes over lines that are no part of the trace (prompts,
// titles, other commands' output), and throws BadEntry for one that is but makes no sense.
class LogParser {
 public:
  LogParser(OutputFile& trace, const Machine& machine, Habits habits = {})
      : run_(trace, machine, habits) {}
  virtual ~LogParser() = default;

  virtual void parse(std::string_view line) = 0;
  virtual void finish(Header header) { run_.finish(std::move(header)); }

 protected:
  RunBuilder run_;
};

// RunBuilder refuses a position that the machine does not have.
inline Beam beam_at(std::uint64_t line, std::uint64_t column) {
  return {static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(column)};
}

struct LogFormat {
  std::string_view name;      // as `--from` takes it
  std::string_view producer;  // Header::producer
  // Whether the line marks a log as of this format.
  bool (*recognises)(std::string_view line);
  std::unique_ptr<LogParser> (*open)(const LogStart& start);
};

extern const LogFormat vice_format;
extern const LogFormat mame_format;
extern const LogFormat uae_format;
extern const LogFormat vamiga_format;
extern const LogFormat csv_format;
extern const LogFormat json_lines_format;
extern const LogFormat text_export_format;

}  // namespace latchtrace::logs
