#include "recorder/input_script.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "recorder/key_names.hpp"
#include "recorder/record_options.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {

namespace {

// By bit.
constexpr std::string_view stick_switches[] = {"up", "down", "left", "right", "fire"};
constexpr std::string_view mouse_buttons[] = {"left", "right"};

// Long enough for a program that scans the keyboard once a frame and debounces it.
constexpr std::uint32_t tap_frames = 3;
constexpr std::int32_t max_mouse_step = 127;  // the counters have eight bits

std::string switch_names(std::span<const std::string_view> names, std::int32_t closed,
                         std::string_view separator) {
  std::string text;
  for (unsigned bit = 0; bit < names.size(); ++bit) {
    if (((closed >> bit) & 1) != 0) text.append(text.empty() ? "" : separator).append(names[bit]);
  }
  return text.empty() ? "none" : text;
}

// What one line does to one device. A key is a device with a single switch.
struct SwitchChange {
  enum class Kind : std::uint8_t { Set, BeginHold, EndHold };
  InputEvent event;
  Kind kind = Kind::Set;
};

// A switch is closed while the last line with a single frame says so, or any range holds it.
class Switches {
 public:
  void apply(const SwitchChange& change) {
    if (change.kind == SwitchChange::Kind::Set) {
      set_ = change.event.value;
      return;
    }
    const int step = change.kind == SwitchChange::Kind::BeginHold ? 1 : -1;
    for (unsigned bit = 0; bit < holds_.size(); ++bit) {
      holds_[bit] += step * ((change.event.value >> bit) & 1);
    }
  }

  // The closed switches, if they are others than at the last call.
  std::optional<std::int32_t> news() {
    std::int32_t closed = set_;
    for (unsigned bit = 0; bit < holds_.size(); ++bit) closed |= (holds_[bit] > 0 ? 1 : 0) << bit;
    if (std::exchange(reported_, closed) == closed) return std::nullopt;
    return closed;
  }

 private:
  std::int32_t set_ = 0;
  std::int32_t reported_ = 0;
  std::array<int, std::size(stick_switches)> holds_{};
};

std::vector<InputEvent> events_of(std::vector<SwitchChange> changes) {
  const auto frame_of = [](const SwitchChange& change) { return change.event.frame; };
  std::ranges::stable_sort(changes, {}, frame_of);
  std::map<std::pair<Device, std::int32_t>, Switches> devices;
  const auto switches = [&](const InputEvent& event) -> Switches& {
    return devices[{event.device, event.code}];
  };

  std::vector<InputEvent> events;
  for (auto next = changes.begin(); next != changes.end();) {
    const auto end = std::ranges::upper_bound(changes, frame_of(*next), {}, frame_of);
    const std::span together(next, end);
    for (const SwitchChange& change : together) {
      if (change.event.device != Device::MouseMove) switches(change.event).apply(change);
    }
    for (const auto& [event, kind] : together) {
      if (event.device == Device::MouseMove) {
        events.push_back(event);
      } else if (const auto closed = switches(event).news()) {
        events.push_back({event.frame, event.device, event.code, *closed});
      }
    }
    next = end;
  }
  return events;
}

class InputScriptParser {
 public:
  explicit InputScriptParser(Family family) : family_(family) {}

  void parse_line(std::string_view line) {
    rest_ = line;
    std::string word = next_word();
    if (word == "frame") word = next_word();
    if (word.empty()) return;
    parse_frames(word);

    const std::string device = next_word();
    if (device == "joy1" || device == "joy2") {
      parse_switches(device == "joy1" ? Device::Joystick1 : Device::Joystick2, stick_switches);
    } else if (device == "key") {
      parse_key();
    } else if (device == "type") {
      parse_typing();
    } else if (device == "mouse") {
      parse_mouse();
    } else {
      fail("'{}' is not a device; the devices are joy1, joy2, key, type and mouse", device);
    }
    if (const std::string extra = next_word(); !extra.empty())
      fail("'{}' is one word too many", extra);
  }

  std::vector<InputEvent> finish() { return events_of(std::move(changes_)); }

