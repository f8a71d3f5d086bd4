#include "diff/match/stores.hpp"

#include "diff/match/pointers.hpp"

namespace latchtrace::match {

namespace {

using Store = MemoryCell::Store;

constexpr std::string_view different_places = "the two stores go to different places";

Candidate candidate_of(const Stores::Lone& store) {
  Candidate candidate{.kind = Finding::Kind::Write, .order = store.at.a, .taint = store.taint};
  candidate.at[store.side] = store.at[store.side];
  candidate.data[store.side] = store.datum;
  return candidate;
}

Candidate candidate_of(const Stores::Pair& store) {
  return {.kind = Finding::Kind::Write,
          .at = store.at,
          .order = store.at.a,
          .taint = store.taint,
          .data = store.data};
}

// The ways out of a comparison may each make the same store. Later stores do not make up for it.
bool may_match(const Stores::Lone& store, Moment theirs) {
  constexpr std::size_t same_gap = 256;  // steps
  return store.reason == Taint::None || theirs.is_near(store.at[other(store.side)], same_gap);
}

}  // namespace

void Stores::write_pair(const Pair& store, Store kind) {
  const Both<Address> first{alignment_.runs.a.cell_address(store.data.a),
                            alignment_.runs.b.cell_address(store.data.b)};
  for (const Side side : both_sides) {
    const Datum& datum = store.data[side];
    TaintedMemory& memory = alignment_.runs[side].memory;
    for (unsigned index = 0; index < datum.size; ++index) {
      MemoryCell& cell = memory[first[side] + index];
      // A handler is compared only when both runs have had it, after stores that came later.
      if (cell.when > store.at[side]) continue;
      cell = {.when = store.at[side],
              .when_other = store.at[other(side)],
              .taint = store.taint,
              .partner = first[other(side)] + index,
              .value = datum.byte(index),
              .store = kind};
    }
  }
}

void Stores::add_routine(const Pair& store) {
  write_pair(store, Store::Paired);
  if (store.data.a.value != store.data.b.value && !store.is_quiet) report_pair(store);
}

// A pointer into the picture must point to the same part of it in both runs.
void Stores::judge_chip_pointer(const Pair& store) {
  const Both<Address> targets{store.data.a.value, store.data.b.value};
  const bool whole = store.data.a.size == alignment_.runs.a.machine.cpu.pointer_size;
  if (alignment_.taints.needs_votes(store.taint)) {
    alignment_.taints.vote(store.taint,
                           !whole || compare_contents(alignment_, targets) != Answer::No);
  }
  if (!whole) return;
  Candidate sample = candidate_of(store);
  for (const Side side : both_sides) sample.data[side].address = targets[side];
  display_.sample(sample, true);
}

void Stores::report_pair(const Pair& store) {
  const Datum& datum = store.data.a;
  const ChipRole role = datum.chip ? alignment_.runs.a.role_of(datum) : ChipRole::Plain;
  const bool value_matters = role != ChipRole::Strobe && role != ChipRole::Acknowledge;
  if (datum.chip && is_excuse(store.taint) && value_matters) chips_are_tainted_ = true;
  if (role == ChipRole::Strobe) return;
  if (alignment_.options.same_program && store.taint == Taint::Timing && value_matters) {
    alignment_.candidates.add(candidate_of(store));
  }
  if (!is_suspect(store.taint)) return;
  if (role == ChipRole::Pointer) judge_chip_pointer(store);
  Candidate candidate = candidate_of(store);
  const auto selects_block = [&](const BlockPointer& pointer) {
    return (datum.address & pointer.address_mask) == pointer.address;
  };
  const bool may_be_pointer =
      !datum.chip || role == ChipRole::Pointer ||
      std::ranges::any_of(alignment_.runs.a.machine.block_pointers, selects_block);
  if (may_be_pointer) candidate.stands = Stands::UnlessPointer;
  if (alignment_.candidates.add(candidate) && !may_be_pointer)
    alignment_.taints.confirm(store.taint);
}

void Stores::add_unusual(Pair store, Taint place) {
  const Both<Address> first{alignment_.runs.a.cell_address(store.data.a),
                            alignment_.runs.b.cell_address(store.data.b)};
  const bool to_chip = store.data.a.chip || store.data.b.chip;
  const Answer known =
      to_chip ? (first.a == first.b ? Answer::Yes : Answer::No) : alignment_.data.correspond(first);
  const bool suspect_place = is_excuse(place) || alignment_.taints.is_doubted(place);
  const bool stray = known == Answer::No || (known == Answer::Unknown && suspect_place);
  if (!to_chip && !store.is_quiet && first.a != first.b && !is_excuse(place)) {
    const bool changes = std::ranges::any_of(both_sides, [&](Side side) {
      const Datum& datum = store.data[side];
      return alignment_.runs[side].memory.peek(first[side]).value != datum.byte(0) ||
             alignment_.runs[side].memory.peek(first[side] + datum.size - 1).value !=
                 datum.byte(datum.size - 1);
    });
    Candidate sample = candidate_of(store);
    sample.taint = place;
    sample.detail = different_places;
    if (changes || is_suspect(place)) display_.sample(sample, stray);
    sample.stands = Stands::IfConfirmed;
    if (stray && is_suspect(place)) alignment_.candidates.add(sample);
  }
  if (!stray || store.is_quiet) {
    if (!store.is_quiet) alignment_.data.learn(first, store.data.a.size);
    add_routine(store);
    return;
  }
  if (to_chip && !is_excuse(place)) {
    Candidate candidate = candidate_of(store);
    candidate.detail = different_places;
    if (is_suspect(place)) candidate.taint = place;
    if (alignment_.candidates.add(candidate) && alignment_.taints.is_doubted(place))
      alignment_.taints.confirm(place);
  } else if (store.data.a.value != store.data.b.value && !is_excuse(place)) {
    report_pair(store);
  }
  if (suspect_place) store.taint = alignment_.taints.join(store.taint, place);
  write_pair(store, is_excuse(place) ? Store::Accepted : Store::Stray);
}

void Stores::add(const Lone& store) {
  if (store.datum.chip) {
    add_to_chip(store);
  } else {
    add_to_memory(store);
  }
}

bool Stores::changes_chip(const Lone& store) const {
  constexpr std::size_t repeated = 16;  // steps
  const RunState& run = alignment_.runs[store.side];
  const ChipRole role = run.role_of(store.datum);
  if (role == ChipRole::Strobe || role == ChipRole::StartsBlit) return true;
  for (unsigned index = 0; index < store.datum.size; ++index) {
    const MemoryCell cell = run.memory.peek(run.cell_address(store.datum) + index);
    if (!cell.when || cell.value != store.datum.byte(index)) return true;
    if (role == ChipRole::Acknowledge && !cell.when.is_near(store.at[store.side], repeated)) {
      return true;
    }
  }
  return false;
}

void Stores::add_to_chip(const Lone& store) {
  constexpr std::size_t search_depth = 64;
  RunState& run = alignment_.runs[store.side];
  const Side theirs = other(store.side);
  const bool excused = is_excuse(store.reason);
  chips_are_tainted_ =
      chips_are_tainted_ || (excused && run.role_of(store.datum) != ChipRole::Acknowledge);
  // Register by register, as one build may write two with one long word.
  const unsigned size = std::min<unsigned>(store.datum.size, run.machine.chip_register_size);
  for (unsigned offset = 0; offset < store.datum.size; offset += size) {
    Lone part = store;
    part.datum.address += offset;
    part.datum.value =
        store.datum.value >> (8 * (store.datum.size - size - offset)) & mask_of_size(size);
    part.datum.size = size;
    std::deque<Lone>& waiting = waiting_chips_[theirs];
    const auto end = waiting.begin() + (excused ? 0 : std::min(waiting.size(), search_depth));
    const auto found = std::find_if(waiting.begin(), end, [&](const Lone& each) {
      return each.datum.address == part.datum.address && may_match(part, each.at[theirs]);
    });
    if (found != end) {
      Pair pair{.at = store.at, .taint = alignment_.taints.join(part.taint, found->taint)};
      pair.at[theirs] = found->at[theirs];
      pair.data[store.side] = part.datum;
      pair.data[theirs] = found->datum;
      waiting.erase(found);
      add_routine(pair);
      continue;
    }
    // One that changes nothing still waits, as the other run's may change something.
    part.is_quiet = !changes_chip(part);
    if (!excused) waiting_chips_[store.side].push_back(part);
    for (unsigned index = 0; index < size; ++index) {
      run.memory[run.cell_address(part.datum) + index] = {.when = store.at[store.side],
                                                          .taint = store.taint,
                                                          .value = part.datum.byte(index),
                                                          .store = Store::Accepted};
    }
  }
}

// The byte whose lone store in the other run this one makes up for.
std::optional<Address> Stores::waiting_match(const Lone& store, unsigned index) const {
  constexpr std::size_t search_depth = 8;
  const Side theirs = other(store.side);
  const TaintedMemory& memory = alignment_.runs[theirs].memory;
  const auto waits = [&](Address address) {
    const MemoryCell cell = memory.peek(address);
    return cell.awaits_match && may_match(store, cell.when);
  };
  const Address address = store.datum.address + index;
  if (const std::optional<Address> partner = alignment_.data.partner(store.side, address)) {
    return waits(*partner) ? partner : std::nullopt;
  }
  const auto fits = [&](Address each) {
    return waits(each) && !alignment_.data.partner(theirs, each) &&
           memory.peek(each).value == store.datum.byte(index);
  };
  if (fits(address)) return address;
  const std::deque<Lone>& waiting = waiting_bytes_[theirs];
  for (std::size_t each = 0; each < std::min(waiting.size(), search_depth); ++each) {
    if (fits(waiting[each].datum.address)) return waiting[each].datum.address;
  }
  return std::nullopt;
}

bool Stores::match(const Lone& store, unsigned index) {
  const Side theirs = other(store.side);
  std::deque<Lone>& waiting = waiting_bytes_[theirs];
  TaintedMemory& memory = alignment_.runs[theirs].memory;
  while (!waiting.empty() && !memory[waiting.front().datum.address].awaits_match)
    waiting.pop_front();
  if (waiting.empty()) return false;
  const std::optional<Address> address = waiting_match(store, index);
  if (!address) return false;
  const MemoryCell& cell = memory[*address];
  Pair pair{.at = store.at, .taint = alignment_.taints.join(store.taint, cell.taint)};
  pair.at[theirs] = cell.when;
  pair.data[store.side] = {store.datum.address + index, store.datum.byte(index), 1};
  pair.data[theirs] = {*address, cell.value, 1};
  alignment_.data.learn({pair.data.a.address, pair.data.b.address}, 1);
  // In restructured code, a variable may pass through other values on its way.
  if (store.reason == Taint::None && pair.data.a.value != pair.data.b.value) return false;
  add_routine(pair);
  return true;
}

void Stores::add_to_memory(const Lone& store) {
  const bool accepted = store.is_quiet || is_excuse(store.reason) || is_excuse(store.taint);
  for (unsigned index = 0; index < store.datum.size; ++index) {
    if (!accepted && match(store, index)) continue;
    const Address address = store.datum.address + index;
    MemoryCell& cell = alignment_.runs[store.side].memory[address];
    const std::uint8_t value = store.datum.byte(index);
    if (cell.when > store.at[store.side] || (cell.value == value && !accepted)) continue;
    const std::optional<Address> partner = alignment_.data.partner(store.side, address);
    const bool lone =
        !accepted &&
        !(partner && alignment_.runs[other(store.side)].memory.peek(*partner).value == value);
    if (lone && !cell.awaits_match) {
      waiting_bytes_[store.side].push_back(store);
      waiting_bytes_[store.side].back().datum = {address, value, 1};
    }
    cell = {.when = store.at[store.side],
            .when_other = store.at[other(store.side)],
            .taint = store.taint,
            .value = value,
            .store = lone ? Store::Lone : Store::Accepted,
            .awaits_match = lone};
  }
}

void Stores::note_read(Side side, Address address) {
  RunState& run = alignment_.runs[side];
  if (run.memory.peek(address).store != Store::Lone) return;
  MemoryCell& cell = run.memory[address];
  Lone store{.side = side, .datum = {address, cell.value, 1}, .taint = cell.taint};
  store.at[side] = cell.when;
  store.at[other(side)] = cell.when_other;
  Candidate candidate = candidate_of(store);
  candidate.stands = Stands::UnlessPointer;
  if (!run.was_unpacking(cell.when)) alignment_.candidates.add(candidate);
  // The other bytes of the store do not count again.
  for (Address each = address - 3; each != address + 4; ++each) {
    if (run.memory.peek(each).when == store.at[side]) run.memory[each].store = Store::Accepted;
  }
}

Taint Stores::report_misplaced(Side side, Address address) {
  MemoryCell& cell = alignment_.runs[side].memory[address];
  Pair store;
  store.at[side] = cell.when;
  store.at[other(side)] = cell.when_other;
  store.data[side] = {address, cell.value, 1};
  store.data[other(side)] = {cell.partner, cell.value, 1};
  if (!alignment_.taints.is_confirmed(cell.taint)) {
    const Site* site = alignment_.runs.a.code.find_executed(store.at.a.pc());
    cell.taint = site != nullptr && site->link != nullptr ? alignment_.suspect(site->link->taint)
                                                          : alignment_.taints.add();
  }
  store.taint = cell.taint;
  cell.store = Store::Accepted;
  Candidate candidate = candidate_of(store);
  candidate.detail = different_places;
  alignment_.candidates.add(candidate);
  return store.taint;
}

void Stores::expire(Both<std::uint64_t> frames) {
  for (const Side side : both_sides) {
    const auto is_due = [&](const std::deque<Lone>& waiting) {
      return !waiting.empty() && waiting.front().at[side].frame() < frames[side];
    };
    for (auto& waiting = waiting_chips_[side]; is_due(waiting); waiting.pop_front()) {
      if (!waiting.front().is_quiet) alignment_.candidates.add(candidate_of(waiting.front()));
    }
    for (auto& waiting = waiting_bytes_[side]; is_due(waiting); waiting.pop_front()) {
      MemoryCell& cell = alignment_.runs[side].memory[waiting.front().datum.address];
      if (std::exchange(cell.awaits_match, false))
        display_.sample(candidate_of(waiting.front()), true);
    }
  }
}

}  // namespace latchtrace::match
