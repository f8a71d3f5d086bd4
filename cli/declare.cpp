#include "cli/declare.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "schemas/header.hpp"

namespace latchtrace::cli {

CLI::App& add_described(CLI::App& parent, const CommandText& text) {
  return *parent.add_subcommand(text.name, text.summary)->footer(text.examples);
}

void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object");
}

void add_record_options(CLI::App& command, RecordOptions& options) {
  command.add_option("--machine", options.machine);
  command.add_option("--frames", options.frames);
  command.add_option("--until", options.until);
}

Status run_command_line(int argc, const char* const* argv) {
  CLI::App app("Records, replays and diffs Commodore 64 and Amiga 500 runs.", "latchtrace");
  Action chosen;
  declare_workflows(app, chosen);
  app.require_subcommand(1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Status::Success : Status::Error;
  }
  return chosen();
}

}  // namespace latchtrace::cli
