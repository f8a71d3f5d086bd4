#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replayer/place.hpp"

namespace latchtrace {

struct Write {
  enum class By : std::uint8_t { Cpu, Copper, Blitter, Transfer };

  By by = By::Cpu;
  Place place;  // before the step that wrote, or that was under way
  Cycle cycle = 0;
  AddressRange range;
  std::optional<std::uint32_t> value;  // a transfer has none
  Address source = 0;                  // the instruction, or the Copper's MOVE
  std::string text;                    // the instruction's disassembly
};

// "cpu", "copper", "blitter", "transfer"
std::string_view name_of(Write::By writer);

// The last write into `range` before `before`. What the Blitter wrote comes from a replay, which
// is all that `roms` are for.
std::optional<Write> last_write(const Trace& trace, AddressRange range, const Place& before,
                                const std::vector<std::string>& roms = {});

}  // namespace latchtrace
