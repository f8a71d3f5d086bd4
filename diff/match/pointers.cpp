#include "diff/match/pointers.hpp"

#include <numeric>
#include <set>

namespace latchtrace::match {

namespace {

constexpr std::size_t sample_size = 16;

bool is_uniform(const Bytes& bytes) {
  return std::ranges::count(bytes, bytes.front()) == std::ssize(bytes);
}

std::size_t differing_bytes(const Bytes& a, const Bytes& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), std::size_t{0}, std::plus(),
                               std::not_equal_to());
}

Both<Bytes> contents(const Alignment& alignment, Both<Address> addresses, std::size_t size) {
  return {alignment.runs.a.memory.bytes(addresses.a, size),
          alignment.runs.b.memory.bytes(addresses.b, size)};
}

bool have_same_name(const Alignment& alignment, Both<Address> addresses) {
  const Symbol* a = alignment.runs.a.trace.header().symbols.symbol_at(addresses.a);
  const Symbol* b = alignment.runs.b.trace.header().symbols.symbol_at(addresses.b);
  return a != nullptr && b != nullptr && a->name == b->name && a->address == addresses.a &&
         b->address == addresses.b;
}

// Whether the nearest known thing on either side moved just as far.
bool moved_with_neighbours(const Alignment& alignment, Both<Address> addresses) {
  constexpr Address reach = 2048;
  if (alignment.runs.a.trace.header().symbols.segment_at(addresses.a) == nullptr) return false;
  for (const Address direction : {Address{1}, ~Address{0}}) {
    for (Address step = 0; step < reach; ++step) {
      const Address near = addresses.a + direction * step;
      const Site* site = alignment.runs.a.code.find_executed(near);
      const std::optional<Address> partner = site != nullptr && site->partner != nullptr
                                                 ? site->partner->pc
                                                 : alignment.data.partner(Side::A, near);
      if (!partner) continue;
      if (*partner - near == addresses.b - addresses.a) return true;
      break;
    }
  }
  return false;
}

bool point_to_same_thing(const Alignment& alignment, Both<Address> addresses) {
  if (addresses.a == addresses.b) return false;
  if (have_same_name(alignment, addresses)) return true;
  const Answer alike = compare_contents(alignment, addresses);
  return alike == Answer::Yes ||
         (alike == Answer::Unknown && moved_with_neighbours(alignment, addresses));
}

// The store may hold a whole address, or half of one whose other half was stored beside it.
bool holds_moved_pointer(const Alignment& alignment, const Candidate& store) {
  constexpr std::size_t together = 48;  // steps
  const CpuLayout& cpu = alignment.runs.a.machine.cpu;
  const unsigned size = store.data.a.size;
  if (size == cpu.pointer_size) {
    return point_to_same_thing(alignment, {store.data.a.value, store.data.b.value});
  }
  if (2 * size != cpu.pointer_size) return false;
  for (const bool other_follows : {true, false}) {
    Both<Address> whole{};
    bool stored_together = true;
    for (const Side side : both_sides) {
      const TaintedMemory& memory = alignment.runs[side].memory;
      const Datum& half = store.data[side];
      const Address beside = other_follows ? half.address + size : half.address - size;
      const std::uint32_t rest = memory.number(beside, size);
      whole[side] = other_follows == cpu.big_endian ? half.value << (8 * size) | rest
                                                    : rest << (8 * size) | half.value;
      stored_together = stored_together &&
                        memory.peek(beside).when.is_near(memory.peek(half.address).when, together);
    }
    if (stored_together && point_to_same_thing(alignment, whole)) return true;
  }
  return false;
}

// A sprite's number at the end of the screen, say.
bool selects_block(const Machine& machine, const Datum& store) {
  return std::ranges::any_of(machine.block_pointers, [&](const BlockPointer& pointer) {
    return (store.address & pointer.address_mask) == pointer.address;
  });
}

}  // namespace

Answer compare_contents(const Alignment& alignment, Both<Address> addresses) {
  if (addresses.a == addresses.b) return Answer::Yes;
  const Both<Bytes> bytes = contents(alignment, addresses, sample_size);
  if (is_uniform(bytes.a)) return Answer::Unknown;
  const std::size_t changed = differing_bytes(bytes.a, bytes.b);
  const std::size_t in_place =
      differing_bytes(bytes.a, alignment.runs.b.memory.bytes(addresses.a, sample_size));
  if (in_place == 0 && changed != 0) return Answer::No;
  return changed <= sample_size / 4 && changed < in_place ? Answer::Yes : Answer::Unknown;
}

bool is_another_thing(const Alignment& alignment, Both<Address> addresses) {
  if (alignment.data.correspond(addresses) == Answer::Yes || have_same_name(alignment, addresses)) {
    return false;
  }
  // The end of a table is known by what comes before it.
  const Both<Bytes> before =
      contents(alignment, {addresses.a - Address{sample_size}, addresses.b - Address{sample_size}},
               sample_size);
  const Both<Bytes> after = contents(alignment, addresses, sample_size);
  if (before.a == before.b || is_uniform(after.a) ||
      std::equal(after.a.begin(), after.a.begin() + 4, after.b.begin())) {
    return false;
  }
  return alignment.runs.b.memory.held_at_start(after.a);
}

void clear_stored_pointers(Alignment& alignment) {
  Taints& taints = alignment.taints;
  for (const Candidate& store : alignment.candidates.all()) {
    if (store.kind != Finding::Kind::Write || !store.data.a || !store.data.b ||
        store.data.a.value == store.data.b.value || !taints.has_cause(store.taint) ||
        taints.is_doubted(store.taint)) {
      continue;
    }
    if (selects_block(alignment.runs.a.machine, store.data.a) ||
        (store.lasts && !store.data.a.chip && holds_moved_pointer(alignment, store))) {
      taints.vote(store.taint, true);
    }
  }
  // Pointers that the run never followed have moved as far as others that it did. A change by one
  // is too common in an edited constant to say so.
  std::set<std::uint8_t> moves;
  for (const Suspect& suspect : taints.suspects()) {
    if (suspect.is_pointer() && suspect.change != 0) moves.insert(suspect.change);
  }
  for (SuspectId id = 0; id < taints.suspects().size(); ++id) {
    Suspect& suspect = taints[id];
    const auto change = static_cast<std::uint8_t>(suspect.change);
    if (suspect.votes_against == 0 && change > 1 && change != 0xff && moves.contains(change))
      suspect.votes_for |= 1U;
  }
}

}  // namespace latchtrace::match
