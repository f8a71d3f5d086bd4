#include "diff/explain/value_chain.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/slicer.hpp"
#include "diff/explain/wording.hpp"
#include "machines/machine.hpp"

namespace latchtrace {

namespace {

using isa::Operand;
using Steps = Both<Moment>;

constexpr unsigned most_hops = 200;
constexpr std::size_t most_stores = 12;
constexpr unsigned most_stores_of_a_variable = 100'000;
constexpr unsigned address_size = 4;

// Each hop either names the instructions to look at next, or ends the chain with its origin.
class ChainFollower {
 public:
  using Next = std::optional<Steps>;

  explicit ChainFollower(RunPair& runs) : runs_(runs) {}

  std::vector<Cause> chain_from(Next steps) {
    for (unsigned hop = 0; steps && hop < most_hops && links_.size() < most_stores; ++hop) {
      now_ = {execution_at(runs_.history.a, steps->a), execution_at(runs_.history.b, steps->b)};
      steps = hop > 0 && !is_same_instruction() ? end_at_other_code() : to_differing_input();
    }
    std::ranges::reverse(links_);
    return std::move(links_);
  }

  Next to_stores(Both<Datum> data, Steps before) {
    if (data.a.size != data.b.size || !data.a) return {};
    unsigned index = 0;
    while (index + 1 < data.a.size && data.a.byte(index) == data.b.byte(index)) ++index;
    const Both<Address> address{data.a.address + index, data.b.address + index};
    const Space space = data.b.chip ? Space::Chip : Space::Memory;
    const Both<std::optional<Write>> last{writer_of(runs_.history.a, address.a, space, before.a),
                                          writer_of(runs_.history.b, address.b, space, before.b)};
    const std::string fact = fmt::format("{} is {}", name(Side::B, data.b), versus(data));

    for (const Side side : both_sides) {
      History& history = runs_.history[side];
      if (data.b.chip && last[side]) continue;  // its unused bits read as they like
      if (data.b.chip || !history.header().coverage.accesses) return end(Kind::Value, fact);
      if (last[side] && last[side]->by != Write::By::Cpu)
        return end_at_dma(fact, side, *last[side]);
      const auto known =
          last[side] ? last[side]->byte(address[side]) : history.byte_as_loaded(address[side]);
      if (known && known != data[side].byte(index))
        return end(Kind::Value, fact + ", and no CPU store made it");
    }
    if (!last.a && !last.b) {
      end(Kind::Data, fact + ", in the program as loaded");
      links_.back().loaded = AddressRange{data.b.address, data.b.address + data.b.size - 1};
      return {};
    }
    if (!last.a || !last.b) {
      const Side side = last.a ? Side::A : Side::B;
      return end(Kind::Code,
                 fmt::format("by then only this run has stored {} in {}", value_text(data[side]),
                             name(side, data[side])),
                 last[side]->at, side);
    }
    if (!followed_.insert(address.b).second)
      return to_first_difference({*last.a, *last.b}, address, data.b);
    links_.push_back({Side::B, fact + ", as stored", runs_.history.b.point(last.b->at)});
    return Steps{last.a->at, last.b->at};
  }

 private:
  using Kind = Cause::Kind;

  // A variable that is worked out from itself passes a difference on for ever.
  Next to_first_difference(Both<Write> first, Both<Address> address, const Datum& variable) {
    const auto previous = [&](Side side) {
      return runs_.history[side].writes().last(
          byte_at(address[side], variable.chip ? Space::Chip : Space::Memory), first[side].cycle);
    };
    for (unsigned count = 0; count < most_stores_of_a_variable; ++count) {
      const auto a = previous(Side::A);
      const auto b = previous(Side::B);
      if (!a || !b || a->by != Write::By::Cpu || b->by != Write::By::Cpu) break;
      if (a->byte(address.a) == b->byte(address.b)) break;
      first = {*a, *b};
    }
    links_.push_back({Side::B, name(Side::B, variable) + " has differed since this store",
                      runs_.history.b.point(first.b.at)});
    return Steps{first.a.at, first.b.at};
  }

