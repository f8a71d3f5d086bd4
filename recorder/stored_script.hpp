#pragma once

// A trace holds its input by frame and address. Another build may have its events in other frames
// and its variables elsewhere, so a script that names addresses is kept too, among the settings.

#include <optional>

#include "recorder/input_script.hpp"

namespace latchtrace {

inline constexpr const char* script_setting = "script";  // its text

// `overridden` says that the run is given other events than the script's own.
void store_script(Header& header, const InputScript& script, bool overridden);
void store_missed_event(Header& header, const InputScript& script, const ScriptSection& section);

bool has_script(const Header& header);
bool followed_script(const Header& header);
// Empty if it has none.
InputScript stored_script(const Header& header);
// "play.txt:7: 'level_start' never came", or empty.
std::string missed_event(const Header& header);

inline bool is_entry_poke(const InputEvent& event) {
  return event.frame == 0 && event.device == Device::Poke;
}

// The input of `run` after its pokes at the entry, with the others where `build` has their targets.
// Throws if it lacks one.
std::vector<InputEvent> later_input_for(const Header& run, const Header& build);

// What run B is given if it keeps the times of run A; nothing if they were meant to be given
// different input.
std::optional<std::vector<InputEvent>> shared_input(const Header& a, const Header& b);

}  // namespace latchtrace
