#pragma once

// Bitmaps in guest memory, as the drawing functions of graphics.library see them.

#include <functional>

#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  // From two corners: in four registers, in a Rectangle, or around a Region.
  static Box of_corners(const Guest& guest, unsigned first_register);
  static Box of_rectangle(const Guest& guest, Address at);
  static Box of_region(const Guest& guest, Address at);

  [[nodiscard]] bool is_empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] Box within(const Box& other) const;
};

// In place of a plane's address, these stand for one that is all clear or all set.
inline constexpr Address clear_plane = 0;
inline constexpr Address set_plane = ~0U;

// A copy of a part of one plane, so that drawing may go on to change the plane.
class Stencil {
 public:
  // Holds what lies in `box`, and no more than any Surface can take.
  Stencil(const Guest& guest, Address plane, int row_size, Box box);

  // From the box's corner. Outside it, nothing is set.
  [[nodiscard]] bool at(int x, int y) const;

 private:
  Box box_;
  int bytes_a_row_;
  Bytes bytes_;
};

// Drawing is clipped to the bitmap, and to a RastPort's layer, from whose corner places then count.
// It is done at once, and the call then takes about as long as the Blitter would, which keeps a
// program's pace and bounds the work that a frame can ask for.
class Surface {
 public:
  static constexpr int largest_side = 4096;
  // Gives a pixel's new bit.
  using Painter = std::function<bool(unsigned plane, int x, int y, bool old)>;

  Surface(System& os, Address bitmap, std::uint8_t plane_mask = 0xff);
  static Surface of_rast_port(System& os, Address port);

  [[nodiscard]] const Box& bounds() const { return bounds_; }
  [[nodiscard]] unsigned depth() const { return depth_; }
  [[nodiscard]] int row_size() const { return row_size_; }
  [[nodiscard]] std::vector<Stencil> copy_of(Box box) const;  // by plane

  void paint(Box box, const Painter& painter);
  // For a function whose code is stub::takes_time.
  void charge() const;

 private:
  [[nodiscard]] Address plane_at(unsigned plane) const;

  System& os_;
  Address bitmap_;
  std::uint8_t plane_mask_;
  int row_size_;
  unsigned depth_;
  Box bounds_;
  int left_ = 0;  // of the layer
  int top_ = 0;
  std::uint32_t words_ = 0;
};

}  // namespace latchtrace::a500
