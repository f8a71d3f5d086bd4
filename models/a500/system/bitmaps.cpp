// graphics.library's bitmaps, and the change from one to another on the display.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/surface.hpp"

namespace latchtrace::a500 {
namespace {

namespace bitmap_flag {
enum : std::uint8_t { Interleaved = 4, Standard = 8 };
}

std::uint32_t row_size_of(std::uint16_t width) { return (width + 15U) / 16 * 2; }

std::uint32_t raster_size(const System& os) { return row_size_of(os.d(0)) * (os.d(1) & 0xffffU); }

unsigned depth_of(const System& os, Address map) {
  return std::min<unsigned>(os.byte(map + bitmap::Depth), most_planes);
}

bool is_interleaved(const System& os, Address map) {
  return (os.byte(map + bitmap::Flags) & bitmap_flag::Interleaved) != 0 && depth_of(os, map) != 0;
}

std::uint32_t width_of(const System& os, Address map) {
  return 8 * os.word(map + bitmap::RowSize) / (is_interleaved(os, map) ? depth_of(os, map) : 1);
}

// Of a plane, or of all if they are interleaved.
std::uint32_t block_size_of(const System& os, Address map) {
  return std::uint32_t{os.word(map + bitmap::RowSize)} * os.word(map + bitmap::Rows);
}

Address new_bitmap(System& os, std::uint16_t width, std::uint16_t height, unsigned depth,
                   bool interleaves) {
  if (depth > most_planes) os.refuse(fmt::format("a bitmap of {} planes", depth));
  const Address map = os.new_structure(bitmap::Size);
  init_bitmap(os, map, depth, width, height);
  if (allocate_planes(os, map, interleaves)) return map;
  free_bitmap(os, map);
  return 0;
}

std::uint32_t bitmap_attribute(System& os) {
  enum Attribute : std::uint32_t { Height = 0, Depth = 4, Width = 8, Flags = 12 };
  const Address map = os.a(0);
  switch (os.d(1)) {
    case Height:
      return os.word(map + bitmap::Rows);
    case Depth:
      return depth_of(os, map);
    case Width:
      return width_of(os, map);
    case Flags:
      return os.byte(map + bitmap::Flags);
    default:
      return 0;
  }
}

void clear_block(System& os) {
  enum Flag : std::uint32_t { InRows = 2, WithPattern = 4 };
  const std::uint32_t size =
      (os.d(1) & InRows) != 0 ? (os.d(0) >> 16U) * (os.d(0) & 0xffffU) : os.d(0);
  if (size > max_program_size) return os.crash("BltClear was asked for more than all of memory");
  const std::uint16_t word = (os.d(1) & WithPattern) != 0 ? os.d(1) >> 16U : 0;
  Bytes bytes(size & ~1U);
  for (std::size_t n = 0; n < bytes.size(); ++n) bytes[n] = n % 2 == 0 ? word >> 8U : word;
  os.deliver(os.a(1), bytes);
}

constexpr Function bitmap_table[] = {
    {"InitBitMap", [](System& os) { init_bitmap(os, os.a(0), os.d(0), os.d(1), os.d(2)); }},
    {"AllocRaster",
     [](System& os) { os.give(allocate_for_program(os, raster_size(os), memory_flag::Chip)); }},
    {"FreeRaster", [](System& os) { os.heap.release(os.a(0), raster_size(os)); }},
    {"BltClear", clear_block},
    {"AllocBitMap",
     [](System& os) {
       os.give(
           new_bitmap(os, os.d(0), os.d(1), os.d(2), (os.d(3) & bitmap_flag::Interleaved) != 0));
     }},
    {"FreeBitMap", [](System& os) { free_bitmap(os, os.a(0)); }},
    {"GetBitMapAttr", gives<bitmap_attribute>},
    {"AllocDBufInfo", [](System& os) { os.give(os.new_structure(buffer_info::Size)); }},
    {"FreeDBufInfo", [](System& os) { os.heap.release(os.a(1), buffer_info::Size); }},
    {"ChangeVPBitMap", [](System& os) { change_bitmap(os, os.a(0), os.a(1), os.a(2)); }},
};

}  // namespace

std::span<const Function> bitmap_functions() { return bitmap_table; }

void init_bitmap(System& os, Address at, std::uint8_t depth, std::uint16_t width,
                 std::uint16_t height) {
  os.put_word(at + bitmap::RowSize, row_size_of(width));
  os.put_word(at + bitmap::Rows, height);
  os.put_longword(at + bitmap::Flags, 0);
  os.put_byte(at + bitmap::Flags, bitmap_flag::Standard);
  os.put_byte(at + bitmap::Depth, depth);
}

bool allocate_planes(System& os, Address map, bool interleaves) {
  const unsigned depth = depth_of(os, map);
  const std::uint32_t row_size = os.word(map + bitmap::RowSize);
  if (interleaves) {
    os.put_word(map + bitmap::RowSize, row_size * depth);
    os.put_byte(map + bitmap::Flags, bitmap_flag::Standard | bitmap_flag::Interleaved);
  }
  Address plane = 0;
  for (unsigned n = 0; n < depth; ++n) {
    plane = interleaves && n > 0 ? plane + row_size
                                 : allocate_for_program(os, block_size_of(os, map),
                                                        memory_flag::Chip | memory_flag::Clear);
    if (plane == 0) return false;
    os.put_longword(map + bitmap::Planes + 4 * n, plane);
  }
  return true;
}

void free_planes(System& os, Address map) {
  for (unsigned n = 0; n < (is_interleaved(os, map) ? 1 : depth_of(os, map)); ++n)
    os.heap.release(os.longword(map + bitmap::Planes + 4 * n), block_size_of(os, map));
}

Address new_bitmap_like(System& os, Address map) {
  return new_bitmap(os, width_of(os, map), os.word(map + bitmap::Rows), depth_of(os, map),
                    is_interleaved(os, map));
}

void free_bitmap(System& os, Address map) {
  if (map == 0) return;
  free_planes(os, map);
  os.heap.release(map, bitmap::Size);
}

void copy_bitmap(System& os, Address from, Address to) {
  const Surface source(os, from);
  const Box box = source.bounds().within({0, 0, static_cast<int>(width_of(os, from)), INT16_MAX});
  const std::vector<Stencil> planes = source.copy_of(box);
  Surface(os, to).paint(box, [&](unsigned plane, int x, int y, bool old) {
    return plane < planes.size() ? planes[plane].at(x, y) : old;
  });
}

// From the next vertical blank on, the old one is free and the new one is shown.
void change_bitmap(System& os, Address port, Address map, Address info) {
  os.put_longword(os.longword(port + view_port::Raster) + raster_info::BitMap, map);
  scroll_view_port(os, port);
  for (const Address sent : {info + buffer_info::Free, info + buffer_info::Shown}) {
    if (info != 0 && os.longword(sent + message::ReplyPort) != 0 && !is_pending(os, sent))
      os.devices.timers.push_back({os.machine().now(), sent});
  }
}

}  // namespace latchtrace::a500
