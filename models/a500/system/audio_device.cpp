// audio.device. Most games only claim the channels, and then play through the registers.

#include <algorithm>
#include <bit>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace audio_request {
enum : Address { Key = 32, Data = 34, Length = 38, Period = 42, Volume = 44, Cycles = 46 };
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

std::uint8_t channels_of(const System& os, Address request) {
  return os.longword(request + io_request::Unit) & 15U;
}

std::vector<Address> writes_on(const System& os, unsigned channels) {
  std::vector<Address> requests;
  for (const DeviceState::Timer& timer : os.devices.timers) {
    if ((timer.channels & channels) != 0) requests.push_back(timer.request);
  }
  return requests;
}

void end_writes(System& os, unsigned channels, IoError result) {
  for (const Address request : writes_on(os, channels)) end_early(os, request, result);
}

void set_channels(System& os, unsigned channels, Address first_register, std::uint16_t value) {
  constexpr Address channel_size = 16;
  for (; channels != 0; channels >>= 1U, first_register += channel_size) {
    if (channels % 2 != 0) os.machine().write_chip(first_register, value);
  }
}

void set_period_and_volume(System& os, unsigned channels, Address request) {
  set_channels(os, channels, chip_register::Aud0per, os.word(request + audio_request::Period));
  set_channels(os, channels, chip_register::Aud0vol, os.word(request + audio_request::Volume));
}

// It plays on the lowest of the request's channels; 0 cycles are for ever.
IoError start_write(System& os, Address request) {
  constexpr std::uint8_t sets_period_and_volume = 0x10;
  constexpr std::uint8_t wants_message = 0x80;
  const unsigned channels = channels_of(os, request);
  if (channels == 0) return NoChannel;
  const std::uint8_t channel = 1U << std::countr_zero(channels);
  const std::uint8_t flags = os.byte(request + io_request::Flags);
  if (!writes_on(os, channel).empty() || (flags & wants_message) != 0)
    os.refuse("audio.device's queue of writes");
  const std::uint16_t words = os.longword(request + audio_request::Length) / 2;
  set_channels(os, channel, chip_register::Aud0lc, os.word(request + audio_request::Data));
  set_channels(os, channel, chip_register::Aud0lc + 2, os.word(request + audio_request::Data + 2));
  set_channels(os, channel, chip_register::Aud0len, words);
  if ((flags & sets_period_and_volume) != 0) set_period_and_volume(os, channel, request);
  os.machine().write_chip(chip_register::Dmacon, set_bits | channel);

  // A word is two samples, and the period counts pairs of clocks.
  const Cycle period =
      os.machine().last_written(chip_register::Aud0per + 16 * std::countr_zero(channels));
  const Cycle length = 4 * period * words * os.word(request + audio_request::Cycles);
  os.devices.timers.push_back(
      {length != 0 ? os.machine().now() + length : StateArchive::longest_run, request, true,
       channel});
  return Done;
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
  end_writes(os, channels_of(os, request), Aborted);
  set_precedences(os, os.longword(request + io_request::Unit), std::nullopt);
}

IoResult audio_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t { Free = 9, SetPrecedence, Finish, PeriodAndVolume, Allocate = 32 };
  switch (command) {
    case Allocate:
      return allocate_channels(os, request);
    case Free:
      free_channels(os, request);
      return Done;
    case SetPrecedence:
      set_precedences(os, os.longword(request + io_request::Unit), precedence_of(os, request));
      return Done;
    case IoWrite:
      return start_write(os, request);
    case PeriodAndVolume:
      set_period_and_volume(os, channels_of(os, request), request);
      return Done;
    case IoReset:
    case IoFlush:
    case Finish:
      end_writes(os, channels_of(os, request), command == Finish ? Done : Aborted);
      return Done;
    case IoStop:
      return writes_on(os, channels_of(os, request)).empty() ? IoResult(Done) : std::nullopt;
    case IoStart:
      return Done;
    default:
      return std::nullopt;
  }
}

}  // namespace latchtrace::a500
