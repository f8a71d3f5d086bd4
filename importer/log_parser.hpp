#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "importer/import.hpp"
#include "importer/layout.hpp"
#include "importer/steps/run_builder.hpp"

namespace latchtrace::logs {

// What a parser starts from.
struct LogStart {
  std::span<const std::string_view> head;  // the first lines; parse() is given them again
  OutputFile& trace;
  const ImportOptions& options;
  const Layout& layout;

  // The machine that the user named, or else the likely one, or else the family's PAL machine.
  [[nodiscard]] const Machine& machine(Family family) const;
  // The same, where the log itself points to one.
  [[nodiscard]] const Machine& machine(const Machine& shown) const;
};

// Reads one format, line by line. It passes over lines that are no part of the trace (prompts,
// titles, other commands' output), and throws BadEntry for one that is but makes no sense.
class LineParser {
 public:
  virtual ~LineParser() = default;

  // A line that `is_cut` has no end, as when an emulator is killed while it writes.
  void take_line(std::string_view line, bool is_cut) {
    ++line_number_;
    is_cut_ = is_cut;
    parse(line);
  }
  virtual void finish(Header header) = 0;

 protected:
  virtual void parse(std::string_view line) = 0;
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }
  [[nodiscard]] std::optional<std::uint64_t> cut_line() const {
    return is_cut_ ? std::optional(line_number_) : std::nullopt;
  }

 private:
  std::uint64_t line_number_ = 0;
  bool is_cut_ = false;
};

// One that knows its machine from the log's first lines.
class LogParser : public LineParser {
 public:
  LogParser(OutputFile& trace, const Machine& machine, Habits habits = {})
      : run_(trace, machine, habits) {}

  void finish(Header header) override { run_.finish(std::move(header)); }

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
  // Whether the line marks a log as of this format; null if no one line can.
  bool (*recognises)(std::string_view line, const Layout& layout);
  std::unique_ptr<LineParser> (*open)(const LogStart& start);
};

extern const LogFormat vice_format;
extern const LogFormat mame_format;
extern const LogFormat uae_format;
extern const LogFormat vamiga_format;
extern const LogFormat csv_format;
extern const LogFormat json_lines_format;
extern const LogFormat text_export_format;
extern const LogFormat vcd_format;
extern const LogFormat bus_table_format;
extern const LogFormat lines_format;

// `table` begins with a header that `bus_table_format` knows.
bool has_a_row_for_each_cycle(std::span<const std::string_view> table, const Layout& layout);
// Whether `lines_format` would find more in the log than addresses, code and flags.
bool has_named_registers_or_clock(const LogStart& start);

}  // namespace latchtrace::logs
