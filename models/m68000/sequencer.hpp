#pragma once

#include "isa/m68000_operands.hpp"
#include "models/m68000/bus.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::m68000 {

enum class AddressSpace : std::uint8_t { Data = 1, Program = 2 };  // as in the function code
enum class Direction : std::uint8_t { Write = 0, Read = 0x10 };    // as in a fault's status word

// Thrown for a word access to an odd address, which abandons the instruction.
struct AddressFault {
  Address address;
  std::uint32_t pc;  // to be stacked: wherever the microcode had got to
  Direction direction;
  AddressSpace space = AddressSpace::Data;
};

// The bus cycles of which instructions are made: the prefetch queue, reads, writes and the entry
// into an exception. While an instruction runs, `pc` follows its extension words, so that
// `prefetched` is always the word at pc + 2.
template <Bus B>
class Sequencer : public State {
 public:
  template <class... Arguments>
  explicit Sequencer(Arguments&&... for_bus) : bus_(std::forward<Arguments>(for_bus)...) {}

  [[nodiscard]] B& bus() { return bus_; }
  [[nodiscard]] const B& bus() const { return bus_; }
  [[nodiscard]] std::uint32_t& flags() { return registers[m68000_register::Status]; }
  [[nodiscard]] std::uint32_t& sp() { return registers[m68000_register::Sp]; }
  [[nodiscard]] std::uint32_t& operator[](Field field) { return registers[field.value]; }
  [[nodiscard]] std::uint32_t prefetch_address() const { return pc + 2; }

  void idle(unsigned clocks) { bus_.idle(clocks); }

  // Takes an extension word, and fetches the word after it.
  [[gnu::noinline]] std::uint16_t next_word() {
    pc += 2;
    if (!is_prompt<1>(prefetch_address())) [[unlikely]]
      return shift_queue();
    return std::exchange(prefetched, fetch_promptly<1>(prefetch_address())[0]);
  }

  [[gnu::noinline]] std::uint32_t next_long() {
    if (!is_prompt<2>(pc + 4)) [[unlikely]]
      return next_two_words();
    const auto [lower, after] = fetch_promptly<2>(pc += 4);
    return (std::uint32_t{std::exchange(prefetched, after)} << 16U) | lower;
  }

  // Once in an instruction. Most do so in the middle of their last fetch.
  void sample_interrupts(unsigned clocks_ahead = 2) { level = bus_.interrupt_level(clocks_ahead); }

  // Moves on to the next instruction.
  [[gnu::noinline]] void prefetch() {
    pc += 2;
    if (!is_prompt<1>(prefetch_address())) [[unlikely]]
      return sample_and_shift_queue();
    opcode = std::exchange(prefetched, fetch_promptly<1>(prefetch_address())[0]);
    level = bus_.steady_level();
  }

  void prefetch_without_sampling() { opcode = next_word(); }

  // Fetches the first word at `target`; prefetch() completes the jump.
  void begin_jump(std::uint32_t target, std::uint32_t pc_if_odd) {
    require_even<2>({target, pc_if_odd, Direction::Read, AddressSpace::Program});
    pc = target - 4;
    next_word();
  }

  void jump(std::uint32_t target, std::uint32_t pc_if_odd) {
    require_even<2>({target, pc_if_odd, Direction::Read, AddressSpace::Program});
    fill_queue(target);
  }

  template <unsigned Size>
  [[gnu::always_inline]] void require_even(AddressFault access) {
    if (Size > 1 && access.address % 2 != 0) [[unlikely]]
      abandon(access.address, access.pc, access.direction, access.space);
  }

  // The caller has checked the alignment. A longword's upper half goes first.
  template <unsigned Size>
  std::uint32_t read(Address address, AccessKind kind = AccessKind::Read) {
    if constexpr (Size == 1) return bus_.read_byte(address & address_mask, kind);
    if constexpr (Size == 2) return bus_.read_word(address & address_mask, kind);
    return bus_.read_long(address & address_mask, kind);
  }

  template <unsigned Size>
  void write(Address address, std::uint32_t value) {
    if constexpr (Size == 1) return write_byte(address, value);
    if constexpr (Size == 4) write_word(address, value >> 16U);
    write_word(address + Size - 2, value);
  }

  template <unsigned Size>
  void write_low_first(Address address, std::uint32_t value) {
    if constexpr (Size == 4) {
      write_word(address + 2, value);
      write_word(address, value >> 16U);
    } else {
      write<Size>(address, value);
    }
  }

  void push(std::uint32_t value) {
    sp() -= 4;
    require_even<4>({sp(), prefetch_address(), Direction::Write});
    write<4>(sp(), value);
  }

