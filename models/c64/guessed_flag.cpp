#include "models/c64/guessed_flag.hpp"

#include <algorithm>

#include "models/c64/vic/interrupts.hpp"
#include "models/c64/vic/registers.hpp"
#include "schemas/repeats.hpp"

namespace latchtrace::c64 {
namespace {

constexpr Address stack_end = 0x0200;
constexpr std::uint8_t every_bit = 0xff;
constexpr std::uint8_t arithmetic_flags =
    mos6510::NegativeBit | mos6510::OverflowBit | mos6510::ZeroBit | mos6510::CarryBit;

bool is_interrupt_flags(const Access& access) {
  return access.is_chip() && access.address() < 0xd400 &&
         access.address() % vic_register::Mirror == vic_register::InterruptFlags;
}

}  // namespace

void GuessedFlag::follow(const Frame& frame) {
  if (is_known()) return;
  if (frame.repeats.empty()) return follow_steps(frame);
  unroll(frame, unrolled_);
  follow_steps(unrolled_);
}

void GuessedFlag::follow_steps(const Frame& frame) {
  for (std::size_t i = 0; i < frame.steps.size(); ++i) {
    if (is_known()) return;
    const Step& step = frame.steps[i];
    pc_ = step.pc;
    if (step.kind == StepKind::Instruction) {
      follow_instruction(frame, i);
    } else if (const Access* status = operands_of(frame, i).write) {
      store(*status, guessed_.status);
    }
  }
  reads_.clear();
}

// Every write wipes out the copy that was there. The last is the one that may leave a new one.
GuessedFlag::Operands GuessedFlag::operands_of(const Frame& frame, std::size_t index) {
  const Step& step = frame.steps[index];
  const bool is_last = index + 1 == frame.steps.size();
  const std::uint32_t end = is_last ? frame.end_offset : frame.steps[index + 1].offset;
  Operands operands{.value = static_cast<std::uint8_t>(step.code >> 16U)};
  for (const Access& access : frame.accesses_of(step)) {
    if (access.kind() == AccessKind::Write) {
      store(*(operands.write = &access), 0);
    } else if (access.kind() == AccessKind::Fetch) {
      require_known(copy_at(access.address()));
    } else if (access.kind() == AccessKind::Read) {
      operands.value = access.value();
      operands.bits |= access.is_chip() ? 0 : copy_at(access.address());
    }
  }
  for (; !reads_.empty() && reads_.front() < end; reads_.erase(reads_.begin()))
    operands.bits |= VicInterrupts::Foreground;
  return operands;
}

void GuessedFlag::follow_instruction(const Frame& frame, std::size_t index) {
  using enum mos6510::Mode;
  const std::uint8_t code = frame.steps[index].code >> 24U;
  const mos6510::Opcode opcode = mos6510::opcodes[code];
  if (opcode.mode == Rel) {
    const bool depends =
        mos6510::branch_taken(code, guessed_.status) != mos6510::branch_taken(code, 0);
    return require_known(depends ? every_bit : 0);
  }
  if (opcode.mode == Zpx || opcode.mode == Izx || opcode.mode == Abx) require_known(guessed_.x);
  if (opcode.mode == Zpy || opcode.mode == Izy || opcode.mode == Aby) require_known(guessed_.y);
  follow_operation(opcode, operands_of(frame, index), frame.before(index), frame.after(index));
}

void GuessedFlag::follow_operation(mos6510::Opcode opcode, const Operands& operands,
                                   Registers before, Registers after) {
  using enum mos6510::Operation;
  using namespace mos6510;
  auto& [a, x, y, status] = guessed_;
  const auto& [value, bits, write] = operands;
  const auto load = [&](Bits& target, Bits source, std::size_t index) {
    target = tested(source, after[index]);
  };
  const auto compare = [&](Bits left) {
    set_flags(NegativeBit | ZeroBit | CarryBit, (left | operands.bits) != 0);
  };
  const auto spread = [](Bits source) -> Bits { return source != 0 ? every_bit : 0; };
  const Bits own = before[0];
  const Bits both = (a & (value | bits)) | (bits & own);
  // clang-format off
  switch (opcode.operation) {
    case Lda: case Pla: return load(a, bits, 0);
    case Ldx: return load(x, bits, 1);
    case Ldy: return load(y, bits, 2);
    case Lax: x = bits; return load(a, bits, 0);
    case Txa: return load(a, x, 0);
    case Tya: return load(a, y, 0);
    case Tax: return load(x, a, 1);
    case Tay: return load(y, a, 2);
    case Tsx: return load(x, 0, 1);
    case Inx: case Dex: return load(x, spread(x), 1);
    case Iny: case Dey: return load(y, spread(y), 2);
    case And: return load(a, both, 0);
    case Ora: return load(a, (a & (~value | bits)) | (bits & ~own), 0);
    case Eor: return load(a, a | bits, 0);
    case Sta: case Pha: return store(*write, a);
    case Stx: return store(*write, x);
    case Sty: return store(*write, y);
    case Php: case Brk: return store(*write, status);
    case Plp: case Rti: status = bits; return;
    case Cmp: return compare(a);
    case Cpx: return compare(x);
    case Cpy: return compare(y);
    case Clc: case Sec: return set_flags(CarryBit, false);
    case Clv: return set_flags(OverflowBit, false);
    case Asl: case Lsr: case Rol: case Ror: return follow_shift(opcode, operands, after);
    case Jmp: case Jsr: case Rts: return require_known(bits);
    case Cld: case Sed: case Cli: case Sei: case Nop: return;
    case Txs: return require_known(x);
    // clang-format on
    case Bit:
      tested(both, own & value);
      status = (status & ~(NegativeBit | OverflowBit)) | (bits & (NegativeBit | OverflowBit));
      return;
    case Inc:
    case Dec:
      // At $D019 no carry gets past the bits that always read as 1.
      return store(*write,
                   tested(write->is_chip() ? spread(bits) & 0x0fU : spread(bits), write->value()));
    case Adc:
    case Sbc:
      a = spread(a | bits | (status & CarryBit));
      return set_flags(arithmetic_flags, a != 0);
    default:
      if (write == nullptr || !is_interrupt_flags(*write)) require_known(a | bits);
  }
}

void GuessedFlag::follow_shift(mos6510::Opcode opcode, const Operands& operands, Registers after) {
  using enum mos6510::Operation;
  const bool is_left = opcode.operation == Asl || opcode.operation == Rol;
  const bool takes_carry = opcode.operation == Rol || opcode.operation == Ror;
  const Bits source = operands.write != nullptr ? operands.bits : guessed_.a;
  const Bits carry = takes_carry ? guessed_.status & mos6510::CarryBit : 0;
  const Bits result = is_left ? (source << 1U) | carry : (source >> 1U) | (carry << 7U);
  set_flags(mos6510::CarryBit, (source & (is_left ? 0x80U : 0x01U)) != 0);
  if (operands.write != nullptr)
    return store(*operands.write, tested(result, operands.write->value()));
  guessed_.a = tested(result, after[0]);
}

GuessedFlag::Bits GuessedFlag::tested(Bits bits, std::uint8_t value) {
  set_flags(mos6510::NegativeBit, (bits & 0x80U) != 0);
  set_flags(mos6510::ZeroBit, bits != 0 && (value & ~bits) == 0);
  return bits;
}

void GuessedFlag::set_flags(Bits flags, bool guessed) {
  guessed_.status = (guessed_.status & ~flags) | (guessed ? flags : 0);
}

// Any other memory may be on the screen.
void GuessedFlag::store(const Access& write, Bits bits) {
  if (is_interrupt_flags(write)) return;
  const auto address = static_cast<std::uint16_t>(write.address());
  if (address >= stack_end) return require_known(bits);
  std::erase_if(copies_, [&](const Copy& copy) { return copy.address == address; });
  if (bits != 0) copies_.push_back({address, bits});
}

GuessedFlag::Bits GuessedFlag::copy_at(Address address) const {
  const auto found = std::ranges::find(copies_, address, &Copy::address);
  return found == copies_.end() ? 0 : found->bits;
}

void GuessedFlag::require_known(Bits bits) const {
  if (bits == 0) return;
  fail(
      "the instruction at ${:04x} uses bit 1 of $D019, which depends on where a sprite meets a "
      "glyph of Commodore's character ROM. That is not built in; give it with --rom",
      pc_);
}

}  // namespace latchtrace::c64
