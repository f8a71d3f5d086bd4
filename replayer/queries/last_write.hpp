#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replayer/place.hpp"

namespace latchtrace {

struct Write {
  enum class By : std::uint8_t { Cpu, Copper, Blitter, Transfer };

  By by = By::Cpu;
  Place place;  // before the step that wrote or was under way; of a blit, at its start
  Cycle cycle = 0;
  AddressRange range;
  std::optional<std::uint32_t> value;  // not of a transfer, nor of a whole blit
  Address source = 0;                  // the instruction, or the Copper's MOVE
  std::string text;                    // the instruction's disassembly
};

// "cpu", "copper", "blitter", "transfer"
std::string_view name_of(Write::By writer);

// The last write into `range` before `before`. What a line or an unfinished blit wrote comes from
// a replay, which is all that `roms` are for.
std::optional<Write> last_write(const Trace& trace, AddressRange range, const Place& before,
                                const std::vector<std::string>& roms = {});

}  // namespace latchtrace
