#pragma once

#include "diff/match/branch_divergence.hpp"

#include "diff/match/handlers.hpp"
#include "diff/match/rejoin.hpp"
#include "diff/match/values.hpp"
#include "diff/match/waits.hpp"

namespace latchtrace::match {

// How the walk ended.
struct WalkSummary {
  Both<Moment> end;
  Both<std::uint64_t> instructions{};
  bool parted_for_good = false;
  std::vector<Correspondence::Anchor> anchors;
};

// Walks both runs in step, once, and learns which instructions correspond as it meets them.
class Walker {
 public:
  Walker(Alignment& alignment, Values& values);

  WalkSummary walk();

 private:
  // Once the outputs differ, two games soon have nothing more in common. A minute of play with a
  // few routines edited stays below this many unpaired instructions.
  static constexpr std::uint64_t most_effort = 500'000;
  static constexpr std::uint64_t no_limit = ~std::uint64_t{0};

  enum class Next : std::uint8_t { GoOn, Stop };

  Context start();
  void walk(Context& context);
  void step_pair(Link& link, Context& context);
  void time_pair(Link& link, const Context& context, Both<Moment> at);
  void step_alone(Side side, Context& context, Taint reason);
  void pass_gap(Context& context, Gap gap, Taint reason);
  Link& add_pair(const Context& context);

  Next resolve(Context& context);
  Next resolve_divergence(Context& context, const BranchDivergence& divergence);
  Next resolve_structure(Context& context);
  void learn_gap(Context& context, Gap gap);
  Taint note_divergence(const BranchDivergence& divergence);
  Taint note_jump(const RecentRows::Row& jump);
  Next give_up(Context& context, Taint reason);
  void note_halt(Both<Moment> at, std::string_view detail, Side subject, Taint taint);
  [[nodiscard]] bool ends_meet(const Context& context) const;

  [[nodiscard]] std::uint64_t patience(const Context& context) const;
  Next wait_out(const Wait& wait, Context& context, const BranchDivergence& divergence);
  bool await_latch(Context& context);

  void keep_house(const Context& main);
  void compare_handlers(const Context& main);
  void walk_handlers(const HandlerMatcher::Match& match, const Context& main);

  Alignment& alignment_;

  Values& values_;
  HandlerMatcher handlers_;
  WalkSummary summary_;
  std::uint64_t effort_ = 0;          // instructions run alone since the frame that is watched
  std::uint64_t frame_ = 0;           // of run A's main program
  Both<std::uint64_t> lone_frame_{};  // in which each last ran alone
  std::uint64_t handler_entries_seen_ = 0;  // by both
};

}  // namespace latchtrace::match
