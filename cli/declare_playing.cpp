#include "base/text.hpp"
#include "cli/declare.hpp"
#include "cli/playing_commands.hpp"

namespace latchtrace::cli {

std::vector<CLI::Option*> add_search_options(CLI::App& command, SearchOptions& options,
                                             const char* seconds_help) {
  const auto store_seed = [&options](const std::string& text) {
    options.seed = parse_number(text);
    if (!options.seed) throw CLI::ValidationError("--seed", "takes a number, not '" + text + "'");
  };
  return {add_count(command, "--seconds", options.seconds, seconds_help),
          add_count(command, "--tries", options.tries, "End sooner, after so many tries"),
          command
              .add_option_function<std::string>("--seed", store_seed,
                                                "With one job, the same seed makes the same tries")
              ->type_name("N"),
          add_count(command, "-j,--jobs", options.jobs, "Default: one a core")};
}

void declare_play(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"play", "Play a program in a window, and keep the input",
                   "latchtrace play game.prg -o level-1.input\n"
                   "latchtrace play game.prg --input level-1.input -o level-2.input\n"
                   "latchtrace play game.ltr --at frame:900 -o again.ltr"},
                  run_play);
  add_argument(command, "PROGRAM", options.program, "A program, or a trace to go on with");
  add_text(command, "-o,--output", options.output, "FILE",
           "A trace if it ends in .ltr, and otherwise an input script")
      ->required();
  add_text(command, "--at", options.at, "POSITION",
           "Take over here; default: the end of the trace or of --input");
  add_json_flag(command, options.json);
  add_record_options(command, options.recording);
  command.get_option("--frames")->description("End after this many frames");
}

void declare_hunt(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(
      app, chosen,
      {"hunt", "Search for input on which two builds diverge, or one goes wrong",
       "latchtrace hunt old.prg new.prg -o found.input\n"
       "latchtrace hunt game.prg -o trouble.input --seconds 300\n"
       "latchtrace hunt game.prg -o level-2.input --reach level_done --input start.input"},
      run_hunt);
  add_argument(command, "A", options.a, "A program");
  CLI::Option* second = add_text(command, "B", options.b, "", "Another build of it");
  add_text(command, "-o,--output", options.output, "FILE", "The input script to write")->required();
  CLI::Option* reach = add_text(command, "--reach", options.reach, "EVENT",
                                "Search for input that gets there, and for nothing else")
                           ->excludes(second);
  add_search_options(command, options.search, "How long to search (60)");
  add_text(command, "--corpus", options.corpus, "DIR",
           "Start from the scripts there, and add to them; several hunts can share it");
  add_repeatable(command, "--off", options.off, "'RULE [at PLACE]'",
                 "As for lint; also takes 'hang'")
      ->excludes(second)
      ->excludes(reach);
  command.add_flag("--blind", options.blind, "Only play at random from the start, for comparison");
  add_json_flag(command, options.json);
  add_two_runs(command, options);
  command.get_option("--frames")->description("The longest script (15,000 more than --input)");
  command.get_option("--input")->description("A script or trace that every try begins with");
  command.get_option("--until")->excludes(reach);
  for (const char* name : {"--mode", "--only", "--ignore", "--known", "--from"})
    command.get_option(name)->needs(second);
  for (const char* name : {"--layout", "--a-layout", "--b-layout"})
    command.remove_option(command.get_option(name));
}

}  // namespace latchtrace::cli
