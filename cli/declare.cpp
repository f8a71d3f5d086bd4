#include "cli/declare.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/manual.hpp"
#include "schemas/notation.hpp"

namespace latchtrace::cli {

namespace {

constexpr const char* general_help = R"(Start with:
  latchtrace demo
  latchtrace diff good.prg bad.prg

ADDRESS   $d01e, 0xd01e, 53278, symbol, symbol+4, hunk0+0x1a4, CLXDAT
RANGE     ADDRESS:LENGTH or ADDRESS..ADDRESS
EVENT     ADDRESS (about to be executed) or write:ADDRESS
POSITION  EVENT, frame:N, cycle:N or instruction:N, from 0 at the entry

Exit status: 0 for identical, equivalent or success; 1 for diverged, a failed
check, a lint finding or a hunt's find; 2 for any error.)";

// `prefix` is "--" or "--a-". An empty `group` leaves them out of the help.
void add_recording(CLI::App& command, RecordOptions& options, const std::string& prefix,
                   const char* group) {
  const auto add_setting = [&](const char* name, const char* value, const char* help) {
    const auto store = [&options, name](const std::string& text) { options.settings[name] = text; };
    return command.add_option_function<std::string>(prefix + name, store, help)->type_name(value);
  };
  const std::initializer_list<CLI::Option*> added = {
      add_text(command, prefix + "machine", options.machine, machine_choices,
               "Default: the PAL machine that the file is for"),
      add_count(command, prefix + "frames", options.frames, "Run this many frames at most (500)"),
      add_text(command, prefix + "until", options.until, "EVENT",
               "Stop at an address, or after write:ADDRESS"),
      add_repeatable(command, prefix + "symbols", options.symbols, "FILE",
                     "Default: those of the program's stem beside it"),
      add_text(command, prefix + "input", options.input, "FILE",
               "A script of joystick, key and mouse events, or a trace to take them from"),
      add_text(command, prefix + "entry", options.entry, "ADDRESS", "Start the program here"),
      add_repeatable(command, prefix + "rom", options.roms, "FILE",
                     "KERNAL, BASIC, characters, 1541 or Kickstart"),
      add_repeatable(command, prefix + "disk", options.disks, "FILE",
                     "A further disk, for a script to insert"),
      add_repeatable(command, prefix + "poke", options.pokes, "ADDRESS=BYTES",
                     "Write these at the entry"),
      add_text(command, prefix + "folder", options.folder, "DIR",
               "Amiga: where the program finds its files"),
      add_setting("args", "TEXT", "Amiga: the program's arguments"),
      add_setting("firmware", "own|open-roms|none",
                  "Default: the ROMs in LATCHTRACE_C64_ROMS or LATCHTRACE_A500_ROMS, or else "
                  "open-roms if a C64 program reads a ROM"),
      add_setting("file", "NAME", "The program to start from a disk, tape or archive"),
      add_setting("chip-ram", "KB", "Amiga (512)"),
      add_setting("slow-ram", "KB", "Amiga (512)"),
      add_setting("fast-ram", "KB", "Amiga (0)"),
  };
  for (CLI::Option* option : added) option->group(group);
}

void add_roms(CLI::App& command, std::vector<std::string>& roms) {
  add_repeatable(command, "--rom", roms, "FILE", "The ROMs that the trace was recorded with");
}

void add_stretch(CLI::App& command, TraceStretch& stretch) {
  add_argument(command, "TRACE", stretch.trace, "A .ltr file");
  add_text(command, "--from", stretch.from, "POSITION", "Start here");
  add_text(command, "--to", stretch.to, "POSITION", "Stop just before this");
}

void declare_record(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"record", "Run a program and write its trace",
                   "latchtrace record game.prg -o game.ltr --frames 3000 --input play.txt\n"
                   "latchtrace record game.adf -o game.ltr --until game_over"},
                  run_record);
  add_argument(command, "PROGRAM", options.program,
               "PRG, P00, T64, TAP, D64, D81, G64, CRT, Amiga executable, ADF or DMS; also in a "
               "gzip, zip or LHA file");
  add_text(command, "-o,--output", options.output, "FILE", "The trace to write")->required();
  add_json_flag(command, options.json);
  add_record_options(command, options.recording);
}

