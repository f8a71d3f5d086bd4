// last-write, profile and branches

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/wording.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "recorder/sources.hpp"
#include "replayer/names.hpp"
#include "replayer/queries/branches.hpp"
#include "replayer/queries/last_write.hpp"
#include "replayer/queries/profile.hpp"

namespace latchtrace::cli {

namespace {

std::string write_report(const Header& header, const PlacedWrite& write) {
  const Machine& machine = *header.machine;
  const Address address = write.range.first;
  const bool is_register =
      machine.find_chip_register(machine.chip_register_name(address)) == address;
  const bool is_under_chip = write.space == Space::Memory && machine.family == Family::C64 &&
                             machine.chip_addresses.contains(address) &&
                             !collision_hardware(machine).colour_ram.contains(address);
  const std::string target =
      write.space == Space::Chip && is_register
          ? machine.chip_register_name(address)
          : place_name(header, address) + (is_under_chip ? " (the RAM under the I/O area)" : "");
  const std::string what = write.value
                               ? fmt::format(" = ${:0{}x}", *write.value, 2 * write.range.size())
                               : ", " + counted(write.range.size(), "byte");
  const std::string writers[] = {
      describe_code(header, write.source) + ": " + write.text,
      "the Copper, at " + describe_code(header, write.source),
      "a blit that started during " + describe_code(header, write.place.pc),
      "disk DMA or the loader"};
  return fmt::format("{}{}\n  by  {}\n  at  {}\n", styled(Style::Bold, target), what,
                     writers[static_cast<std::size_t>(write.by)], describe(header, write.place));
}

nlohmann::ordered_json write_json(const Header& header, const PlacedWrite& write) {
  nlohmann::ordered_json json{
      {"by", name_of(write.by)},    {"address", write.range.first},
      {"size", write.range.size()}, {"value", nullptr},
      {"cycle", write.cycle},       {"at", place_json(header, write.place)}};
  json["chip"] = write.space == Space::Chip;
  if (write.value) json["value"] = *write.value;
  if (write.by == Write::By::Cpu) json["at"]["text"] = write.text;
  if (write.by == Write::By::Copper) json["move"] = code_json(header, write.source);
  return json;
}

nlohmann::ordered_json spread_json(const Spread& spread) {
  return {{"minimum", spread.minimum},
          {"median", spread.median},
          {"maximum", spread.maximum},
          {"total", spread.total}};
}

std::string profile_report(const Header& header, const std::vector<RoutineProfile>& profiles) {
  if (profiles.empty()) return "no routine was called and returned\n";
  constexpr std::string_view row = "{:<28}{:>9}{:>9}{:>8}{:>8}{:>13}{:>7}{:>7}{:>7}  {}\n";
  std::string report = fmt::format("{:<37}{:^38}{:>21}\n", "", "cycles of work", "DMA stalls") +
                       fmt::format(row, "routine", "calls", "min", "median", "max", "total", "min",
                                   "median", "max", "slowest call");
  report = styled(Style::Bold, report);
  for (const auto& [routine, is_interrupt, calls, cycles, stalls, slowest] : profiles) {
    report +=
        fmt::format(row, place_name(header, routine) + (is_interrupt ? " (interrupt)" : ""), calls,
                    cycles.minimum, cycles.median, cycles.maximum, cycles.total, stalls.minimum,
                    stalls.median, stalls.maximum, fmt::format("cycle:{}", slowest));
  }
  return report;
}

std::string_view remark_on(const BranchCount& branch) {
  if (branch.taken == 0) return branch.not_taken == 0 ? "never reached" : "never taken";
  return branch.not_taken == 0 ? "always taken" : "";
}

std::string branches_report(const Header& header, const std::vector<BranchCount>& branches) {
  constexpr std::string_view row = "{:<24} {:<28}{:>11}{:>11}";
  std::string report =
      styled(Style::Bold, fmt::format(row, "branch", "", "taken", "not taken")) + '\n';
  for (const BranchCount& branch : branches) {
    report += fmt::format(row, place_name(header, branch.pc), branch.text, branch.taken,
                          branch.not_taken);
    const std::string_view remark = remark_on(branch);
    report += (remark.empty() ? "" : "  " + styled(Style::Yellow, remark)) + '\n';
  }
  return report + fmt::format("{} of {} never taken\n",
                              std::ranges::count(branches, 0U, &BranchCount::taken),
                              branches.size());
}

std::optional<AddressRange> routine_of(const RoutineCommand& command, const Header& header) {
  if (command.routine.empty()) return std::nullopt;
  return parse_range(command.routine, header);
}

}  // namespace

Status run_last_write(const LastWriteCommand& command) {
  const Trace trace = open_trace(command.trace);
  const Header& header = trace.header();
  const AddressRange range = parse_range(command.range, header);
  const Place before = command.before.empty() ? end_of(trace) : place_named(trace, command.before);
  const std::optional<PlacedWrite> write = last_write(trace, range, before, command.roms);
  if (!header.coverage.accesses) note(trace.name() + ": its log shows only some of the writes");
  if (command.json) {
    print_json({{"write", write ? write_json(header, *write) : nlohmann::ordered_json()}});
  } else if (write) {
    print(write_report(header, *write));
  } else {
    print(fmt::format("nothing wrote {} between the entry and {}\n", printable(command.range),
                      describe(header, before)));
  }
  return Status::Success;
}

Status run_profile(const RoutineCommand& command) {
  const Trace trace = open_trace(command.trace);
  const Header& header = trace.header();
  const std::optional<AddressRange> wanted = routine_of(command, header);
  std::vector<RoutineProfile> profiles = profile_routines(
      trace, stretch_named(trace, command.from, command.to), ProgressBar("profiling").progress());
  std::erase_if(profiles, [&](const RoutineProfile& profile) {
    return wanted && !wanted->contains(profile.routine);
  });
  if (!command.json) {
    print(wanted && profiles.empty()
              ? printable(command.routine) + " was never called, or never returned\n"
              : profile_report(header, profiles));
    return Status::Success;
  }
  auto routines = nlohmann::ordered_json::array();
  for (const RoutineProfile& profile : profiles) {
    routines.emplace_back(code_json(header, profile.routine))
        .update({{"interrupt", profile.is_interrupt},
                 {"calls", profile.calls},
                 {"cycles", spread_json(profile.cycles)},
                 {"stalls", spread_json(profile.stalls)},
                 {"slowestCall", profile.slowest_call}});
  }
  print_json({{"routines", routines}});
  return Status::Success;
}

Status run_branches(const RoutineCommand& command) {
  const Trace trace = open_trace(command.trace);
  const Header& header = trace.header();
  const std::vector<BranchCount> branches =
      count_branches(trace, stretch_named(trace, command.from, command.to),
                     routine_of(command, header), ProgressBar("counting").progress());
  if (!command.json) {
    print(branches_report(header, branches));
    return Status::Success;
  }
  auto rows = nlohmann::ordered_json::array();
  for (const BranchCount& branch : branches) {
    rows.emplace_back(code_json(header, branch.pc))
        .update({{"text", branch.text}, {"taken", branch.taken}, {"notTaken", branch.not_taken}});
  }
  print_json({{"branches", rows}});
  return Status::Success;
}

}  // namespace latchtrace::cli
