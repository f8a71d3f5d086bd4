#include "cli/conform_command.hpp"
#include "cli/declare.hpp"
#include "cli/workflow_commands.hpp"
#include "importer/import.hpp"

namespace latchtrace::cli {

namespace {

void declare_import(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"import", "Turn another emulator's log into a trace",
                   "latchtrace import vice.log -o vice.ltr\n"
                   "myemu --trace | latchtrace import - -o run.ltr --from csv"},
                  run_import);
  add_argument(command, "LOG", options.log, "Plain, gzip or zstd; - for standard input");
  add_text(command, "-o,--output", options.output, "FILE", "The trace to write")->required();
  add_text(command, "--from", options.format, CLI::detail::join(log_formats(), "|").c_str(),
           "Default: recognised by its content");
  add_text(command, "--machine", options.machine, machine_choices,
           "Default: what the log shows, or else PAL");
  add_layout(command, "--layout", options.reading);
  add_json_flag(command, options.json);
}

void add_suite_options(CLI::App& command, GoldenCommand& options) {
  add_text(command, "--suite", options.suite, "FILE", "Default: latchtrace.toml, here or above");
  add_json_flag(command, options.json);
}

void add_case_options(CLI::App& command, GoldenCommand& options) {
  command.add_option("NAME", options.names, "Cases, with * and ?; default: all")->type_name("");
  add_text(command, "--shard", options.shard, "K/N", "Only every Nth case, from the Kth");
  add_suite_options(command, options);
}

void declare_golden_job(CLI::App& golden, Action& chosen, const CommandText& text,
                        Status (*run)(const GoldenCommand&)) {
  auto [command, options] = add_command(golden, chosen, text, run);
  add_case_options(command, options);
  add_count(command, "-j,--jobs", options.jobs, "Cases at once; default: one a core, up to 4");
  add_text(command, "--junit", options.junit, "FILE", "Also write the results as JUnit XML");
  add_text(command, "--keep", options.keep, "FOLDER", "Save the traces of the cases that fail");
}

void declare_golden(CLI::App& app, Action& chosen) {
  CLI::App& golden =
      add_described(app, {"golden", "Hold each build against a suite of golden traces",
                          "latchtrace golden init game.prg\n"
                          "latchtrace golden record\n"
                          "latchtrace golden check"});
  golden.require_subcommand(1);

  auto [init, init_options] = add_command(
      golden, chosen,
      {"init", "Write a first latchtrace.toml",
       "latchtrace golden init build/game.prg\nlatchtrace golden init build/game.prg --hunt"},
      run_golden_init);
  init.add_option("PROGRAM", init_options.names, "Default: those here and one folder down")
      ->type_name("");
  CLI::Option* hunt =
      init.add_flag("--hunt", init_options.hunt,
                    "Search for a few scripts that cover each program, and record their goldens");
  for (CLI::Option* option :
       add_search_options(init, init_options.search, "How long to search in each program (20)"))
    option->needs(hunt);
  add_suite_options(init, init_options);

  declare_golden_job(golden, chosen,
                     {"record", "Record the goldens that are missing, and check the rest",
                      "latchtrace golden record"},
                     run_golden_record);
  declare_golden_job(golden, chosen,
                     {"check", "Run the cases and report each difference; changes no golden",
                      "latchtrace golden check 'level-*'\n"
                      "latchtrace golden check --shard 2/4 --junit results-2.xml"},
                     run_golden_check);
  declare_golden_job(golden, chosen,
                     {"accept", "Replace goldens with today's runs, and show what changes",
                      "latchtrace golden accept level-1"},
                     run_golden_accept);

  auto [list, list_options] = add_command(
      golden, chosen, {"list", "List the cases", "latchtrace golden list"}, run_golden_list);
  add_case_options(list, list_options);

  auto [outline, outline_options] =
      add_command(golden, chosen,
                  {"outline", "Print a trace as text for git diff",
                   "git config diff.latchtrace.textconv 'latchtrace golden outline'"},
                  run_golden_outline);
  add_argument(outline, "TRACE", outline_options.trace, "A .ltr file");
}

