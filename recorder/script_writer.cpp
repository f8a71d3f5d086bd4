#include "recorder/script_writer.hpp"

#include <fmt/core.h>

#include "recorder/input_script.hpp"
#include "recorder/key_names.hpp"

namespace latchtrace {

namespace {

struct ScriptLine {
  InputEvent event;
  std::optional<std::uint32_t> last;  // frame
};

std::vector<ScriptLine> lines_of(std::span<const InputEvent> events) {
  std::vector<ScriptLine> lines;
  std::map<std::pair<Device, std::int32_t>, std::size_t> open;  // the line of each held device
  std::optional<std::size_t> mouse;
  for (const InputEvent& event : events) {
    if (event.device == Device::MouseMove) {
      if (mouse && lines[*mouse].last == event.frame - 1 &&
          lines[*mouse].event.code == event.code && lines[*mouse].event.value == event.value) {
        lines[*mouse].last = event.frame;
      } else {
        mouse = lines.size();
        lines.push_back({event, event.frame});
      }
    } else if (event.device == Device::Poke || event.device == Device::Disk) {
      lines.push_back({event});
    } else {
      const std::pair device(event.device, event.code);
      const auto held = open.extract(device);
      const bool ends_range = held && lines[held.mapped()].event.frame < event.frame;
      if (ends_range) lines[held.mapped()].last = event.frame - 1;
      if (event.value != 0 && (ends_range || !held)) open[device] = lines.size();
      if (event.value != 0 || !ends_range) lines.push_back({event});
    }
  }
  return lines;
}

}  // namespace

std::string script_lines(std::span<const InputEvent> events, Family family, std::uint64_t origin) {
  std::string text;
  for (const auto& [event, last] : lines_of(events)) {
    std::string frames = std::to_string(event.frame - origin);
    if (last && (last != event.frame || event.device != Device::MouseMove))
      frames += fmt::format("..{}", *last - origin);
    text += fmt::format("{:<11} {}\n", frames,
                        last && event.device == Device::Key
                            ? fmt::format("key {}", key_name(family, event.code))
                            : describe(event, family));
  }
  return text;
}

}  // namespace latchtrace