  Next end_at_dma(const std::string& fact, Side side, const Write& write) {
    if (!write.blit) return end(Kind::Data, fact + ", as read from disk");
    const auto start = runs_.history[side].writes().start_of(*write.blit);
    if (side != Side::B || !start || start->by != Write::By::Cpu)
      return end(Kind::Hardware, fact + ", after a blit");
    return end(Kind::Hardware, fact + ", after this blit", start->at);
  }

  bool was_written(Address address) {
    return writer_of(runs_.history.b, address, Space::Memory, now_.b.at).has_value();
  }

  Next to_differing_input() {
    const isa::Instruction& a = now_.a.instruction;
    const isa::Instruction& b = now_.b.instruction;
    if (a.source.kind != b.source.kind || a.destination.kind != b.destination.kind) {
      return end_at_changed_code();
    }
    const bool reads_destination =
        a.action != isa::Action::Move && a.action != isa::Action::LoadAddress;
    const unsigned destination_read = a.source.kind == Operand::Kind::Memory ? 1 : 0;
    if (differ(now_.a.values.source, now_.b.values.source)) {
      return to_operand({a.source, b.source}, 0);
    }
    if (reads_destination && differ(now_.a.values.destination, now_.b.values.destination)) {
      return to_operand({a.destination, b.destination}, destination_read);
    }
    if (a.source.kind == Operand::Kind::RegisterList) return to_saved_register();
    for (const auto operand : {&isa::Instruction::destination, &isa::Instruction::source}) {
      if (const auto moved = differing_address_register({a.*operand, b.*operand})) {
        return to_register(*moved);
      }
    }
    if (const std::uint8_t flags = a.flags_read & (flags_of(now_.a) ^ flags_of(now_.b))) {
      return in_both(setter_of_flags(runs_.history.a, now_.a, flags),
                     setter_of_flags(runs_.history.b, now_.b, flags));
    }
    return a.mnemonic != b.mnemonic || a.size != b.size ? end_at_changed_code() : Next{};
  }

  Next to_operand(Both<Operand> operand, unsigned read) {
    if (operand.a.kind == Operand::Kind::Register) {
      return to_register({operand.a.base, operand.b.base});
    }
    if (operand.a.kind != Operand::Kind::Memory) return to_immediate();
    if (const auto moved = differing_address_register(operand)) return to_register(*moved);
    const Both<Datum> data{now_.a.data.reads.at(read), now_.b.data.reads.at(read)};
    if (!data.a || !data.b) return end_at_changed_code();
    if (operand.a.base != Operand::no_register && operand.b.base != Operand::no_register &&
        operand.a.value == operand.b.value && are_unrelated_constants(data)) {
      return to_register({operand.a.base, operand.b.base});
    }
    if (!is_same_variable(data)) {
      if (operand.a.through_pointer) return to_stores({now_.a.data.pointer, now_.b.data.pointer});
      return end(Kind::Code,
                 fmt::format("the code differs, reading {} where the other run reads {}",
                             name(Side::B, data.b), name(Side::A, data.a)),
                 now_.b.at);
    }
    const bool is_stored = !data.b.chip || (role_of(data.b) == ChipRole::ReadsBack &&
                                            runs_.machine().latch_at(data.b.address) == nullptr);
    return is_stored ? to_stores(data) : end_at_chip(data);
  }

  Next to_stores(Both<Datum> data) { return to_stores(data, {now_.a.at, now_.b.at}); }

  // The program may have modified its own operand.
  Next to_immediate() {
    const unsigned length = now_.a.instruction.length;
    for (unsigned n = 1; n < length && length == now_.b.instruction.length; ++n) {
      const Both<Datum> byte{{now_.a.point.pc + n, now_.a.bytes.at(n), 1},
                             {now_.b.point.pc + n, now_.b.bytes.at(n), 1}};
      if (byte.a.value != byte.b.value && is_modified(byte.b.address)) return to_stores(byte);
    }
    return end_at_changed_code();
  }

