#pragma once

#include <vector>

#include "diff/exact/kind_tally.hpp"
#include "models/c64/c64.hpp"

namespace latchtrace::exact {

// Which bytes and chip registers of our C64 must hold what the other emulator's do, and which were
// left by a boot that no log shows.
class Inheritance {
 public:
  enum class State : std::uint8_t {
    Inherited,
    Untraced,  // written by code that the log leaves out
    Doubtful,  // it follows from a difference that has been counted
    Set,       // loaded, stored by the program, or seen in the log
  };

  // `loaded` is where the program's file lay.
  Inheritance(c64::C64& machine, std::span<const Segment> loaded);

  // These take what the CPU reads at `address` now.
  [[nodiscard]] State state_of(Address address) const { return cells_[read_index(address)].state; }
  void set_state(Address address, State state) { cells_[read_index(address)] = {state}; }
  [[nodiscard]] Inherited nature_of(Address address) const;
  // The opcode that wrote it last, if a log cannot show the value that it wrote.
  [[nodiscard]] std::optional<std::uint8_t> hidden_writer(Address address) const {
    return cells_[read_index(address)].writer;
  }

  void note_write(Access write, State state, std::optional<std::uint8_t> hidden_writer = {});

  void forget_ram();

  // Whether this sprite's shape is inherited, or one of the cells of the screen within `area`.
  [[nodiscard]] bool has_inherited_shape(unsigned sprite) const;
  struct Area {
    int x = 0;  // in the coordinates of the sprite position registers
    int line = 0;
    int width = 1;
    int height = 1;

    [[nodiscard]] bool is_near(const Area& other) const;
  };
  [[nodiscard]] Area area_of(unsigned sprite) const;
  [[nodiscard]] bool has_inherited_foreground(Area area) const;

 private:
  struct Cell {
    State state = State::Inherited;
    std::optional<std::uint8_t> writer;
  };

  [[nodiscard]] std::size_t read_index(Address address) const;
  [[nodiscard]] std::uint8_t chip_value(Address address) const;
  [[nodiscard]] Address video_address(Address offset) const;
  [[nodiscard]] bool is_unsure_video(Address offset, unsigned size) const;

  c64::C64& machine_;
  std::vector<Cell> cells_;  // of RAM, then of the chips and colours, then of the ROMs
  std::vector<std::optional<std::uint8_t>> written_;  // to each chip register
};

}  // namespace latchtrace::exact
