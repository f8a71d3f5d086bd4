#pragma once

// What a player could see and hear of a frame.

#include <string>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace {

struct Machine;

// A stream of what the sound chip is given took a new value. No value holds an address of memory.
struct SoundChange {
  std::uint32_t offset;  // as in events.hpp
  Address address;       // names the stream: a register of the SID, or one of paula_stream
  std::uint32_t value;

  bool operator==(const SoundChange&) const = default;
};

namespace paula_stream {
inline constexpr Address filter = 0xbfe001;      // 1 if the low-pass filter is on
inline constexpr Address modulation = 0xdff09e;  // ADKCON's low byte

// Channel 0's. Each further channel's lie `channel_stride` higher.
inline constexpr Address samples = 0xdff0a0;  // a digest of the block that begins to play
inline constexpr Address period = 0xdff0a6;
inline constexpr Address volume = 0xdff0a8;  // from 0 to 64
inline constexpr Address data = 0xdff0aa;
inline constexpr Address dma = 0xdff0ac;  // 1 while it is on

inline constexpr Address channel_stride = 0x10;
inline constexpr unsigned channels = 4;
}  // namespace paula_stream

struct FrameOutputs {
  std::uint64_t picture = 0;       // a digest of every pixel
  std::vector<SoundChange> sound;  // in order of time

  bool operator==(const FrameOutputs&) const = default;
};

// "D401", "AUD0PER", "channel 0's samples"
std::string name_of_sound(const Machine& machine, Address stream);

}  // namespace latchtrace
