#pragma once

#include <array>
#include <memory>

#include "models/a500/chip_bus.hpp"
#include "models/a500/io/memory_board.hpp"

namespace latchtrace::a500 {

class Chipset;
struct Config;

// How far the CPU may run without the chips, which keep this up to date.
struct Horizon {
  Slot slots_known = 0;    // before it, the slot map is the whole truth
  Slot level_known = 0;    // before it, `level` stays on the interrupt pins
  Slot blitter_alone = 0;  // before it, nothing acts but the Blitter, which does not finish
  unsigned level = 0;
  Slot slots_known_at_most = never;  // see Bus::mind_long_step()
  Slot steps_end = 0;  // no step begins from it on; 0 once there may be a reason to stop sooner
};

// The 68000's view of the machine (m68000::Bus): the memory map, the waits and the clock.
class Bus {
 public:
  explicit Bus(Config config);
  ~Bus();

  template <std::size_t Words>
  [[nodiscard]] bool is_prompt(Address address) const {
    return readable_[address >> bank_bits] != nullptr && are_slots_free<Words>(address);
  }
  template <std::size_t Words>
  std::array<std::uint16_t, Words> fetch_promptly(Address address) {
    const auto words = words_at<Words>(address);
    end_reads(AccessKind::Fetch, Space::Memory, address, words);
    return words;
  }
  [[nodiscard]] unsigned steady_level() const { return horizon_.level; }
  std::uint16_t fetch(Address address);
  std::uint32_t read_long(Address address, AccessKind kind);
  std::uint16_t read_word(Address address, AccessKind kind);
  std::uint8_t read_byte(Address address, AccessKind kind);
  void write_word(Address address, std::uint16_t value);
  void write_byte(Address address, std::uint8_t value);
  void idle(unsigned clocks) { slot_ += clocks / clocks_per_slot; }

  unsigned interrupt_level(unsigned clocks_ahead) {
    const Slot slot = slot_ + clocks_ahead / clocks_per_slot;
    if (slot >= horizon_.level_known) [[unlikely]] {
      run_chips_before(slot);
    }
    return horizon_.level;
  }
  unsigned acknowledge_interrupt(unsigned level);
  void reset_devices();

  [[nodiscard]] Slot slot() const { return slot_; }
  [[nodiscard]] Cycle now() const { return slot_ * clocks_per_slot; }
  // From then on may_step() holds before this time, unless the frame's end moves or a watched
  // address is written.
  void step_until(Cycle end) { horizon_.steps_end = first_slot_from(end); }
  [[nodiscard]] bool may_step() const { return slot_ < horizon_.steps_end; }

  // For IdleLoop. None of these runs the chips.
  [[nodiscard]] bool is_contended(Address address) const {
    return banks_[address >> bank_bits].contended;
  }
  // A step that ends by then finds the slots and the interrupt pins as they are now.
  [[nodiscard]] Slot steady_until() const {
    return std::min(horizon_.slots_known, horizon_.level_known - 1);
  }
  // For how long DMA keeps the chip bus from `wanted` on, unless only the chips can tell.
  [[nodiscard]] std::optional<Slot> known_wait(Slot wanted) const {
    if (wanted >= horizon_.slots_known) return std::nullopt;
    if (chip_bus_.slots.is_free(wanted)) return 0;
    const int wait = chip_bus_.slots.taken_run(wanted);
    if (wait == SlotMap::search_width || wanted + wait >= horizon_.slots_known) return std::nullopt;
    return wait;
  }
  // A CIA takes an access only in one phase of the E clock, and needs 6 CPU clocks' notice.
  // The access belongs to the E clock that this wait ends.
  static Slot e_clock_wait(Slot from) {
    constexpr Slot notice = 3;
    return notice + (slots_per_e_clock - (from + notice) % slots_per_e_clock) % slots_per_e_clock;
  }
  void skip_to(Slot slot) { slot_ = slot; }
  // Whether memory has what the read got.
  [[nodiscard]] bool holds(Access read) const {
    const Address even = read.address() & ~1U;
    return readable_[even >> bank_bits] != nullptr &&
           read.value() == taken_from(words_at<1>(even)[0], read);
  }
  static std::uint16_t taken_from(std::uint16_t lines, Access read) {
    return read.is_word() ? lines : byte_of(lines, read.address());
  }

  // Passes a slot, and more until the interrupt pins may have changed, but not past `limit`.
  void sleep(Cycle limit);
  // Brings the chips, and the memory that they write, up to now.
  void catch_up();
  [[nodiscard]] EventLog& log() { return log_; }
  [[nodiscard]] Chipset& chips() { return *chips_; }
  [[nodiscard]] std::string console() const;
  [[nodiscard]] ChipBus& chip_bus() { return chip_bus_; }

  // These take no time and log nothing.
  std::uint8_t peek(Address address);
  void poke(Address address, std::uint8_t value);
  void poke_chip(Address address, std::uint16_t value);

  // Reads of chips are those of the instruction at `pc`, until `lender` is null again.
  void lend_reads(Lender* lender, Address pc) {
    lender_ = lender;
    lent_pc_ = pc;
  }
  // As Model's.
  void stop_cpu();
  bool make_store(Cycle at, Access write, Cycle frame_end);