void declare_diff(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"diff", "Align two runs and report where they part",
                   "latchtrace diff good.prg bad.prg --input play.txt --html report.html\n"
                   "latchtrace diff golden.ltr game.exe --only latches\n"
                   "latchtrace diff game.prg game.prg --a-machine c64 --b-machine c64-ntsc\n"
                   "latchtrace diff game.prg vice.log"},
                  run_diff);
  add_argument(command, "A", options.a,
               "A trace, a program, or an emulator's log (- for standard input)");
  add_argument(command, "B", options.b, "The same for the other run");
  add_text(command, "--html", options.html, "FILE", "Also write the report as one web page");
  add_text(command, "--accept", options.accept, "FILE",
           "Write the kinds of difference found, and those of --known, for --known");
  command.add_flag("--all-sites", options.all_sites, "List every place that diverges");
  add_json_flag(command, options.json);
  add_two_runs(command, options);
}

void declare_info(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(
      app, chosen,
      {"info", "Say what a trace holds, and check its checksums", "latchtrace info game.ltr"},
      run_info);
  add_argument(command, "TRACE", options.trace, "A .ltr file");
  add_json_flag(command, options.json);
}

void declare_show(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"show", "List instructions and bus events",
                   "latchtrace show game.ltr --from frame:80 --to frame:81\n"
                   "latchtrace show game.ltr --latches\n"
                   "latchtrace show game.ltr --register D015 --address lives:2"},
                  run_show);
  add_stretch(command, options);
  add_repeatable(command, "--register", options.registers, "NAME",
                 "Only accesses to this chip register");
  add_repeatable(command, "--address", options.addresses, "RANGE",
                 "Only what executes, reads or writes here");
  command.add_flag("--latches", options.latches, "Only when a latch is set, read or cleared");
  command.add_flag("--blits", options.blits, "Only blits, with their accesses");
  command.add_flag("--dma", options.dma, "Add every DMA slot");
  command.add_flag("--all", options.all, "Add fetches, dummy accesses and displayed memory");
  add_roms(command, options.roms);
  add_json_flag(command, options.json);
}

void declare_replay(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"replay", "Run a trace again, check every event, and show the machine",
                   "latchtrace replay game.ltr\n"
                   "latchtrace replay game.ltr --to frame:80 --peek score:2 --screenshot 80.png\n"
                   "latchtrace replay game.ltr --screenshot sheet.png --every 50"},
                  run_replay);
  add_argument(command, "TRACE", options.trace, "A .ltr file");
  add_text(command, "--to", options.to, "POSITION",
           "Run from the keyframe before this, and stop there");
  add_repeatable(command, "--peek", options.peeks, "ADDRESS[:LENGTH]", "Print memory");
  command.add_flag("--chips", options.chips, "Print the chip registers");
  CLI::Option* screenshot = add_text(command, "--screenshot", options.screenshot, "FILE",
                                     "Write the picture, drawn up to the beam, as PNG");
  add_count(command, "--every", options.every, "Make it a contact sheet of every Nth frame")
      ->needs(screenshot);
  add_roms(command, options.roms);
  add_json_flag(command, options.json);
}

void declare_view(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"view", "Browse a run, or two side by side, in the terminal",
                   "latchtrace view game.ltr --at frame:80\nlatchtrace view good.ltr bad.ltr"},
                  run_view);
  add_argument(command, "TRACE", options.a, "A trace, a program or a log");
  add_text(command, "OTHER", options.b, "", "A second run, kept aligned with the first");
  add_text(command, "--at", options.at, "POSITION", "Default: the first finding, or the start");
  add_two_runs(command, options);
}

void declare_last_write(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(app, chosen,
                                        {"last-write", "Find what last wrote to an address",
                                         "latchtrace last-write game.ltr lives --before frame:80"},
                                        run_last_write);
  add_argument(command, "TRACE", options.trace, "A .ltr file");
  add_argument(command, "RANGE", options.range, "An address or a range");
  add_text(command, "--before", options.before, "POSITION", "Default: the end");
  add_roms(command, options.roms);
  add_json_flag(command, options.json);
}

