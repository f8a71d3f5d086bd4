#pragma once

#include "models/c64/vic/fetch_log.hpp"

namespace latchtrace::c64 {

// What the sprites' fetches hand to their shift registers in one span of columns.
struct SpriteLoads {
  std::uint8_t displayed = 0;  // from the column after Revision::show_sprites on
  std::uint8_t fetched = 0;
  std::uint8_t stray = 0;  // newly displayed, and holding what the bus had in their last slot
  // The first bit is topmost. Only entries of the sprites above are set.
  std::array<std::uint32_t, sprite_count> fetched_bits;
  std::array<std::uint32_t, sprite_count> stray_bits;
};

// The vertical half of the sprites: when each is fetched, and which row.
class SpriteDma {
 public:
  SpriteDma(const Revision& revision, const VicRegisters& registers, const VideoMemory& memory,
            FetchLog& log);

  // False if no sprite is fetched or displayed in these columns, and `loads` is then not set.
  bool run(Line line, Span columns, SpriteLoads& loads) {
    const bool any = (running_ | displayed_ | just_ended_ | starting_in(line.number)) != 0;
    if (any) {
      run_sprites(line, columns, loads);
    } else {
      note_idle_fetches(columns);
    }
    return any;
  }

  // Call after a write to a Y position.
  void move(int sprite, std::uint8_t earlier_y);
  void write_expansion(std::uint8_t value, bool crunches);
  // The CPU has put `value` on the chip's own data bus.
  void note_register_access(Cycle at, int in_column, std::uint8_t value) {
    if (has_slot_in(in_column)) bus_[slot_cycle(in_column)] = {at, value};
  }

  [[nodiscard]] std::uint8_t running() const { return running_; }
  [[nodiscard]] std::uint8_t displayed() const { return displayed_; }
  // Those that column::advance_sprites will stop when it next comes.
  [[nodiscard]] std::uint8_t ending() const { return running_ & advancing_ & at_last_row_; }
  [[nodiscard]] std::uint8_t starting_in(int line) const {
    return at_line_[line % at_line_.size()] & registers_[vic_register::SpriteEnable];
  }
  // It may lie past the end of the frame.
  [[nodiscard]] int next_starting_line(int from) const;
  [[nodiscard]] bool has_slot_in(int in_column) const {
    return slot_cycle(in_column) < slot_cycles;
  }
  // In the first half of such a column's cycle.
  [[nodiscard]] unsigned address_fetched_in(int in_column) const;
  [[nodiscard]] unsigned row_offset(int sprite) const { return row_[sprite]; }

  void transfer(StateArchive& archive);

 private:
  struct BusValue {
    Cycle at = -1;
    std::uint64_t value = 0;
  };

  static constexpr int slot_cycles = 2 * sprite_count;

  // Counted from the start of sprite 0's slot.
  [[nodiscard]] int slot_cycle(int in_column) const {
    const int cycle = in_column - revision_.first_sprite_slot;
    return cycle >= 0 ? cycle : cycle + revision_.columns;
  }
  void note_idle_fetches(Span columns) {
    constexpr std::uint64_t every_byte = 0x0101'0101'0101'0101;
    const std::uint64_t passed = idle_before_[columns.end] ^ idle_before_[columns.first];
    const std::uint64_t now = memory_[VideoMemory::idle_address] * every_byte;
    idle_bytes_ ^= (idle_bytes_ ^ now) & passed;
  }

  void run_sprites(Line line, Span columns, SpriteLoads& loads);
  void advance_rows();
  void prepare_slots(Line line, Span columns, SpriteLoads& loads);
  std::uint8_t start(int line);
  void show(int line);
  void set_next_row(int sprite, unsigned offset);
  void run_slots(Line line, Span columns, SpriteLoads& loads);
  void log_fetch(Line line, int sprite, unsigned image, std::uint32_t bits);
  [[nodiscard]] std::uint32_t stray_row(int sprite, Line line) const;
  [[nodiscard]] unsigned pointer_address(int sprite) const;

  const Revision& revision_;
  const VicRegisters& registers_;
  const VideoMemory& memory_;
  FetchLog& log_;

  // By column: the sprites whose row has arrived before it, and a byte for each sprite whose slot
  // has had its idle fetch.
  std::array<std::uint8_t, max_columns + 1> fetched_before_{};
  std::array<std::uint64_t, max_columns + 1> idle_before_{};
  std::array<std::uint8_t, 0x100> at_line_{};  // the sprites with each Y position

  std::uint8_t running_ = 0;
  std::uint8_t displayed_ = 0;
  std::uint8_t advancing_ = 0xff;  // the Y expansion flip-flops
  std::uint8_t at_last_row_ = 0;
  std::uint8_t just_ended_ = 0;
  std::uint8_t just_started_ = 0;  // and had no fetch in their last slot
  bool first_sprite_late_ = false;
  std::array<std::uint8_t, sprite_count> row_{};       // MCBASE
  std::array<std::uint8_t, sprite_count> next_row_{};  // MC, after the fetch
  std::array<Address, sprite_count> logged_image_{};
  std::uint64_t idle_bytes_ = 0;
  std::array<BusValue, slot_cycles> bus_{};
};

}  // namespace latchtrace::c64
