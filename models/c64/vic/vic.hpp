#pragma once

#include <memory>

#include "models/c64/vic/border.hpp"
#include "models/c64/vic/matrix.hpp"
#include "models/c64/vic/paint_queue.hpp"

namespace latchtrace::c64 {

// The VIC-II. It runs behind the CPU and catches up in spans: columns of one line during which
// nothing that it depends on changed. The cycle after a write is a span of its own, as the write
// reaches the units at different pixels of it.
//
// In each cycle the chip acts before the CPU, so a call that takes `now` first runs that cycle.
class Vic {
 public:
  Vic(const Revision& revision, EventLog& log, InterruptLog& interrupt_log);
  Vic(const Vic&) = delete;
  Vic& operator=(const Vic&) = delete;

  void catch_up(Cycle now) {
    while (next_cycle() <= now) run_span(now);
  }

  // Only the low six bits of `address` count.
  std::uint8_t read(unsigned address, Cycle now);
  // For $D011 and $D012: reads it only if that gives `value`.
  bool read_again(unsigned address, std::uint8_t value, Cycle now);
  void write(unsigned address, std::uint8_t value, Cycle now);
  static constexpr bool is_colour(unsigned address) {
    return address % vic_register::Mirror >= vic_register::BorderColour;
  }
  static constexpr bool is_collision_latch(unsigned address) {
    return address % vic_register::Mirror == vic_register::SpriteCollisions ||
           address % vic_register::Mirror == vic_register::ForegroundCollisions;
  }
  // After read(): whether a stand-in glyph decided a bit of it.
  [[nodiscard]] bool is_guessed(unsigned address) const {
    return address % vic_register::Mirror == vic_register::InterruptFlags &&
           collisions_.flag_is_guessed();
  }
  // As of the last cycle that was run.
  [[nodiscard]] std::uint8_t peek(unsigned address) const;
  // What the chip fetched in the first half of the cycle, and an open bus still holds.
  std::uint8_t last_fetch(Cycle now);
  void set_light_pen(bool down, Cycle now);
  // Catch up first.
  void set_memory(const VideoMemory& memory);

  // BA is high until this cycle, unless a register is written.
  [[nodiscard]] Cycle next_bus_request() const { return bus_request_.from; }
  // The first cycle from `now` on in which the CPU may read. `cpu_data` is what it is reading.
  Cycle wait_for_bus(Cycle now, std::uint8_t cpu_data);
  // Those whose DMA is on, as of the last cycle that was run.
  [[nodiscard]] std::uint8_t fetched_sprites() const { return sprite_dma_.running(); }
  // IRQ does not fall before this cycle, unless a register is written or a latch read.
  [[nodiscard]] Cycle next_interrupt() const;
  [[nodiscard]] const VicInterrupts& interrupts() const { return interrupts_; }

  // The chip must catch up before the CPU writes RAM that it watches. What it fetches while the CPU
  // is halted needs no watching, because wait_for_bus() catches up.
  [[nodiscard]] bool watches(Address address) const;
  // A bit for each 1 KB with such an address.
  [[nodiscard]] std::uint64_t watched_blocks() const;

  void draw(Drawing drawing);
  [[nodiscard]] Canvas* canvas() { return painter_ ? &painter_->canvas() : nullptr; }
  void report_dma(std::vector<DmaAccess>* accesses) { fetch_log_.report_to(accesses); }
  void describe(std::vector<ChipValue>& values) const;

  [[nodiscard]] Cycle next_cycle() const { return line_.start + column_; }
  void transfer(StateArchive& archive);

 private:
  // BA is low in these cycles; `until` is not included. If there are none, this only says when to
  // look again.
  struct BusRequest {
    Cycle from = 0;
    Cycle until = 0;
  };

  struct Position {
    int raster;
    int column;
  };

  // vic.cpp
  void run_span(Cycle now);
  [[nodiscard]] int steady_until() const;
  void begin_line();
  void begin_frame();
  void compare_line();
  void react_to_write();
  void run_pixels(Span columns, Span open);
  void show(Span pixels, Span open, const SpriteLoads* loads);
  void latch_pen(std::uint8_t x, bool held);

  // vic_registers.cpp
  [[nodiscard]] Position position_at(Cycle now) const;
  [[nodiscard]] std::uint8_t value_of(unsigned index, int raster) const;
  void store(unsigned index, std::uint8_t value, Cycle now);

  // vic_forecast.cpp
  void forecast_bus(Cycle from);
  [[nodiscard]] BusRequest next_bad_line(Cycle from) const;
  [[nodiscard]] BusRequest next_sprite_fetch(Cycle from) const;
  [[nodiscard]] std::optional<BusRequest> sprite_request(int line, std::uint8_t sprites,
                                                         Cycle from) const;
  [[nodiscard]] Cycle next_raster_match() const;
  [[nodiscard]] Cycle next_possible_collision() const;
  [[nodiscard]] Cycle start_of(int line) const {
    return line_.start + Cycle{line - line_.number} * revision_.columns;
  }

  const Revision& revision_;
  VicRegisters registers_;
  VideoMemory memory_;
  FetchLog fetch_log_;
  VicInterrupts interrupts_;
  Matrix matrix_;
  Border border_;
  GraphicsPipeline graphics_;
  SpriteDma sprite_dma_;
  SpriteOutput sprite_output_;
  Collisions collisions_;
  std::unique_ptr<PaintQueue> painter_;

  Line line_;
  int column_ = 0;  // the next to run
  int raster_;      // follows line_, but turns to 0 a cycle late
  BusRequest bus_request_;
  std::uint8_t cpu_data_ = 0;
  bool just_written_ = false;
  std::uint8_t moved_sprites_ = 0;
  bool raster_matches_ = false;
  bool pen_down_ = false;
  bool pen_just_down_ = false;
  bool pen_latched_ = false;
};

}  // namespace latchtrace::c64