void declare_conform(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(
      app, chosen,
      {"conform", "Run test programs on an emulator, and name what it gets wrong",
       "latchtrace conform --machine c64 --list\n"
       "latchtrace conform --machine c64 'latch-*' --record './emu $LATCHTRACE_PROGRAM -frames "
       "$LATCHTRACE_FRAMES -log $LATCHTRACE_OUT'"},
      run_conform);
  command.add_option("NAME", options.names, "Tests, with * and ?; default: all")->type_name("");
  add_text(command, "--machine", options.machine, machine_choices,
           "The machine that the emulator is set to be")
      ->required();
  add_text(
      command, "--record", options.record, "COMMAND",
      "Runs $LATCHTRACE_PROGRAM for $LATCHTRACE_FRAMES frames, and logs it to $LATCHTRACE_OUT");
  add_layout(command, "--layout", options.reading);
  command.add_flag("--list", options.list, "List the tests, and run none")->excludes("--record");
  add_text(command, "--accept", options.accept, "FILE", "Write the wrong answers to a TOML file");
  add_text(command, "--known", options.known, "FILE", "Pass over the wrong answers that it lists");
  add_count(command, "-j,--jobs", options.jobs, "Runs at once; default: one");
  add_count(command, "--timeout", options.timeout, "Ends a run, and fails its test")
      ->type_name("SECONDS");
  add_text(command, "--junit", options.junit, "FILE", "Also write the results as JUnit XML");
  add_text(command, "--keep", options.keep, "FOLDER",
           "Save the program, source and trace of each test that fails");
  add_json_flag(command, options.json);
}

void declare_bisect(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"bisect", "Find the commit that changed a program's or an emulator's behaviour",
                   "latchtrace bisect --good v1.0 --bad HEAD --build make --program game.prg\n"
                   "latchtrace bisect --good v1.0 --bad HEAD --build make --case level-1\n"
                   "latchtrace bisect --good v1.0 --bad HEAD --build make --record './emu -log "
                   "$LATCHTRACE_OUT'"},
                  run_bisect);
  add_text(command, "--good", options.good, "REV", "A commit that behaves as it should")
      ->required();
  add_text(command, "--bad", options.bad, "REV", "A later one that does not")->required();
  add_text(command, "--build", options.build, "COMMAND",
           "Builds a commit; one where it fails is skipped");
  add_text(command, "--program", options.program, "FILE", "The program that the build makes");
  add_text(command, "--record", options.record, "COMMAND",
           "In place of --program: writes a log or trace to $LATCHTRACE_OUT");
  add_text(command, "--case", options.case_name, "NAME",
           "Judge by the expectations of a suite's case");
  add_text(command, "--suite", options.suite, "FILE", "Default: latchtrace.toml, here or above")
      ->needs("--case");
  command.add_flag("--conform", options.conform, "Judge an emulator by the tests of `conform`")
      ->needs("--record")
      ->excludes("--case");
  add_repeatable(command, "--test", options.tests, "NAME", "Only these tests, with * and ?")
      ->needs("--conform");
  add_count(command, "--timeout", options.timeout,
            "Ends a run; a timeout or crash is bad if the bad end has one")
      ->type_name("SECONDS");
  command.add_flag("--incremental", options.incremental, "Keep the files of earlier builds");
  add_choice(command, "--mode", options.mode, "exact|aligned", "As for diff");
  add_choice(command, "--only", options.only, "outputs|latches",
             "Default: outputs, if those of the two ends differ");
  add_repeatable(command, "--ignore", options.ignore, "SYMBOL/RANGE",
                 "Pass over an intended change");
  add_text(command, "--known", options.known, "FILE", "Pass over the differences that it lists");
  add_text(command, "--from", options.from, "POSITION", "Compare nothing before this");
  add_json_flag(command, options.json);
  add_layout(command, "--layout", options.recording);
  add_record_options(command, options.recording);
}

}  // namespace

void declare_workflows(CLI::App& app, Action& chosen) {
  declare_import(app, chosen);
  declare_golden(app, chosen);
  declare_bisect(app, chosen);
  declare_conform(app, chosen);
}

}  // namespace latchtrace::cli
