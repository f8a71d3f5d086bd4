#pragma once

// Builds C64 files from their formats' descriptions, and runs them.

#include <string>
#include <vector>

#include "models/launch.hpp"

namespace latchtrace::test {

using C64Files = std::vector<std::pair<std::string, Bytes>>;

struct CrtChip {
  std::uint8_t bank;
  std::uint16_t address;
  Bytes rom;
};

Bytes bytes_of(std::string_view text);
// ACME source, from its own `*=` on.
Bytes assembled(const std::string& source);
// The same after a line `SYS 2061`.
Bytes sys_program(const std::string& source);

Bytes d64_of(const C64Files& files);
// Of the tracks that d64_of() uses, with each moved by a few bits.
Bytes g64_of(const Bytes& d64);
// The program as the KERNAL saves it, and then `more` pulses in units of 8 cycles.
Bytes tap_of(std::string_view name, const Bytes& program, const Bytes& more = {});
Bytes t64_of(const C64Files& files);
Bytes crt_of(std::uint8_t type, std::uint8_t exrom, std::uint8_t game,
             const std::vector<CrtChip>& chips);

LaunchRequest c64_request(std::string name, Bytes bytes, Settings settings = {});

// Runs until something other than the end of a frame stops it, or for `frames` frames.
struct C64Run {
  explicit C64Run(const LaunchRequest& request, unsigned frames = 200,
                  const std::vector<InputEvent>& input = {});
  [[nodiscard]] Bytes memory(Address first, unsigned size) const;

  Launch launch;
  Halt halt = Halt::FrameEnd;
  std::vector<Transfer> transfers;
};

// The message with which launching or running fails.
std::string c64_error(const LaunchRequest& request);

}  // namespace latchtrace::test
