#include "recorder/live/moves.hpp"

#include <algorithm>

namespace latchtrace {

void Controls::apply(const InputEvent& event) {
  switch (event.device) {
    case Device::Joystick1:
    case Device::Joystick2:
      sticks[event.device == Device::Joystick1 ? 0 : 1] = event.value;
      break;
    case Device::Key:
      std::erase(keys, event.code);
      if (event.value != 0) keys.push_back(event.code);
      break;
    case Device::MouseMove:
      right = static_cast<std::int8_t>(event.code);
      down = static_cast<std::int8_t>(event.value);
      break;
    case Device::MouseButtons:
      buttons = event.value;
      break;
    case Device::Disk:
      disk = event.value;
      break;
    case Device::Poke:
      break;
  }
}

std::vector<InputEvent> changes_between(const Controls& before, const Controls& now,
                                        std::uint32_t frame) {
  std::vector<InputEvent> events;
  const auto add_keys = [&](const Bytes& keys, const Bytes& except, std::int32_t down) {
    for (const std::uint8_t key : keys) {
      if (std::ranges::count(except, key) == 0) events.push_back({frame, Device::Key, key, down});
    }
  };
  const auto add_switches = [&](Device device, std::uint8_t were, std::uint8_t are) {
    if (were != are) events.push_back({frame, device, 0, are});
  };
  add_keys(before.keys, now.keys, 0);
  add_switches(Device::Joystick1, before.sticks[0], now.sticks[0]);
  add_switches(Device::Joystick2, before.sticks[1], now.sticks[1]);
  add_switches(Device::MouseButtons, before.buttons, now.buttons);
  add_keys(now.keys, before.keys, 1);
  if (now.right != 0 || now.down != 0)
    events.push_back({frame, Device::MouseMove, now.right, now.down});
  if (now.disk && now.disk != before.disk) events.push_back({frame, Device::Disk, 0, *now.disk});
  return events;
}

void add_move(Moves& moves, const Move& move) {
  if (!moves.empty() && moves.back().held == move.held) {
    moves.back().frames += move.frames;
  } else if (move.frames != 0) {
    moves.push_back(move);
  }
}

Moves joined(std::span<const Move> first, std::span<const Move> second) {
  Moves moves;
  for (const std::span<const Move> part : {first, second}) {
    for (const Move& move : part) add_move(moves, move);
  }
  return moves;
}

std::uint64_t length_of(std::span<const Move> moves) {
  std::uint64_t frames = 0;
  for (const Move& move : moves) frames += move.frames;
  return frames;
}

Moves first_frames_of(std::span<const Move> moves, std::uint64_t frames) {
  Moves first;
  for (Move move : moves) {
    move.frames = std::min<std::uint64_t>(move.frames, frames);
    frames -= move.frames;
    add_move(first, move);
  }
  return first;
}

Moves after_frames(std::span<const Move> moves, std::uint64_t frames) {
  Moves rest;
  for (const Move& move : moves) {
    const std::uint32_t passed = std::min<std::uint64_t>(move.frames, frames);
    frames -= passed;
    add_move(rest, {move.held, move.frames - passed});
  }
  return rest;
}

std::vector<InputEvent> events_of(std::span<const Move> moves, std::uint32_t first_frame) {
  std::vector<InputEvent> events;
  Controls held;
  std::uint32_t frame = first_frame;
  const auto hold = [&](const Controls& next) {
    std::ranges::copy(changes_between(held, next, frame++), std::back_inserter(events));
    held = next;
  };
  for (const Move& move : moves) {
    for (std::uint32_t n = 0; n < move.frames; ++n) hold(move.held);
  }
  hold({});
  return events;
}

Moves moves_of(std::span<const InputEvent> events, std::uint64_t first, std::uint64_t end) {
  Moves moves;
  Controls held;
  auto next = events.begin();
  for (std::uint64_t frame = 0; frame < end; ++frame) {
    held.right = held.down = 0;
    held.disk.reset();
    for (; next != events.end() && next->frame <= frame; ++next) held.apply(*next);
    if (frame >= first) add_move(moves, {held});
  }
  return moves;
}

}  // namespace latchtrace
