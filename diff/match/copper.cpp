#include "diff/match/copper.hpp"

namespace latchtrace::match {

namespace {

constexpr Address value_offset = 2;  // in a MOVE

}  // namespace

void CopperLists::observe(Side side, const Frame& frame) {
  const TaintedMemory& memory = alignment_.runs[side].memory;
  for (const CopperWrite& write : frame.copper_writes) {
    std::uint32_t& index = index_[side][write.source / 2];
    if (index == 0) {
      const auto after = std::ranges::upper_bound(frame.steps, write.offset, {}, &Step::offset);
      const MemoryCell high = memory.peek(write.source + value_offset);
      const MemoryCell low = memory.peek(write.source + value_offset + 1);
      moves_[side].push_back(
          {.write = write,
           .at = {frame.number, static_cast<std::size_t>(after - frame.steps.begin()),
                  write.source},
           .as_loaded = !high.when && !low.when && high.value * 256U + low.value == write.value});
      index = moves_[side].size();
    }
    ++moves_[side][index - 1].count;
  }
}

std::optional<Address> CopperLists::register_fed_by(Side side, Address address) const {
  const std::uint32_t* index = index_[side].find((address - value_offset) / 2);
  if (index == nullptr || *index == 0) return std::nullopt;
  return moves_[side][*index - 1].write.address;
}

bool CopperLists::agree(Both<std::size_t> index) const {
  if (index.a >= moves_.a.size() || index.b >= moves_.b.size()) {
    return index.a >= moves_.a.size() && index.b >= moves_.b.size();
  }
  const Move& a = moves_.a[index.a];
  const Move& b = moves_.b[index.b];
  if (a.write.address != b.write.address) return false;
  const ChipRole role = alignment_.runs.a.machine.role_of(a.write.address);
  return a.write.value == b.write.value || !a.as_loaded || !b.as_loaded ||
         role == ChipRole::Pointer || role == ChipRole::Strobe;
}

// The nearest place from which two MOVEs in a row agree; if none is near, the next on each side.
Both<std::size_t> CopperLists::next_agreement(Both<std::size_t> from) const {
  constexpr std::size_t reach = 64;
  const Both<std::size_t> next{from.a + 1, from.b + 1};
  if (agree(next)) return next;
  for (std::size_t sum = 1; sum < reach; ++sum) {
    for (std::size_t in_a = 0; in_a <= sum; ++in_a) {
      const Both<std::size_t> at{from.a + in_a, from.b + sum - in_a};
      if (agree(at) && agree({at.a + 1, at.b + 1})) return at;
    }
  }
  return next;
}

void CopperLists::report(Both<const Move*> moves, Moment order) {
  Candidate candidate{
      .kind = Finding::Kind::Write, .order = order, .by_copper = true, .count = ~0ULL};
  for (const Side side : both_sides) {
    if (moves[side] == nullptr) continue;
    candidate.at[side] = moves[side]->at;
    candidate.data[side] = {moves[side]->write.address, moves[side]->write.value, 2, true};
    candidate.count = std::min(candidate.count, moves[side]->count);
  }
  alignment_.candidates.add(candidate);
}

void CopperLists::report_lone(Side side, std::size_t index, Moment end) {
  // A list that is replaced at once may run in one run and, by a hair, not in the other.
  constexpr std::uint64_t lasting = 3;
  const Move& move = moves_[side][index];
  if (!move.as_loaded || move.count < lasting || move.at.frame() + lasting > end.frame() ||
      alignment_.runs[side].machine.role_of(move.write.address) == ChipRole::Strobe) {
    return;
  }
  constexpr std::size_t memory = 256;  // MOVEs
  for (std::size_t earlier = index; earlier-- > index - std::min(index, memory);) {
    const CopperWrite& write = moves_[side][earlier].write;
    if (write.address != move.write.address) continue;
    if (write.value == move.write.value) return;
    break;
  }
  Both<const Move*> moves{};
  moves[side] = &move;
  report(moves, move.at);
}

void CopperLists::compare(Both<Moment> end) {
  for (Both<std::size_t> at{}; at.a < moves_.a.size() || at.b < moves_.b.size();) {
    if (agree(at)) {
      at = {at.a + 1, at.b + 1};
      continue;
    }
    const Both<std::size_t> next = next_agreement(at);
    const auto move_at = [&](Side side) {
      return at[side] < std::min(next[side], moves_[side].size()) ? &moves_[side][at[side]]
                                                                  : nullptr;
    };
    while (move_at(Side::A) != nullptr || move_at(Side::B) != nullptr) {
      const Both<const Move*> moves{move_at(Side::A), move_at(Side::B)};
      if (moves.a != nullptr && moves.b != nullptr &&
          moves.a->write.address == moves.b->write.address) {
        if (!agree(at) && moves.a->at < end.a) report(moves, moves.a->at);
        at = {at.a + 1, at.b + 1};
        continue;
      }
      const Side side = moves.a != nullptr ? Side::A : Side::B;
      report_lone(side, at[side]++, end[side]);
    }
    at = next;
  }
}

}  // namespace latchtrace::match
