#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "base/text.hpp"
#include "cli/outputs.hpp"
#include "cli/playing_commands.hpp"
#include "cli/search_options.hpp"
#include "cli/signals.hpp"
#include "cli/two_runs.hpp"
#include "cli/wording.hpp"
#include "diff/report.hpp"
#include "workflows/golden/suite_files.hpp"

namespace latchtrace::cli {

namespace {

using hunt::Find;
using hunt::HuntResult;

// What `lint` would leave out of a run of this program stays out.
hunt::TroubleOptions trouble_options_of(const HuntCommand& command) {
  hunt::TroubleOptions trouble;
  if (golden::nearest_suite_file())
    trouble.silences = golden::silences_for(golden::open_suite({}), command.a);
  for (const std::string& text : command.off) {
    if (equal_ignoring_case(trimmed(text), "hang")) {
      trouble.counts_hangs = false;
    } else {
      trouble.silences.push_back(parse_silence(text));
    }
  }
  return trouble;
}

HuntResult hunt_as_asked(const HuntCommand& command, const hunt::HuntOptions& options) {
  const Source first = source_of(command, Side::A);
  if (!command.b.empty())
    return hunt_divergence({first, source_of(command, Side::B)}, diff_options_of(command), options);
  if (!command.reach.empty()) return hunt_event(first, command.reach, options);
  return hunt_trouble(first, trouble_options_of(command), options);
}

std::string find_report(const HuntCommand& command, const HuntResult& result) {
  const Find& find = *result.find;
  const std::string start =
      fmt::format("{}: {}, ", printable(command.output), counted(result.script.frames, "frame"));
  switch (find.kind) {
    case Find::Kind::Divergence:
      return start + "on which the builds diverge\n\n" +
             (find.diff ? report_of(*find.diff, {.colour = wants_colour()}) : "");
    case Find::Kind::Crash:
      return fmt::format("{}in which the program crashes: {}\n", start, find.detail);
    case Find::Kind::Hang:
      return fmt::format("{}in which the program hangs: {}\n", start, find.detail);
    case Find::Kind::Lint:
      return start + "in which the program makes a mistake\n\n" +
             lint_report(find.findings, wants_colour());
    case Find::Kind::Arrival:
      return fmt::format("{}at whose end '{}' comes\n", start, printable(command.reach));
  }
  return {};
}

std::string first_few(const std::vector<std::string>& names, std::size_t most) {
  const std::size_t shown = std::min(names.size(), most);
  return fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

std::string never_ran_line(const HuntCommand& command, const std::vector<Unreached>& places) {
  constexpr std::size_t most_places = 6;
  if (places.empty()) return {};
  std::vector<std::string> names;
  std::uint64_t bytes = 0;
  for (const Unreached& place : places) {
    const std::string name =
        place.symbol.empty() ? fmt::format("${:04x}", place.address) : place.symbol;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    bytes += place.bytes;
  }
  return fmt::format("never reached: {} in {}\n",
                     command.b.empty() ? counted(bytes, "byte") + " of code," : "the changes",
                     first_few(names, most_places));
}

std::string hunt_report(const HuntCommand& command, const HuntResult& result, std::uint64_t seed) {
  constexpr std::size_t most_controls = 16;
  const hunt::Tally& tally = result.tally;
  std::string report =
      result.find          ? find_report(command, result) + "\n"
      : !command.b.empty() ? "found no input on which the builds diverge\n"
      : command.reach.empty()
          ? "found no crash, hang or lint finding\n"
          : fmt::format("found no input with which '{}' comes\n", printable(command.reach));
  if (tally.tries == 0) return report + (result.find ? "that took no search\n" : "");
  report +=
      fmt::format("{} {} of {} in {:.1f} s, with seed {}, ran {} of its instructions\n",
                  grouped(tally.tries), tally.tries == 1 ? "try" : "tries",
                  counted(tally.frames, "frame"), tally.seconds, seed, grouped(tally.instructions));
  if (!result.controls.empty())
    report += "it heeds " + first_few(result.controls, most_controls) + "\n";
  return report + never_ran_line(command, result.never_ran);
}

nlohmann::ordered_json hunt_json(const HuntResult& result, std::uint64_t seed) {
  using Json = nlohmann::ordered_json;
  const Find none;
  const Find& find = result.find ? *result.find : none;
  return {{"found", result.find.has_value()},
          {"kind", result.find ? Json(name_of(find.kind)) : Json()},
          {"frames", result.script.frames},
          {"diff", find.diff ? json_of(*find.diff) : Json()},
          {"findings", lint_json(find.findings)["findings"]},
          {"detail", find.detail},
          {"neverRan", json_of(result.never_ran)},
          {"controls", result.controls},
          {"search",
           {{"seed", seed},
            {"seconds", result.tally.seconds},
            {"tries", result.tally.tries},
            {"frames", result.tally.frames},
            {"instructions", result.tally.instructions}}},
          {"notes", result.notes}};
}

}  // namespace

Status run_hunt(const HuntCommand& command) {
  constexpr std::uint64_t usual_seconds = 60;
  for (const Side side : both_sides) {
    const Source source = source_of(command, side);
    if (!source.path.empty())
      refuse_to_overwrite(command.output, files_read(source.path, source.options));
  }
  refuse_to_overwrite(command.output, {command.known});
  if (equal_ignoring_case(std::filesystem::path(command.output).extension().string(), ".ltr"))
    fail("{}: hunt writes an input script, and `record --input` makes a trace of that",
         command.output);

  const Interruptible until_written(signal_token());
  OutputFile file(command.output);
  ProgressBar bar("hunting");
  hunt::HuntOptions options = hunt_options(command.search, usual_seconds, bar);
  options.corpus = command.corpus;
  options.blind = command.blind;
  // Hunts that share a corpus must not all make the same tries.
  if (!command.corpus.empty() && !command.search.seed) options.seed = std::random_device()();
  const HuntResult result = hunt_as_asked(command, options);
  bar.erase();

  if (result.find) {
    file.write(result.script.text);
    file.commit();
  }
  command.json ? print_json(hunt_json(result, options.seed))
               : print(hunt_report(command, result, options.seed));
  for (const std::string& text : result.notes) note(text);
  if (!result.find) signal_token().throw_if_requested();
  return result.find.has_value() == command.reach.empty() ? Status::Finding : Status::Success;
}

}  // namespace latchtrace::cli
