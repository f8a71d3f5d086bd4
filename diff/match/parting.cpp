#include "diff/match/parting.hpp"

#include <bit>
#include <limits>

#include "diff/match/similarity.hpp"

namespace latchtrace::align {

namespace {

using isa::Flow;

constexpr std::size_t path_length = 6;

struct Decision {
  const Site* branch = nullptr;
  Moment at;
  bool taken = false;
  bool counted_out = false;  // a DBcc whose counter ran out

  [[nodiscard]] Address way(bool take) const { return take ? branch->target : branch->next_pc(); }
};

// The conditional branches that a run has passed since the last pair, oldest first.
using Decisions = std::vector<Decision>;

Decisions recent_decisions(const Context& context, Side side) {
  constexpr std::size_t most = 6;
  Moment start;
  for (std::size_t age = 0; age < context.history.size(); ++age) {
    const History::Row& row = context.history.back(age);
    if (row.sites[side] != nullptr) start = row.at[side];
    if (row.is_pair()) break;
  }
  Decisions decisions;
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
Both<Decisions> without_shared(Both<Decisions> decisions) {
  if (decisions.a.size() == decisions.b.size()) return decisions;
  const auto alike = [](const Decision& a, const Decision& b) {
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
Path path_lying_at(Run& run, Address pc, bool other_way = false) {
  constexpr std::size_t most_steps = 48;
  Path path;
  std::vector<Address> returns;
  for (std::size_t step = 0; step < most_steps; ++step) {
    Site& site = run.code.lying_at(pc, run.memory);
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

Path path_taken(const Context& context, Side side, const Decisions& decisions) {
  Run& run = context.at[side].run();
  const History::Row* last = context.history.last_of(side);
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

Likeness likeness(Study& study, Side side, const Path& own, const Path& theirs) {
  constexpr int full_score = 12;
  const Path& a = side == Side::A ? own : theirs;
  const Path& b = side == Side::A ? theirs : own;
  const int length = std::max<int>(a.size(), b.size());
  const PathMatch match = match_paths(study, a, b);
  // What comes first matters most: the ways out of a short `if` differ in little else.
  constexpr int late_start = 15;
  const bool starts_well = match.first == Both<std::size_t>{0, 0} && are_alike(study, a[0], b[0]);
  return {100 * match.score / (full_score * length) - (starts_well ? 0 : late_start),
          match.score > 0 && match.first[other(side)] != 0};
}

struct Alternative {
  const Site* branch = nullptr;
  Likeness likeness;
};

// The branch whose other way is most like what the other run does.
Alternative best_alternative(Study& study, Side side, const Decisions& decisions,
                             const Path& theirs) {
  Alternative best;
  for (const Decision& decision : decisions) {
    for (const bool other_way : {false, true}) {
      const Path path = path_lying_at(study.runs[side], decision.way(!decision.taken), other_way);
      const Likeness found = likeness(study, side, path, theirs);
      if (best.branch == nullptr || found.score >= best.likeness.score)
        best = {decision.branch, found};
    }
  }
  return best;
}

// What the branches alone say: above 0 that the runs decided differently.
int evidence_of(const Both<Decisions>& decisions) {
  constexpr int strong = 60;
  constexpr int weak = 12;
  constexpr int flag_combinations = 16;
  if (decisions.a.size() != decisions.b.size()) return 0;
  int evidence = -strong;
  for (std::size_t index = 0; index < decisions.a.size(); ++index) {
    const Decision& a = decisions.a[index];
    const Decision& b = decisions.b[index];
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

struct Reading {
  std::optional<Both<const Site*>> branches;  // if the runs parted
  std::optional<Side> added;                  // if one is first to pass code of its own
};

// Either both runs go the same way, or each goes the way that the other did not.
Reading read_branches(Study& study, const Context& context, const Both<Decisions>& all,
                      const Both<Decisions>& decisions) {
  // Code in a ROM is not in the shadow memory, so it is known only once it has been seen to run.
  for (const Side side : both_sides) path_ahead(context.at[side], path_length);
  const Both<Path> taken{path_taken(context, Side::A, all.a), path_taken(context, Side::B, all.b)};
  Both<Alternative> alternatives;
  int worse = std::numeric_limits<int>::max();
  int better = std::numeric_limits<int>::min();
  for (const Side side : both_sides) {
    if (decisions[side].empty()) continue;
    alternatives[side] = best_alternative(study, side, decisions[side], taken[other(side)]);
    worse = std::min(worse, alternatives[side].likeness.score);
    better = std::max(better, alternatives[side].likeness.score);
  }
  // Where neither way is like the other run's, both have come to code of their own.
  constexpr int unconvincing = 30;
  const int straight = likeness(study, Side::A, taken.a, taken.b).score;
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

const Decision* find_decision(const Decisions& decisions, const Site* branch) {
  const auto found =
      std::ranges::find(decisions.rbegin(), decisions.rend(), branch, &Decision::branch);
  return found == decisions.rend() ? nullptr : &*found;
}

const History::Row* flag_setter(const History& history, Side side, const Decision& decision) {
  const std::uint8_t flags = decision.counted_out ? 0 : decision.branch->instruction.flags_read;
  return history.find([&](const History::Row& row) {
    if (row.sites[side] == nullptr || row.at[side] > decision.at) return false;
    return flags == 0 || (row.at[side] != decision.at &&
                          (row.sites[side]->instruction.flags_written & flags) != 0);
  });
}

Parting describe_parting(Study& study, const Context& context, Both<const Decision*> decisions) {
  Parting parting{.comparison = context.moments(),
                  .link = study.links.find(context.at.a.site(), context.at.b.site())};
  // A run that makes no comparison is shown at the last thing that it did.
  for (const Side side : both_sides) {
    if (const History::Row* last = context.history.last_of(side))
      parting.comparison[side] = last->at[side];
  }
  for (const Side side : both_sides) {
    if (decisions[side] == nullptr) continue;
    parting.branch[side] = parting.comparison[side] = decisions[side]->at;
    const History::Row* row = flag_setter(context.history, side, *decisions[side]);
    if (row == nullptr) continue;
    parting.origin = study.origins.join(parting.origin, row->origin);
    for (const Side each : both_sides) {
      if (row->sites[each] == nullptr || (each != side && decisions[each] != nullptr)) continue;
      parting.comparison[each] = row->at[each];
      parting.comparison_site[each] = row->sites[each];
    }
  }
  return parting;
}

}  // namespace

std::optional<Parting> find_parting(Study& study, const Context& context) {
  const Both<Decisions> all{recent_decisions(context, Side::A), recent_decisions(context, Side::B)};
  const Both<Decisions> decisions = without_shared(all);
  if (decisions.a.empty() && decisions.b.empty()) return std::nullopt;
  const auto decisions_at = [&](Both<const Site*> branches) {
    return Both<const Decision*>{find_decision(decisions.a, branches.a),
                                 find_decision(decisions.b, branches.b)};
  };
  if (const Link* known = study.links.find(context.at.a.site(), context.at.b.site())) {
    const Both<const Decision*> found = decisions_at(known->branches);
    if ((found.a != nullptr) == !decisions.a.empty() &&
        (found.b != nullptr) == !decisions.b.empty()) {
      return describe_parting(study, context, found);
    }
  }
  const Reading reading = read_branches(study, context, all, decisions);
  Site& a = context.at.a.site();
  Site& b = context.at.b.site();
  if (reading.added) {
    context.at[*reading.added].site().runs_alone = true;
    study.links.add(a, b, Link::skip(*reading.added));
  }
  if (!reading.branches) return std::nullopt;
  study.links.add(a, b, Link::Action::Part).branches = *reading.branches;
  return describe_parting(study, context, decisions_at(*reading.branches));
}

}  // namespace latchtrace::align
