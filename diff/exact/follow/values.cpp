#include "diff/exact/follow/values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diff/describe.hpp"
#include "diff/exact/behaviours.hpp"
#include "diff/explain/registers.hpp"
#include "isa/mos6510_opcodes.hpp"
#include "models/c64/processor_port.hpp"
#include "models/c64/system/kernal.hpp"

namespace latchtrace::exact {

namespace {

using Kind = Finding::Kind;
using State = Inheritance::State;
using mos6510::Operation;

constexpr Address interrupt_flags = 0xd019;
constexpr Address sprite_collisions = 0xd01e;
constexpr Address foreground_collisions = 0xd01f;
constexpr Address jiffy_counter = 0xdc04;
constexpr Address jiffy_flags = 0xdc0d;

constexpr unsigned sprites = 8;

// A read finds what was last on the bus, or in the SID.
bool is_open_bus(Address address) {
  return AddressRange{0xd400, 0xd418}.contains(address) ||
         AddressRange{0xd41d, 0xd41f}.contains(address) || address >= 0xde00;
}

std::optional<Access> last_access(std::span<const Access> accesses, AccessKind kind,
                                  std::optional<Address> address = {}) {
  std::optional<Access> last;
  for (const Access access : accesses) {
    if (access.kind() == kind && (!address || access.address() == address)) last = access;
  }
  return last;
}

void adopt_memory(FollowContext& context, Address address) {
  if (context.inheritance.state_of(address) != State::Doubtful)
    context.tally.adopt(context.inheritance.nature_of(address));
}

// "sprite 0 met sprite 3 at line 80, x 100"
std::string collision_text(const LatchSet& collision) {
  std::vector<std::string> objects;
  for (unsigned sprite = 0; sprite < sprites; ++sprite) {
    if ((collision.objects >> sprite & 1U) != 0)
      objects.push_back(fmt::format("sprite {}", sprite));
  }
  if (collision.address == foreground_collisions) objects.emplace_back("the foreground");
  return fmt::format("{} met at line {}, x {}", fmt::join(objects, " and "), collision.line,
                     collision.x);
}

class ValueJudge {
 public:
  ValueJudge(FollowContext& context, const std::optional<Mos6510Row>& after, bool on_time)
      : context_(context),
        machine_(*context.log_header.machine),
        ran_(context.ran),
        before_(mos6510_row(context.logged.before())),
        after_(after.value_or(ran_.after)),
        shows_result_(after.has_value()),
        on_time_(on_time),
        read_(last_access(ran_.accesses(), AccessKind::Read)) {}

  void run() {
    const bool reads_chip =
        read_ && (read_->is_chip() || read_->address() < c64::ProcessorPort::size);
    if (reads_chip) {
      judge_chip_read();
    } else if (after_ != ran_.after) {
      judge_result();
    } else if (read_ && shows_result_ && shows_whole_operand() && unsure_pointer() == no_pointer) {
      confirm(read_->address());
    }
    note_stores();
  }

 private:
  static constexpr Address no_pointer = ~Address{0};

  [[nodiscard]] Operation operation() const { return mos6510::opcodes[ran_.opcode()].operation; }
  [[nodiscard]] bool shows_whole_operand() const {
    using enum Operation;
    return std::ranges::count(std::array{Lda, Ldx, Ldy, Lax, Pla, Eor}, operation()) != 0;
  }

  // A byte that chose the operand's address, or that was pulled with it.
  [[nodiscard]] Address unsure_pointer() const {
    const mos6510::Mode mode = mos6510::opcodes[ran_.opcode()].mode;
    const bool pulls = operation() == Operation::Rti || operation() == Operation::Plp;
    if (mode != mos6510::Mode::Izx && mode != mos6510::Mode::Izy && !pulls) return no_pointer;
    unsigned left = pulls ? 1 : 2;
    for (const Access access : ran_.accesses()) {
      if (access.kind() != AccessKind::Read || left == 0) continue;
      --left;
      if (context_.inheritance.state_of(access.address()) != State::Set) return access.address();
    }
    return no_pointer;
  }

  void confirm(Address address) {
    if (address == c64::kernal::jiffy_clock.last) context_.knows_jiffies = true;
    context_.inheritance.set_state(address, State::Set);
  }

