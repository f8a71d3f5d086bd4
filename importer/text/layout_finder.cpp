// Reads a log's first records as each CPU's, and keeps the layout that the code bears out best.

#include <algorithm>
#include <utility>

#include "importer/text/text_sample.hpp"

namespace latchtrace::logs {

namespace {

// False if it finds no address.
bool find_roles(TextSample& log) {
  if (log.records.empty() || !find_code_and_address(log)) return false;
  find_registers(log);
  find_beam(log);
  find_clock(log);
  if (log.layout.is_mame) log.layout.line = log.layout.column = std::nullopt;
  return true;
}

// How much of the log speaks for this CPU.
std::size_t support_for_cpu(const TextSample& log) {
  const auto is_own = [&](const RegisterColumn& each) {
    return family_by_register(each.name) == log.machine.family;
  };
  const auto has_code = [](const Observation& seen) { return seen.code.size != 0; };
  return std::ranges::count_if(log.layout.registers, is_own) +
         (most(std::ranges::count_if(log.seen, has_code), log.seen.size()) ? 1 : 0) +
         (log.steps_fit ? 1 : 0) + (log.layout.has_text ? 1 : 0);
}

}  // namespace

std::optional<TextLayout> find_text_layout(const LogStart& start) {
  constexpr std::size_t beyond_doubt = 3;
  std::optional<TextLayout> best;
  std::pair<std::size_t, std::size_t> best_support;
  bool is_tied = false;
  const Machine* preferred =
      start.options.machine != nullptr ? start.options.machine : start.options.likely_machine;
  for (const bool glued_address : {false, true}) {
    for (const Family family : {Family::C64, Family::A500}) {
      if (best_support.first >= beyond_doubt) break;
      const bool is_preferred = preferred != nullptr && preferred->family == family;
      TextSample log(start, is_preferred ? *preferred : usual_machine(family), glued_address);
      if (!find_roles(log)) continue;
      const std::pair support(support_for_cpu(log), log.records.size());
      is_tied = best ? support == best_support || (is_tied && support < best_support) : false;
      if (best && (support < best_support || (is_tied && !is_preferred))) continue;
      best_support = support;
      best = std::move(log.layout);
    }
    if (best) break;
  }
  if (best && is_tied && preferred == nullptr) {
    reject("nothing says which machine it comes from; give --machine");
  }
  return best;
}

}  // namespace latchtrace::logs
