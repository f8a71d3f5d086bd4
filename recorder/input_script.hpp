#pragma once

// The language of input scripts, which is in docs/commands.md.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/header.hpp"

namespace latchtrace {

inline constexpr std::size_t max_input_script_size = 16U << 20U;
inline constexpr std::size_t max_input_events = 1'000'000;

// What one line does to one device, in a frame that counts from the start of its section.
struct InputChange {
  enum class Kind : std::uint8_t { Set, BeginHold, EndHold };
  InputEvent event;  // a poke's `code` is its index in InputScript::pokes
  Kind kind = Kind::Set;
};

struct ScriptPoke {
  std::string target;  // an address or a range, as typed
  Bytes bytes;
  std::size_t line = 0;  // 0 for one that --poke gave
};

// The lines from one `after` to the next.
struct ScriptSection {
  std::string event;  // as typed; the first section has none, and starts at the entry
  std::size_t line = 0;
  std::vector<InputChange> changes;
};

// Addresses stay as they were typed, since each build has symbols of its own.
struct InputScript {
  std::string name;
  std::string text;
  std::vector<std::string> entry_pokes;  // ADDRESS=BYTES

  std::vector<ScriptSection> sections = std::vector<ScriptSection>(1);
  std::vector<ScriptPoke> pokes;
  std::optional<std::uint64_t> frames;  // of a run that is not told how many
  std::size_t frames_line = 0;
  std::size_t last_disk = 0;  // the highest number that it asks for
  std::size_t last_disk_line = 0;

  [[nodiscard]] bool names_addresses() const { return sections.size() > 1 || !pokes.empty(); }
};

// Errors name `file` and the line.
InputScript read_input_script(std::string text, std::string file, Family family,
                              std::vector<std::string> entry_pokes = {});

// "joy2 up+fire", "key space down"
std::string describe(const InputEvent& event, Family family);

}  // namespace latchtrace