 private:
  // In lower case; empty at the end of the line, which a comment is too.
  std::string next_word(std::string_view separators = " \t") {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(separators), rest_.size()));
    const std::string_view word =
        rest_.substr(0, std::min(rest_.find_first_of(separators), rest_.find('#')));
    rest_.remove_prefix(word.size());
    return lower_case(word);
  }

  static std::uint32_t frame_number(std::string_view text) {
    const std::optional<std::uint64_t> number = parse_number(text);
    if (!number || *number > RecordOptions::max_frames) {
      fail("'{}' is not a frame from 0 to {}; a line reads like '100..120 joy2 up+fire'", text,
           RecordOptions::max_frames);
    }
    return *number;
  }

  void parse_frames(std::string_view text) {
    if (text.ends_with(':')) text.remove_suffix(1);
    const std::size_t dots = text.find("..");
    first_ = frame_number(text.substr(0, dots));
    last_.reset();
    if (dots == std::string_view::npos) return;
    last_ = frame_number(text.substr(dots + 2));
    if (last_ < first_) fail("the frames '{}' end before they begin", text);
  }

  void parse_switches(Device device, std::span<const std::string_view> names) {
    constexpr std::string_view separators = " \t+,";
    std::int32_t closed = 0;
    std::string word = next_word(separators);
    for (bool more = word != "none"; more; more = !word.empty()) {
      const auto found = std::ranges::find(names, word);
      if (found == names.end())
        fail("expected {} or none, not '{}'", switch_names(names, ~0, ", "), word);
      closed |= 1 << (found - names.begin());
      word = next_word(separators);
    }
    if (last_) {
      hold({first_, device, 0, closed}, *last_);
    } else {
      add({{first_, device, 0, closed}});
    }
  }

  void parse_key() {
    const std::string name = next_word();
    const std::optional<std::int32_t> key = find_key(family_, name);
    if (!key) fail("'{}' is not a key of this machine", name);
    const std::string motion = last_ ? "" : next_word();
    if (motion.empty()) {
      hold({first_, Device::Key, *key, 1}, last_.value_or(first_ + tap_frames - 1));
    } else if (motion == "down" || motion == "up") {
      add({{first_, Device::Key, *key, motion == "down" ? 1 : 0}});
    } else {
      fail("expected down or up after the key, not '{}'", motion);
    }
  }

  void parse_typing() {
    rest_ = trimmed(rest_);
    if (last_ || !rest_.starts_with('"')) fail(R"(typing reads like: 100 type "run\n")");
    rest_.remove_prefix(1);
    const auto take = [&] {
      if (rest_.empty()) fail("the text has no closing quote");
      return std::exchange(rest_, rest_.substr(1)).front();
    };
    for (std::uint32_t frame = first_;; frame += 2 * tap_frames) {
      char character = take();
      if (character == '"') return;
      if (character == '\\') {
        character = take();
        if (character == 'n') character = '\n';
      }
      const std::vector<std::int32_t> keys = keys_for_character(family_, character);
      if (keys.empty()) fail("this machine has no key for '{}'", character);
      for (const std::int32_t key : keys)
        hold({frame, Device::Key, key, 1}, frame + tap_frames - 1);
    }
  }

  void parse_mouse() {
    if (!usual_machine(family_).has_mouse) fail("only the Amiga has a mouse");
    const std::string_view buttons = rest_;
    if (next_word() != "move") {
      rest_ = buttons;
      parse_switches(Device::MouseButtons, mouse_buttons);
      return;
    }
    const std::int32_t right = mouse_step();
    const std::int32_t down = mouse_step();
    for (std::uint32_t frame = first_; frame <= last_.value_or(first_); ++frame) {
      add({{frame, Device::MouseMove, right, down}});
    }
  }

  std::int32_t mouse_step() {
    const std::string word = next_word(" \t,");
    const bool negative = word.starts_with('-');
    const auto size = parse_number(word.substr(negative || word.starts_with('+') ? 1 : 0));
    if (!size || *size > max_mouse_step) {
      fail("expected a count from -{0} to {0}, not '{1}'", max_mouse_step, word);
    }
    return static_cast<std::int32_t>(*size) * (negative ? -1 : 1);
  }

  void hold(InputEvent event, std::uint32_t last) {
    add({event, SwitchChange::Kind::BeginHold});
    event.frame = last + 1;
    add({event, SwitchChange::Kind::EndHold});
  }

  void add(const SwitchChange& change) {
    if (changes_.size() == max_input_events) fail("over the limit of {} events", max_input_events);
    changes_.push_back(change);
  }

  Family family_;
  std::vector<SwitchChange> changes_;
  std::string_view rest_;  // of the line
  std::uint32_t first_ = 0;
  std::optional<std::uint32_t> last_;
};

}  // namespace

std::vector<InputEvent> parse_input_script(ByteView text, std::string_view file, Family family) {
  InputScriptParser parser(family);
  std::size_t number = 0;
  for (const std::string_view line : text_lines(text, file)) {
    ++number;
    try {
      parser.parse_line(line);
    } catch (const Error& error) {
      constexpr std::size_t longest_message = 200;
      fail("{}:{}: {}", file, number,
           printable(std::string_view(error.what()).substr(0, longest_message)));
    }
  }
  return parser.finish();
}

std::string describe(const InputEvent& event, Family family) {
  switch (event.device) {
    case Device::Joystick1:
      return "joy1 " + switch_names(stick_switches, event.value, "+");
    case Device::Joystick2:
      return "joy2 " + switch_names(stick_switches, event.value, "+");
    case Device::Key:
      return fmt::format("key {} {}", key_name(family, event.code),
                         event.value != 0 ? "down" : "up");
    case Device::MouseMove:
      return fmt::format("mouse move {} {}", event.code, event.value);
    case Device::MouseButtons:
      return "mouse " + switch_names(mouse_buttons, event.value, "+");
    case Device::Poke:
      return fmt::format("poke ${:x} {:02x}", event.code, event.value);
    case Device::Disk:
      return fmt::format("disk {}", event.value);
  }
  return {};
}

}  // namespace latchtrace