  std::vector<RamRegion> ram();
  void transfer(StateArchive& archive);

 private:
  enum class Device : std::uint8_t { None, Custom, Cia, Board };

  // 64 KB of the address space.
  struct Bank {
    std::uint8_t* bytes = nullptr;  // null unless it is memory
    bool contended = false;         // on the chip bus
    bool writable = false;
    Device device = Device::None;

    [[nodiscard]] Space space() const {
      return device == Device::None ? Space::Memory : Space::Chip;
    }
  };
  static constexpr unsigned bank_bits = 16;
  static constexpr Address bank_size = 1U << bank_bits;
  static constexpr int slots_per_access = 2;

  static std::uint8_t byte_of(std::uint16_t word, Address address) {
    return address % 2 == 0 ? word >> 8U : word;
  }

  template <Width width>
  std::uint16_t load(const std::uint8_t* bank, Address address, AccessKind kind) {
    const std::uint8_t* at = bank + address % bank_size;
    const std::uint16_t value = width == Width::Word ? load_word(at) : *at;
    data_lines_ = value;
    end_access(kind, width, Space::Memory, address, value);
    return value;
  }

  template <Width width>
  void store(std::uint8_t* bank, Address address, std::uint16_t value) {
    end_write(width, Space::Memory, address, value);
    if constexpr (width == Width::Word) {
      store_word(bank + address % bank_size, value);
    } else {
      bank[address % bank_size] = value;
    }
  }

  // An access needs the chip bus in the second of its two slots. Most find it free, and are spared
  // the calls that end in "anywhere". A pair must also lie in one bank.
  template <std::size_t Words>
  [[nodiscard]] bool are_slots_free(Address address) const {
    const Slot last = slot_ + slots_per_access * Words - 1;
    if (last >= horizon_.slots_known || !chip_bus_.slots.is_free(last)) return false;
    return Words == 1 || (chip_bus_.slots.is_free(slot_ + 1) && (address + 2) % bank_size != 0);
  }

  template <std::size_t Words>
  [[nodiscard]] std::array<std::uint16_t, Words> words_at(Address address) const {
    const std::uint8_t* at = readable_[address >> bank_bits] + address % bank_size;
    if constexpr (Words == 1) {
      return {load_word(at)};
    } else {
      return {load_word(at), load_word(at + 2)};
    }
  }

  template <std::size_t Words>
  [[gnu::always_inline]] void end_reads(AccessKind kind, Space space, Address address,
                                        std::array<std::uint16_t, Words> words) {
    end_access(kind, Width::Word, space, address, words[0]);
    if (Words == 2) end_access(kind, Width::Word, space, address + 2, words.back());
    data_lines_ = words.back();
  }

  void end_access(AccessKind kind, Width width, Space space, Address address, std::uint16_t value) {
    const Cycle start = now();
    slot_ += slots_per_access;
    log_.access(kind, width, space, address, value, start);
  }

  void end_write(Width width, Space space, Address address, std::uint16_t value) {
    end_access(AccessKind::Write, width, space, address, value);
    if (log_.note_write(width, address, value)) horizon_.steps_end = 0;
  }

  template <Width width>
  std::uint16_t read(Address address, AccessKind kind);
  template <Width width>
  void write(Address address, std::uint16_t value);
  std::uint32_t read_long_anywhere(Address address, AccessKind kind);
  template <Width width>
  std::uint16_t read_anywhere(Address address, AccessKind kind);
  template <Width width>
  std::uint16_t read_now(Address address, AccessKind kind);
  template <Width width>
  std::uint16_t take_lines(std::uint16_t lines, Space space, Address address, AccessKind kind);
  template <Width width>
  std::uint16_t read_device(Address address, AccessKind kind);
  template <Width width>
  void write_anywhere(Address address, std::uint16_t value);
  void wait_for(const Bank& bank);
  static Slot first_slot_from(Cycle at) { return (at + clocks_per_slot - 1) / clocks_per_slot; }
  void wait_for_slot();
  void mind_long_step();
  void run_chips_before(Slot slot);
  void wait_for_e_clock();
  void write_device(Device device, Address address, std::uint16_t word);
  void write_cias(Address address, std::uint16_t value, Slot slot);
  void map_memory();
  void map(Address first, Address size, std::span<std::uint8_t> bytes, Bank kind);

  Slot slot_ = 0;  // the CPU's time, which is always a whole slot
  EventLog log_;
  Horizon horizon_;
  std::uint16_t data_lines_ = 0;  // what a read finds where nothing answers
  Lender* lender_ = nullptr;
  Address lent_pc_ = 0;
  ChipBus chip_bus_;
  std::array<Bank, 256> banks_;
  // The bytes of those banks, or null.
  std::array<const std::uint8_t*, 256> readable_{};
  std::array<std::uint8_t*, 256> writable_{};
  Bytes slow_ram_;
  Bytes fast_ram_;
  MemoryBoard board_;
  Bytes rom_;
  Bytes extension_rom_;
  std::unique_ptr<Chipset> chips_;
};

}  // namespace latchtrace::a500
