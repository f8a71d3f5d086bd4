#pragma once

#include "schemas/codec/columns.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::codec {

// What a frame says before its steps. Each frame's is coded against the one before in the chunk.
struct FrameOutline {
  FrameTiming timing;
  std::uint32_t end_offset = 0;
  std::uint32_t steps = 0;
  std::uint32_t first_offset = 0;
  std::vector<std::uint32_t> registers;
};

// `outline` comes in as what is to be written, if anything is.
void transfer_outline(ColumnWriter& columns, const FrameOutline& previous, FrameOutline& outline);
void transfer_outline(ColumnReader& columns, const FrameOutline& previous, FrameOutline& outline);

// Each word of a table row is coded against the row before, which makes a frame's rows the same
// bytes as those of earlier frames even when they come a little later or from another buffer.
void transfer_tables(ColumnWriter& columns, const Frame& frame);
void transfer_tables(ColumnReader& columns, Frame& frame);

}  // namespace latchtrace::codec
