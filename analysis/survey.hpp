#pragma once

// One pass over one run, for what the waivers need to know of it.

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/chance.hpp"
#include "analysis/moment.hpp"
#include "analysis/waits.hpp"
#include "base/progress.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Whether a recording ended although the program went on.
inline bool was_cut(const Stop& stop) {
  return stop.reason == StopReason::Frames || stop.reason == StopReason::Interrupted ||
         stop.reason == StopReason::EndOfLog;
}

// Work between two waits, in code that has not been running of late. Times are in frames.
struct SetUp {
  Moment start;
  double began = 0;
  double unpacked = 0;  // when it last jumped into code that it had written
  double finished = 0;
  double resumed = 0;  // when the wait after it was over
  std::vector<double>
      awaited;  // what that wait and its parts may have been for, in this or any frame

  [[nodiscard]] double length() const { return finished - began; }
};

// All that one frame's reads of a latch returned.
struct LatchReads {
  std::uint64_t frame = 0;
  std::uint32_t bits = 0;
};

// Names a store of a raster effect across frames: the nth in its line, by one instruction.
class EffectKeys {
 public:
  std::uint64_t next(Address pc, std::uint32_t line) {
    ordinal_ = std::exchange(line_, line) == line ? ordinal_ + 1 : 0;
    return std::uint64_t{pc} << 32U | line << 16U | (ordinal_ & 0xffffU);
  }

 private:
  std::uint32_t line_ = ~0U;
  std::uint32_t ordinal_ = 0;
};

struct Survey {
  struct Columns {
    std::uint32_t first;
    std::uint32_t last;
    std::uint64_t frames;
  };

  PollSites polls;
  Moment unpacked;  // the first step after a packer, if the program begins with one
  std::vector<SetUp> set_ups;
  std::map<const Latch*, std::vector<LatchReads>> latches;  // those with a register of their own
  std::unordered_map<std::uint64_t, Columns> effects;       // where each has fallen
  std::optional<Chance> chance;
};

enum class WithChance : bool { No, Yes };

Survey survey_of(const Trace& trace, WithChance with_chance, const Progress& progress);

}  // namespace latchtrace
