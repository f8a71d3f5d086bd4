#include "models/c64/drive/warm_up.hpp"

#include <utility>

namespace latchtrace::c64 {
namespace {

// In cycles. The DOS tests its memory for a second, and can search a bad disk for several.
constexpr Cycle self_test_cycles = 1'100'000;
constexpr Cycle drive_patience = 20'000'000;
constexpr Cycle attention_cycles = 1000;
constexpr Cycle bit_cycles = 70;
constexpr Cycle poll_cycles = 15;  // less than the drive holds a bit
// Files that go on from where their own LOAD ended are a few blocks long. Each takes the drive a
// third of a second.
constexpr std::size_t most_bytes_loaded = 8 * 254;

constexpr std::uint8_t listen_to_drive = serial::listen + DiskDrive::device_number;
constexpr std::uint8_t let_drive_talk = serial::talk + DiskDrive::device_number;

}  // namespace

WarmUp::WarmUp(DiskDrive& drive) : drive_(drive) { pull({}, self_test_cycles); }

void WarmUp::initialise() {
  send_name(serial::command_channel, "I");
  command({listen_to_drive, serial::unlisten});  // which it answers once it is done
  pull({}, attention_cycles);
}

void WarmUp::load(std::string_view name, std::size_t size) {
  send_name(serial::load_channel, name);
  command({let_drive_talk, serial::use_channel + serial::load_channel});
  pull({.data = true}, 0);
  expect(&SerialLines::clock, true);
  const bool is_short = size <= most_bytes_loaded;
  for (unsigned count = 0; skip_byte() && is_short && count < size + 2;) ++count;
  command({serial::untalk});
  pull({}, attention_cycles);
  command({listen_to_drive, serial::close_channel + serial::load_channel, serial::unlisten});
  pull({}, attention_cycles);
}

void WarmUp::pull(SerialLines lines, Cycle cycles) {
  drive_.host_pulls(lines, now_);
  now_ += cycles + poll_cycles;
}

bool WarmUp::await(bool SerialLines::*line, bool low, Cycle patience) {
  for (const Cycle end = now_ + patience; now_ < end;) {
    if (drive_.held(std::exchange(now_, now_ + poll_cycles)).*line == low) return true;
  }
  return false;
}

void WarmUp::expect(bool SerialLines::*line, bool low) {
  if (!await(line, low, drive_patience)) fail("the drive does not answer under the 1541 ROM given");
}

// Attention stays on.
void WarmUp::command(std::initializer_list<std::uint8_t> bytes) {
  pull({.attention = true, .clock = true}, attention_cycles);
  for (const std::uint8_t byte : bytes) send(byte, true, false);
}

void WarmUp::send_name(std::uint8_t channel, std::string_view name) {
  command({listen_to_drive, static_cast<std::uint8_t>(serial::open_channel + channel)});
  pull({.clock = true}, attention_cycles);
  for (std::size_t i = 0; i < name.size(); ++i) send(name[i], false, i + 1 == name.size());
  command({serial::unlisten});
  pull({}, attention_cycles);
}

void WarmUp::send(std::uint8_t byte, bool attention, bool is_last) {
  pull({attention, false, false}, 0);
  expect(&SerialLines::data, false);
  if (is_last) {
    expect(&SerialLines::data, true);
    expect(&SerialLines::data, false);
  }
  for (unsigned bit = 0; bit < 8; ++bit) {
    const bool is_zero = ((byte >> bit) & 1U) == 0;
    pull({attention, true, is_zero}, bit_cycles);
    pull({attention, false, is_zero}, bit_cycles);
  }
  pull({attention, true, false}, 0);
  expect(&SerialLines::data, true);
  now_ += bit_cycles;
}

// Returns whether more follow. A drive that has no such file never begins the byte.
bool WarmUp::skip_byte() {
  expect(&SerialLines::clock, false);
  pull({}, 0);
  const bool is_last = !await(&SerialLines::clock, true, serial::last_byte_pause);
  if (is_last) {
    pull({.data = true}, bit_cycles);
    pull({}, 0);
    if (!await(&SerialLines::clock, true, attention_cycles)) return false;
  }
  for (unsigned bit = 0; bit < 8; ++bit) {
    expect(&SerialLines::clock, false);
    expect(&SerialLines::clock, true);
  }
  pull({.data = true}, bit_cycles);
  return !is_last;
}

}  // namespace latchtrace::c64
