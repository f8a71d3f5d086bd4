#include "diff/explain/leads/lead_finder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diff/explain/leads/blits.hpp"
#include "diff/explain/leads/copper.hpp"
#include "diff/explain/leads/loaded_data.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

constexpr std::size_t most_leads = 5;
// Each hop may run a frame again. A blit that copies its own result takes one for each frame.
constexpr unsigned most_lead_hops = 200;
// A run that is behind may have a few other values to store first.
constexpr unsigned most_stores_behind = 8;

bool sets_or_clears(Address address) {
  return address == amiga::dmacon || address == amiga::adkcon;
}

bool is_by(const std::optional<Write>& write, Write::By by) { return write && write->by == by; }

std::string delay_text(const Machine& machine, Cycle delay) {
  const auto rounded = [&](Cycle unit) { return (delay + unit / 2) / unit; };
  const Cycle line = clocks_per_line(machine);
  if (rounded(line) >= machine.lines) return counted(rounded(machine.frame_clocks()), "frame");
  return delay >= 2 * line ? counted(rounded(line), "line") : counted(delay, "cycle");
}

}  // namespace

Path after(Cause cause, Path path) {
  path.insert(path.begin(), std::move(cause));
  return path;
}

Side later_side(const LastWrites& writes, Both<Cycle> when) {
  if (!writes.a || !writes.b) return writes.a ? Side::A : Side::B;
  return when.a - writes.a->cycle < when.b - writes.b->cycle ? Side::A : Side::B;
}

LeadFinder::LeadFinder(const Trace& a, const Trace& b, const Both<std::vector<std::string>>& roms)
    : history_{History(a), History(b)},
      inspector_{{a, history_.a.writes(), roms.a}, {b, history_.b.writes(), roms.b}} {}

std::uint16_t LeadFinder::register_value(Side side, Address address, Cycle before) {
  const ChipInput input{.space = Space::Chip, .address = {address, address}};
  const Cycle frame_start = writes(side).span_at(before).start;
  if (sets_or_clears(address)) {
    std::uint16_t value = inspector_[side]
                              .chip_value(machine().chip_register_name(address) + "R", before)
                              .value_or(0);
    for (const Write& write : writes(side).all(location(side, input), frame_start, before)) {
      const std::uint16_t bits = write.value.value_or(0);
      value = (bits & amiga::set_bits) != 0 ? value | bits : value & ~bits;
    }
    return address == amiga::dmacon ? value & amiga::dma_switches : value & ~amiga::set_bits;
  }
  // A chip moves its pointers on, so its state does not tell what they were given.
  const bool is_pointer = machine().role_of(address) == ChipRole::Pointer;
  if (const auto write = writes(side).last(location(side, input), before, {},
                                           is_pointer ? WriteLog::dawn : frame_start)) {
    return value_written(side, input, *write);
  }
  if (address == vic::bank_port) {
    const Address bank = inspector_[side].chip_value("VIC bank", before).value_or(0);
    return ~(bank / machine().video_bank_size) & vic::bank_bits;
  }
  return inspector_[side].chip_value(machine().chip_register_name(address), before).value_or(0);
}

Address LeadFinder::pointer_value(Side side, Address high_half, Cycle before) {
  return (register_value(side, high_half, before) & amiga::pointer_high_bits) << 16U |
         (register_value(side, high_half + 2, before) & amiga::pointer_low_bits);
}

ChipInput LeadFinder::chip(Address address, std::uint16_t mask, Both<Cycle> when,
                           std::string what) {
  const Both<std::uint16_t> value{register_value(Side::A, address, when.a),
                                  register_value(Side::B, address, when.b)};
  return {Space::Chip, {address, address}, mask, when, value, std::move(what)};
}

ChipInput LeadFinder::memory(Both<Address> address, std::uint8_t mask, Both<Cycle> when,
                             std::string what) {
  const Both<std::uint16_t> value{inspector_.a.byte(address.a, when.a),
                                  inspector_.b.byte(address.b, when.b)};
  return {Space::Memory, address, mask, when, value, std::move(what)};
}

