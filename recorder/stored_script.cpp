#include "recorder/stored_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "recorder/script_player.hpp"

namespace latchtrace {

namespace {

constexpr const char* name_setting = "script-name";
constexpr const char* pokes_setting = "poke";  // one a line
constexpr const char* overridden_setting = "script-overridden";
constexpr const char* missed_setting = "script-missed";

InputScript script_in(const Header& header, std::vector<std::string> pokes) {
  return read_input_script(std::string(setting_of(header.settings, script_setting)),
                           std::string(setting_of(header.settings, name_setting)),
                           header.machine->family, std::move(pokes));
}

std::string short_name(const InputScript& script) {
  return std::filesystem::path(script.name).filename();
}

std::vector<InputEvent> after_entry_pokes(std::vector<InputEvent> input) {
  std::erase_if(input, is_entry_poke);
  return input;
}

bool same_but_for_address(InputEvent a, const InputEvent& b) {
  if (a.device == Device::Poke) a.code = b.code;
  return a == b;
}

}  // namespace

void store_script(Header& header, const InputScript& script, bool overridden) {
  for (const char* name :
       {script_setting, name_setting, pokes_setting, overridden_setting, missed_setting})
    header.settings.erase(name);
  if (!script.names_addresses()) return;
  header.settings[script_setting] = script.text;
  if (!script.name.empty()) header.settings[name_setting] = short_name(script);
  if (!script.entry_pokes.empty())
    header.settings[pokes_setting] = fmt::to_string(fmt::join(script.entry_pokes, "\n"));
  if (overridden) header.settings[overridden_setting] = "yes";
}

void store_missed_event(Header& header, const InputScript& script, const ScriptSection& section) {
  header.settings[missed_setting] =
      fmt::format("{}:{}: '{}' never came", short_name(script), section.line, section.event);
}

bool has_script(const Header& header) { return header.settings.contains(script_setting); }

bool followed_script(const Header& header) {
  return has_script(header) && !header.settings.contains(overridden_setting);
}

InputScript stored_script(const Header& header) {
  const std::string_view pokes = setting_of(header.settings, pokes_setting);
  const std::vector<std::string_view> lines = text_lines(as_bytes(pokes), "--poke");
  return script_in(header, {lines.begin(), lines.end()});
}

std::string missed_event(const Header& header) {
  return std::string(setting_of(header.settings, missed_setting));
}

std::vector<InputEvent> later_input_for(const Header& run, const Header& build) {
  const InputScript script = script_in(run, {});
  const std::vector<AddressRange> from = poked_ranges(script, run);
  const std::vector<AddressRange> to = poked_ranges(script, build);
  std::map<Address, Address> moved;
  for (std::size_t n = 0; n < from.size(); ++n) {
    for (Address i = 0; i < from[n].size(); ++i) moved[from[n].first + i] = to[n].first + i;
  }
  std::vector<InputEvent> input = after_entry_pokes(run.input);
  for (InputEvent& event : input) {
    if (event.device == Device::Poke && moved.contains(event.code)) event.code = moved[event.code];
  }
  return input;
}

std::optional<std::vector<InputEvent>> shared_input(const Header& a, const Header& b) {
  if (std::ranges::equal(after_entry_pokes(a.input), after_entry_pokes(b.input),
                         same_but_for_address))
    return b.input;
  if (!has_script(a) ||
      setting_of(a.settings, script_setting) != setting_of(b.settings, script_setting))
    return std::nullopt;
  std::vector<InputEvent> input;
  std::ranges::copy_if(b.input, std::back_inserter(input), is_entry_poke);
  std::ranges::copy(later_input_for(a, b), std::back_inserter(input));
  return input;
}

}  // namespace latchtrace
