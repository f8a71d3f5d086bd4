#pragma once

#include "models/c64/datasette.hpp"
#include "models/c64/disk_drive.hpp"
#include "models/c64/guessed_flag.hpp"
#include "models/c64/keyboard.hpp"
#include "models/c64/memory_map.hpp"
#include "models/c64/processor_port.hpp"
#include "models/c64/sid.hpp"
#include "models/c64/vic/vic.hpp"
#include "models/idle_turn.hpp"
#include "models/mos6510/core.hpp"

namespace latchtrace::c64 {

// The chips, and the bus and wires between them. Only the CPU moves the clock; the others catch up
// when it touches them or when an event that they have announced is due.
class Board final : public C64 {
 public:
  Board(const Machine& machine, const Roms& roms, std::unique_ptr<Cartridge> cartridge);

  // Model
  Halt run(const RunLimits& limits) override;
  void take_frame(Frame& out) override;
  void apply(const InputEvent& input) override;
  [[nodiscard]] Cycle now() const override { return now_; }
  [[nodiscard]] Address pc() const override { return cpu_.pc(); }
  [[nodiscard]] Registers registers() const override;
  [[nodiscard]] std::string crash_reason() const override;
  std::uint8_t peek(Address address) override;
  std::vector<ChipValue> chip_state() override;
  std::vector<RamRegion> ram() override;
  void transfer(StateArchive& archive) override;
  void draw(Drawing drawing) override;
  Canvas* canvas() override { return vic_.canvas(); }
  void report_dma(std::vector<DmaAccess>* accesses) override;
  EventLog& log() override { return log_; }
  void lend(Lender& lender) override;
  void set_register(std::size_t index, std::uint32_t value) override;
  void stop_cpu() override;
  bool make_store(Cycle at, Access write) override;
  void idle_to_frame_end() override;

  // C64
  [[nodiscard]] std::span<const std::uint8_t> memory() const override { return map_.ram(); }
  void store(Address address, ByteView bytes) override;
  void poke(Address address, std::uint8_t value) override;
  [[nodiscard]] Bank bank_at(Address address) const override { return map_.bank_at(address); }
  [[nodiscard]] CpuRegisters cpu_registers() const override;
  void set_cpu_registers(const CpuRegisters& registers) override;
  [[nodiscard]] Address step_pc() const override { return step_pc_; }
  void enter(const CpuRegisters& registers, Beam at) override;
  void set_traps(std::unique_ptr<Traps> traps, const std::vector<Address>& addresses) override;
  void plug_in(std::unique_ptr<DiskDrive> drive) override;
  void plug_in(std::unique_ptr<Datasette> datasette) override;

  // C64, in board_steering.cpp
  void overwrite(Address address, std::uint8_t value) override;
  InterruptOutlook interrupt_outlook() override;
  void enter_interrupt() override;
  void forget_nmi() override { cpu_.interrupt_inputs().acknowledge_nmi(); }
  void move_clock(Cycle to) override;
  void wait_for_bus() override;
  [[nodiscard]] Cycle next_bus_request() const override { return vic_.next_bus_request(); }
  [[nodiscard]] std::uint8_t fetched_sprites() const override { return vic_.fetched_sprites(); }
  [[nodiscard]] JiffyTimer jiffy_timer() const override;

  // mos6510::Bus
  template <AccessKind Kind>
  [[gnu::always_inline]] std::uint8_t read(std::uint16_t address) {
    const std::uint8_t* page = map_.plain_page_at(address);
    const Cycle now = now_;
    if (now >= vic_.next_bus_request() || page == nullptr || address < ProcessorPort::size)
        [[unlikely]]
      return read_slowly(Kind, address);
    const std::uint8_t value = page[address % MemoryMap::page_size];
    log_.access(Kind, Width::Byte, Space::Memory, address, value, now);
    now_ = now + 1;
    return value;
  }
  template <AccessKind Kind>
  [[gnu::always_inline]] void write(std::uint16_t address, std::uint8_t value) {
    const bool watched = ((slow_blocks_ >> (address / MemoryMap::block_size)) & 1U) != 0;
    if (watched || address < ProcessorPort::size) [[unlikely]]
      return write_slowly(Kind, address, value);
    log_.access(Kind, Width::Byte, Space::Memory, address, value, now_++);
    if (Kind == AccessKind::Write) log_.note_write(Width::Byte, address, value);
    map_.ram()[address] = value;
  }
  [[gnu::noinline]] void update_interrupts();
  std::uint32_t interrupt_sources(std::uint16_t vector);

 private:
  // Why an instruction needs more than executing.
  enum PcMark : std::uint8_t { Trapped = 1, Lent = 2, Idles = 4 };

