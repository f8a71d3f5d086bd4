#pragma once

// Input as a player gives it: what is held, and for how long.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

struct Controls {
  std::array<std::uint8_t, 2> sticks{};  // Stick bits, by port
  std::uint8_t buttons = 0;              // of the mouse
  std::int8_t right = 0;                 // how far it moves in each frame
  std::int8_t down = 0;
  std::optional<std::uint8_t> disk;  // to be inserted
  Bytes keys;                        // in the order in which they went down

  // Ignores pokes.
  void apply(const InputEvent& event);
  bool operator==(const Controls&) const = default;
};

struct Move {
  Controls held;
  std::uint32_t frames = 1;

  bool operator==(const Move&) const = default;
};
using Moves = std::vector<Move>;

// The events of a frame in which `now` is held. Keys come in the order that a script gives them.
std::vector<InputEvent> changes_between(const Controls& before, const Controls& now,
                                        std::uint32_t frame);

// Joins it to the last one if that holds the same.
void add_move(Moves& moves, const Move& move);
Moves joined(std::span<const Move> first, std::span<const Move> second);
std::uint64_t length_of(std::span<const Move> moves);
Moves first_frames_of(std::span<const Move> moves, std::uint64_t frames);
Moves after_frames(std::span<const Move> moves, std::uint64_t frames);

// Nothing is held before the moves, or after them.
std::vector<InputEvent> events_of(std::span<const Move> moves, std::uint32_t first_frame);
// For the frames from `first` to just before `end`.
Moves moves_of(std::span<const InputEvent> events, std::uint64_t first, std::uint64_t end);

}  // namespace latchtrace
