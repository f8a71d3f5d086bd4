// timer.device. Its time is that since power-on.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

enum TimerUnit : std::uint32_t { MicroHz, VBlank, EClock, WaitUntil, WaitEClock };
constexpr std::int64_t million = 1'000'000;
constexpr Cycle clocks_per_e_clock = 10;
constexpr Address requested_time = io_request::Actual;

// Of a timeval.
std::int64_t microseconds_at(const System& os, Address at) {
  return os.longword(at) * million + os.longword(at + 4);
}

void put_microseconds(System& os, Address at, std::int64_t microseconds) {
  os.put_longword(at, microseconds / million);
  os.put_longword(at + 4, microseconds % million);
}

void put_system_time(System& os, Address at) {
  const Cycle now = os.machine().now();
  const Cycle rate = os.model.clock_hz;
  put_microseconds(os, at, now / rate * million + now % rate * million / rate);
}

Cycle clocks_requested(const System& os, Address request, bool in_e_clocks) {
  const Cycle high = os.longword(request + requested_time);
  const Cycle low = os.longword(request + requested_time + 4);
  if (in_e_clocks) return high != 0 ? StateArchive::longest_run : low * clocks_per_e_clock;
  return high * os.model.clock_hz + low * os.model.clock_hz / million;
}

std::uint32_t read_e_clock(System& os) {
  const auto count = static_cast<std::uint64_t>(os.machine().now() / clocks_per_e_clock);
  os.put_longword(os.a(0), count >> 32U);
  os.put_longword(os.a(0) + 4, count);
  return os.model.clock_hz / clocks_per_e_clock;
}

template <int Sign>
void add_time(System& os) {
  put_microseconds(os, os.a(0), microseconds_at(os, os.a(0)) + Sign * microseconds_at(os, os.a(1)));
}

std::uint32_t compare_time(System& os) {
  const std::int64_t lead = microseconds_at(os, os.a(1)) - microseconds_at(os, os.a(0));
  return std::clamp<std::int64_t>(lead, -1, 1);
}

void finish_timer(System& os, const DeviceState::Timer& timer) {
  if (timer.channels != 0) os.machine().write_chip(chip_register::Dmacon, timer.channels);
  reply(os, timer.request);
}

constexpr Function timer_table[] = {
    {"AddTime", add_time<1>},
    {"SubTime", add_time<-1>},
    {"CmpTime", gives<compare_time>},
    {"ReadEClock", gives<read_e_clock>},
    {"GetSysTime", [](System& os) { put_system_time(os, os.a(0)); }},
};

}  // namespace

std::span<const Function> timer_functions() { return timer_table; }

IoResult timer_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t { AddRequest = 9, GetSystemTime };
  if (command == GetSystemTime) {
    put_system_time(os, request + requested_time);
    return Done;
  }
  if (command != AddRequest) return std::nullopt;
  const std::uint32_t unit = os.longword(request + io_request::Unit);
  const Cycle start = unit < WaitUntil ? os.machine().now() : 0;
  std::erase_if(os.devices.timers, [&](const auto& timer) { return timer.request == request; });
  os.devices.timers.push_back(
      {start + clocks_requested(os, request, unit == EClock || unit == WaitEClock), request,
       unit != VBlank});
  return Done;
}

bool is_pending(const System& os, Address request) {
  return std::ranges::count(os.devices.timers, request, &DeviceState::Timer::request) > 0;
}

void finish_timers(System& os) {
  const bool is_vertical_blank = os.machine().pc() == Rom::address_of(Routine::VerticalBlank);
  for (const DeviceState::Timer& timer : std::exchange(os.devices.timers, {})) {
    if (timer.due <= os.machine().now() && (timer.is_fine || is_vertical_blank)) {
      finish_timer(os, timer);
    } else {
      os.devices.timers.push_back(timer);
    }
  }
}

void end_early(System& os, Address request, IoError result) {
  auto& timers = os.devices.timers;
  const auto found = std::ranges::find(timers, request, &DeviceState::Timer::request);
  if (found == timers.end()) return;
  const DeviceState::Timer timer = *found;
  timers.erase(found);
  os.put_byte(request + io_request::Error, result);
  finish_timer(os, timer);
}

bool is_timer_nearly_due(const System& os) {
  const Cycle soon = os.machine().now() + os.model.clock_hz / os.frame_rate();
  return std::ranges::any_of(os.devices.timers,
                             [&](const auto& timer) { return timer.is_fine && timer.due <= soon; });
}

}  // namespace latchtrace::a500