  [[nodiscard]] std::optional<std::uint8_t> logged_operand(Nearness nearness) const {
    if (!read_) return std::nullopt;
    const auto shown = last_access(context_.logged.accesses(), AccessKind::Read, read_->address());
    const std::uint8_t expected = shown ? shown->value() : read_->value();
    return shows_result_ ? operand_behind(ran_.opcode(), before_, after_, expected, nearness)
                         : expected;
  }

  [[nodiscard]] Finding read_finding(std::uint8_t value) const {
    Finding finding = context_.finding();
    Datum datum;
    datum.append(*read_);
    set_access(*finding.a, context_.log_header, datum);
    datum.value = value;
    set_access(*finding.b, context_.log_header, datum);
    finding.in_chip = datum.chip;
    return finding;
  }

  void report_result() {
    const std::size_t index = std::ranges::mismatch(after_, ran_.after).in1 - after_.begin();
    const std::uint32_t flags =
        index == mos6510_register::Status ? after_[index] ^ ran_.after[index] : 0;
    const bool decimal = (before_[mos6510_register::Status] & mos6510::DecimalBit) != 0;
    const auto leaves = [&](const Mos6510Row& row) {
      return fmt::format("leaves {} = ${:02x}", machine_.cpu.register_names[index], row[index]);
    };
    context_.tally.add({other_result(context_.instruction(), decimal, flags), Kind::Flow,
                        ran_.step.pc, read_ ? std::optional(read_->address()) : std::nullopt},
                       [&] { return context_.finding(leaves(ran_.after), leaves(after_)); });
  }

  void judge_result() {
    if (const Address pointer = unsure_pointer(); pointer != no_pointer)
      return adopt_memory(context_, pointer);
    const std::optional<std::uint8_t> value = logged_operand(Nearness::Bits);
    if (!value) return report_result();
    const Address address = read_->address();
    Inheritance& inheritance = context_.inheritance;
    const bool is_colour =
        vic::colour_ram.contains(address) && context_.machine().bank_at(address) == c64::Bank::Io;
    if (is_colour && ((*value ^ read_->value()) & vic::colour_bits) == 0)
      return context_.tally.adopt(Inherited::OpenBus);
    if (inheritance.state_of(address) != State::Set) {
      adopt_memory(context_, address);
      context_.machine().overwrite(address,
                                   modified_by(ran_.opcode(), before_, *value).value_or(*value));
      if (shows_whole_operand()) confirm(address);
      return;
    }
    const std::optional<std::uint8_t> writer = inheritance.hidden_writer(address);
    if (writer && shows_whole_operand()) {
      const std::string_view name = isa::decode(Cpu::Mos6510, 0, Bytes{*writer}).mnemonic;
      context_.tally.add(
          {{fmt::format("`{}` stores another value", name)}, Kind::Flow, ran_.step.pc, address},
          [&] { return read_finding(*value); });
    } else {
      report_result();
    }
    inheritance.set_state(address, State::Doubtful);
  }

  // The sprites whose bits in a latch may come from graphics that the boot left.
  [[nodiscard]] unsigned doubtful_sprites(Address latch, std::span<const LatchSet> in_model) const {
    const Inheritance& inheritance = context_.inheritance;

    const unsigned enabled = context_.machine().peek(vic::sprite_enable);
    unsigned doubtful = 0;
    for (unsigned sprite = 0; sprite < sprites; ++sprite) {
      if ((enabled >> sprite & 1U) == 0) continue;
      const Inheritance::Area area = inheritance.area_of(sprite);
      const bool is_shapeless = inheritance.has_inherited_shape(sprite);
      if (latch == foreground_collisions) {
        const auto own = std::ranges::find_if(
            in_model, [&](const LatchSet& each) { return (each.bits >> sprite & 1U) != 0; });
        const Inheritance::Area under =
            own == in_model.end()
                ? area
                : Inheritance::Area{static_cast<int>(own->x), static_cast<int>(own->line)};
        if (is_shapeless || inheritance.has_inherited_foreground(under)) doubtful |= 1U << sprite;
        continue;
      }
      for (unsigned met = 0; is_shapeless && met < sprites; ++met) {
        if (met != sprite && (enabled >> met & 1U) != 0 && area.is_near(inheritance.area_of(met)))
          doubtful |= (1U << sprite) | (1U << met);
      }
    }
    return doubtful;
  }

