#include "lint/stray_display.hpp"

#include <algorithm>

#include "models/a500/system/default_memory.hpp"
#include "recorder/rerecord.hpp"

namespace latchtrace {

void add_stray_display(std::vector<LintFinding>& findings, const Trace& trace,
                       const std::vector<std::string>& roms, const Progress& progress) {
  if (!a500::display_strayed(trace.header())) return;
  const Trace usual = record_again(trace, {.roms = roms, .with_usual_memory = true}, progress);
  for (LintFinding& stray : lint(usual, progress)) {
    const auto is_it = [&](const LintFinding& own) {
      return own.rule == stray.rule && own.at.place() == stray.at.place();
    };
    if (stray.rule != LintRule::DmaOutsideChipRam || std::ranges::any_of(findings, is_it)) continue;
    stray.message +=
        "; that is with the usual memory, in place of which this recording got chip RAM only";
    findings.push_back(std::move(stray));
  }
  std::ranges::stable_sort(findings, {}, [](const LintFinding& each) { return each.at.frame; });
}

}  // namespace latchtrace
