#include "cli/play/bindings.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "recorder/key_names.hpp"

namespace latchtrace::cli {

namespace {

// A tap between two frames must last long enough for a program that looks once in each.
constexpr unsigned shortest_press = 2;
constexpr int fastest_mouse = 127;

// clang-format off
constexpr std::pair<std::string_view, Stick> stick_keys[] = {
    {"up", Up}, {"down", Down}, {"left", Left}, {"right", Right},
    {"left ctrl", Fire}, {"right ctrl", Fire}, {"right alt", Fire2}};
constexpr std::pair<std::string_view, Stick> pad_switches[] = {
    {"pad dpup", Up}, {"pad dpdown", Down}, {"pad dpleft", Left}, {"pad dpright", Right},
    {"stick up", Up}, {"stick down", Down}, {"stick left", Left}, {"stick right", Right},
    {"pad a", Fire}, {"pad x", Fire}, {"pad b", Fire2}};

// For a key that a machine has under another name, or only with Shift. The first that it has counts.
struct StandIn {
  std::string_view host;
  std::string_view key;
  bool with_shift = false;
};
constexpr StandIn stand_ins[] = {
    {"left shift", "shift"}, {"right shift", "rshift"}, {"left ctrl", "ctrl"},
    {"right ctrl", "ctrl"}, {"tab", "ctrl"}, {"left alt", "alt"}, {"left alt", "commodore"},
    {"right alt", "ralt"}, {"left gui", "amiga"}, {"right gui", "ramiga"},
    {"escape", "esc"}, {"escape", "runstop"}, {"backspace", "del"}, {"delete", "del"},
    {"home", "help"}, {"keypad enter", "enter"}, {"keypad enter", "return"}, {"f9", "restore"},
    {"`", "leftarrow"}, {"\\", "pound"}, {"[", "@"}, {"]", "*"}, {"'", ":"}, {"f10", "uparrow"},
    {"up", "down", true}, {"left", "right", true},
    {"f2", "f1", true}, {"f4", "f3", true}, {"f6", "f5", true}, {"f8", "f7", true}};
// clang-format on

std::uint8_t switch_of(std::span<const std::pair<std::string_view, Stick>> table,
                       std::string_view name) {
  const auto found = std::ranges::find(table, name, &std::pair<std::string_view, Stick>::first);
  return found == table.end() ? 0 : found->second;
}

Bytes keys_of(Family family, std::string_view name) {
  const auto code = [&](std::string_view key) {
    return static_cast<std::uint8_t>(find_key(family, key).value_or(0));
  };
  if (find_key(family, name)) return {code(name)};
  for (const StandIn& stand_in : stand_ins) {
    if (stand_in.host != name || !find_key(family, stand_in.key)) continue;
    return stand_in.with_shift ? Bytes{code("shift"), code(stand_in.key)}
                               : Bytes{code(stand_in.key)};
  }
  if (!remove_prefix(name, "keypad ")) return {};
  const std::string on_keypad = "kp" + std::string(name);
  return find_key(family, on_keypad) ? Bytes{code(on_keypad)} : keys_of(family, name);
}

std::int8_t take_step(int& distance) {
  const int step = std::clamp(distance, -fastest_mouse, fastest_mouse);
  distance -= step;
  return static_cast<std::int8_t>(step);
}

}  // namespace

void Bindings::press(const std::string& name) { presses_.push_back({name}); }

void Bindings::release(const std::string& name) {
  for (Press& press : presses_) press.is_down &= press.name != name;
}

void Bindings::move_mouse(int right, int down) {
  right_ += right;
  down_ += down;
}

void Bindings::switch_port() {
  port_ = port_ == Port::Second ? Port::First : port_ == Port::First ? Port::None : Port::Second;
}

void Bindings::insert_next_disk() {
  if (further_disks_ == 0) return;
  disk_ = (disk_ + 1) % (further_disks_ + 1);
  disk_is_new_ = true;
}

std::string Bindings::state() const {
  constexpr const char* ports[] = {"joy2", "joy1", "keys"};
  return ports[static_cast<int>(port_)] +
         (further_disks_ != 0 ? ", disk " + std::to_string(disk_) : std::string());
}

void Bindings::add_to(Controls& held, const std::string& name) const {
  std::uint8_t& stick = held.sticks[port_ == Port::First ? 0 : 1];
  const std::uint8_t closed =
      switch_of(pad_switches, name) | (port_ != Port::None ? switch_of(stick_keys, name) : 0);
  if (closed != 0) {
    // No joystick gives both of two opposite directions. The later one counts.
    const std::uint8_t axis = closed <= Down ? Up | Down : closed <= Right ? Left | Right : 0;
    stick = (stick & ~axis) | closed;
  } else if (name == "mouse 1" || name == "mouse 3") {
    if (machine_.has_mouse) held.buttons |= name == "mouse 1" ? 1 : 2;
  } else {
    for (const std::uint8_t key : keys_of(machine_.family, name)) {
      if (std::ranges::count(held.keys, key) == 0) held.keys.push_back(key);
    }
  }
}

Controls Bindings::take_controls() {
  std::erase_if(presses_, [](const Press& press) {
    return !press.is_down && press.frames >= shortest_press;
  });
  Controls held{.right = take_step(right_), .down = take_step(down_)};
  // The mouse and the first joystick share a port.
  if (port_ == Port::First) held = {};
  if (std::exchange(disk_is_new_, false)) held.disk = disk_;
  for (Press& press : presses_) {
    add_to(held, press.name);
    ++press.frames;
  }
  return held;
}

}  // namespace latchtrace::cli