ChipInput LeadFinder::pointer(Address high_half, Both<Cycle> when, std::string what) {
  ChipInput high = chip(high_half, amiga::pointer_high_bits, when, what);
  const auto is_astray = [&](Side side) {
    const std::optional<std::size_t> chip_ram = history_[side].chip_ram_size();
    return chip_ram && amiga::lies_outside_chip_ram(high.value[side], *chip_ram);
  };
  if (is_astray(Side::A) != is_astray(Side::B)) {
    high.mask = 0xff;
    high.what += fmt::format(" lies outside chip RAM in {}: its high word",
                             is_astray(Side::B) ? "this run" : "the other run");
    return high;
  }
  const ChipInput low = chip(high_half + 2, amiga::pointer_low_bits, when, std::move(what));
  return high.differs() && !low.differs() ? high : low;
}

bool LeadFinder::compare(const ChipInput& input, const Path& path) {
  if (input.differs()) follow(input, path);
  return input.differs();
}

bool LeadFinder::compare_fetched(const ChipInput& data, const std::vector<ChipInput>& pointers,
                                 const Path& path) {
  if (!data.differs()) return false;
  const Sameness sameness = sameness_of(*this, data.address, data.when);
  const auto follow_pointers = [&] {
    const Path from_data = after(describe(data), path);
    bool any_differs = false;
    for (const ChipInput& pointer : pointers) any_differs |= compare(pointer, from_data);
    // It may be one that a run has not set again.
    if (!any_differs && !pointers.empty()) follow(pointers.back(), from_data);
  };
  if (sameness >= Sameness::ProbablyOther) follow_pointers();
  if (sameness != Sameness::Other || pointers.empty()) follow(data, path);
  if (sameness == Sameness::ProbablySame) follow_pointers();
  return true;
}

void LeadFinder::follow(const ChipInput& input, const Path& path) {
  follow_writes(input, input.when, after(describe(input), path));
}

void LeadFinder::follow_writes(const ChipInput& input, Both<Cycle> until, const Path& path) {
  if (leads_.size() >= most_leads || ++hops_ > most_lead_hops) return;
  const LastWrites last{last_write(Side::A, input, until.a), last_write(Side::B, input, until.b)};
  const Side later = later_side(last, input.when);
  if (is_by(last[later], Write::By::Blitter))
    return follow_blit(*this, input, later, *last[later], until, path);
  const bool by_cpu = is_by(last[later], Write::By::Cpu);
  if (by_cpu) follow_stores(input, last, path);
  for (const Side side : {later, other(later)}) {
    if (!is_by(last[side], Write::By::Copper)) continue;
    if (follow_copper_move(*this, input, side, *last[side], path)) return;
  }
  if (by_cpu) return;
  if (input.space == Space::Memory) {
    add(lead_to_loaded_data(*this, input, last[later].has_value(), path));
  } else {
    add_stores(last, path);
  }
}

void LeadFinder::follow_stores(const ChipInput& input, LastWrites last, const Path& path) {
  const Side ahead = later_side(last, input.when);
  const Side behind = other(ahead);
  const Cycle due = time_in_other(ahead, last[ahead]->cycle, input.when);
  if (const std::optional<Write> twin = late_twin(ahead, input, last)) {
    last[behind] = twin;
    return add_late(last, behind, twin->cycle - due, path);
  }
  const auto is_store = [](const Write& write) { return write.by == Write::By::Cpu; };
  if (last[behind] && !is_store(*last[behind]))
    last[behind] = writes(behind).last(location(behind, input), input.when[behind], is_store);
  if (input.space == Space::Chip && sets_or_clears(input.address[behind])) {
    // The store that is to blame leaves the bit out.
    const auto is_twin = [&](const Write& write) {
      return same_instruction(ahead, *last[ahead], write);
    };
    const Cycle reach = Cycle{machine().frame_clocks()} / 2;
    const auto twin = writes(behind).last(
        location(behind, input), std::min(input.when[behind], due + reach), is_twin, due - reach);
    if (twin && (!last[behind] || twin->cycle > last[behind]->cycle)) last[behind] = twin;
  }
  add_stores(last, path);
}

// The store with which the other run catches up. If its last one came at about the same time as
// this run's, it is not behind, but stores something else.
std::optional<Write> LeadFinder::late_twin(Side ahead, const ChipInput& input,
                                           const LastWrites& last) {
  const Side behind = other(ahead);
  const Write& store = *last[ahead];
  if (last[behind]) {
    const Cycle older_by = time_in_other(ahead, store.cycle, input.when) - last[behind]->cycle;
    const std::optional<Write> previous = writes(ahead).last(location(ahead, input), store.cycle);
    if (previous ? 2 * older_by < store.cycle - previous->cycle
                 : same_instruction(ahead, store, *last[behind])) {
      return std::nullopt;
    }
  }
  const auto is_twin = [&](const Write& write) {
    return write.value && same_instruction(ahead, store, write) &&
           ((value_written(behind, input, write) ^ value_written(ahead, input, store)) &
            input.mask) == 0;
  };
  unsigned passed = 0;
  const std::optional<Write> found = writes(behind).next(
      location(behind, input), input.when[behind],
      input.when[behind] + longest_delay_in_frames * Cycle{machine().frame_clocks()},
      [&](const Write& write) { return is_twin(write) || ++passed == most_stores_behind; });
  return found && is_twin(*found) ? found : std::nullopt;
}

