#pragma once

#include <array>
#include <concepts>
#include <utility>

#include "models/event_log.hpp"
#include "models/mos6510/alu.hpp"
#include "models/mos6510/interrupt_inputs.hpp"

namespace latchtrace::mos6510 {

inline constexpr std::uint16_t stack_page = 0x0100;
inline constexpr std::uint16_t nmi_vector = 0xfffa;
inline constexpr std::uint16_t reset_vector = 0xfffc;
inline constexpr std::uint16_t irq_vector = 0xfffe;

// The bus keeps the clock and the port at $00 and $01. Every cycle of a 6510 is one access.
template <class T>
concept Bus = requires(T bus, std::uint16_t address, std::uint8_t value) {
  // Each logs the access and takes one cycle. A read first waits for as long as RDY is low.
  { bus.template read<AccessKind::Read>(address) } -> std::same_as<std::uint8_t>;
  bus.template write<AccessKind::Write>(address, value);
  // The cycle after the last access.
  { bus.now() } -> std::same_as<Cycle>;
  // An EventLog, or anything else with its begin_step() and end_step().
  bus.log().begin_step(bus.now(), address);
  // Drives the core's interrupt inputs for all that happened before now().
  bus.update_interrupts();
  // For Step::code: who asked for the interrupt that goes through the vector at `address`.
  { bus.interrupt_sources(address) } -> std::convertible_to<std::uint32_t>;
};

// An NMOS 6510, or the 6502 in a disk drive. `B` may be incomplete here, so that a machine can hold
// its CPU and be its bus.
template <class B>
class Core {
 public:
  explicit Core(B& bus) : bus_(bus) {}

  // Whether the next step is an interrupt's entry. The inputs must be up to date.
  bool interrupt_due() {
    if (!inputs_.may_be_active(polled_at_)) [[likely]]
      return false;
    return inputs_.nmi_pending(polled_at_) || (!irq_masked_ && inputs_.irq_low(polled_at_));
  }

  // When the last instruction looked at the pins, and whether it had IRQ masked then.
  [[nodiscard]] Cycle polled_at() const { return polled_at_; }
  [[nodiscard]] bool irq_masked() const { return irq_masked_; }
  void set_poll(Cycle at) { polled_at_ = at; }

  // Each logs one step.
  void enter_interrupt();
  void execute() {
    static_assert(Bus<B>);
    static constexpr auto handlers = make_handlers(std::make_index_sequence<opcodes.size()>{});
    bus_.log().begin_step(bus_.now(), pc_);
    handlers[bus_.template read<AccessKind::Fetch>(pc_++)](*this);
  }

  // After a JAM the pc stays on it, and only a reset would help.
  [[nodiscard]] bool jammed() const { return jammed_; }
  [[nodiscard]] std::uint16_t pc() const { return pc_; }
  [[nodiscard]] const Alu& registers() const { return alu_; }
  [[nodiscard]] std::array<std::uint32_t, mos6510_register::Count> register_row() const {
    return {alu_.a, alu_.x, alu_.y, alu_.sp, alu_.status};
  }
  [[nodiscard]] InterruptInputs& interrupt_inputs() { return inputs_; }

  // A 6502 has a pin for this.
  void set_overflow() { alu_.set(OverflowBit, true); }

  // The instruction at `pc` comes next, whatever interrupt is pending.
  void set_registers(std::uint16_t pc, const Alu& registers) {
    pc_ = pc;
    alu_ = registers;
    alu_.set_status(registers.status);
    polled_at_ = not_polled;
    jammed_ = false;
  }

  void transfer(StateArchive& archive) {
    archive(pc_, alu_, polled_at_, irq_masked_, jammed_, inputs_);
  }

 private:
  using Handler = void (*)(Core&);
  // An indexed read skips the cycle that corrects the address's upper byte unless it has to.
  enum class Fixup : bool { OnPageCrossing, Always };

  static constexpr Cycle not_polled = -1;

  template <std::size_t... Code>
  static constexpr auto make_handlers(std::index_sequence<Code...> /*codes*/) {
    return std::array<Handler, sizeof...(Code)>{&handle<Code>...};
  }
  template <std::uint8_t Code>
  [[gnu::flatten]] static void handle(Core& core);

  template <Operation Op, Mode M>
  void perform();
  template <Mode M, Fixup F>
  std::uint16_t effective_address();
  template <Mode M>
  std::uint16_t unindexed_address();
  template <Operation Op, Mode M>
  void read_modify_write();
  template <Operation Op, Mode M>
  void store_masked_by_address();
  template <Operation Op>
  void load_through_floating_bus();
  template <Operation Op>
  void use_stack();
  void branch(bool taken);
  void change_interrupt_mask(bool masked);
  void call();
  std::uint16_t push_and_vector(std::uint8_t status);

  std::uint8_t fetch() { return bus_.template read<AccessKind::Fetch>(pc_++); }
  std::uint8_t fetch_operand() { return operand_ = fetch(); }
  std::uint16_t fetch_address() {
    const std::uint8_t low = fetch();
    return operand_ = low | (fetch() << 8U);
  }
  std::uint8_t read(std::uint16_t address) { return bus_.template read<AccessKind::Read>(address); }
  // The pointer's upper byte comes from the same page.
  std::uint16_t read_pointer(std::uint16_t address) {
    const std::uint8_t low = read(address);
    return low | (read(same_page(address, address + 1)) << 8U);
  }
  void dummy_read(std::uint16_t address) { bus_.template read<AccessKind::DummyRead>(address); }
  void write(std::uint16_t address, std::uint8_t value) {
    bus_.template write<AccessKind::Write>(address, value);
  }
  void push(std::uint8_t value) { write(stack_page | alu_.sp--, value); }
  void push_pc() {
    push(pc_ >> 8U);
    push(pc_);
  }
  std::uint8_t pull() { return read(stack_page | ++alu_.sp); }
  void pull_pc() {
    const std::uint8_t low = pull();
    pc_ = low | (pull() << 8U);
  }
  // The pins count as they were in the cycle before the access that has just ended.
  void poll() {
    polled_at_ = bus_.now() - 2;
    irq_masked_ = alu_.has(InterruptBit);
  }
  static std::uint16_t same_page(std::uint16_t page, std::uint16_t offset) {
    return (page & 0xff00U) | (offset & 0x00ffU);
  }

  B& bus_;
  std::uint16_t pc_ = 0;
  std::uint16_t operand_ = 0;
  Alu alu_;
  bool irq_masked_ = true;
  bool jammed_ = false;
  Cycle polled_at_ = not_polled;
  InterruptInputs inputs_;
};

}  // namespace latchtrace::mos6510

#include "models/mos6510/instructions.hpp"
