#pragma once

// How a file takes control while it is being loaded: by replacing a vector or a return address.

#include <optional>

#include "models/c64/media/program.hpp"

namespace latchtrace::c64 {

struct Autostart {
  // In the order in which Commodore's LOAD and BASIC come to them.
  enum class Hook : std::uint8_t {
    StopKey,     // asked about before each byte
    Stack,       // LOAD's return
    Kernal,      // the interrupt, or the printing or reading at the prompt
    CloseFiles,  // which BASIC does after a LOAD
    MainLoop,    // BASIC's, at the prompt
    RunCommand   // one that only a typed RUN goes through
  };

  Hook hook;
  Address target;
};

std::optional<Autostart> find_autostart(const Program& program);

}  // namespace latchtrace::c64