void declare_routine_question(CLI::App& app, Action& chosen, const CommandText& text,
                              Status (*run)(const RoutineCommand&)) {
  auto [command, options] = add_command(app, chosen, text, run);
  add_stretch(command, options);
  add_text(command, "ROUTINE", options.routine, "", "Its address, or a range; default: all");
  add_json_flag(command, options.json);
}

void declare_map(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(app, chosen,
                                        {"map", "Draw one frame by raster line and cycle",
                                         "latchtrace map game.ltr frame:80 -o 80.svg"},
                                        run_map);
  add_argument(command, "TRACE", options.trace, "A .ltr file");
  add_argument(command, "POSITION", options.at, "Any position in the frame");
  add_text(command, "-o,--output", options.output, "FILE", "The SVG picture to write")->required();
  add_roms(command, options.roms);
}

void declare_export(CLI::App& app, Action& chosen) {
  auto [command, options] = add_command(
      app, chosen,
      {"export", "Write a trace for other tools",
       "latchtrace export game.ltr --format vcd -o bus.vcd --from frame:80 --to frame:82\n"
       "latchtrace export game.ltr --format jsonl | jq .pc"},
      run_export);
  add_stretch(command, options);
  add_choice(command, "--format", options.format, "text|jsonl|vcd|perfetto",
             "Default: by the output's extension, or text");
  add_text(command, "-o,--output", options.output, "FILE", "Default: standard output");
}

void declare_demo(CLI::App& app, Action& chosen) {
  auto [command, options] =
      add_command(app, chosen,
                  {"demo", "Diff a faulty and a repaired example on each machine",
                   "latchtrace demo\nlatchtrace demo --keep examples"},
                  run_demo);
  add_text(command, "--keep", options.folder, "FOLDER",
           "Leave the programs and their sources there");
  add_json_flag(command, options.json);
}

CommandDoc doc_of(const CLI::App& command) {
  CommandDoc doc{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    OptionDoc& added = doc.options.emplace_back(
        OptionDoc{.value = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                  .help = option->get_description(),
                  .is_positional = option->get_positional(),
                  .is_required = option->get_required(),
                  .is_listed = !option->get_group().empty()});
    if (added.is_positional) added.names.push_back(option->get_name());
    for (const std::string& name : option->get_snames()) added.names.push_back('-' + name);
    for (const std::string& name : option->get_lnames()) added.names.push_back("--" + name);
  }
  for (const CLI::App* inner : command.get_subcommands({})) doc.commands.push_back(doc_of(*inner));
  return doc;
}

void declare_manual(CLI::App& app, Action& chosen) {
  CLI::App& command =
      add_described(app, {"manual", "Print the man page, or completion for a shell",
                          "latchtrace manual man | man -l -\nsource <(latchtrace manual bash)"});
  auto form = std::make_shared<std::string>();
  add_choice(command, "FORM", *form, "man|bash|fish", "What to print")->required();
  command.callback([&app, &chosen, form] {
    const auto render = *form == "man"    ? man_page
                        : *form == "bash" ? bash_completion
                                          : fish_completion;
    chosen = [text = render(doc_of(app))] {
      print(text);
      return Status::Success;
    };
  });
}

std::string usage_error(const CLI::App& app, const CLI::ParseError& error) {
  std::string path = app.get_name();
  const CLI::App* command = &app;
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += ' ' + command->get_name();
  }
  const std::vector<std::string> unknown = app.remaining(true);
  const std::string problem = unknown.empty() ? error.what()
                              : unknown.front().starts_with('-')
                                  ? "there is no option " + unknown.front()
                              : command->get_require_subcommand_min() > 0
                                  ? "there is no command '" + unknown.front() + "'"
                                  : "'" + unknown.front() + "' is one argument too many";
  return problem + "; see `" + path + " --help`";
}

}  // namespace

CLI::Option* add_text(CLI::App& command, const std::string& names, std::string& text,
                      const char* value, const char* help) {
  return command.add_option(names, text, help)->type_name(value);
}

CLI::Option* add_argument(CLI::App& command, const char* name, std::string& text,
                          const char* help) {
  return add_text(command, name, text, "", help)->required();
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& name,
                            std::vector<std::string>& values, const char* value, const char* help) {
  return command.add_option(name, values, help)->type_name(value)->allow_extra_args(false);
}

