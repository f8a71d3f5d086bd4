#include <span>

#include "cli/declare.hpp"
#include "cli/lint_command.hpp"

namespace latchtrace::cli {

void declare_lint(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"lint", "Find the mistakes with the hardware that one run shows",
                   "latchtrace lint game.ltr\nlatchtrace lint game.prg --input play.txt\n"
                   "latchtrace lint --case level-1 --sarif lint.sarif"},
                  run_lint);
  add_argument(command, "TRACE", options.run, "A trace, or a program to record on the spot")
      ->required(false);
  add_repeatable(command, "--off", options.off, "'RULE [at PLACE]'",
                 "Turn off a rule, or its findings at one place");
  add_text(command, "--sarif", options.sarif, "FILE",
           "Also write the findings as SARIF, for a code review");
  add_text(command, "--suite", options.suite, "FILE",
           "Whose lint-off applies; default: latchtrace.toml, here or above");
  CLI::Option* chosen_case = add_text(command, "--case", options.case_name, "NAME",
                                      "Record and check this case of the suite");
  add_json_flag(command, options.json);
  const std::size_t own_options = command.get_options().size();
  add_record_options(command, options.recording);
  const std::vector<CLI::Option*> all = command.get_options();
  for (CLI::Option* of_recording : std::span(all).subspan(own_options))
    chosen_case->excludes(of_recording);
}

}  // namespace latchtrace::cli
