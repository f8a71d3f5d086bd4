#include "diff/match/similarity.hpp"

namespace latchtrace::match {

namespace {

using OperandKind = isa::Operand::Kind;

// Scores are on a scale where two instructions that agree in everything get about this.
constexpr int known_pair = 11;
constexpr int likely_pair = 10;
constexpr int plausible_pair = 6;
constexpr int impossible = -1000;
constexpr int left_out = -2;
// Of two reads of a latch, the one that belongs to the code that follows is the partner.
constexpr int unbroken = 2;
constexpr int paired_elsewhere = -4;

constexpr int weigh(bool agree, int reward, int penalty = 0) { return agree ? reward : -penalty; }

OperandKind source_kind(const isa::Instruction& instruction) {
  return instruction.action == isa::Action::LoadAddress ? OperandKind::Immediate
                                                        : instruction.source.kind;
}

int form_score(const isa::Instruction& a, const isa::Instruction& b) {
  if (!does_arithmetic(a) || !does_arithmetic(b))
    return a.flow == b.flow ? likely_pair - 2 : impossible;
  if (a.destination.kind != b.destination.kind) return impossible;
  const bool opaque = a.action == isa::Action::Other || a.action == isa::Action::SetFlags;
  const bool same_action =
      plain_action(a) == plain_action(b) && (!opaque || a.mnemonic == b.mnemonic);
  int score = weigh(same_action, 5, 2) + weigh(source_kind(a) == source_kind(b), 1, 2) +
              weigh(a.size == b.size, 1, 1) + weigh(a.registers_read == b.registers_read, 1) +
              weigh(a.registers_written == b.registers_written, 1);
  const auto is_indexed = [](const isa::Instruction& each) {
    return each.source.index != isa::Operand::no_register ||
           each.destination.index != isa::Operand::no_register;
  };
  score += weigh(is_indexed(a) == is_indexed(b), 0, 2);
  if (a.source.kind == OperandKind::Immediate && b.source.kind == OperandKind::Immediate) {
    score += weigh(a.source.value == b.source.value, 1, 2);
  }
  return score;
}

int operand_score(const Alignment& alignment, const Token& a, const Token& b) {
  const Both<Address> addresses{a.operand.address, b.operand.address};
  if (!a.operand || !b.operand) return weigh(!a.operand.chip && !b.operand.chip, 0, 4);
  if (a.operand.chip || b.operand.chip) {
    const bool same_target =
        a.site->instruction.destination.value == b.site->instruction.destination.value;
    return weigh(addresses.a == addresses.b, 3, same_target ? 6 : 2 * likely_pair);
  }
  const Answer known =
      alignment.data.correspond(addresses, names_directly(a.site->instruction.source) &&
                                               names_directly(a.site->instruction.destination));
  if (known != Answer::Unknown) return weigh(known == Answer::Yes, 3, 3);
  // A loop that walks through memory keeps its distance from the other run's.
  const std::optional<Address> distance =
      a.site->data_distance ? a.site->data_distance : b.site->data_distance;
  if (distance) return weigh(*distance == addresses.b - addresses.a, 3, 2);
  return std::min(alignment.data.support(addresses), 2);
}

int pair_score(Alignment& alignment, const Token& a, const Token& b) {
  if (a.site->role != Site::Role::Work || b.site->role != Site::Role::Work) {
    return a.site->role == b.site->role ? likely_pair : impossible;
  }
  if (alignment.options.same_program) return a.site->pc == b.site->pc ? known_pair : impossible;
  // Only what they did tells one turn of a loop from the next.
  const int operands = operand_score(alignment, a, b);
  const int deeds = operands + weigh(a.result && a.result == b.result, 2);
  if (alignment.links.are_paired(*a.site, *b.site)) return known_pair + deeds;
  const Answer same_callee = call_the_same(alignment, *a.site, *b.site);
  if (same_callee == Answer::No) return impossible;
  if (same_callee == Answer::Yes && !a.site->has_twin && !b.site->has_twin) return known_pair;
  const int form = form_score(a.site->instruction, b.site->instruction);
  // A fault changes the operation or the operand. With both changed, it is another instruction.
  if (form == impossible || (form < plausible_pair - 2 && operands < 0) ||
      (form < 0 && operands <= 0))
    return impossible;
  // One may have several partners, if they are copies in an unrolled loop or an inlined routine.
  const int taken = int{a.site->partner != nullptr} + int{b.site->partner != nullptr};
  const bool may_be_copy = taken == 1 && form >= plausible_pair && operands >= 0;
  const bool is_copy = may_be_copy && (!a.result || !b.result || a.result == b.result);
  if ((a.site->has_twin || b.site->has_twin) && !is_copy) return impossible;
  if (are_named_apart(*a.site, *b.site) &&
      (form < plausible_pair || operands < 0 || a.result != b.result))
    return impossible;
  const int named = weigh(a.site->routine != 0 && a.site->routine == b.site->routine, 1);
  return std::min(form + named + (may_be_copy ? 0 : taken * paired_elsewhere), known_pair) + deeds;
}

int cost_of_leaving_out(const Token& token) {
  const bool stores =
      token.operand && is_memory(token.site->instruction.destination) && !token.site->only_reads;
  return stores ? 2 * left_out : left_out;
}

bool is_dense(const PathMatch& match, const Path& a, const Path& b) {
  return match.score >= std::min<int>(a.size(), b.size()) * likely_pair * 3 / 4;
}

Token token_at(const Cursor& cursor) {
  Token token{.site = &cursor.site()};
  if (!cursor.at_work()) return token;
  const DataAccesses data = cursor.data();
  const isa::Instruction& instruction = token.site->instruction;
  const bool on_stack = instruction.source.base == cursor.run().machine.cpu.stack_pointer ||
                        instruction.destination.base == cursor.run().machine.cpu.stack_pointer;
  if (!on_stack) token.operand = data.write ? data.write : data.reads[0];
  if (data.write) {
    token.result = data.write.value;
  } else if (is_register(instruction.destination) && !data.reads[0].chip) {
    token.result = cursor.after()[instruction.destination.base] & mask_of_size(instruction.size);
  }
  return token;
}

}  // namespace

Path path_ahead(const Cursor& from, std::size_t length, Repeats repeats) {
  constexpr std::size_t farthest = 4096;
  const std::uint64_t mark = from.run().code.new_mark();
  Path path;
  path.reserve(length);
  Cursor cursor = from.scout();
  for (std::size_t distance = 0; distance < farthest; ++distance, cursor.advance()) {
    if (repeats == Repeats::LeftOut && std::exchange(cursor.site().mark, mark) == mark) continue;
    path.push_back(token_at(cursor));
    path.back().distance = distance;
    if (path.size() == length || !cursor.at_work()) break;
  }
  // Only now has the instruction after each been decoded.
  for (Token& token : path) {
    const Site* next = from.run().code.find_executed(token.site->next_pc());
    token.leads_straight_on =
        token.site->depth_change > 0 ||
        (token.site->instruction.flow == isa::Flow::Next && next != nullptr &&
         next->instruction.flow != isa::Flow::Branch && next->depth_change >= 0);
  }
  return path;
}

Answer call_the_same(Alignment& alignment, const Site& a, const Site& b) {
  const Both<const Site*> callees{alignment.runs.a.code.callee_of(a),
                                  alignment.runs.b.code.callee_of(b)};
  if (callees.a == nullptr || callees.b == nullptr) return Answer::Unknown;
  if (callees.a->routine_is_shared && callees.a->routine == callees.b->routine)
    return callees.a->in_runtime ? Answer::Unknown : Answer::Yes;
  const bool twins_apart =
      callees.a->has_twin && callees.b->has_twin && callees.a->partner != callees.b;
  return twins_apart || are_named_apart(*callees.a, *callees.b) ? Answer::No : Answer::Unknown;
}

bool are_alike(Alignment& alignment, const Token& a, const Token& b) {
  return pair_score(alignment, a, b) >= plausible_pair;
}

PathMatch match_paths(Alignment& alignment, std::span<const Token> a, std::span<const Token> b,
                      bool follow_pair) {
  struct Entry {
    PathMatch best;           // of a[i...] with b[j...]; it may stop early
    int paired = impossible;  // its score if a[i] goes with b[j], and is like it
  };
  std::vector<Entry> below(b.size() + 1);
  std::vector<Entry> row(b.size() + 1);
  for (std::size_t i = a.size(); i-- > 0; std::swap(row, below)) {
    for (std::size_t j = b.size(); j-- > 0;) {
      const int score = pair_score(alignment, a[i], b[j]);
      const bool joined =
          score >= plausible_pair && a[i].leads_straight_on && b[j].leads_straight_on;
      const int paired =
          score + std::max(below[j + 1].best.score, below[j + 1].paired + weigh(joined, unbroken));
      PathMatch best{paired, {i, j}};
      const auto leave_out = [&](const Token& token, const PathMatch& rest) {
        const int total = rest.score + cost_of_leaving_out(token);
        if (total > best.score) best = {total, rest.first};
      };
      leave_out(a[i], below[j].best);
      leave_out(b[j], row[j + 1].best);
      row[j] = {best.score > 0 ? best : PathMatch{}, score >= plausible_pair ? paired : impossible};
    }
  }
  const Entry& start = below[0];
  const bool goes_on = follow_pair && start.paired + unbroken - 1 >= start.best.score;
  return goes_on && start.paired > 0 ? PathMatch{start.paired, {0, 0}} : start.best;
}

std::optional<Both<std::size_t>> find_near_pair(Alignment& alignment, const Context& context) {
  constexpr std::size_t glance = 4;
  constexpr std::size_t window = 24;
  constexpr Both<std::size_t> here{0, 0};
  const Both<Cursor>& at = context.at;
  const auto likely = [&](const Token& x, const Token& y) {
    return pair_score(alignment, x, y) >= likely_pair;
  };
  if (std::ranges::equal(path_ahead(at.a, glance), path_ahead(at.b, glance), likely)) {
    return here;
  }
  const bool follow_pair =
      context.recent.size() != 0 && std::ranges::all_of(both_sides, [&](Side side) {
        const Site* last = context.recent.back(0).sites[side];
        return last != nullptr && last->next_pc() == at[side].site().pc && last->depth_change == 0;
      });
  const Path a = path_ahead(at.a, window);
  const Path b = path_ahead(at.b, window);
  const PathMatch match = match_paths(alignment, a, b, follow_pair);
  const auto [i, j] = match.first;

  // A loop fills the window with instructions that may match the other run's by chance.
  const bool all_new = a[0].site->partner == nullptr && b[0].site->partner == nullptr;
  const bool doubtful = !likely(a[i], b[j]);
  if (all_new && (doubtful || !is_dense(match, a, b))) {
    const Path brief_a = path_ahead(at.a, window, Repeats::LeftOut);
    const Path brief_b = path_ahead(at.b, window, Repeats::LeftOut);
    const PathMatch brief = match_paths(alignment, brief_a, brief_b, follow_pair);
    if (is_dense(brief, brief_a, brief_b) && (brief.score > match.score || doubtful)) {
      return Both<std::size_t>{brief_a[brief.first.a].distance, brief_b[brief.first.b].distance};
    }
  }
  // A loop may run more often on one side; that is for its comparison to show.
  const bool starts_here = match.score > 0 && a[i].site == a[0].site && b[j].site == b[0].site;
  if (starts_here && (!doubtful || match.score >= plausible_pair + likely_pair)) return here;
  const int needed = std::min<int>(3 * likely_pair, std::min(a.size(), b.size()) * likely_pair / 2);
  if (!starts_here && match.score >= needed) return match.first;
  // A changed operand may part the runs at once, so that nothing after it agrees.
  const bool same_form = all_new && a[0].site->shape == b[0].site->shape;
  return same_form && starts_here ? std::optional(here) : std::nullopt;
}

}  // namespace latchtrace::match
