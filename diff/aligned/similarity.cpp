#include "diff/aligned/similarity.hpp"

namespace latchtrace::align {

namespace {

using OperandKind = isa::Operand::Kind;

// Scores are on a scale where two instructions that agree in everything get about this.
constexpr int known_pair = 14;
constexpr int likely_pair = 10;
constexpr int plausible_pair = 6;
constexpr int impossible = -1000;
constexpr int left_out = -2;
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
  if (a.source.kind == OperandKind::Immediate && b.source.kind == OperandKind::Immediate) {
    score += weigh(a.source.value == b.source.value, 1, 2);
  }
  return score;
}

int operand_score(const Study& study, const Datum& a, const Datum& b) {
  if (!a || !b) return 0;
  if (a.chip || b.chip) return weigh(a.address == b.address, 3, 6);
  switch (study.data.correspond({a.address, b.address})) {
    case Answer::Yes:
      return 3;
    case Answer::No:
      return -3;
    case Answer::Unknown:
      break;
  }
  return std::min(study.data.support({a.address, b.address}), 2);
}

int pair_score(Study& study, const Token& a, const Token& b) {
  if (a.site->role != Site::Role::Work || b.site->role != Site::Role::Work) {
    return a.site->role == b.site->role ? likely_pair : impossible;
  }
  if (study.options.same_program) return a.site->pc == b.site->pc ? known_pair : impossible;
  if (study.links.are_paired(*a.site, *b.site)) return known_pair;
  const int form = form_score(a.site->instruction, b.site->instruction);
  if (form == impossible) return impossible;
  const int score = form + operand_score(study, a.operand, b.operand) +
                    weigh(a.result && a.result == b.result, 1) +
                    (a.site->partner != nullptr ? paired_elsewhere : 0) +
                    (b.site->partner != nullptr ? paired_elsewhere : 0);
  return std::min(score, known_pair - 1);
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
  } else if (is_register(instruction.destination)) {
    token.result = cursor.after()[instruction.destination.base] & mask_of_size(instruction.size);
  }
  return token;
}

}  // namespace

Path path_ahead(const Cursor& from, std::size_t length) {
  Path path;
  path.reserve(length);
  for (Cursor cursor = from.scout();; cursor.advance()) {
    path.push_back(token_at(cursor));
    if (path.size() == length || !cursor.at_work()) return path;
  }
}

bool are_alike(Study& study, const Token& a, const Token& b) {
  return pair_score(study, a, b) >= plausible_pair;
}

PathMatch match_paths(Study& study, std::span<const Token> a, std::span<const Token> b) {
  // Row i holds the best alignments of a[i...] with each b[j...]; any of them may stop early.
  std::vector<PathMatch> below(b.size() + 1);
  std::vector<PathMatch> row(b.size() + 1);
  for (std::size_t i = a.size(); i-- > 0; std::swap(row, below)) {
    for (std::size_t j = b.size(); j-- > 0;) {
      PathMatch best{pair_score(study, a[i], b[j]) + below[j + 1].score, {i, j}};
      for (const PathMatch& rest : {below[j], row[j + 1]}) {
        if (rest.score + left_out > best.score) best = {rest.score + left_out, rest.first};
      }
      row[j] = best.score > 0 ? best : PathMatch{};
    }
  }
  return below[0];
}

std::optional<Both<std::size_t>> find_near_pair(Study& study, const Both<Cursor>& at) {
  constexpr std::size_t glance = 4;
  constexpr std::size_t window = 24;
  Path a = path_ahead(at.a, glance);
  Path b = path_ahead(at.b, glance);
  const auto likely = [&](const Token& x, const Token& y) {
    return pair_score(study, x, y) >= likely_pair;
  };
  if (std::ranges::equal(a, b, likely)) return Both<std::size_t>{0, 0};

  a = path_ahead(at.a, window);
  b = path_ahead(at.b, window);
  const PathMatch match = match_paths(study, a, b);
  const auto [i, j] = match.first;
  // A loop may run more often on one side; that is for its comparison to show.
  if (match.score > 0 && a[i].site == a[0].site && b[j].site == b[0].site) {
    const bool convincing = likely(a[i], b[j]) || match.score >= known_pair;
    return convincing ? std::optional(Both<std::size_t>{0, 0}) : std::nullopt;
  }
  const int needed = std::min<int>(3 * likely_pair, std::min(a.size(), b.size()) * likely_pair / 2);
  if (match.score < needed) return std::nullopt;
  return match.first;
}

}  // namespace latchtrace::align
