#pragma once

#include <string>
#include <vector>

#include "models/c64/media/program.hpp"

namespace latchtrace::c64 {

// The cycles from each falling edge of a TAP image to the next.
std::vector<std::uint32_t> parse_tap(ByteView bytes);

// A program that is on a tape in the KERNAL's own format.
struct RecordedFile {
  std::string name;  // PETSCII
  Program program;
  Bytes header;  // which LOAD leaves in the tape buffer
  std::size_t first_pulse = 0;
  std::size_t end_pulse = 0;
};

std::vector<RecordedFile> find_recorded_files(std::span<const std::uint32_t> pulses);

}  // namespace latchtrace::c64
