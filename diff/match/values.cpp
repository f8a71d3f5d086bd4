#include "diff/match/values.hpp"

#include "analysis/bit_tracker.hpp"
#include "analysis/effects.hpp"
#include "diff/blit_channel.hpp"
#include "diff/match/pointers.hpp"
#include "diff/match/similarity.hpp"
#include "isa/traits.hpp"

namespace latchtrace::match {

namespace {

using isa::Instruction;

// Whether addresses that differ for this reason say nothing of where a variable lies.
bool is_wayward(const Taints& taints, Taint place) {
  return has(place, Taint::Timing) || has(place, Taint::Ignored) || taints.is_doubted(place);
}

const Blit* blit_started_at(const Cursor& cursor, SharedFrame& holder) {
  constexpr std::uint64_t longest_blit = 2;  // frames
  for (std::uint64_t later = 0; later <= longest_blit; ++later) {
    holder = cursor.run().frames.get(cursor.frame_number() + later);
    if (!holder) break;
    for (const Blit& blit : holder->blits) {
      if (holder->cycle_of(blit.offset) - blit.duration >= cursor.cycle()) return &blit;
    }
  }
  return nullptr;
}

constexpr std::size_t reach_of_reordering = 8;  // instructions

// Whether each run has just made, or is about to make, the store that the other is making.
bool changed_places(const Context& context, const Both<Datum>& data) {
  return data.a.address != data.b.address && data.a.value != data.b.value &&
         std::ranges::all_of(both_sides, [&](Side side) {
           const Cursor& theirs = context.at[other(side)];
           const MemoryCell made = theirs.run().memory.peek(data[side].address);
           if (made.when.is_near(theirs.moment(), reach_of_reordering))
             return made.value == data[side].byte(0);
           return std::ranges::any_of(path_ahead(theirs, reach_of_reordering),
                                      [&](const Token& token) {
                                        return token.operand.address == data[side].address &&
                                               token.result == data[side].value;
                                      });
         });
}

// Where the variables have moved as well, only the values tell such stores. Gives how far they
// moved.
std::optional<Address> move_of_reordered(const Context& context, const Both<Datum>& data) {
  if (data.a.address == data.b.address || data.a.value == data.b.value) return std::nullopt;
  const auto stores = [](const Token& token, const Datum& datum) {
    return isa::stores(token.site->instruction) && token.operand.size == datum.size &&
           token.result == datum.value;
  };
  const Both<Path> ahead{path_ahead(context.at.a, reach_of_reordering),
                         path_ahead(context.at.b, reach_of_reordering)};
  for (const Token& in_b : ahead.b) {
    const Address moved = in_b.operand.address - data.a.address;
    const auto is_partner = [&](const Token& in_a) {
      return stores(in_a, data.b) && in_a.operand.address + moved == data.b.address;
    };
    if (stores(in_b, data.a) && std::ranges::any_of(ahead.a, is_partner)) return moved;
  }
  return std::nullopt;
}

}  // namespace

bool Values::registers_differ(const Link& link, const Context& context) const {
  const Registers a = context.at.a.after();
  const Registers b = context.at.b.after();
  if (((a[cpu_.status] ^ b[cpu_.status]) & link.status_mask) != 0) return true;
  return link.result_mask != 0 && ((a[context.at.a.site().instruction.destination.base] ^
                                    b[context.at.b.site().instruction.destination.base]) &
                                   link.result_mask) != 0;
}

void Values::label_results(const Link& link, Context& context, Taint taint) const {
  const Instruction& a = context.at.a.site().instruction;
  const Instruction& b = context.at.b.site().instruction;
  Labels& labels = context.labels;
  labels.set_flags(a.flags_written | b.flags_written, taint);
  if (taint != Taint::None) {
    label_registers(labels.registers.a, result_registers(a), taint);
    label_registers(labels.registers.b, result_registers(b), taint);
  } else if (link.result_mask != 0 &&
             context.at.a.after()[a.destination.base] == context.at.b.after()[b.destination.base]) {
    labels.registers.a[a.destination.base] = labels.registers.b[b.destination.base] = Taint::None;
  }
}

// Whether the pair's accesses can say nothing that its results do not.
bool Values::is_routine_read(const Link& link, const Context& context) const {
  const Site& site = context.at.a.site();
  if (link.reads_until_mapped != 0 || link.reads_latch || site.patched || !site.only_reads ||
      !link.b->only_reads)
    return false;
  const Instruction& instruction = site.instruction;
  const std::uint8_t base =
      is_memory(instruction.source) ? instruction.source.base : instruction.destination.base;
  return base == isa::Operand::no_register ||
         !taints_.needs_votes(context.labels.registers.a[base]);
}

Taint Values::pair(Link& link, Context& context, bool latch_is_polled) {
  const Site& a = context.at.a.site();
  if (a.role != Site::Role::Work) return Taint::None;
  if (!does_arithmetic(a.instruction)) return pair_jumps(context);
  const bool differs = registers_differ(link, context);
  if ((a.touches_memory || link.b->touches_memory) &&
      (differs || !is_routine_read(link, context))) {
    return pair_in_memory(link, context, latch_is_polled);
  }
  const Taint taint =
      differs ? explainer_.results(link, Executions(context), Taint::None) : Taint::None;
  label_results(link, context, taint);
  return taint;
}

Taint Values::pair_in_memory(Link& link, Context& context, bool latch_is_polled) {
  if (moves_list(context.at.a.site().instruction) || moves_list(link.b->instruction)) {
    return pair_register_lists(link, context);
  }
  const Executions pair(context);
  const Both<Datum> written{pair.data.a.write, pair.data.b.write};
  Taint latch = Taint::None;
  if (const Datum& read = pair.data.a.reads[0]; read && pair.data.b.reads[0]) {
    link.reads_until_mapped -= link.reads_until_mapped != 0 ? 1 : 0;
    if (!read.chip) {
      note_read_place(link, pair);
    } else if (read.value != pair.data.b.reads[0].value) {
      latch = compare_latch_reads(link, pair, latch_is_polled);
    }
  }
  const Both<Datum> operands =
      written.a ? written : Both<Datum>{pair.data.a.reads[0], pair.data.b.reads[0]};
  context.at.a.site().data_distance = link.b->data_distance =
      operands.b.address - operands.a.address;
  const bool differs = registers_differ(link, context) || written.a.value != written.b.value;
  const Taint taint = differs ? explainer_.results(link, pair, latch) : Taint::None;
  if (written.a.size != written.b.size) {
    for (const Side side : both_sides) {
      if (written[side])
        store_alone(side, context, written[side],
                    taints_.join(taint, alignment_.suspect(link.taint, {Suspect::Kind::Operation,
                                                                        context.moments()})),
                    true);
    }
  } else if (written.a) {
    store(link, pair, written, taint);
  }
  label_results(link, context, taint);
  return taint;
}

Taint Values::pair_jumps(const Context& context) {
  const Site& site = context.at.a.site();
  if (!site.jumps_indirectly()) return Taint::None;
  // If the targets do not correspond after all, that is a finding of its own.
  const Taint target = explainer_.address(Executions(context), &Instruction::destination);
  taints_.vote(target, true);
  return target;
}

Taint Values::pair_register_lists(Link& link, Context& context) {
  const Instruction& instruction = context.at.a.site().instruction;
  const bool both_lists = moves_list(instruction) && moves_list(link.b->instruction);
  // Saved registers keep their own labels, as the two builds may not save the same ones.
  Both<std::vector<ListItem>> items;
  if (both_lists && !pushes(instruction, cpu_) && !pulls(instruction, cpu_) &&
      instruction.size == link.b->instruction.size) {
    items = {list_items(context.at.a.site().instruction, context.at.a.accesses()),
             list_items(context.at.b.site().instruction, context.at.b.accesses())};
  }
  if (items.a.empty() || items.a.size() != items.b.size()) {
    for (const Side side : both_sides) alone(side, context, Taint::None);
    return Taint::None;
  }
  const Executions pair(context);
  const bool stores = is_memory(instruction.destination);
  const Taint place = stores ? Taint::None
                             : vote_on_place(pair, &Instruction::source,
                                             {items.a.front().datum, items.b.front().datum});
  for (std::size_t index = 0; index < items.a.size(); ++index) {
    const Both<Datum> data{items.a[index].datum, items.b[index].datum};
    Taint& label_a = context.labels.registers.a[items.a[index].number];
    Taint& label_b = context.labels.registers.b[items.b[index].number];
    const bool differs = data.a.value != data.b.value;
    Taint taint = Taint::None;
    if (differs) {
      taint =
          stores ? taints_.join(label_a, label_b) : explainer_.reads(link, context, data, place);
      if (taint == Taint::None)
        taint = alignment_.suspect(link.taint, {Suspect::Kind::Operation, context.moments()});
    }
    if (stores) {
      store(link, pair, data, taint);
    } else {
      label_a = label_b = taint;
    }
  }
  return Taint::None;
}

Taint Values::compare_latch_reads(Link& link, const Executions& pair, bool latch_is_polled) {
  const Machine& machine = alignment_.runs.a.machine;
  const Both<Datum> read{pair.data.a.reads[0], pair.data.b.reads[0]};
  const Latch* latch = latch_read_by(machine, read.a);
  if (latch == nullptr || latch != latch_read_by(machine, read.b) || read.a.size != read.b.size) {
    return Taint::None;
  }
  const std::uint32_t bits = latch_bits_in(machine, *latch, read.a);
  const Context& context = pair.context;
  const auto uses_them = [&](Side side) {
    return uses_bits_read(machine, context.at[side].frame(), context.at[side].index(), bits);
  };
  if (((read.a.value ^ read.b.value) & bits) == 0 || latch_is_polled ||
      (latch->shares_register && std::ranges::none_of(both_sides, uses_them))) {
    return Taint::Timing;
  }
  const Taint taint = alignment_.suspect(link.taint, {Suspect::Kind::Latch, context.moments()});
  alignment_.candidates.add({.kind = Finding::Kind::LatchRead,
                             .at = context.moments(),
                             .order = context.at.a.moment(),
                             .taint = taint,
                             .data = read,
                             .latch = latch});
  return taint;
}

// Reads teach the data map little once an instruction's range of addresses is known.
void Values::note_read_place(Link& link, const Executions& pair) {
  const Both<Datum> read{pair.data.a.reads[0], pair.data.b.reads[0]};
  const Address distance = read.b.address - read.a.address;
  const Instruction& instruction = *pair.instructions.a;
  const WhichOperand which =
      is_memory(instruction.source) ? &Instruction::source : &Instruction::destination;
  const isa::Operand& operand = instruction.*which;
  const bool is_new = distance != link.read_distance || !link.reads_seen.contains(read.a.address);
  const bool by_pointer =
      operand.through_pointer
          ? pair.data.a.pointer.value != pair.data.b.pointer.value
          : operand.base != isa::Operand::no_register &&
                taints_.needs_votes(pair.context.labels.registers.a[operand.base]);
  if ((!is_new && !by_pointer && !pair.context.at.a.site().patched) ||
      operand.base == cpu_.stack_pointer)
    return;
  constexpr std::uint32_t lessons = 512;
  if (is_new) link.reads_until_mapped = lessons;
  const Taint place = vote_on_place(pair, which, read);
  const bool restarts =
      distance != link.read_distance || link.reads_seen.first > link.reads_seen.last;
  link.reads_seen = {restarts ? read.a.address : std::min(link.reads_seen.first, read.a.address),
                     restarts ? read.a.address : std::max(link.reads_seen.last, read.a.address)};
  link.read_distance = distance;
  // An instruction that reads the wrong variable must not be the one to define the map.
  if (read.a.value == read.b.value && !is_wayward(taints_, place)) {
    alignment_.data.learn({read.a.address, read.b.address}, read.a.size, names_directly(operand));
  }
}

// Returns why the addresses differ.
Taint Values::vote_on_place(const Executions& pair, WhichOperand operand, const Both<Datum>& data) {
  const Taint place = explainer_.address(pair, operand);
  if (!taints_.needs_votes(place)) return place;
  const Both<Address> addresses{data.a.address, data.b.address};
  const isa::Operand& used = pair.instructions.a->*operand;
  const Answer known = alignment_.data.correspond(addresses);
  // An index into a table that moved along with the instruction's own address is no pointer.
  const bool only_indexes = is_absolute(used) && !used.through_pointer &&
                            used.index != isa::Operand::no_register &&
                            place == pair.context.labels.registers.a[used.index];
  const auto is_in_place = [&](Side side) {
    return alignment_.runs[other(side)].memory.peek(data[side].address).value == data[side].byte(0);
  };
  const bool reads_another = data.a.byte(0) != data.b.byte(0) && operand == &Instruction::source &&
                             std::ranges::all_of(both_sides, is_in_place);
  const bool same_thing =
      known == Answer::Unknown
          ? !only_indexes && !reads_another && compare_contents(alignment_, addresses) != Answer::No
          : known == Answer::Yes;
  // If what is read differs, a pointer that has moved does not vouch for the index added to it.
  const auto is_pointer = [&](SuspectId id) { return taints_[id].is_pointer(); };
  if (known == Answer::Unknown && operand == &Instruction::source && data.a.value != data.b.value &&
      std::ranges::any_of(taints_.suspects_in(place), is_pointer))
    return place;
  taints_.vote(place, same_thing);
  return place;
}

void Values::store(Link& link, const Executions& pair, const Both<Datum>& data, Taint taint) {
  const Context& context = pair.context;
  const Both<RunState>& runs = alignment_.runs;
  Stores::Store store{.kind = MemoryCell::Store::Paired,
                      .at = context.moments(),
                      .data = data,
                      .taint = data.a.value == data.b.value ? Taint::None : taint};
  if (!data.a.chip &&
      (context.at.a.is_on_stack(data.a.address) || context.at.b.is_on_stack(data.b.address))) {
    store.kind = MemoryCell::Store::Stack;
    stores_.add(store);
    return;
  }
  const Both<Address> first{runs.a.cell_address(data.a), runs.b.cell_address(data.b)};
  const bool to_chip = data.a.chip || data.b.chip;
  const Answer known =
      !to_chip ? alignment_.data.correspond(first, names_directly(pair.instructions.a->destination))
      : first.a == first.b ? Answer::Yes
                           : Answer::No;
  const isa::Operand& target = pair.instructions.a->destination;
  const bool unproven =
      first.a != first.b && (target.through_pointer || context.at.a.site().patched ||
                             (target.base != isa::Operand::no_register &&
                              taints_.needs_votes(context.labels.registers.a[target.base])));
  if (known != Answer::Yes || unproven) {
    const Taint place = context.at.a.site().place_taint =
        vote_on_place(pair, &Instruction::destination, data);
    if (known == Answer::No || (known == Answer::Unknown && is_wayward(taints_, place))) {
      store.taint = taints_.join(
          store.taint, place != Taint::None
                           ? place
                           : alignment_.suspect(link.place, {Suspect::Kind::Place, store.at}));
    } else if (known == Answer::Yes || !changed_places(context, data)) {
      const Address moved = (known == Answer::Yes ? std::nullopt : move_of_reordered(context, data))
                                .value_or(first.b - first.a);
      alignment_.data.learn({first.a, first.a + moved}, data.a.size, names_directly(target));
      if (moved != first.b - first.a)
        alignment_.data.learn({first.b - moved, first.b}, data.a.size, names_directly(target));
    }
  }
  const auto is_ignored = [&](Side side) {
    return context.at[side].site().ignored ||
           runs[side].code.is_ignored({data[side].address, data[side].address});
  };
  if (store.taint != Taint::None && std::ranges::any_of(both_sides, is_ignored))
    store.taint = Taint::Ignored;
  stores_.add(store);
  if (data.a.chip && runs.a.machine.has_blitter && runs.a.role_of(data.a) == ChipRole::StartsBlit)
    compare_blits(link, pair);
}

void Values::compare_blits(Link& link, const Executions& pair) {
  const Context& context = pair.context;
  Both<SharedFrame> holders;
  const Blit* a = blit_started_at(context.at.a, holders.a);
  const Blit* b = blit_started_at(context.at.b, holders.b);
  const std::optional<AddressRange> target =
      a != nullptr ? blit_bounds(*a, BlitChannel::D) : std::nullopt;
  if (!target || b == nullptr) return;
  if (a->digest == b->digest) {
    explainer_.taint_area(*target, Taint::None);
    return;
  }
  constexpr std::uint32_t most_looked_at = 256;  // bytes of a source
  Taint taint = stores_.taint_of_registers(ChipUse::Blit);
  for (const BlitChannel channel : blit_sources) {
    const std::optional<AddressRange> source = blit_bounds(*a, channel);
    if (!source) continue;
    taint = taints_.join(taint, explainer_.taint_of_area(*source));
    taint = taints_.join(taint, explainer_.lone_bytes(Side::A, source->first,
                                                      std::min(source->size(), most_looked_at)));
  }
  // The pointers of the blit have moved or not, and say nothing of its data either way.
  if (!taints_.has_cause(taint) && !has(taint, Taint::Timing) && !has(taint, Taint::Ignored)) {
    taint = alignment_.suspect(link.taint, {Suspect::Kind::Blit, context.moments()});
  }
  explainer_.taint_area(*target, taint);
  alignment_.candidates.add({.kind = Finding::Kind::Write,
                             .at = context.moments(),
                             .order = context.at.a.moment(),
                             .taint = taint,
                             .lasts = true,
                             .data = {pair.data.a.write, pair.data.b.write},
                             .detail = "the blits that these start write different data"});
}

Taint Values::taint_of_interrupts() const {
  const Taint registers = taints_.join(stores_.taint_of_registers(ChipUse::Interrupt),
                                       stores_.taint_of_registers(ChipUse::Timer));
  return taints_.has_cause(registers) ? registers : interrupt_mask_;
}

void Values::accept_vectors(Side side, std::span<const Access> accesses) {
  for (const Access access : accesses) {
    if (access.kind() != AccessKind::Read) continue;
    taints_.vote(explainer_.lone_bytes(side, access.address(), access.range().size()), true);
  }
}

}  // namespace latchtrace::match