  // An emulator takes a frame's input at any time in that frame or the one before.
  [[nodiscard]] bool is_near_input() const {
    return !input_due(context_.input, ran_.frame).empty() ||
           !input_due(context_.input, ran_.frame + 1).empty();
  }

  [[nodiscard]] std::optional<Inherited> inherited_in_chip(
      Address address, std::uint8_t bits, std::span<const LatchSet> collisions) const {
    const ChipRange facts = machine_.facts_of(address);
    if (facts.signal == Signal::Noise) return Inherited::Noise;
    if (is_open_bus(address)) return Inherited::OpenBus;
    if (facts.role == ChipRole::Input && is_near_input()) return Inherited::InputTime;
    if (facts.signal == Signal::Latch) {
      return (bits & ~doubtful_sprites(address, collisions)) == 0
                 ? std::optional(Inherited::Collision)
                 : std::nullopt;
    }
    if (address == interrupt_flags && (bits & ~machine_.latch_at(address)->bits) == 0 &&
        (doubtful_sprites(foreground_collisions, {}) | doubtful_sprites(sprite_collisions, {})) !=
            0) {
      return Inherited::Collision;
    }
    if (context_.hides_firmware() && AddressRange{jiffy_counter, jiffy_flags}.contains(address) &&
        (address == jiffy_flags || address <= jiffy_counter + 1)) {
      return Inherited::TimerPhase;
    }
    // Another firmware leaves other settings, though not other unused bits.
    const bool is_setting = facts.role == ChipRole::ReadsBack || facts.signal == Signal::None ||
                            (facts.signal == Signal::Beam && !is_counter(machine_, address) &&
                             bits < mos6510::NegativeBit);
    if (!context_.same_firmware && is_setting && (bits & ~facts.working_bits) == 0 &&
        context_.inheritance.state_of(read_->address()) != State::Set) {
      return Inherited::ChipRegister;
    }
    return std::nullopt;
  }

  void judge_chip_read() {
    const Address address = machine_.chip_register(read_->address());
    const bool is_latch = machine_.signal_at(address) == Signal::Latch;
    const std::vector<LatchSet> collisions =
        is_latch ? context_.model.take_collisions(address) : std::vector<LatchSet>();
    const std::optional<std::uint8_t> value =
        logged_operand(is_counter(machine_, address) ? Nearness::Count : Nearness::Bits);
    if (value && on_time_ && shows_result_) vote_on_timer(address, *value);
    context_.timer.note_chip_read(address);
    if (!value) return after_ != ran_.after ? report_result() : void();
    const std::uint8_t bits = *value ^ read_->value();
    if (bits == 0) return;
    const ChipRole role = machine_.role_of(address);
    if (!on_time_ && (is_latch || (role != ChipRole::Input && role != ChipRole::ReadsBack))) return;
    if (const std::optional<Inherited> what = inherited_in_chip(address, bits, collisions))
      return context_.tally.adopt(*what);

    const Datum read{read_->address(), read_->value(), 1, true};
    const Occurrence occurrence =
        chip_read_differs(machine_, context_.logged, read, *value,
                          context_.model.beam_at(ran_.start + read_->offset()));
    context_.tally.add(occurrence, [&] {
      Finding finding = read_finding(*value);
      if (occurrence.kind == Kind::LatchRead) finding.latch = machine_.latch_at(address);
      const auto missed = std::ranges::find_if(
          collisions, [&](const LatchSet& each) { return (each.bits & bits) != 0; });
      if (missed != collisions.end()) finding.detail = "in the model, " + collision_text(*missed);
      return finding;
    });
  }

  void vote_on_timer(Address address, std::uint8_t value) {
    if (!shows_whole_operand()) return;
    if (address - jiffy_counter < 2) context_.timer.note_read(address != jiffy_counter, value);
    if (address == jiffy_flags) context_.timer.note_flag((value & 1U) != 0);
  }

