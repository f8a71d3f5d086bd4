#include "recorder/input_script.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "recorder/key_names.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace {

namespace {

// By bit.
constexpr std::string_view stick_switches[] = {"up", "down", "left", "right", "fire", "fire2"};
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

class InputScriptParser {
 public:
  InputScriptParser(InputScript& script, Family family) : script_(script), family_(family) {}

  void parse_line(std::string_view line, std::size_t number) {
    rest_ = line;
    line_ = number;
    std::string word = next_word();
    if (word == "frame") word = next_word();
    if (word == "after") {
      parse_after();
    } else if (word == "frames") {
      parse_length();
    } else if (!word.empty()) {
      parse_frames(word);
      parse_action();
    }
    if (const std::string extra = next_word(); !extra.empty())
      fail("'{}' is one word too many", extra);
  }

  void parse_entry_poke(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) fail("it reads like lives=9 or '$0400=1,2,$ff'");
    rest_ = text.substr(equals + 1);
    parse_poke(trimmed(text.substr(0, equals)));
  }

 private:
  void parse_action() {
    const std::string device = next_word();
    if (device == "joy1" || device == "joy2") {
      parse_switches(device == "joy1" ? Device::Joystick1 : Device::Joystick2, stick_switches);
    } else if (device == "key") {
      parse_key();
    } else if (device == "type") {
      parse_typing();
    } else if (device == "mouse") {
      parse_mouse();
    } else if (device == "poke") {
      parse_poke(next_as_typed());
    } else if (device == "disk") {
      parse_disk();
    } else {
      fail("'{}' is not a device; the devices are joy1, joy2, key, type, mouse, poke and disk",
           device);
    }
  }

  // Empty at the end of the line, which a comment is too.
  std::string_view next_as_typed(std::string_view separators = " \t") {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(separators), rest_.size()));
    const std::string_view word =
        rest_.substr(0, std::min(rest_.find_first_of(separators), rest_.find('#')));
    rest_.remove_prefix(word.size());
    return word;
  }
  std::string next_word(std::string_view separators = " \t") {
    return lower_case(next_as_typed(separators));
  }

  void parse_after() {
    const std::string_view event = trimmed(rest_.substr(0, rest_.find('#')));
    if (event.empty()) fail("'after' takes an event, as in 'after title' or 'after write:lives'");
    rest_ = {};
    script_.sections.push_back({std::string(event), line_});
  }

  void parse_length() {
    const std::string word = next_word();
    script_.frames = parse_number(word);
    script_.frames_line = line_;
    if (script_.frames.value_or(0) == 0 || script_.frames > RecordOptions::max_frames)
      fail("a run has from 1 to {} frames, not '{}'", RecordOptions::max_frames, word);
  }

  void parse_poke(std::string_view target) {
    constexpr std::string_view separators = " \t,";
    ScriptPoke poke{.target = std::string(target), .line = line_};
    std::string word = next_word(separators);
    do {
      const std::optional<std::uint64_t> byte = parse_number(word);
      if (!byte || *byte > UINT8_MAX)
        fail("a poke takes an address and bytes from 0 to 255, such as 9 or $ff, not '{}'", word);
      poke.bytes.push_back(*byte);
      word = next_word(separators);
    } while (!word.empty());
    repeat({first_, Device::Poke, static_cast<std::int32_t>(script_.pokes.size())});
    script_.pokes.push_back(std::move(poke));
  }

  void parse_disk() {
    const std::string word = next_word();
    const std::optional<std::uint64_t> number = parse_number(word);
    if (last_ || !number || *number > UINT8_MAX)
      fail("a change of disk reads like '300 disk 1'; disk 0 is the program's own");
    if (*number > script_.last_disk) {
      script_.last_disk = *number;
      script_.last_disk_line = line_;
    }
    add({{first_, Device::Disk, 0, static_cast<std::int32_t>(*number)}});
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
    repeat({first_, Device::MouseMove, right, down});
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

  void repeat(InputEvent event) {
    for (; event.frame <= last_.value_or(first_); ++event.frame) add({event});
  }

  void hold(InputEvent event, std::uint32_t last) {
    add({event, InputChange::Kind::BeginHold});
    event.frame = last + 1;
    add({event, InputChange::Kind::EndHold});
  }

  void add(const InputChange& change) {
    if (count_++ == max_input_events) fail("over the limit of {} events", max_input_events);
    script_.sections.back().changes.push_back(change);
  }

  InputScript& script_;
  Family family_;
  std::size_t count_ = 0;  // of changes
  std::size_t line_ = 0;
  std::string_view rest_;  // of the line
  std::uint32_t first_ = 0;
  std::optional<std::uint32_t> last_;
};

}  // namespace

InputScript read_input_script(std::string text, std::string file, Family family,
                              std::vector<std::string> entry_pokes) {
  InputScript script{std::move(file), std::move(text), std::move(entry_pokes)};
  InputScriptParser parser(script, family);
  for (const std::string& poke : script.entry_pokes) {
    try {
      parser.parse_entry_poke(poke);
    } catch (const Error& error) {
      fail("--poke {}: {}", poke, error.what());
    }
  }
  std::size_t number = 0;
  for (const std::string_view line : text_lines(as_bytes(script.text), script.name)) {
    try {
      parser.parse_line(line, ++number);
    } catch (const Error& error) {
      constexpr std::size_t longest_message = 200;
      fail("{}:{}: {}", script.name, number,
           printable(std::string_view(error.what()).substr(0, longest_message)));
    }
  }
  return script;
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
      return fmt::format("poke ${:x} ${:02x}", event.code, event.value);
    case Device::Disk:
      return fmt::format("disk {}", event.value);
  }
  return {};
}

}  // namespace latchtrace