  // An unpacker writes the opcode too.
  bool is_modified(Address operand) {
    return was_written(operand) && !was_written(now_.b.point.pc);
  }

  Next to_saved_register() {
    const auto count = static_cast<std::uint8_t>(now_.a.before.size());
    for (std::uint8_t r = 0; r < count; ++r) {
      const bool is_saved = (now_.a.instruction.source.value >> r & 1U) != 0;
      if (is_saved && differ(now_.a.before[r], now_.b.before[r])) return to_register({r, r});
    }
    return {};
  }

  Next to_register(Both<std::uint8_t> number) {
    return in_both(setter_of_register(runs_.history.a, now_.a, number.a),
                   setter_of_register(runs_.history.b, now_.b, number.b));
  }

  static Next in_both(std::optional<Moment> a, std::optional<Moment> b) {
    return a && b ? Next({*a, *b}) : Next{};
  }

  [[nodiscard]] std::optional<Both<std::uint8_t>> differing_address_register(
      const Both<Operand>& operand) const {
    if (operand.a.kind != Operand::Kind::Memory) return std::nullopt;
    for (const auto field : {&Operand::index, &Operand::base}) {
      const Both<std::uint8_t> r{operand.a.*field, operand.b.*field};
      if (r.a == Operand::no_register || r.b == Operand::no_register) continue;
      if (r.a == runs_.machine().cpu.stack_pointer) continue;
      const std::uint32_t mask = field == &Operand::index ? 0xffff : ~0U;
      const Both<std::uint32_t> value{now_.a.before[r.a] & mask, now_.b.before[r.b] & mask};
      if (field == &Operand::index ? value.a != value.b : !is_same_place(value)) return r;
    }
    return std::nullopt;
  }

  [[nodiscard]] ChipRole role_of(const Datum& chip) const {
    return runs_.machine().role_of(runs_.machine().chip_register(chip.address));
  }

  Next end_at_chip(const Both<Datum>& data) {
    const Machine& machine = runs_.machine();
    const bool is_input = role_of(data.b) == ChipRole::Input;
    const std::string_view origin = is_input ? "the input"
                                    : machine.latch_at(data.b.address) != nullptr
                                        ? "a latch"
                                        : "a chip register";
    return end(is_input ? Kind::Input : Kind::Hardware,
               fmt::format("{} differs: {} reads {}", origin, name(Side::B, data.b), versus(data)),
               now_.b.at);
  }

  Next end_at_changed_code() {
    return end(Kind::Code,
               fmt::format("the code differs, with `{}` where the other run has `{}`",
                           now_.b.point.text, now_.a.point.text),
               now_.b.at);
  }

  Next end_at_other_code() {
    return end(Kind::Value,
               fmt::format("the runs took different ways: the value is from `{}`, not `{}` ({})",
                           now_.b.point.text, now_.a.point.text, now_.a.point.place()),
               now_.b.at);
  }

  Next end(Kind kind, std::string what, std::optional<Moment> at = {}, Side side = Side::B) {
    links_.push_back({side, std::move(what), {}, kind});
    if (at) links_.back().at = runs_.history[side].point(*at);
    return {};
  }

  // An instruction that was changed is in neither map.
  [[nodiscard]] bool is_same_instruction() const {
    return runs_.same_code(now_.a.point.pc, now_.b.point.pc) ||
           (!runs_.maps.code_to_b.find(now_.a.point.pc) &&
            !runs_.maps.code_to_a.find(now_.b.point.pc));
  }