  template <unsigned Size>
  std::uint32_t pop() {
    require_even<Size>({sp(), prefetch_address(), Direction::Read});
    return read<Size>(std::exchange(sp(), sp() + Size));
  }

  [[gnu::noinline]] void take_exception(unsigned vector, std::uint32_t return_address) {
    const std::uint32_t old_status = begin_frame(return_address);
    finish_frame(old_status, return_address);
    enter_handler(vector);
  }

  // For an instruction that is not executed at all, and so is not traced either.
  void refuse(unsigned vector) {
    is_traced = false;
    idle(4);
    take_exception(vector, pc);
  }

  void take_interrupt() {
    const unsigned taken = level;
    idle(6);
    const std::uint32_t old_status = begin_frame(pc);
    set_status((status() & ~InterruptMask) | (taken << interrupt_mask_shift));
    const unsigned vector = bus_.acknowledge_interrupt(taken);
    idle(4);
    finish_frame(old_status, pc);
    enter_handler(vector);
  }

  void take_address_error(const AddressFault& fault) {
    constexpr std::uint32_t supervisor_space = 4;
    constexpr std::uint32_t opcode_bits = 0xffe0;  // that show through in the status word
    const std::uint32_t description = (current_opcode & opcode_bits) |
                                      static_cast<std::uint32_t>(fault.direction) |
                                      static_cast<std::uint32_t>(fault.space) |
                                      ((status() & Supervisor) != 0 ? supervisor_space : 0);
    idle(12);  // the cycle that never reaches the bus takes four of these
    finish_frame(begin_frame(fault.pc), fault.pc);
    sp() -= 8;
    write_word(sp() + 6, current_opcode);
    write_word(sp() + 4, fault.address);
    write_word(sp(), description);
    write_word(sp() + 2, fault.address >> 16U);
    enter_handler(vectors::AddressError);
  }

  std::uint16_t current_opcode = 0;
  bool is_traced = false;

 private:
  // Takes the parts, so that no caller lays out a fault that it does not throw.
  [[noreturn, gnu::noinline, gnu::cold]] static void abandon(Address address, std::uint32_t pc,
                                                             Direction direction,
                                                             AddressSpace space) {
    throw AddressFault{address, pc, direction, space};
  }

  template <std::size_t Words>
  [[nodiscard]] bool is_prompt(Address address) const {
    return bus_.template is_prompt<Words>(address & address_mask);
  }
  template <std::size_t Words>
  std::array<std::uint16_t, Words> fetch_promptly(Address address) {
    return bus_.template fetch_promptly<Words>(address & address_mask);
  }

  [[gnu::noinline]] void fill_queue(std::uint32_t target) {
    pc = target;
    if (!is_prompt<2>(target)) [[unlikely]]
      return fill_queue_slowly();
    const auto words = fetch_promptly<2>(target);
    opcode = words[0];
    prefetched = words[1];
    level = bus_.steady_level();
  }

  // These stand apart so that the prompt ways need no stack frame.
  [[gnu::noinline]] std::uint16_t shift_queue() {
    return std::exchange(prefetched, bus_.fetch(prefetch_address() & address_mask));
  }
  [[gnu::noinline]] void sample_and_shift_queue() {
    sample_interrupts();
    opcode = prefetched;
    prefetched = bus_.fetch(prefetch_address() & address_mask);
  }
  [[gnu::noinline]] void fill_queue_slowly() {
    prefetched = bus_.fetch(pc & address_mask);
    sample_and_shift_queue();
  }
  [[gnu::noinline]] std::uint32_t next_two_words() {
    const std::uint32_t upper = next_word();
    return (upper << 16U) | next_word();
  }

  void write_byte(Address address, std::uint8_t value) {
    bus_.write_byte(address & address_mask, value);
  }
  void write_word(Address address, std::uint16_t value) {
    bus_.write_word(address & address_mask, value);
  }

  // Enters supervisor mode, and returns the status to be stacked.
  std::uint32_t begin_frame(std::uint32_t return_address) {
    const std::uint32_t old_status = status();
    activity = Activity::Running;
    set_status((old_status | Supervisor) & ~Trace);
    sp() -= 6;
    require_even<2>({sp() + 4, return_address, Direction::Write});
    write_word(sp() + 4, return_address);
    return old_status;
  }

  void finish_frame(std::uint32_t old_status, std::uint32_t return_address) {
    write_word(sp(), old_status);
    write_word(sp() + 2, return_address >> 16U);
  }

  void enter_handler(unsigned vector) {
    begin_jump(read<4>(4 * vector), 4 * vector);
    idle(2);
    prefetch();
  }

  B bus_;  // by value, so that one pointer reaches all that an instruction touches
};

}  // namespace latchtrace::m68000
