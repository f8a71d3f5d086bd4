#pragma once

#include <array>
#include <optional>

#include "models/a500/agnus/blitter.hpp"
#include "models/a500/agnus/copper.hpp"
#include "models/a500/bus.hpp"
#include "models/a500/console_text.hpp"
#include "models/a500/io/cias.hpp"
#include "models/a500/paula/audio.hpp"
#include "models/a500/paula/disk_controller.hpp"
#include "models/a500/paula/interrupts.hpp"
#include "models/a500/paula/uart.hpp"
#include "models/a500/video.hpp"

namespace latchtrace::a500 {

// Every chip but the CPU. They run from one due event to the next, and only when the CPU passes
// the Horizon. Within a slot, signals and timers come first, then the Copper, then the Blitter.
class Chipset {
 public:
  Chipset(const Machine& machine, ChipBus& bus, Horizon& horizon, Drive drive);

  // Runs every slot before this one, and this one's signals and timers.
  void run_before(Slot slot) {
    advance(never, slot);
    disk_.catch_up(slot);
  }
  // Runs up to the first slot from `wish` on that DMA leaves to the CPU, and returns it.
  [[gnu::always_inline]] Slot grant_cpu(Slot wish, const Horizon& horizon) {
    return wish < horizon.blitter_alone ? grant_beside_blitter(wish, horizon.blitter_alone)
                                        : advance(wish, never);
  }

  // The CPU's accesses, in the slot that it was given. `idle_lines` is what was last on the bus.
  std::uint16_t read(Register source, std::uint16_t idle_lines, Slot now);
  // Does what read() would, for the registers that programs spend their spare time polling.
  // Returns false if read() is needed after all.
  [[gnu::always_inline]] bool read_polled(Address source, Slot now, std::uint16_t& value) const {
    if (source == reg::DMACONR) {
      value = dma_status();
    } else if ((source & ~2U) == reg::VPOSR && beam_.is_plain_at(now)) {
      value = half_of(beam_.plain_position(now), source);
    } else if (source == reg::INTREQR) {
      value = interrupts_.requested();
    } else {
      return false;
    }
    return true;
  }
  void write(Register target, std::uint16_t value, Slot now);
  std::uint16_t peek(Register source, Slot now);
  [[nodiscard]] std::uint16_t last_written(Register target) const { return written_[target / 2]; }

  std::uint16_t read_cias(Address address, std::uint16_t idle_lines, Slot now);
  void write_cias(Address address, std::uint16_t value, Slot now);
  [[nodiscard]] std::uint16_t peek_cias(Address address, std::uint16_t idle_lines, Slot now) const {
    return cias_.peek(address, idle_lines, now);
  }
  [[nodiscard]] std::uint8_t cia_a_port_a(Slot now) const { return cias_.port_a_of_a(now); }
  [[nodiscard]] bool rom_overlays_ram() const { return cias_.rom_overlays_ram(); }

  // As Model's. The chips have run up to `now`.
  void stop_cpu(Slot now);
  void make_store(Register target, std::uint16_t value, Slot now);

  void reset(Slot now);
  void apply(const InputEvent& input, Slot now);

  [[nodiscard]] BeamCounter& beam() { return beam_; }
  [[nodiscard]] const Drive& drive() const { return drive_; }
  // It has what was sent to the serial port.
  [[nodiscard]] ConsoleText& console() { return console_; }
  [[nodiscard]] Video& video() { return video_; }
  [[nodiscard]] const Interrupts& interrupts() const { return interrupts_; }
  std::vector<ChipValue> state(const Machine& machine, Slot now);
  // The chips have run up to `now`.
  void transfer(StateArchive& archive, Slot now);

 private:
  Slot advance(Slot cpu_wish, Slot end);
  [[gnu::always_inline]] Slot grant_beside_blitter(Slot wish, Slot end) {
    return blitter_.run(next_slot_, end, wish) ? next_slot_++ : advance(wish, never);
  }
  [[nodiscard]] Slot timers_due() const {
    return std::min(std::min(agenda_.due(), devices_due_), beam_.line_end());
  }
  void run_timers();
  void begin_line();
  void deliver(const Agenda::Signal& signal);
  void run_devices();
  void schedule_devices();
  void schedule_cias();
  void follow_cias(Slot now);

  void publish_horizon() {
    const Slot next_event = std::min(timers_due(), copper_.due());
    horizon_.slots_known = std::min(next_event, horizon_.slots_known_at_most);
    horizon_.level_known = next_event;
    horizon_.blitter_alone = 0;
    if (!blitter_.is_moving()) return;
    horizon_.slots_known = 0;
    horizon_.blitter_alone = horizon_.level_known =
        std::min(next_event, next_slot_ + blitter_.slots_left());
  }

  // Of a longword that lies across two registers.
  static std::uint16_t half_of(std::uint32_t both, Register which) {
    return which % 4 == 0 ? both >> 16U : both;
  }
  [[nodiscard]] std::uint16_t dma_status() const { return dmacon_ | blitter_.status(); }
  static bool is_sound(const Agenda::Signal& signal);
  void send(Register target, std::uint16_t value, Slot now);
  void receive(Register target, std::uint16_t value, Slot now);
  void receive_in_paula(Register target, std::uint16_t value, Slot now);
  void hasten(Register target);
  void finish_blit(Slot now);
  void write_dmacon(std::uint16_t value, Slot now);
  [[nodiscard]] std::optional<std::uint32_t> live_value(Register target);

  ChipBus& bus_;
  Horizon& horizon_;
  Slot next_slot_ = 0;  // the first that has not been run
  Slot devices_due_ = never;
  Slot cias_due_ = never;  // Cias::due(), which is slow to ask
  Agenda agenda_;
  BeamCounter beam_;
  Copper copper_;
  Blitter blitter_;
  Video video_;
  Interrupts interrupts_;
  Audio audio_;
  Uart uart_;
  Drive drive_;
  DiskController disk_;
  GamePorts ports_;
  Cias cias_;
  ConsoleText console_;

  std::uint16_t dmacon_ = 0;
  std::uint16_t adkcon_ = 0;
  std::array<std::uint16_t, reg::End / 2> written_{};  // the last value sent to each register

  // The last that make_store() made.
  Slot stored_at_ = never;
  Register stored_to_ = reg::NoOp;
};

}  // namespace latchtrace::a500
