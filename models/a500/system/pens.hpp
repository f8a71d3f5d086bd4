#pragma once

#include <algorithm>

#include "models/a500/system/surface.hpp"

namespace latchtrace::a500 {

// A RastPort, with its pens and drawing mode.
class Pens {
 public:
  Pens(System& os, Address port)
      : surface(Surface::of_rast_port(os, port)),
        front(os.byte(port + rast_port::Pen)),
        os_(os),
        port_(port),
        back_(os.byte(port + rast_port::BackPen)),
        mode_(os.byte(port + rast_port::Mode)) {}

  // What becomes of a bit under a set or a clear point of a shape.
  [[nodiscard]] bool ink(unsigned plane, bool is_set, bool old) const {
    enum Mode : std::uint8_t { BothPens = 1, Complement = 2, Inverse = 4 };
    if ((mode_ & Inverse) != 0) is_set = !is_set;
    if ((mode_ & Complement) != 0) return old != is_set;
    if (!is_set && (mode_ & BothPens) == 0) return old;
    return ((is_set ? front : back_) >> plane & 1U) != 0;
  }
  void plot(int x, int y, bool is_set) {
    surface.paint({x, y, 1, 1},
                  [&](unsigned plane, int, int, bool old) { return ink(plane, is_set, old); });
  }
  // An area pattern has a power of two of rows: for all planes, or if that is negative, for each.
  template <class IsInside>
  void fill(const Box& box, IsInside is_inside) {
    const Address pattern = os_.longword(port_ + rast_port::AreaPattern);
    const auto size = static_cast<std::int8_t>(os_.byte(port_ + rast_port::AreaPatternSize));
    const unsigned rows = 1U << (std::abs(size) & 15);
    surface.paint(box, [&](unsigned plane, int x, int y, bool old) {
      if (!is_inside(x, y)) return old;
      const unsigned row = y % rows + (size < 0 ? plane * rows : 0);
      const bool is_set = pattern == 0 || (os_.word(pattern + 2 * row) >> (15 - x % 16) & 1U) != 0;
      return ink(plane, is_set, old);
    });
  }

  Surface surface;
  std::uint8_t front;

 private:
  const System& os_;
  Address port_;
  std::uint8_t back_;
  std::uint8_t mode_;
};

// Visits each point, with both ends. A tie goes towards the start.
template <class Visit>
void walk_line(int x, int y, int end_x, int end_y, Visit visit) {
  const std::int64_t steps = std::max(std::abs(end_x - x), std::abs(end_y - y));
  const auto part_of = [&](int distance, std::int64_t step) {
    const int size =
        steps == 0 ? 0
                   : static_cast<int>((2 * step * std::abs(distance) + steps - 1) / (2 * steps));
    return distance < 0 ? -size : size;
  };
  for (std::int64_t step = 0; step <= steps; ++step)
    visit(x + part_of(end_x - x, step), y + part_of(end_y - y, step));
}

}  // namespace latchtrace::a500
