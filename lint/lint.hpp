#pragma once

// Mistakes with the hardware that one run shows by itself.

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/point.hpp"
#include "base/progress.hpp"

namespace latchtrace {

enum class LintRule : std::uint8_t {
  NeverAcknowledged,
  ReadTwice,
  HitsThrownAway,
  StaleLatch,
  InterruptBlocked,
  BlitterBusy,
  OddSpriteLeftOut,
  BusyBlitterWritten,
  DmaOutsideChipRam,
  WriteOnlyRead,
  UninitialisedRead,
  DecimalInHandler,
  HandlerClobbersRegister,
  InterruptStorm,
  WaitNeverEnds,
  IndirectJumpWraps,
  StackOverrun,
  FrameOverrun,
};

struct RuleText {
  LintRule rule;
  std::string_view name;  // as JSON has it: "never-acknowledged"
  std::string_view summary;
};

// In the order of LintRule.
std::span<const RuleText> lint_rules();
std::string_view name_of(LintRule rule);

// One for each rule and place. Its texts are printable().
struct LintFinding {
  LintRule rule = LintRule::NeverAcknowledged;
  const Latch* latch = nullptr;  // null unless the rule is about one
  std::string chip_register;     // the name of the one that it is about, or empty
  Point at;                      // the first time
  std::string message;
  std::string advice;
  std::optional<Point> related;  // such as the read that emptied the latch
  std::string relation;          // "emptied by"
  std::uint64_t count = 1;
};

// Another emulator's trace may hold all that the rules about latches need, and not all the rest.
bool suits_every_rule(const Header& header);

// In order of time.
// Throws an Error if the trace holds too little to judge, as another emulator's log may.
std::vector<LintFinding> lint(const Trace& trace, const Progress& progress = {});

nlohmann::ordered_json lint_json(const std::vector<LintFinding>& findings);
// Whole lines.
std::string lint_report(const std::vector<LintFinding>& findings, bool colour);

}  // namespace latchtrace
