#pragma once

// The bus cycles of each instruction. Only core.hpp includes this.

namespace latchtrace::mos6510 {

template <class... Operations>
constexpr bool is_one_of(Operation operation, Operations... candidates) {
  return ((operation == candidates) || ...);
}

template <class B>
template <std::uint8_t Code>
void Core<B>::handle(Core& core) {
  using enum Operation;
  constexpr Opcode opcode = opcodes[Code];
  if constexpr (opcode.mode == Mode::Rel) {
    core.branch(branch_taken(Code, core.alu_.status));
  } else {
    core.template perform<opcode.operation, opcode.mode>();
    if constexpr (!is_one_of(opcode.operation, Brk, Cli, Sei, Plp)) core.poll();
  }
  std::uint32_t code = std::uint32_t{Code} << 24U;
  if constexpr (length_of(opcode.mode) > 1) code |= (core.operand_ & 0x00ffU) << 16U;
  if constexpr (length_of(opcode.mode) > 2) code |= core.operand_ & 0xff00U;
  core.bus_.log().end_step(StepKind::Instruction, code, core.register_row());
}

template <class B>
template <Operation Op, Mode M>
void Core<B>::perform() {
  using enum Operation;
  if constexpr (Op == Brk) {
    dummy_read(pc_++);
    push_and_vector(alu_.status | BreakBit);
  } else if constexpr (Op == Jam) {
    dummy_read(pc_--);
    jammed_ = true;
  } else if constexpr (Op == Jsr) {
    call();
  } else if constexpr (Op == Jmp) {
    pc_ = M == Mode::Ind ? read_pointer(fetch_address()) : fetch_address();
  } else if constexpr (is_one_of(Op, Cli, Sei)) {
    change_interrupt_mask(Op == Sei);
  } else if constexpr (is_one_of(Op, Pha, Php, Pla, Plp, Rti, Rts)) {
    use_stack<Op>();
  } else if constexpr (M == Mode::Imp) {
    dummy_read(pc_);
    alu_.imply<Op>();
  } else if constexpr (is_one_of(Op, Asl, Lsr, Rol, Ror, Inc, Dec, Slo, Sre, Rla, Rra, Isc, Dcp)) {
    read_modify_write<Op, M>();
  } else if constexpr (is_one_of(Op, Sta, Stx, Sty, Sax)) {
    write(effective_address<M, Fixup::Always>(), alu_.stored<Op>());
  } else if constexpr (is_one_of(Op, Sha, Shx, Shy, Tas)) {
    store_masked_by_address<Op, M>();
  } else if constexpr (is_one_of(Op, Ane, Lxa)) {
    load_through_floating_bus<Op>();
  } else if constexpr (M == Mode::Imm) {
    alu_.consume<Op>(fetch_operand());
  } else if constexpr (Op == Nop) {
    dummy_read(effective_address<M, Fixup::OnPageCrossing>());
  } else {
    alu_.consume<Op>(read(effective_address<M, Fixup::OnPageCrossing>()));
  }
}

template <class B>
template <Mode M>
std::uint16_t Core<B>::unindexed_address() {
  if constexpr (M == Mode::Izy) return read_pointer(fetch_operand());
  return length_of(M) == 2 ? fetch_operand() : fetch_address();
}

template <class B>
template <Mode M, typename Core<B>::Fixup F>
std::uint16_t Core<B>::effective_address() {
  using enum Mode;
  const std::uint16_t base = unindexed_address<M>();
  if constexpr (M == Zpg || M == Abs) return base;
  const std::uint16_t indexed = base + (M == Zpx || M == Izx || M == Abx ? alu_.x : alu_.y);
  const std::uint16_t uncarried = same_page(base, indexed);
  if constexpr (M == Zpx || M == Zpy || M == Izx) {
    dummy_read(base);
    return M == Izx ? read_pointer(uncarried) : uncarried;
  }
  if (F == Fixup::Always || uncarried != indexed) dummy_read(uncarried);
  return indexed;
}

template <class B>
template <Operation Op, Mode M>
void Core<B>::read_modify_write() {
  if constexpr (M == Mode::Acc) {
    dummy_read(pc_);
    alu_.a = alu_.modify<Op>(alu_.a);
  } else {
    const std::uint16_t address = effective_address<M, Fixup::Always>();
    const std::uint8_t value = read(address);
    bus_.template write<AccessKind::DummyWrite>(address, value);
    write(address, alu_.modify<Op>(value));
  }
}

// The value shares an internal bus with the address's upper byte plus one, unless RDY held up the
// cycle before. On a page crossing the mixture replaces that upper byte too.
template <class B>
template <Operation Op, Mode M>
void Core<B>::store_masked_by_address() {
  const std::uint16_t base = unindexed_address<M>();
  const std::uint16_t indexed = base + (M == Mode::Abx ? alu_.x : alu_.y);
  const Cycle start = bus_.now();
  dummy_read(same_page(base, indexed));
  const bool waited = bus_.now() != start + 1;
  const std::uint8_t value = alu_.stored<Op>();
  const std::uint8_t masked = value & ((base >> 8U) + 1);
  if constexpr (Op == Operation::Tas) alu_.sp = value;
  const bool crossed = same_page(base, indexed) != indexed;
  write(crossed ? same_page(masked << 8U, indexed) : indexed, waited ? value : masked);
}

// Some bits of A read as set. Which ones depends on the chip; these suit the programs known to rely
// on them.
template <class B>
template <Operation Op>
void Core<B>::load_through_floating_bus() {
  constexpr std::uint8_t floating_bits = 0xee;
  const Cycle start = bus_.now();
  const std::uint8_t value = fetch_operand();
  if constexpr (Op == Operation::Ane) {
    const std::uint8_t low_bit = bus_.now() == start + 1 ? 1 : 0;  // it fades while RDY is low
    alu_.a = alu_.tested((alu_.a | floating_bits | low_bit) & alu_.x & value);
  } else {
    alu_.a = alu_.x = alu_.tested((alu_.a | floating_bits) & value);
  }
}

template <class B>
template <Operation Op>
void Core<B>::use_stack() {
  using enum Operation;
  dummy_read(pc_);
  if constexpr (is_one_of(Op, Pha, Php)) {
    push(Op == Pha ? alu_.a : alu_.status | BreakBit);
    return;
  }
  dummy_read(stack_page | alu_.sp);
  if constexpr (Op == Pla) {
    alu_.a = alu_.tested(pull());
  } else if constexpr (Op == Plp) {
    const std::uint8_t status = pull();
    poll();  // under the old mask
    alu_.set_status(status);
  } else if constexpr (Op == Rti) {
    alu_.set_status(pull());
    pull_pc();
  } else {
    pull_pc();
    dummy_read(pc_++);
  }
}

// A taken branch does not poll again unless it crosses a page.
template <class B>
void Core<B>::branch(bool taken) {
  const auto displacement = static_cast<std::int8_t>(fetch_operand());
  poll();
  if (!taken) return;
  dummy_read(pc_);
  const std::uint16_t target = pc_ + displacement;
  if (same_page(pc_, target) != target) [[unlikely]] {
    dummy_read(same_page(pc_, target));
    poll();
  }
  pc_ = target;
}

// The poll sees the old mask, unless RDY gave the new one time to settle.
template <class B>
void Core<B>::change_interrupt_mask(bool masked) {
  const Cycle start = bus_.now();
  dummy_read(pc_);
  const bool waited = bus_.now() != start + 1;
  poll();
  alu_.set(InterruptBit, masked);
  if (!waited) return;
  if (masked) {
    bus_.update_interrupts();
    irq_masked_ = irq_masked_ || !inputs_.irq_low(start - 1);
  } else {
    irq_masked_ = false;
  }
}

// The target's upper byte is fetched last, after the pushes.
template <class B>
void Core<B>::call() {
  const std::uint8_t low = fetch();
  dummy_read(stack_page | alu_.sp);
  push_pc();
  pc_ = operand_ = low | (fetch() << 8U);
}

// An NMI that arrives during the pushes takes over a BRK or an IRQ. The handler's first instruction
// always runs.
template <class B>
std::uint16_t Core<B>::push_and_vector(std::uint8_t status) {
  push_pc();
  push(status);
  bus_.update_interrupts();
  const bool is_nmi = inputs_.nmi_pending(bus_.now() - 2);
  if (is_nmi) inputs_.acknowledge_nmi();
  const std::uint16_t vector = is_nmi ? nmi_vector : irq_vector;
  alu_.set(InterruptBit, true);
  pc_ = read_pointer(vector);
  polled_at_ = not_polled;
  return vector;
}

template <class B>
void Core<B>::enter_interrupt() {
  bus_.log().begin_step(bus_.now(), pc_);
  dummy_read(pc_);
  dummy_read(pc_);
  const std::uint16_t vector = push_and_vector(alu_.status);
  const std::uint32_t sources = bus_.interrupt_sources(vector);
  bus_.log().end_step(StepKind::Interrupt, (sources << 16U) | vector, register_row());
}

}  // namespace latchtrace::mos6510
