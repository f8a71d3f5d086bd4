#pragma once

// The built-in devices, behind exec's I/O calls.

#include <array>
#include <optional>
#include <vector>

#include "models/state_archive.hpp"

namespace latchtrace::a500 {

class System;

enum IoError : std::int8_t {
  Done = 0,
  OpenFailed = -1,
  Aborted = -2,
  BadLength = -4,
  NoChannel = -10,
  ChannelsTaken = -11,
  NoDisk = 29,
  BadUnit = 32,
};
// Nothing if the command is not built in.
using IoResult = std::optional<IoError>;

// Of every device.
enum IoCommand : std::uint16_t {
  IoReset = 1,
  IoRead,
  IoWrite,
  IoUpdate,
  IoClear,
  IoStop,
  IoStart,
  IoFlush
};
inline constexpr std::uint8_t io_quick = 1;

struct DeviceState {
  struct Timer {
    Cycle due = 0;
    Address request = 0;
    bool is_fine = false;       // otherwise it waits for a vertical blank
    std::uint8_t channels = 0;  // that play until then

    void transfer(StateArchive& archive) { archive(due, request, is_fine, channels); }
  };

  std::vector<Timer> timers;
  std::array<std::optional<std::int8_t>, 4> channel_precedences{};  // of those that are taken
  std::uint16_t last_channel_key = 0;

  void transfer(StateArchive& archive) {
    archive(timers, last_channel_key);
    for (auto& precedence : channel_precedences) archive(precedence);
  }
};

IoResult trackdisk_command(System& os, Address request, std::uint16_t command);

IoResult audio_command(System& os, Address request, std::uint16_t command);
// The first set of channels in the request's list that it can have.
IoError allocate_channels(System& os, Address request);
void free_channels(System& os, Address request);

// A request for a time, or a sound, stays in DeviceState::timers until finish_timers() replies to
// it.
IoResult timer_command(System& os, Address request, std::uint16_t command);
bool is_pending(const System& os, Address request);
void finish_timers(System& os);
// Replies to it now, if it is pending.
void end_early(System& os, Address request, IoError result);
// Whether one ends before a vertical blank can be counted on.
bool is_timer_nearly_due(const System& os);

}  // namespace latchtrace::a500
