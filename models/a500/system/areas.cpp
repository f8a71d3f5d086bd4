// graphics.library's filled polygons.

#include <algorithm>
#include <cmath>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/pens.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace area_info { enum : Address { Corners = 0, Starts = 8, Count = 16, Room = 18, Size = 24 }; }
// clang-format on

struct Corner {
  int x;
  int y;
};
using Polygon = std::vector<Corner>;

// The buffer holds the corners, and then a byte for each that says whether it begins a polygon.
void init_area(System& os) {
  const std::uint16_t room = os.d(0);
  os.put_bytes(os.a(0), Bytes(area_info::Size));
  os.put_longword(os.a(0) + area_info::Corners, os.a(1));
  os.put_longword(os.a(0) + area_info::Starts, os.a(1) + 4 * room);
  os.put_word(os.a(0) + area_info::Room, room);
}

void init_scratch_raster(System& os) {
  os.put_longword(os.a(0), os.a(1));
  os.put_longword(os.a(0) + 4, os.d(0));
  os.give(os.a(0));
}

template <bool Starts>
std::uint32_t add_corner(System& os) {
  const Address info = os.longword(os.a(1) + rast_port::Area);
  const std::uint16_t count = os.word(info + area_info::Count);
  if (count >= os.word(info + area_info::Room)) return ~0U;
  os.put_longword(os.longword(info + area_info::Corners) + 4 * count,
                  os.d(0) << 16U | (os.d(1) & 0xffffU));
  os.put_byte(os.longword(info + area_info::Starts) + count, Starts ? 1 : 0);
  os.put_word(info + area_info::Count, count + 1);
  return 0;
}

std::vector<Polygon> take_polygons(System& os, Address info) {
  constexpr unsigned most_corners = 1024;
  const unsigned count = os.word(info + area_info::Count);
  if (count > most_corners) os.refuse(fmt::format("an area with {} corners", count));
  std::vector<Polygon> polygons;
  for (unsigned n = 0; n < count; ++n) {
    if (n == 0 || os.byte(os.longword(info + area_info::Starts) + n) != 0) polygons.emplace_back();
    const Address at = os.longword(info + area_info::Corners) + 4 * n;
    polygons.back().push_back({os.signed_word(at), os.signed_word(at + 2)});
  }
  os.put_word(info + area_info::Count, 0);
  return polygons;
}

template <class Visit>
void for_each_edge(const std::vector<Polygon>& polygons, Visit visit) {
  for (const Polygon& corners : polygons) {
    for (std::size_t n = 0; n < corners.size(); ++n)
      visit(corners[n], corners[(n + 1) % corners.size()]);
  }
}

Box box_around(const std::vector<Polygon>& polygons) {
  Corner least{INT16_MAX, INT16_MAX};
  Corner most{INT16_MIN, INT16_MIN};
  for_each_edge(polygons, [&](Corner corner, Corner) {
    least = {std::min(least.x, corner.x), std::min(least.y, corner.y)};
    most = {std::max(most.x, corner.x), std::max(most.y, corner.y)};
  });
  return {least.x, least.y, most.x - least.x + 1, most.y - least.y + 1};
}

// The edges, and what lies to the right of an odd number of them. By rows of `box`.
std::vector<bool> points_of(const std::vector<Polygon>& polygons, const Box& box) {
  std::vector<bool> points(static_cast<std::size_t>(box.width) * box.height);
  const auto point = [&](int x, int y) { return points[(y - box.y) * box.width + x - box.x]; };
  for_each_edge(polygons, [&](Corner from, Corner to) {
    if (from.y > to.y) std::swap(from, to);
    for (int y = std::max(from.y, box.y); y < std::min(to.y, box.y + box.height); ++y) {
      const double x = from.x + static_cast<double>(to.x - from.x) * (y - from.y) / (to.y - from.y);
      const int first = std::max(static_cast<int>(std::ceil(x)), box.x);
      if (first < box.x + box.width) point(first, y).flip();
    }
  });
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x + 1; x < box.x + box.width; ++x)
      point(x, y) = point(x, y) != point(x - 1, y);
  }
  for_each_edge(polygons, [&](Corner from, Corner to) {
    walk_line(from.x, from.y, to.x, to.y, [&](int x, int y) {
      if (!Box{x, y, 1, 1}.within(box).is_empty()) point(x, y) = true;
    });
  });
  return points;
}

void fill_area(System& os) {
  constexpr std::uint16_t has_outline = 8;
  const Address port = os.a(1);
  const std::vector<Polygon> polygons = take_polygons(os, os.longword(port + rast_port::Area));
  Pens pens(os, port);
  const Box box = box_around(polygons).within(pens.surface.bounds());
  const std::vector<bool> points = points_of(polygons, box);
  pens.fill(box, [&](int x, int y) { return points[(y - box.y) * box.width + x - box.x]; });
  if ((os.word(port + rast_port::Flags) & has_outline) != 0) {
    pens.front = os.byte(port + rast_port::OutlinePen);
    for_each_edge(polygons, [&](Corner from, Corner to) {
      walk_line(from.x, from.y, to.x, to.y, [&](int x, int y) { pens.plot(x, y, true); });
    });
  }
  os.give(0);
  pens.surface.charge();
}

constexpr Function area_table[] = {
    {"InitArea", init_area},
    {"InitTmpRas", init_scratch_raster},
    {"AreaMove", gives<add_corner<true>>},
    {"AreaDraw", gives<add_corner<false>>},
    {"AreaEnd", fill_area, stub::takes_time},
};

}  // namespace

std::span<const Function> area_functions() { return area_table; }

}  // namespace latchtrace::a500
