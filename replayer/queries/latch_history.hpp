#pragma once

#include <optional>
#include <vector>

#include "replayer/known_steps.hpp"

namespace latchtrace {

struct LatchEvent {
  enum class Kind : std::uint8_t { Set, Read, Cleared };

  Kind kind = Kind::Set;
  std::uint32_t offset = 0;
  const Latch* latch = nullptr;
  std::uint32_t bits = 0;              // that became set, were read as set, or were cleared
  std::optional<std::uint32_t> value;  // of the latch's bits afterwards, once that is known
  std::optional<std::size_t> step;     // that read or cleared it
  std::optional<LatchSet> collision;   // that set it
};

// "set", "read", "cleared"
std::string_view name_of(LatchEvent::Kind kind);

// Follows a machine's latches through consecutive frames. They are empty at the entry; from any
// other frame on, each is unknown until it is read.
class LatchHistory {
 public:
  explicit LatchHistory(const Header& header);

  // In order of time. A read that empties its latch is followed by the clearing.
  std::vector<LatchEvent> events_of(const Frame& frame);

 private:
  void add_accesses(const Frame& frame, std::vector<LatchEvent>& events);
  void apply(LatchEvent event, std::vector<LatchEvent>& events);

  const Machine& machine_;
  bool knows_chips_;
  KnownSteps instructions_;
  std::vector<std::optional<std::uint32_t>> values_;  // by latch
};

}  // namespace latchtrace
