#pragma once

// A chunk's outputs as bytes, and back. docs/format.md gives the layout.

#include "schemas/outputs.hpp"

namespace latchtrace::container {

// The block is the parts, joined.
std::vector<Bytes> outputs_to_parts(std::span<const FrameOutputs> frames);
// Throws an Error unless `block` holds exactly that many frames.
std::vector<FrameOutputs> outputs_from(ByteView block, std::size_t frames);

}  // namespace latchtrace::container
