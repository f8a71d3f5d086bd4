#pragma once

// What the Copper ran in one frame of each run, side by side.

#include <optional>
#include <vector>

#include "diff/both.hpp"
#include "replayer/inspector.hpp"

namespace latchtrace {

struct CopperInstruction {
  Address address = 0;
  std::uint16_t first = 0;
  std::uint16_t second = 0;
  std::optional<Cycle> moved_at;  // of a MOVE that was made

  [[nodiscard]] bool is_move() const { return first % 2 == 0; }
  [[nodiscard]] Address target() const { return 0xdff000 | (first & 0x1feU); }
};

// The MOVEs of the frame in which `when` lies, the WAITs and SKIPs between them as memory had those
// at `when`, and the few instructions that follow the last. Empty if it made no MOVE.
std::vector<CopperInstruction> copper_program(WriteLog& writes, Inspector& inspector, Cycle when);

using CopperRow = Both<std::optional<CopperInstruction>>;

// An instruction that only one run has stands alone.
std::vector<CopperRow> aligned(const Machine& machine,
                               const Both<std::vector<CopperInstruction>>& programs);

// But for a pointer's value, which moves with the build.
bool are_alike(const Machine& machine, const CopperInstruction& a, const CopperInstruction& b);

}  // namespace latchtrace
