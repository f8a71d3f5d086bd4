#include "models/c64/vic/graphics.hpp"

#include <cstring>

namespace latchtrace::c64 {

unsigned GraphicsFetches::address_in_mode(int at, std::uint8_t mode) const {
  const unsigned step = at - columns.first;
  unsigned full = VideoMemory::idle_address;
  if (!idle && (mode & control1::Bitmap) != 0) {
    full = registers->bitmap() | (((counter + step) & counter_mask) << 3U) | row;
  } else if (!idle) {
    const unsigned code = matrix->codes[(index + step) % MatrixRow::capacity];
    full = registers->characters() | (code << 3U) | row;
  }
  return (mode & control1::ExtendedColour) != 0 ? full & VideoMemory::extended_colour_mask : full;
}

// Bitmap addressing ends a cycle late. If a change of it moves the fetch from RAM to the character
// ROM, the lower byte of the address has already been latched.
unsigned GraphicsFetches::address(int at) const {
  const std::uint8_t mode = (*registers)[vic_register::Control1];
  const unsigned changed = (mode ^ earlier_mode) & control1::Mode;
  if (changed == 0) [[likely]]
    return address_in_mode(at, mode);
  if (mode_lags) return address_in_mode(at, earlier_mode);
  if ((changed & control1::Bitmap) == 0) return address_in_mode(at, mode);
  const unsigned before = address_in_mode(at, earlier_mode);
  const unsigned after = address_in_mode(at, mode);
  if (!memory->is_rom(before) && memory->is_rom(after)) return (before & 0xffU) | (after & ~0xffU);
  return address_in_mode(at, mode | control1::Bitmap);
}

[[gnu::flatten]] Cell GraphicsFetches::cell(int at) const {
  const unsigned from = address(at);
  if (idle) return {.pattern = (*memory)[from]};
  const unsigned entry = (index + at - columns.first) % MatrixRow::capacity;
  const bool guessed = memory->rom_is_stand_in && memory->is_rom(from) && !is_universal_glyph(from);
  return {(*memory)[from], matrix->codes[entry], matrix->colours[entry], guessed};
}

[[gnu::flatten]] void GraphicsFetches::cells(const VideoMemory& source, CellRow& into) const {
  const std::uint8_t mode = (*registers)[vic_register::Control1] & control1::Mode;
  const bool is_steady = mode == (earlier_mode & control1::Mode);
  const unsigned mask =
      (mode & control1::ExtendedColour) != 0 ? VideoMemory::extended_colour_mask : ~0U;
  if (is_steady && idle) {
    into.codes = into.colours = {};
    std::memset(into.patterns.data(), source[VideoMemory::idle_address & mask], CellRow::size);
    return;
  }
  if (!is_steady || index + CellRow::size > MatrixRow::capacity) {
    GraphicsFetches fetches = *this;
    fetches.memory = &source;
    for (int i = 0; i < columns.size(); ++i) {
      const Cell each = fetches.cell(columns.first + i);
      into.patterns[i] = each.pattern;
      into.codes[i] = each.code;
      into.colours[i] = each.colour;
    }
    return;
  }
  // A whole line's worth costs less than a count that varies.
  const std::uint8_t* const codes = &matrix->codes[index];
  std::memcpy(into.codes.data(), codes, CellRow::size);
  std::memcpy(into.colours.data(), &matrix->colours[index], CellRow::size);
  if ((mode & control1::Bitmap) != 0) {
    const VideoMemory from = source;
    const unsigned start = registers->bitmap() | row;
    for (unsigned i = 0, first = counter; i < CellRow::size; ++i)
      into.patterns[i] = from[(start | ((first + i) & counter_mask) << 3U) & mask];
  } else {
    // A character set lies within one page.
    const std::uint8_t* const glyphs = source.at(registers->characters() | row);
    const std::size_t code_mask = mask >> 3U;
#pragma GCC unroll 40
    for (std::size_t i = 0; i < CellRow::size; ++i)
      into.patterns[i] = glyphs[8 * (codes[i] & code_mask)];
  }
}

bool GraphicsPipeline::follows(const VicRegisters& registers) const {
  return mode_.control == (registers[vic_register::Control1] & control1::Mode) &&
         mode_.multicolour_pairs == registers.has2(control2::Multicolour);
}

// In an NMOS chip a mode bit rises sooner than it falls. An HMOS chip takes both as the cycle ends.
void GraphicsPipeline::settle(const Revision& revision, const VicRegisters& registers, int pixel) {
  const std::uint8_t control = registers[vic_register::Control1] & control1::Mode;
  if (pixel == 4) {
    if (!revision.hmos) mode_.control |= control;
    mode_.multicolour_palette = registers.has2(control2::Multicolour);
  } else if (pixel == (revision.hmos ? pixels_per_column : 6)) {
    mode_.control = control;
  } else if (pixel == 7) {
    if (mode_.multicolour_palette && !mode_.multicolour_pairs) shifter_.bits.break_pair();
    mode_.multicolour_pairs = mode_.multicolour_palette;
  }
}

void GraphicsPipeline::transfer(StateArchive& archive) {
  archive(waiting_, shifter_.bits, shifter_.cell, mode_, scroll_);
}

}  // namespace latchtrace::c64
