#pragma once

// How often each variable has changed in one direction in a row, on the way to a state. The streak
// of a score lasts for as long as the game, so the longer it is, the further the player has come.

#include "models/model.hpp"

namespace latchtrace::hunt {

struct Streak {
  std::int32_t steps = 0;   // negative if they go down
  std::uint32_t began = 0;  // frame

  [[nodiscard]] std::uint32_t length() const { return std::abs(steps); }
};

struct StreakStep {
  std::size_t variable;
  Streak streak;
  std::uint32_t broke;  // the length of the streak that it ended, or 0
};

class Streaks {
 public:
  // They are counted at fixed times, so that no way of playing makes a clock take more steps.
  static constexpr std::uint32_t frames_between_counts = 8;

  // `variables` are those of the last call, and perhaps more. Gives those that have changed.
  std::vector<StreakStep> count(std::span<const Address> variables, std::span<const RamRegion> ram,
                                std::uint32_t frame);
  [[nodiscard]] Streak of(std::size_t variable) const;
  [[nodiscard]] std::size_t size_in_bytes() const { return std::span(all_).size_bytes(); }

 private:
  // A variable may be a number by itself, or a digit that carries to the bytes below or above it.
  // The reading with the longest streak counts.
  static constexpr std::size_t readings = 3;
  static constexpr int reach = 3;  // of a carry, in bytes
  using Window = std::array<std::uint8_t, 2 * reach + 1>;
  struct Variable {
    Window bytes{};
    std::array<Streak, readings> streaks;
  };

  static Window window_at(Address address, std::span<const RamRegion> ram);

  std::vector<Variable> all_;
};

}  // namespace latchtrace::hunt
