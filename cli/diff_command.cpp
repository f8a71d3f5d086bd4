// diff and demo

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/outputs.hpp"
#include "cli/signals.hpp"
#include "cli/two_runs.hpp"
#include "diff/report.hpp"
#include "workflows/html/html_report.hpp"
#include "workflows/known_file.hpp"

namespace latchtrace::cli {

namespace fs = std::filesystem;

namespace {

struct Demonstration {
  std::string_view story;
  std::string_view repaired;
  std::string_view faulty;
};

constexpr Demonstration demonstrations[] = {
    {"Amiga 500: a ship is hit by a rock that it only grazes", "a500/repaired.exe",
     "a500/faulty.exe"},
    {"Commodore 64: a diver swims through the pearls without picking them up", "c64/repaired.prg",
     "c64/faulty.prg"},
};

// A file that is there already may be the user's changed copy.
void write_examples(const fs::path& folder) {
  for (const EmbeddedFile& example : example_files()) {
    const fs::path path = folder / example.path;
    if (!fs::exists(path) ||
        std::ranges::equal(read_file(path, fs::file_size(path)), example.bytes))
      continue;
    fail("{}: a different file is there already; give another folder", path.string());
  }
  for (const EmbeddedFile& example : example_files()) {
    const fs::path path = folder / example.path;
    std::error_code shows_when_writing;
    fs::create_directories(path.parent_path(), shows_when_writing);
    if (!fs::exists(path)) write_output(path, example.bytes);
  }
}

}  // namespace

Status run_diff(const DiffCommand& command) {
  const Source source_a = source_of(command, Side::A);
  const Source source_b = source_of(command, Side::B);
  for (const Source& source : {source_a, source_b}) {
    for (const std::string& output : {command.html, command.accept})
      refuse_to_overwrite(output, files_read(source.path, source.options));
  }
  refuse_to_overwrite(command.html, {command.known});
  const std::vector<Behaviour> known = read_known(command.known);

  const auto [a, b] = open_noting(command);
  const Comparison comparison = compare_as_asked(a, b, command, !command.accept.empty());
  const DiffResult& result = comparison.result();
  if (!command.accept.empty()) {
    if (result.kinds.empty() && result.verdict == Verdict::Diverged) {
      fail(
          "{}: only differences between emulators can be accepted, and {} and {} differ otherwise; "
          "--ignore passes over a change to a program",
          command.accept, result.name_a, result.name_b);
    }
    write_output(command.accept, known_text(known, result.kinds));
  }
  if (!command.html.empty()) {
    write_output(command.html, html_report(comparison.run(Side::A), comparison.run(Side::B), result,
                                           source_a.options.roms, source_b.options.roms));
  }
  if (command.json) {
    print_json(json_of(result));
  } else {
    print(report_of(result, {.colour = wants_colour(), .all_sites = command.all_sites}));
  }
  return result.passes() ? Status::Success : Status::Finding;
}

Status run_demo(const DemoCommand& command) {
  std::vector<std::pair<Trace, Trace>> runs;
  {
    const Interruptible until_removed(signal_token());
    const ScratchFolder scratch;
    const fs::path folder = command.folder.empty() ? scratch.path() : fs::path(command.folder);
    write_examples(folder);
    const RecordOptions options{.until = "done"};
    for (const Demonstration& demo : demonstrations) {
      runs.push_back(open_runs({folder / demo.repaired, options}, {folder / demo.faulty, options},
                               {.cancel = signal_token()}));
    }
  }

  std::string report;
  nlohmann::ordered_json diffs;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Demonstration& demo = demonstrations[i];
    const DiffResult result = Comparison(runs[i].first, runs[i].second, {}).result();
    diffs[std::string(runs[i].first.machine().family_name)] = json_of(result);
    report += fmt::format("{}\n$ latchtrace diff {} {} --until done\n{}\n",
                          styled(Style::Bold, demo.story), demo.repaired, demo.faulty,
                          report_of(result, {.colour = wants_colour()}));
  }
  if (command.folder.empty())
    report += "`latchtrace demo --keep FOLDER` leaves these programs and their sources to try.\n";
  command.json ? print_json(diffs) : print(report);
  return Status::Success;
}

}  // namespace latchtrace::cli