std::optional<Write> LeadFinder::last_write(Side side, const ChipInput& input, Cycle before) {
  if (input.space == Space::Memory)
    return inspector_[side].last_write(location(side, input), before);
  return writes(side).last(location(side, input), before, [&](const Write& write) {
    return !sets_or_clears(input.address[side]) || (write.value.value_or(0) & input.mask) != 0;
  });
}

bool LeadFinder::same_instruction(Side side, const Write& write, const Write& in_other) const {
  if (write.by != in_other.by || write.opcode != in_other.opcode) return false;
  if (write.by != Write::By::Cpu) return true;
  const SymbolTable& other_symbols = history_[other(side)].header().symbols;
  const Symbol* routine = history_[side].header().symbols.symbol_at(write.source);
  const Symbol* other_routine = other_symbols.symbol_at(in_other.source);
  return routine == nullptr || other_routine == nullptr || routine->name == other_routine->name ||
         !other_symbols.find(routine->name);
}

void LeadFinder::add(Lead lead) {
  const auto is_same = [&](const Lead& known) {
    return known.stores == lead.stores && known.extent == lead.extent;
  };
  if (leads_.size() < most_leads && std::ranges::none_of(leads_, is_same))
    leads_.push_back(std::move(lead));
}

void LeadFinder::add_stores(const LastWrites& stores, const Path& path) {
  Lead lead{.path = path};
  for (const Side side : both_sides) {
    if (is_by(stores[side], Write::By::Cpu)) lead.stores[side] = stores[side]->at;
  }
  if (lead.stores.a || lead.stores.b) add(std::move(lead));
}

void LeadFinder::add_late(const LastWrites& stores, Side behind, Cycle delay, const Path& path) {
  const std::size_t known = leads_.size();
  const std::string what =
      fmt::format("the same store comes {} later", delay_text(machine(), std::abs(delay)));
  add_stores(stores, after({behind, what, {}, Cause::Kind::Timing}, path));
  if (leads_.size() == known) return;
  leads_.back().late = true;
  leads_.back().behind = behind;
}

Location LeadFinder::location(Side side, const ChipInput& input) const {
  const Address size = input.space == Space::Chip ? machine().chip_register_size : 1;
  return {{input.address[side], input.address[side] + size - 1}, input.space};
}

// A 68000 puts a byte on both halves of the bus.
std::uint16_t LeadFinder::value_written(Side side, const ChipInput& input,
                                        const Write& write) const {
  if (input.space == Space::Memory) return write.byte(input.address[side]);
  const std::uint16_t value = write.value.value_or(0);
  return write.range.size() < machine().chip_register_size ? value * 0x101U : value;
}

Cause LeadFinder::describe(const ChipInput& input) const {
  const bool is_chip = input.space == Space::Chip;
  const unsigned size = is_chip ? machine().chip_register_size : 1;
  const auto name = [&](Side side) {
    return is_chip ? register_text(machine(), input.address[side])
                   : name_of_data(history_[side].header(), input.address[side]);
  };
  const std::uint16_t working = is_chip ? machine().facts_of(input.address.b).working_bits : 0;
  const auto value = [&](Side side) {
    return hex_of(input.value[side] & (working != 0 ? working : 0xffffU), size);
  };
  std::string what;
  if (!input.differs()) {
    what = fmt::format("{} ({}) is set at another time", input.what, name(Side::B));
  } else if (name(Side::A) == name(Side::B)) {
    what = fmt::format("{} ({}) is {}, not {}", input.what, name(Side::B), value(Side::B),
                       value(Side::A));
  } else {
    what = fmt::format("{} is {} from {}, not {} from {}", input.what, value(Side::B),
                       name(Side::B), value(Side::A), name(Side::A));
  }
  return {Side::B, std::move(what), {}, Cause::Kind::Hardware};
}

}  // namespace latchtrace