CLI::Option* add_count(CLI::App& command, const std::string& name,
                       std::optional<std::uint64_t>& count, const char* help) {
  const auto store = [&count, name](const std::string& text) {
    count = parse_number(text);
    if (count.value_or(0) == 0)
      throw CLI::ValidationError(name, "takes a number from 1, not '" + text + "'");
  };
  return command.add_option_function<std::string>(name, store, help)->type_name("N");
}

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& text,
                        const std::string& choices, const char* help) {
  const auto store = [&text, name, choices](const std::string& typed) {
    text = lower_case(typed);
    if (std::ranges::count(CLI::detail::split(choices, '|'), text) != 0) return;
    throw CLI::ValidationError(name, "takes " + choices + ", not '" + typed + "'");
  };
  return command.add_option_function<std::string>(name, store, help)->type_name(choices);
}

CLI::App& add_described(CLI::App& parent, const CommandText& text) {
  std::string footer = "Examples:";
  for (const std::string& line : CLI::detail::split(text.examples, '\n')) footer += "\n  " + line;
  return *parent.add_subcommand(text.name, text.summary)->footer(footer)->group("Commands");
}

void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object");
}

CLI::Option* add_layout(CLI::App& command, const char* name, RecordOptions& options) {
  const auto store = [&options](const std::vector<std::string>& texts) {
    options.settings["layout"] = CLI::detail::join(texts);
  };
  return command
      .add_option_function<std::vector<std::string>>(
          name, store, "What a log leaves open: state=after, clock=end, pc=2, address=NAME")
      ->type_name("ROLE=VALUE,...")
      ->allow_extra_args(false);
}

void add_two_runs(CLI::App& command, TwoRuns& runs) {
  add_choice(command, "--mode", runs.mode, "exact|aligned",
             "Default: exact for one program, aligned for two");
  add_choice(command, "--only", runs.only, "outputs|latches",
             "Judge only by what a player could tell, or by reads of collision latches");
  add_repeatable(command, "--ignore", runs.ignore, "SYMBOL/RANGE", "Pass over an intended change");
  add_text(command, "--known", runs.known, "FILE",
           "Pass over the kinds of difference between emulators that it lists");
  add_text(command, "--from", runs.from, "POSITION", "Report nothing before this");
  add_recording(command, runs.recording, "--",
                "Recording (--a-NAME or --b-NAME for one side only)");
  add_recording(command, runs.recording_a, "--a-", "");
  add_recording(command, runs.recording_b, "--b-", "");
  add_layout(command, "--layout", runs.recording);
  add_layout(command, "--a-layout", runs.recording_a)->group("");
  add_layout(command, "--b-layout", runs.recording_b)->group("");
}

void add_record_options(CLI::App& command, RecordOptions& options) {
  add_recording(command, options, "--", "Recording");
}

Status run_command_line(int argc, const char* const* argv) {
  CLI::App app("Records, replays and diffs Commodore 64 and Amiga 500 runs", "latchtrace");
  app.set_version_flag("--version", std::string(this_producer()), "Print the version");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  app.get_formatter()->label("REQUIRED", "(required)");

  Action chosen;
  for (const auto declare :
       {declare_demo, declare_record, declare_play, declare_hunt, declare_diff, declare_lint,
        declare_info, declare_show, declare_replay, declare_view, declare_last_write}) {
    declare(app, chosen);
  }
  declare_routine_question(
      app, chosen,
      {"profile", "Count the cycles that routines took",
       "latchtrace profile game.ltr\nlatchtrace profile game.ltr move_sprites"},
      run_profile);
  declare_routine_question(app, chosen,
                           {"branches", "Find the branches that were never taken",
                            "latchtrace branches game.ltr check_collisions"},
                           run_branches);
  for (const auto declare : {declare_map, declare_export, declare_workflows, declare_manual})
    declare(app, chosen);
  app.footer(general_help)->require_subcommand(1);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return Status::Success;
  } catch (const CLI::ParseError& error) {
    if (argc > 1) fail("{}", usage_error(app, error));
    std::fputs(app.help().c_str(), stderr);
    return Status::Error;
  }
  return chosen();
}

}  // namespace latchtrace::cli
