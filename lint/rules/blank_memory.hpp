#pragma once

// Which RAM holds nothing that a program may count on.

#include <optional>
#include <vector>

#include "analysis/keyframe_memory.hpp"
#include "schemas/frame.hpp"

namespace latchtrace {

bool is_cartridge(const Header& header);

// At the entry: what neither the loader nor the firmware has written.
std::vector<AddressRange> blank_at_entry(const Header& header, const KeyframeMemory& memory,
                                         Registers registers);

// What a call of an Amiga library does to memory, beyond the transfers that a trace lists.
struct LibraryCall {
  Address return_address = 0;
  std::uint32_t blank_size = 0;     // of the block that it returns in d0
  std::vector<AddressRange> fills;  // structures that it may fill in
};

// Nothing unless the step is `jsr -n(a6)`.
std::optional<LibraryCall> library_call_at(const Frame& frame, std::size_t step, Address exec_base);

constexpr bool may_call_library(const Step& step) {
  constexpr std::uint32_t jsr_back_from_a6 = 0x4eaef;
  return step.code >> 12U == jsr_back_from_a6;
}

}  // namespace latchtrace