  // The faulty access itself may have paired the two, so the word of either map against it counts.
  [[nodiscard]] bool is_same_place(Both<Address> address) const {
    if (runs_.maps.data_to_b.find(address.a).value_or(address.b) != address.b ||
        runs_.maps.data_to_a.find(address.b).value_or(address.a) != address.a) {
      return false;
    }
    const bool is_fixed = runs_.history.a.header().symbols.segment_at(address.a) == nullptr;
    return (is_fixed && address.a == address.b) ||
           runs_.maps.data_to_b.estimate(address.a) == address.b ||
           runs_.maps.data_to_a.estimate(address.b) == address.a ||
           runs_.same_code(address.a, address.b);
  }

  [[nodiscard]] bool is_same_variable(const Both<Datum>& data) const {
    if (data.a.chip || data.b.chip) return data.a.address == data.b.address;
    const SymbolTable& symbols = runs_.history.a.header().symbols;
    const Symbol* in_a = symbols.symbol_at(data.a.address);
    const Symbol* in_b = runs_.history.b.header().symbols.symbol_at(data.b.address);
    if (in_a != nullptr && in_b != nullptr && in_a->address == data.a.address &&
        in_b->address == data.b.address) {
      if (const auto namesake = symbols.find(in_b->name)) return *namesake == in_a->address;
    }
    return is_same_place({data.a.address, data.b.address});
  }

  // The maps pair whatever two accesses touched, but one changed entry leaves a table much alike.
  bool are_unrelated_constants(const Both<Datum>& data) {
    constexpr int reach = 8;
    if (data.b.chip || runs_.history.b.header().symbols.segment_at(data.b.address) == nullptr ||
        runs_.history.a.byte_as_loaded(data.a.address) != data.a.byte(0) ||
        runs_.history.b.byte_as_loaded(data.b.address) != data.b.byte(0)) {
      return false;
    }
    const auto are_alike = [&](int direction) {
      int equal = 0;
      for (int n = 1; n <= reach; ++n) {
        equal += runs_.history.a.byte_as_loaded(data.a.address + direction * n) ==
                         runs_.history.b.byte_as_loaded(data.b.address + direction * n)
                     ? 1
                     : 0;
      }
      return equal >= reach - data.b.size;
    };
    return !are_alike(-1) && !are_alike(1) && !was_written(data.b.address);
  }

  // Pointers to things that moved do not.
  [[nodiscard]] bool differ(std::uint32_t a, std::uint32_t b) const {
    const SymbolTable& symbols = runs_.history.a.header().symbols;
    const bool is_pointer = now_.a.instruction.size == address_size &&
                            symbols.segment_at(a) != nullptr && is_same_place({a, b});
    return a != b && !is_pointer;
  }

  [[nodiscard]] std::uint8_t flags_of(const Execution& execution) const {
    const CpuLayout& cpu = runs_.machine().cpu;
    return isa::flags_of(cpu.id, execution.before[cpu.status]);
  }

  [[nodiscard]] std::string name(Side side, const Datum& datum) const {
    if (datum.chip) return register_text(runs_.machine(), datum.address);
    return name_of_data(runs_.history[side].header(), datum.address);
  }

  static std::string value_text(const Datum& datum) {
    constexpr std::uint32_t first_with_two_digits = 10;
    return !datum.chip && datum.value < first_with_two_digits ? std::to_string(datum.value)
                                                              : hex_of(datum.value, datum.size);
  }

  static std::string versus(const Both<Datum>& data) {
    return fmt::format("{}, not {}", value_text(data.b), value_text(data.a));
  }

  RunPair& runs_;
  Both<Execution> now_;
  std::set<Address> followed_;
  std::vector<Cause> links_;
};

}  // namespace

std::vector<Cause> chain_to_instruction(RunPair& runs, Both<Moment> steps) {
  return ChainFollower(runs).chain_from(steps);
}

std::vector<Cause> chain_to_memory(RunPair& runs, Both<Datum> data, Both<Moment> before) {
  ChainFollower follower(runs);
  return follower.chain_from(follower.to_stores(data, before));
}

}  // namespace latchtrace
