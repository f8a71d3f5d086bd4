#include "diff/match/branch_divergence.hpp"

#include <bit>
#include <limits>

#include "diff/match/similarity.hpp"

namespace latchtrace::match {

namespace {

using isa::Flow;

constexpr std::size_t path_length = 6;

struct BranchDecision {
  const Site* branch = nullptr;
  Moment at;
  bool taken = false;
  bool counted_out = false;  // a DBcc whose counter ran out

  [[nodiscard]] Address way(bool take) const { return take ? branch->target : branch->next_pc(); }
};

// The conditional branches that a run has passed since the last pair, oldest first.
using BranchDecisions = std::vector<BranchDecision>;

BranchDecisions recent_decisions(const Context& context, Side side) {
  constexpr std::size_t most = 6;
  Moment start;
  for (std::size_t age = 0; age < context.recent.size(); ++age) {
    const RecentRows::Row& row = context.recent.back(age);
    if (row.sites[side] != nullptr) start = row.at[side];
    if (row.is_pair()) break;
  }
  BranchDecisions decisions;
  if (!start) return decisions;
  const Moment now = context.at[side].moment();
  for (Cursor cursor = context.at[side].scout_at(start);
       cursor.moment() < now && !cursor.at_end();) {
    const Site& site = cursor.site();
    const Moment at = cursor.moment();
    const bool counted_out = site.instruction.flow == Flow::Branch && cursor.at_work() &&
                             (cursor.before()[site.instruction.destination.base] & 0xffffU) == 0;
    cursor.advance_one();
    if (site.instruction.flow != Flow::Branch || cursor.at_end()) continue;
    if (decisions.size() == most) decisions.erase(decisions.begin());
    decisions.push_back({&site, at, cursor.site().pc != site.next_pc(), counted_out});
  }
  return decisions;
}

// If one run has made more decisions, those that both made alike have no part in it.
Both<BranchDecisions> without_shared(Both<BranchDecisions> decisions) {
  if (decisions.a.size() == decisions.b.size()) return decisions;
  const auto alike = [](const BranchDecision& a, const BranchDecision& b) {
    return a.branch->instruction.condition == b.branch->instruction.condition && a.taken == b.taken;
  };
  const auto [in_a, in_b] = std::ranges::mismatch(decisions.a, decisions.b, alike);
  decisions.a.erase(decisions.a.begin(), in_a);
  decisions.b.erase(decisions.b.begin(), in_b);
  return decisions;
}

Token token_lying_at(Site& site) {
  Token token{.site = &site, .leads_straight_on = site.depth_change > 0};
  if (!site.touches_memory) return token;
  for (const isa::Operand& operand : {site.instruction.source, site.instruction.destination}) {
    if (is_absolute(operand)) token.operand = {.address = operand.value, .size = 1};
  }
  return token;
}

// The work that lies ahead of `pc` in memory. At a branch it goes the way that an inverted branch
// would go too: where the condition leads when no flag is set, or, if `other_way`, at the first
// one the opposite way.
Path path_lying_at(RunState& run, Address pc, bool other_way = false) {
  constexpr std::size_t most_steps = 48;
  Path path;
  std::vector<Address> returns;
  for (std::size_t step = 0; step < most_steps; ++step) {
    Site& site = run.code.lying_at(pc);
    const isa::Instruction& instruction = site.instruction;
    if (site.role == Site::Role::Work) path.push_back(token_lying_at(site));
    if (path.size() == path_length || site.jumps_indirectly()) return path;
    pc = site.next_pc();
    if (instruction.flow == Flow::Call) returns.push_back(pc);
    if (instruction.flow == Flow::Call || instruction.flow == Flow::Jump) {
      pc = site.target;
    } else if (instruction.flow == Flow::Branch) {
      const bool flip = path.empty() && std::exchange(other_way, false);
      if (((instruction.condition & 1U) != 0) != flip) pc = site.target;
    } else if (instruction.flow == Flow::Return && !returns.empty()) {
      path.back().leads_straight_on = false;
      pc = returns.back();
      returns.pop_back();
    } else if (instruction.flow != Flow::Next) {
      path.push_back({.site = &run.code.unknown_return()});
      return path;
    }
  }
  path.push_back({.site = &run.code.idle()});
  return path;
}

Path path_taken(const Context& context, Side side, const BranchDecisions& decisions) {
  RunState& run = context.at[side].run();
  const RecentRows::Row* last = context.recent.last_of(side);
  if (!decisions.empty() && (last == nullptr || last->at[side] <= decisions.back().at)) {
    return path_lying_at(run, decisions.back().way(decisions.back().taken));
  }
  if (last == nullptr || last->sites[side]->role != Site::Role::Work ||
      last->sites[side]->instruction.flow != Flow::Next) {
    return path_lying_at(run, context.at[side].moment().pc());
  }
  return path_lying_at(run, last->sites[side]->next_pc());
}

struct Likeness {
  int score = 0;              // out of 100, so that a short path can match as well as a long one
  bool skips_theirs = false;  // the first instruction of the other run's path
};

Likeness likeness(Alignment& alignment, Side side, const Path& own, const Path& theirs) {
  constexpr int full_score = 12;
  const Path& a = side == Side::A ? own : theirs;
  const Path& b = side == Side::A ? theirs : own;
  const int length = std::max<int>(a.size(), b.size());
  const PathMatch match = match_paths(alignment, a, b);
  // What comes first matters most: the ways out of a short `if` differ in little else.
  constexpr int late_start = 15;
  const bool starts_well =
      match.first == Both<std::size_t>{0, 0} && are_alike(alignment, a[0], b[0]);
  return {100 * match.score / (full_score * length) - (starts_well ? 0 : late_start),
          match.score > 0 && match.first[other(side)] != 0};
}

struct Alternative {
  const Site* branch = nullptr;
  Likeness likeness;
};

// The branch whose other way is most like what the other run does.
Alternative best_alternative(Alignment& alignment, Side side, const BranchDecisions& decisions,
                             const Path& theirs) {
  Alternative best;
  for (const BranchDecision& decision : decisions) {
    for (const bool other_way : {false, true}) {
      const Path path =
          path_lying_at(alignment.runs[side], decision.way(!decision.taken), other_way);
      const Likeness found = likeness(alignment, side, path, theirs);
      if (best.branch == nullptr || found.score >= best.likeness.score)
        best = {decision.branch, found};
    }
  }
  return best;
}

// What the branches alone say: above 0 that the runs decided differently.
int evidence_of(const Both<BranchDecisions>& decisions) {
  constexpr int strong = 60;
  constexpr int weak = 12;
  constexpr int flag_combinations = 16;
  if (decisions.a.size() != decisions.b.size()) return 0;
  int evidence = -strong;
  for (std::size_t index = 0; index < decisions.a.size(); ++index) {
    const BranchDecision& a = decisions.a[index];
    const BranchDecision& b = decisions.b[index];
    const int disagreements =
        std::popcount<unsigned>(a.branch->instruction.condition ^ b.branch->instruction.condition);
    const bool inverted = 2 * disagreements > flag_combinations;
    const bool same_decision = (a.taken == b.taken) != inverted;
    if (disagreements == 0 && !same_decision) return strong;
    if (disagreements == 0) continue;
    const bool unrelated = 2 * disagreements == flag_combinations;
    evidence = std::max(evidence, unrelated ? 0 : same_decision ? -weak : weak);
  }
  return evidence;
}

struct Interpretation {
  std::optional<Both<const Site*>> branches;  // if the runs parted
  std::optional<Side> added;                  // if one is first to pass code of its own
};

// Either both runs go the same way, or each goes the way that the other did not.
Interpretation read_branches(Alignment& alignment, const Context& context,
                             const Both<BranchDecisions>& all,
                             const Both<BranchDecisions>& decisions) {
  // Code in a ROM is not in the shadow memory, so it is known only once it has been seen to run.
  for (const Side side : both_sides) path_ahead(context.at[side], path_length);
  const Both<Path> taken{path_taken(context, Side::A, all.a), path_taken(context, Side::B, all.b)};
  Both<Alternative> alternatives;
  int worse = std::numeric_limits<int>::max();
  int better = std::numeric_limits<int>::min();
  for (const Side side : both_sides) {
    if (decisions[side].empty()) continue;
    alternatives[side] = best_alternative(alignment, side, decisions[side], taken[other(side)]);
    worse = std::min(worse, alternatives[side].likeness.score);
    better = std::max(better, alternatives[side].likeness.score);
  }
  // Where neither way is like the other run's, both have come to code of their own.
  constexpr int unconvincing = 30;
  const int straight = likeness(alignment, Side::A, taken.a, taken.b).score;
  const int evidence = evidence_of(decisions);
  const bool plainly_apart = evidence > 0 && straight < unconvincing;
  if (!plainly_apart && (3 * worse + better) / 4 + evidence <= std::max(straight, unconvincing))
    return {};
  // A run that is at an added instruction may have its own branch still to come.
  for (const Side side : both_sides) {
    const Site& site = context.at[side].site();
    const Likeness found = alternatives[other(side)].likeness;
    if (found.skips_theirs && found.score > unconvincing && site.partner == nullptr &&
        taken[side].front().site == &site) {
      return {.added = side};
    }
  }
  return {.branches = Both<const Site*>{alternatives.a.branch, alternatives.b.branch}};
}

const BranchDecision* find_decision(const BranchDecisions& decisions, const Site* branch) {
  const auto found =
      std::ranges::find(decisions.rbegin(), decisions.rend(), branch, &BranchDecision::branch);
  return found == decisions.rend() ? nullptr : &*found;
}

const RecentRows::Row* flag_setter(const RecentRows& recent, Side side,
                                   const BranchDecision& decision) {
  const std::uint8_t flags = decision.counted_out ? 0 : decision.branch->instruction.flags_read;
  return recent.find([&](const RecentRows::Row& row) {
    if (row.sites[side] == nullptr || row.at[side] > decision.at) return false;
    return flags == 0 || (row.at[side] != decision.at &&
                          (row.sites[side]->instruction.flags_written & flags) != 0);
  });
}

BranchDivergence describe_divergence(Alignment& alignment, const Context& context,
                                     Both<const BranchDecision*> decisions) {
  BranchDivergence divergence{
      .comparison = context.moments(),
      .link = alignment.links.find(context.at.a.site(), context.at.b.site())};
  // A run that makes no comparison is shown at the last thing that it did.
  for (const Side side : both_sides) {
    if (const RecentRows::Row* last = context.recent.last_of(side))
      divergence.comparison[side] = last->at[side];
  }
  for (const Side side : both_sides) {
    if (decisions[side] == nullptr) continue;
    divergence.branch[side] = divergence.comparison[side] = decisions[side]->at;
    const RecentRows::Row* row = flag_setter(context.recent, side, *decisions[side]);
    if (row == nullptr) continue;
    divergence.taint = alignment.taints.join(divergence.taint, row->taint);
    for (const Side each : both_sides) {
      if (row->sites[each] == nullptr || (each != side && decisions[each] != nullptr)) continue;
      divergence.comparison[each] = row->at[each];
      divergence.comparison_site[each] = row->sites[each];
    }
  }
  return divergence;
}

}  // namespace

std::optional<BranchDivergence> find_divergence(Alignment& alignment, const Context& context) {
  const Both<BranchDecisions> all{recent_decisions(context, Side::A),
                                  recent_decisions(context, Side::B)};
  const Both<BranchDecisions> decisions = without_shared(all);
  if (decisions.a.empty() && decisions.b.empty()) return std::nullopt;
  const auto decisions_at = [&](Both<const Site*> branches) {
    return Both<const BranchDecision*>{find_decision(decisions.a, branches.a),
                                       find_decision(decisions.b, branches.b)};
  };
  if (const Link* known = alignment.links.find(context.at.a.site(), context.at.b.site())) {
    const Both<const BranchDecision*> found = decisions_at(known->branches);
    if ((found.a != nullptr) == !decisions.a.empty() &&
        (found.b != nullptr) == !decisions.b.empty()) {
      return describe_divergence(alignment, context, found);
    }
  }
  const Interpretation reading = read_branches(alignment, context, all, decisions);
  Site& a = context.at.a.site();
  Site& b = context.at.b.site();
  if (reading.added) {
    context.at[*reading.added].site().runs_alone = true;
    alignment.links.add(a, b, Link::skip(*reading.added));
  }
  if (!reading.branches) return std::nullopt;
  alignment.links.add(a, b, Link::Action::Diverge).branches = *reading.branches;
  return describe_divergence(alignment, context, decisions_at(*reading.branches));
}

}  // namespace latchtrace::match
