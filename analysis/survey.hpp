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
  struct Glance {
    Address pc;
    Address chip_register;
    double at;
  };

  Moment start;
  double began = 0;
  double unpacked = 0;  // when it last jumped into code that it had written
  double finished = 0;
  double resumed = 0;  // when the wait after it was over
  // What that wait and its parts may have been for, in this or any frame.
  std::vector<double> awaited;
  Address polled = 0;  // the chip register that ended it, if any
  // The work's last reads of a chip. One of them may be a wait that was over at once.
  std::vector<Glance> glances;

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
  std::optional<double> cut_set_up;  // when the one began in which the recording was cut off
  std::map<const Latch*, std::vector<LatchReads>> latches;  // those with a register of their own
  std::unordered_map<std::uint64_t, Columns> effects;       // where each has fallen
  Chance chance;                                            // without the values of counters
};

Survey survey_of(const Trace& trace, const Progress& progress);

// Survey::unpacked, for which the run's first frames are enough.
Moment end_of_unpacking(const Trace& trace);

}  // namespace latchtrace
