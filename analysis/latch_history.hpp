#pragma once

#include <optional>
#include <vector>

#include "analysis/decode_cache.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// A bit of the interrupt register that a collision raises when it finds `latch` empty.
struct CollisionInterrupt {
  std::uint16_t bit;
  Address latch;
};
inline constexpr Address vic_interrupt_flags = 0xd019;
inline constexpr CollisionInterrupt vic_collision_interrupts[] = {{0x02, 0xd01f}, {0x04, 0xd01e}};

// How far up in its register the byte that an access reaches lies, in bits.
unsigned lane_of(const Machine& machine, Access access);
// What a chip access carried, with a byte where it lies in its register.
inline std::uint32_t register_value(const Machine& machine, Access access) {
  return std::uint32_t{access.value()} << lane_of(machine, access);
}

struct LatchEvent {
  enum class Kind : std::uint8_t { Set, Read, Cleared };

  Kind kind = Kind::Set;
  std::uint32_t offset = 0;
  const Latch* latch = nullptr;
  std::uint32_t bits = 0;              // that became set, were read as set, or were cleared
  std::optional<std::uint32_t> value;  // of the latch's bits afterwards, once that is known
  std::optional<std::size_t> step;     // that read or cleared it
  std::optional<LatchSet> collision;   // that set it
  std::uint32_t named = 0;             // the bits that a write cleared, or would have
};

// "set", "read", "cleared"
std::string_view name_of(LatchEvent::Kind kind);

// Follows a machine's latches through consecutive frames. They are empty at the entry; from any
// other frame on, each is unknown until it is read.
class LatchHistory {
 public:
  // Whether to list the writes that find nothing to clear.
  enum class Writes : bool { ThatClear, All };

  explicit LatchHistory(const Header& header, Writes writes = Writes::ThatClear);

  // In order of time. A read that empties its latch is followed by the clearing.
  std::vector<LatchEvent> events_of(const Frame& frame);

 private:
  void add_accesses(const Frame& frame, std::vector<LatchEvent>& events);
  void apply(LatchEvent event, std::vector<LatchEvent>& events);

  const Machine& machine_;
  bool knows_chips_;
  bool knows_code_;
  Writes writes_;
  DecodedInstructions instructions_;
  std::vector<std::optional<std::uint32_t>> values_;  // by latch
};

}  // namespace latchtrace