  // A CIA, and the request that the log last heard of.
  struct WiredCia {
    cia::Cia chip;
    InterruptSource source;
    cia::Request logged;
  };

  // board_run.cpp
  std::optional<Halt> check_clock(const RunLimits& limits);
  std::optional<Halt> check_pc(const RunLimits& limits);
  std::optional<Halt> follow_traps(const RunLimits& limits);

  // board_idling.cpp
  void mark_idle_loop();
  [[nodiscard]] bool is_steady(Access read) const;
  [[nodiscard]] bool turn_ends_as_it_began() const;
  Cycle idling_limit(Cycle limit);
  // With the CPU at the loop's start. False if no whole turn can be foreseen.
  bool repeat_idle_turns(Cycle limit);

  // board.cpp
  [[nodiscard]] Cycle frame_length() const { return Cycle{machine_.lines} * machine_.columns; }
  // What happens between steps happens at the end of this cycle.
  [[nodiscard]] Cycle last_cycle() const { return std::max<Cycle>(now_ - 1, 0); }
  [[nodiscard]] Cycle frame_end() const { return frame_start_ + frame_length(); }
  void catch_up();
  void open_log();

  // board_bus.cpp. The core flattens each instruction; these two keep the chips out of that.
  [[gnu::noinline]] std::uint8_t read_slowly(AccessKind kind, std::uint16_t address);
  [[gnu::noinline]] void write_slowly(AccessKind kind, std::uint16_t address, std::uint8_t value);
  [[nodiscard]] Space space_of(std::uint16_t address) const;
  std::uint8_t read_unpaged(AccessKind kind, std::uint16_t address);
  void refuse_kernal_tables();
  void write_anywhere(std::uint16_t address, std::uint8_t value, Cycle at);
  void write_port(std::uint16_t address, std::uint8_t value, Cycle at);
  std::uint8_t read_io(std::uint16_t address);
  std::uint8_t peek_io(std::uint16_t address);
  void write_io(std::uint16_t address, std::uint8_t value, Cycle at);
  void write_vic(std::uint16_t address, std::uint8_t value, Cycle at);
  void write_sid(std::uint16_t address, std::uint8_t value, Cycle at);
  void write_for_picture(std::uint16_t address, std::uint8_t value, Cycle at);
  std::uint8_t read_cia(WiredCia& cia, std::uint16_t address);
  void write_cia(WiredCia& cia, std::uint16_t address, std::uint8_t value, Cycle at);
  void sense_ports(WiredCia& cia, SerialLines held_by_drive);
  [[nodiscard]] SerialLines serial_lines() const;
  void sense_light_pen(Cycle at);
  void select_memory();
  void select_video_memory();
  void find_slow_blocks() { slow_blocks_ = map_.diverting_blocks() | vic_.watched_blocks(); }

  // board_interrupts.cpp
  void wire_vic();
  void wire(WiredCia& cia);
  void run_to(WiredCia& cia, Cycle at);
  [[nodiscard]] Cycle next_tape_edge() const {
    return datasette_ ? datasette_->next_edge() : never;
  }
  void drive_tape_motor(Cycle at);
  void press_restore();
  void look_again_after(Cycle event) {
    if (event != never) next_check_ = std::min(next_check_, event + 1);
  }

  EventLog log_;
  Cycle now_ = 0;
  Cycle next_check_ = 0;           // before it no interrupt line moves and no limit is reached
  std::uint64_t slow_blocks_ = 0;  // a bit for each 1 KB in which a write may be more than a store
  mos6510::Core<Board> cpu_{*this};
  std::uint16_t step_pc_ = 0;
  std::uint16_t crossing_bits_ = 0;  // of the pc; the traps hear when one of them changes

  const Machine& machine_;
  InterruptLog interrupt_log_;
  Vic vic_;
  Cycle vic_event_ = 0;  // Vic::next_interrupt()
  WiredCia cia1_;
  WiredCia cia2_;
  Sid sid_;
  Keyboard keyboard_;
  ProcessorPort port_;
  MemoryMap map_;
  std::unique_ptr<DiskDrive> drive_;
  std::unique_ptr<Datasette> datasette_;
  GuessedFlag guessed_flag_;

  Cycle frame_start_ = 0;
  std::uint8_t last_acknowledged_ = 0;  // sources of IRQ
  bool restore_held_ = false;
  bool restore_unserved_ = false;
  mutable std::array<std::uint32_t, mos6510_register::Count> register_row_{};
  std::unique_ptr<Traps> traps_;
  Lender* lender_ = nullptr;
  IdleTurn idle_turn_{log_};
  Address marked_idle_start_ = EventLog::no_address;
  std::array<std::uint8_t, MemoryMap::ram_size> pc_marks_{};
};

}  // namespace latchtrace::c64