  void note_stores() {
    const std::optional<Access> write = last_access(ran_.accesses(), AccessKind::Write);
    if (!write) return;
    const bool modifies = read_ && read_->address() == write->address() && !write->is_chip();
    const State own = modifies ? context_.inheritance.state_of(write->address()) : State::Set;
    if (unsure_pointer() != no_pointer) return note_writes(context_, ran_, State::Doubtful);
    note_writes(context_, ran_, own);
    if (!modifies && write->address() == c64::kernal::jiffy_clock.last)
      context_.knows_jiffies = true;

    const std::optional<Access> logged = last_access(context_.logged.accesses(), AccessKind::Write);
    const bool is_same = !logged || std::ranges::any_of(ran_.accesses(), [&](Access each) {
      return each.is_write() && each.address() == logged->address() &&
             each.value() == logged->value();
    });
    // What a read-modify-write stores follows from what it read.
    if (is_same || own != State::Set || after_ != ran_.after || (read_ && read_->is_chip())) return;
    const std::string name =
        fmt::format("`{}` stores {}", context_.instruction().mnemonic,
                    logged->address() == write->address() ? "another value" : "elsewhere");
    context_.tally.add({{name}, Kind::Write, ran_.step.pc, write->address()}, [&] {
      Finding finding = context_.finding();
      set_access(*finding.a, context_.log_header,
                 {write->address(), write->value(), 1, write->is_chip()});
      set_access(*finding.b, context_.log_header,
                 {logged->address(), logged->value(), 1, logged->is_chip()});
      return finding;
    });
    for (const Access each : {*write, *logged})
      context_.inheritance.set_state(each.address(), State::Doubtful);
  }

  FollowContext& context_;
  const Machine& machine_;
  const ModelStep& ran_;
  Mos6510Row before_;
  Mos6510Row after_;
  bool shows_result_;
  bool on_time_;
  std::optional<Access> read_;  // the operand
};

}  // namespace

void lend_code(FollowContext& context) {
  const Step& step = context.logged.step();
  const InstructionBytes code = instruction_bytes(step, {});
  c64::C64& machine = context.machine();
  for (unsigned at = 0; at < length_of(mos6510::opcodes[code[0]].mode); ++at) {
    const Address address = (step.pc + at) & mos6510_layout.address_mask;
    const std::uint8_t own = machine.peek(address);
    if (own == code[at] || machine.bank_at(address) == c64::Bank::Io) continue;
    machine.overwrite(address, code[at]);
    if (machine.bank_at(address) != c64::Bank::Ram) context.same_firmware = false;
    if (context.inheritance.state_of(address) != State::Set) {
      adopt_memory(context, address);
      continue;
    }
    context.tally.add({{std::string(other_code)}, Kind::Flow, step.pc, address}, [&] {
      Finding finding = context.finding();
      finding.a->text.clear();
      finding.a->pc = step.pc;
      finding.a->symbol = finding.b->symbol;
      set_access(*finding.a, context.log_header, {address, own, 1});
      set_access(*finding.b, context.log_header, {address, code[at], 1});
      return finding;
    });
  }
}

void judge_values(FollowContext& context, const std::optional<Mos6510Row>& after, bool on_time) {
  ValueJudge(context, after, on_time).run();
}

void judge_flow(FollowContext& context, const ModelStep& step, Address in_model, Address next) {
  for (const Access access : step.accesses()) {
    if (access.kind() == AccessKind::Read &&
        context.inheritance.state_of(access.address()) != State::Set)
      return adopt_memory(context, access.address());
  }
  const std::string what =
      step.step.kind == StepKind::Interrupt
          ? "an interrupt"
          : instruction_name(Cpu::Mos6510, context.instruction(), step.step.code);
  context.tally.add({{what + " leads elsewhere"}, Kind::Flow, context.ran.step.pc}, [&] {
    return context.finding("then " + place_of_code(context.log_header, in_model),
                           "then " + place_of_code(context.log_header, next));
  });
}

void note_writes(FollowContext& context, const ModelStep& step, State state) {
  const Operation operation = mos6510::opcodes[step.opcode()].operation;
  const bool is_shown =
      step.step.kind == StepKind::Interrupt ||
      std::ranges::count(std::array{Operation::Sta, Operation::Stx, Operation::Sty, Operation::Pha},
                         operation) != 0;
  for (const Access access : step.accesses()) {
    if (access.kind() != AccessKind::Write) continue;
    context.inheritance.note_write(access, state,
                                   is_shown ? std::nullopt : std::optional(step.opcode()));
    if (access.is_chip()) {
      context.timer.note_write(context.log_header.machine->chip_register(access.address()),
                               access.value());
    }
  }
}

}  // namespace latchtrace::exact
