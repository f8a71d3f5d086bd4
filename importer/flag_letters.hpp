#pragma once

// A status register that a log writes as letters.

#include <cstdint>
#include <optional>
#include <string_view>

#include "machines/cpu.hpp"

namespace latchtrace::logs {

// "N.-..IZC" or "Nv-bdIZC": a capital is a flag that is set.
std::uint32_t mos6510_flags(std::string_view letters);
// "ttSm-011---xnZvc" likewise; nothing for other text.
std::optional<std::uint32_t> m68000_flags(std::string_view letters);

struct Flags {
  std::uint32_t status = 0;
  std::uint32_t bits = 0;  // those that the letters show
};
// Any such letters: a flag is set if it is a capital, or else if it is there at all.
std::optional<Flags> flags_in(Cpu cpu, std::string_view letters);

}  // namespace latchtrace::logs
