#include "cli/declare.hpp"
#include "cli/lint_command.hpp"

namespace latchtrace::cli {

void declare_lint(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"lint", "Find the latch mistakes that one run shows by itself",
                   "latchtrace lint game.ltr\nlatchtrace lint game.prg --input play.txt"},
                  run_lint);
  add_argument(command, "TRACE", options.run, "A trace, or a program to record on the spot");
  add_json_flag(command, options.json);
  add_record_options(command, options.recording);
}

}  // namespace latchtrace::cli
