#pragma once

#include "base/error.hpp"
#include "recorder/record_options.hpp"
#include "recorder/script_player.hpp"

namespace latchtrace {

// In order of frames, for a script that needs no program: it has no `after` and no symbols.
inline std::vector<InputEvent> parse_input_script(ByteView text, std::string_view file,
                                                  Family family) {
  const InputScript script =
      read_input_script(std::string(as_text(text)), std::string(file), family);
  if (script.sections.size() > 1)
    fail("{}:{}: 'after' needs a program to run", file, script.sections[1].line);
  return ScriptPlayer(script, {.machine = &usual_machine(family)}).all_remaining();
}

}  // namespace latchtrace
