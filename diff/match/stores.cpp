#include "diff/match/stores.hpp"

#include <algorithm>

namespace latchtrace::match {

namespace {

using StoreKind = MemoryCell::Store;

// A variable is set up and then updated. A cell that more instructions overwrite in quick
// succession is scratch.
constexpr std::uint8_t scratch_reuses = 3;

Candidate candidate_of(const Stores::Store& store) {
  Candidate candidate{
      .kind = Finding::Kind::Write, .order = store.at.a, .taint = store.taint, .data = store.data};
  for (const Side side : both_sides) {
    if (store.data[side]) candidate.at[side] = store.at[side];
  }
  if (store.kind == StoreKind::Paired && store.data.a.value == store.data.b.value)
    candidate.detail = different_places;
  return candidate;
}

}  // namespace

void Stores::note_frame(Side side, const Frame& frame) {
  steps_a_frame_[side] = frame.steps.size();
  copper_moves_[side][frame.number % copper_moves_[side].size()] = frame.copper_writes;
  for (const CopperWrite& move : frame.copper_writes) {
    if (side == Side::A && alignment_.runs.a.machine.selects_memory(move.address))
      copper_pointers_.insert(move.source + 2);
  }
}

// Half a frame tells a variable, which lives through a wait, from a value on its way somewhere.
bool Stores::is_old(Side side, Moment stored, Moment now) const {
  if (!stored) return true;
  const auto frames = static_cast<std::int64_t>(now.frame() - stored.frame());
  const auto steps = static_cast<std::int64_t>(steps_a_frame_[side]);
  return 2 * (frames * steps + static_cast<std::int64_t>(now.step() - stored.step())) > steps;
}

bool Stores::is_chip_pointer(const Datum& datum) const {
  return alignment_.runs.a.machine.selects_memory(datum.address) ||
         copper_pointers_.contains(datum.address & ~1U);
}

void Stores::add(const Store& store) {
  for (const Side side : both_sides) {
    if (!store.data[side]) continue;
    write(side, store);
    if (!alignment_.options.probes[side].empty()) probe(side, store);
  }
  const bool counts =
      has_suspects(store.taint) || (alignment_.options.same_program && store.taint != Taint::None);
  if (!counts || store.kind == StoreKind::Stack) return;
  const bool paired = store.data.a && store.data.b;
  // Whether a pointer that the chips follow is right shows in the outputs.
  if (paired && store.data.a.value != store.data.b.value && is_chip_pointer(store.data.a)) {
    alignment_.taints.vote(store.taint, true);
  }
  const Side side = store.data.a ? Side::A : Side::B;
  if (paired || (store.data[side].chip && store.kind != StoreKind::Own))
    alignment_.candidates.add(candidate_of(store));
}

void Stores::write(Side side, const Store& store) {
  RunState& run = alignment_.runs[side];
  const Datum& datum = store.data[side];
  const Moment now = store.at[side];
  const Address first = run.cell_address(datum);
  if (datum.chip && has_suspects(store.taint)) tainted_registers_.insert(first);
  if (has(store.taint, Taint::Ignored) && store.kind != StoreKind::Stack)
    note_intended(side, datum);
  for (unsigned index = 0; index < datum.size; ++index) {
    MemoryCell& cell = run.memory[first + index];
    // A handler is compared only when both runs have had it, after stores that came later.
    if (cell.when > now) continue;
    const bool old = is_old(side, cell.when, now);
    // A variable that is only ever written has lasted too.
    if (has_suspects(cell.taint) && old && !cell.was_read && can_last(side, first + index)) {
      const auto is_settled = [&](Address each) {
        return is_old(other(side), alignment_.runs[other(side)].memory.peek(each).when,
                      store.at[other(side)]);
      };
      if (std::ranges::all_of(partners(side, first + index), is_settled))
        enter(side, first + index, true);
    }
    const bool reused = !old && cell.when.pc() != now.pc() && cell.reuses < scratch_reuses;
    cell = {.when = now,
            .when_other = store.at[other(side)],
            .taint = store.taint,
            .value = datum.byte(index),
            .store = store.kind,
            .reuses = static_cast<std::uint8_t>(cell.reuses + (reused ? 1 : 0))};
  }
}

void Stores::probe(Side side, const Store& store) {
  const auto is_it = [&](Moment each) { return each.is_near(store.at[side], 0); };
  if (std::ranges::none_of(alignment_.options.probes[side], is_it)) return;
  Candidate candidate = candidate_of(store);
  const bool paired = store.data.a && store.data.b;
  // Equal values in places that were taken to correspond: the outputs say that they may not.
  if (paired && store.taint == Taint::None && store.data.a.address != store.data.b.address) {
    candidate.taint = alignment_.runs.a.code.find_executed(store.at.a.pc())->place_taint;
    if (!has_suspects(candidate.taint)) {
      candidate.taint =
          alignment_.taints.add({.kind = Suspect::Kind::Place, .at = store.at, .votes_for = 1});
    }
  }
  alignment_.found.probes.push_back({side, candidate.at, store.data, candidate.taint});
  candidate.probed = true;
  candidate.count = paired ? 0 : 1;
  if (has_suspects(candidate.taint)) alignment_.candidates.add(candidate);
}

void Stores::note_intended(Side side, const Datum& datum) {
  const RunState& run = alignment_.runs[side];
  if (alignment_.options.scope.ignored.a.empty() && alignment_.options.scope.ignored.b.empty())
    return;
  const unsigned step = datum.chip ? run.machine.chip_register_size : 1;
  for (unsigned index = 0; index < datum.size; index += step) {
    const ChipRange facts = run.machine.facts_of(datum.address + index);
    if (datum.chip && (facts.use == ChipUse::Blit || facts.use == ChipUse::Interrupt)) continue;
    const unsigned after = datum.size - std::min<unsigned>(datum.size, index + step);
    intended_[side][run.cell_address(datum) + index] = datum.chip ? datum.value >> (8 * after) : 0;
  }
}

// A variable goes by what the walk has learnt, and by its name. Failing both, it has moved with its
// neighbours, or lies at a fixed address outside the program.
std::vector<Address> Stores::partners(Side side, Address address) const {
  if (address >= chip_space) return {address};
  const SymbolTable& own = alignment_.runs[side].trace.header().symbols;
  const SymbolTable& theirs = alignment_.runs[other(side)].trace.header().symbols;
  std::vector<Address> found;
  if (const std::optional<Address> learnt = alignment_.data.partner(side, address))
    found.push_back(*learnt);
  if (const Symbol* symbol = own.symbol_at(address)) {
    const auto [namesake, is_new] = namesakes_.try_emplace(symbol);
    if (is_new) namesake->second = theirs.find(symbol->name);
    if (namesake->second) found.push_back(*namesake->second + (address - symbol->address));
  }
  constexpr Address reach = 8;
  for (Address step = 1; found.empty() && step <= reach; ++step) {
    if (const auto before = alignment_.data.partner(side, address - step))
      found.push_back(*before + step);
    if (const auto after = alignment_.data.partner(side, address + step))
      found.push_back(*after - step);
  }
  const bool is_fixed =
      own.segment_at(address) == nullptr && !alignment_.runs[side].machine.relocates_programs;
  if (found.empty() ? is_fixed
                    : alignment_.runs[other(side)].memory.peek(address).store == StoreKind::Own)
    found.push_back(address);
  return found;
}

bool Stores::differs(Side side, Address address) const {
  const Machine& machine = alignment_.runs[side].machine;
  std::uint32_t bits = 0xff;
  if (address >= chip_space) {
    const unsigned bytes_after =
        machine.chip_register_size - 1 - address % machine.chip_register_size;
    bits &= machine.facts_of(address - chip_space).working_bits >> (8 * bytes_after);
  }
  const std::uint8_t value = alignment_.runs[side].memory.peek(address).value;
  const std::vector<Address> theirs = partners(side, address);
  return !theirs.empty() && std::ranges::all_of(theirs, [&](Address each) {
    return ((alignment_.runs[other(side)].memory.peek(each).value ^ value) & bits) != 0;
  });
}

// Stacks, the workings of a ROM or a runtime, and code that the program copies or patches are not
// its state. Nor is what only one build's own code stores: that counts where shared code uses it.
bool Stores::can_last(Side side, Address address) const {
  const RunState& run = alignment_.runs[side];
  const MemoryCell cell = run.memory.peek(address);
  if (cell.store != StoreKind::Paired && cell.store != StoreKind::Lone) return false;
  const Site* site = run.code.find_executed(cell.when.pc());
  if (site == nullptr || site->in_rom || site->in_runtime || site->loads_code ||
      run.code.runtime().is_workspace(site->instruction, address))
    return false;
  for (Address back = 0; back < InstructionBytes().size() && address < chip_space; ++back) {
    const Site* code = run.code.find_executed(address - back);
    if (code != nullptr && back < code->instruction.length) return false;
  }
  return differs(side, address) && !is_in_shared_move(side, address);
}

// A Copper list is a way to set registers, and its MOVEs may come in any order.
bool Stores::is_in_shared_move(Side side, Address address) const {
  for (const std::vector<CopperWrite>& moves : copper_moves_[side]) {
    const auto own = std::ranges::find_if(
        moves, [&](const CopperWrite& move) { return address - move.source < 4; });
    if (own == moves.end()) continue;
    return std::ranges::any_of(copper_moves_[other(side)], [&](const auto& theirs) {
      return std::ranges::any_of(theirs, [&](const CopperWrite& move) {
        return move.address == own->address && move.value == own->value;
      });
    });
  }
  return false;
}

void Stores::enter(Side side, Address address, bool lasts) {
  const MemoryCell cell = alignment_.runs[side].memory.peek(address);
  Store store{.kind = cell.store, .taint = cell.taint};
  store.at[side] = cell.when;
  store.at[other(side)] = cell.when_other;
  store.data[side] = {address % chip_space, cell.value, 1, address >= chip_space};
  Candidate candidate = candidate_of(store);
  candidate.lasts = lasts;
  if (cell.store == StoreKind::Paired) {
    candidate.at = store.at;
    candidate.count = 0;  // it was counted when it was made
  }
  alignment_.candidates.add(candidate);
}

void Stores::note_read(Both<Address> address, Both<Moment> now) {
  const auto is_carried = [&](Side side) {
    return is_old(side, alignment_.runs[side].memory.peek(address[side]).when, now[side]);
  };
  const bool carried = std::ranges::all_of(both_sides, is_carried);
  for (const Side side : both_sides) {
    if (!has_suspects(alignment_.runs[side].memory.peek(address[side]).taint)) continue;
    MemoryCell& cell = alignment_.runs[side].memory[address[side]];
    const bool lasts = carried && !cell.has_lasted && can_last(side, address[side]);
    const bool lone = cell.store == StoreKind::Lone || cell.store == StoreKind::Own;
    if (lasts || (lone && !cell.was_read)) enter(side, address[side], lasts);
    cell.was_read = true;
    cell.has_lasted = cell.has_lasted || carried;
  }
}

Taint Stores::taint_of_registers(ChipUse use) const {
  Taint taint = Taint::None;
  for (const Address address : tainted_registers_) {
    if (alignment_.runs.a.machine.facts_of(address - chip_space).use != use) continue;
    for (const Side side : both_sides)
      taint = alignment_.taints.join(taint, alignment_.runs[side].memory.peek(address).taint);
  }
  return taint;
}

void Stores::finish(Both<Moment> end) {
  // A recording that was cut may end between one run's store and the other's.
  const bool cut = alignment_.runs.a.was_cut() || alignment_.runs.b.was_cut();
  for (const Side side : both_sides) {
    std::vector<Address> kept;
    alignment_.runs[side].memory.cells().for_each([&](Address address, const MemoryCell& cell) {
      if (has_suspects(cell.taint) && (cell.reuses < scratch_reuses || address >= chip_space) &&
          !cell.has_lasted && (!cut || is_old(side, cell.when, end[side]))) {
        kept.push_back(address);
      }
    });
    for (const Address address : kept) {
      if (can_last(side, address)) enter(side, address, true);
    }

    // Both runs hide the same chip registers, behind the same values.
    for (const auto& [cell, value] : intended_[other(side)]) {
      if (cell >= chip_space)
        intended_[side][cell] = intended_.a.contains(cell) ? intended_.a[cell] : value;
    }
    std::map<Address, std::uint16_t> hidden = intended_[side];
    for (const auto& [cell, value] : intended_[other(side)]) {
      for (const Address partner : partners(other(side), cell)) hidden.try_emplace(partner, value);
    }
    std::vector<Cells>& intended = alignment_.found.intended[side];
    for (const auto& [cell, value] : hidden) {
      if (cell < chip_space && !intended.empty() && intended.back().range.last + 1 == cell) {
        ++intended.back().range.last;
        continue;
      }
      const Address first = cell % chip_space;
      intended.push_back({{first, first}, cell < chip_space ? Space::Memory : Space::Chip, value});
    }
  }
}

}  // namespace latchtrace::match
