// audio.device. Games only claim the channels, and then play through the registers.

#include <algorithm>

#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace audio_request {
enum : Address { Key = 32, Data = 34, Length = 38 };
}

void set_precedences(System& os, std::uint32_t channels, std::optional<std::int8_t> precedence) {
  auto& precedences = os.devices.channel_precedences;
  for (unsigned channel = 0; channel < precedences.size(); ++channel) {
    if ((channels >> channel & 1U) != 0) precedences[channel] = precedence;
  }
}

// Those of `channels` that a request of this precedence would have to take from someone, or that it
// cannot take.
unsigned channels_held(const System& os, unsigned channels, int least_precedence) {
  unsigned held = 0;
  const auto& precedences = os.devices.channel_precedences;
  for (unsigned channel = 0; channel < precedences.size(); ++channel) {
    if (precedences[channel] >= least_precedence) held |= 1U << channel;
  }
  return held & channels;
}

std::int8_t precedence_of(const System& os, Address request) {
  return static_cast<std::int8_t>(os.byte(request + node::Priority));
}

}  // namespace

// Free channels come before those that must be stolen.
IoError allocate_channels(System& os, Address request) {
  constexpr std::uint32_t longest_list = 16;
  constexpr unsigned all_channels = 15;
  const Bytes choices =
      os.bytes(os.longword(request + audio_request::Data),
               std::min(os.longword(request + audio_request::Length), longest_list));
  os.put_longword(request + io_request::Unit, 0);
  if (os.word(request + audio_request::Key) == 0)
    os.put_word(request + audio_request::Key, ++os.devices.last_channel_key);
  for (const int least : {INT8_MIN, int{precedence_of(os, request)}}) {
    for (const std::uint8_t channels : choices) {
      if (channels_held(os, channels, least) != 0) continue;
      set_precedences(os, channels, precedence_of(os, request));
      os.put_longword(request + io_request::Unit, channels & all_channels);
      return Done;
    }
  }
  return choices.empty() ? Done : ChannelsTaken;
}

void free_channels(System& os, Address request) {
  set_precedences(os, os.longword(request + io_request::Unit), std::nullopt);
}

IoResult audio_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t { Free = 9, SetPrecedence, Finish, Allocate = 32 };
  switch (command) {
    case Allocate:
      return allocate_channels(os, request);
    case Free:
      free_channels(os, request);
      return Done;
    case SetPrecedence:
      set_precedences(os, os.longword(request + io_request::Unit), precedence_of(os, request));
      return Done;
    case IoReset:
    case IoStop:
    case IoStart:
    case IoFlush:
    case Finish:
      return Done;
    default:
      return std::nullopt;
  }
}

}  // namespace latchtrace::a500
