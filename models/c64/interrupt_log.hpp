#pragma once

#include <vector>

#include "models/event_log.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// The bits of Machine::interrupt_sources above the VIC-II's four.
enum InterruptSource : std::uint8_t { Cia1Source = 0x10, Cia2Source = 0x20, RestoreSource = 0x40 };

// Each chip reports its requests when it catches up. This puts them in order of time.
class InterruptLog {
 public:
  // From `at` on, those of `sources` that ask for an interrupt are `requesting`.
  void change(Cycle at, std::uint32_t sources, std::uint32_t requesting) {
    changes_.push_back({at, sources, requesting});
  }

  // Logs all changes before `now`, which every chip must have reached.
  void flush(Cycle now, EventLog& log);

  void transfer(StateArchive& archive) { archive(changes_, requesting_); }

 private:
  struct Change {
    Cycle at;
    std::uint32_t sources;
    std::uint32_t requesting;
  };

  std::vector<Change> changes_;
  std::uint32_t requesting_ = 0;
};

}  // namespace latchtrace::c64
