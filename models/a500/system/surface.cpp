#include "models/a500/system/surface.hpp"

#include <algorithm>

namespace latchtrace::a500 {
namespace {

constexpr std::uint8_t bit_of_column(int x) { return 0x80U >> (x & 7); }
constexpr int bytes_across(const Box& box) { return ((box.x & 7) + box.width + 7) / 8; }

}  // namespace

Box Box::of_corners(const Guest& guest, unsigned first_register) {
  const auto value = [&](unsigned n) { return guest.signed_d(first_register + n); };
  return {value(0), value(1), value(2) - value(0) + 1, value(3) - value(1) + 1};
}

Box Box::of_rectangle(const Guest& guest, Address at) {
  const auto value = [&](unsigned n) { return guest.signed_word(at + 2 * n); };
  return {value(0), value(1), value(2) - value(0) + 1, value(3) - value(1) + 1};
}

Box Box::of_region(const Guest& guest, Address at) {
  return guest.longword(at + region::First) != 0 ? of_rectangle(guest, at + region::Bounds) : Box{};
}

Box Box::within(const Box& other) const {
  const int left = std::max(x, other.x);
  const int top = std::max(y, other.y);
  return {left, top, std::max(std::min(x + width, other.x + other.width) - left, 0),
          std::max(std::min(y + height, other.y + other.height) - top, 0)};
}

Stencil::Stencil(const Guest& guest, Address plane, int row_size, Box box)
    : box_(box.within({box.x, box.y, Surface::largest_side, Surface::largest_side})),
      bytes_a_row_(bytes_across(box_)) {
  if (plane == clear_plane || plane == set_plane) {
    bytes_.assign(static_cast<std::size_t>(bytes_a_row_) * box_.height,
                  plane == set_plane ? 0xff : 0);
    return;
  }
  for (int y = box_.y; y < box_.y + box_.height; ++y) {
    const Bytes row =
        guest.bytes(plane + static_cast<Address>(y) * row_size + (box_.x >> 3), bytes_a_row_);
    bytes_.insert(bytes_.end(), row.begin(), row.end());
  }
}

bool Stencil::at(int x, int y) const {
  if (x < 0 || y < 0 || x >= box_.width || y >= box_.height) return false;
  const int column = (box_.x & 7) + x;
  return (bytes_[y * bytes_a_row_ + column / 8] & bit_of_column(column)) != 0;
}

Surface::Surface(System& os, Address bitmap, std::uint8_t plane_mask)
    : os_(os),
      bitmap_(bitmap),
      plane_mask_(plane_mask),
      row_size_(os.word(bitmap + bitmap::RowSize)),
      depth_(std::min<unsigned>(os.byte(bitmap + bitmap::Depth), most_planes)),
      bounds_{0, 0, std::min(8 * row_size_, largest_side), os.word(bitmap + bitmap::Rows)} {
  if (bounds_.height > largest_side)
    os.refuse(fmt::format("drawing in a bitmap of {} rows", bounds_.height));
}

Surface Surface::of_rast_port(System& os, Address port) {
  Surface surface(os, os.longword(port + rast_port::BitMap), os.byte(port + rast_port::Mask));
  const Address area = os.longword(port + rast_port::Layer);
  if (area == 0) return surface;
  const Box place = Box::of_rectangle(os, area + layer::Bounds);
  surface.left_ = place.x;
  surface.top_ = place.y;
  Box& bounds = surface.bounds_ = place.within(surface.bounds_);
  bounds.x -= place.x;
  bounds.y -= place.y;
  if (const Address clip = os.longword(area + layer::Region))
    bounds = bounds.within(Box::of_region(os, clip));
  return surface;
}

Address Surface::plane_at(unsigned plane) const {
  return os_.longword(bitmap_ + bitmap::Planes + 4 * plane);
}

std::vector<Stencil> Surface::copy_of(Box box) const {
  box.x += left_;
  box.y += top_;
  std::vector<Stencil> planes;
  while (planes.size() < depth_) planes.emplace_back(os_, plane_at(planes.size()), row_size_, box);
  return planes;
}

void Surface::paint(Box box, const Painter& painter) {
  box = box.within(bounds_);
  box.x += left_;
  box.y += top_;
  for (unsigned plane = 0; plane < depth_ && box.width > 0; ++plane) {
    const Address first = plane_at(plane);
    if ((plane_mask_ >> plane & 1U) == 0 || first == clear_plane || first == set_plane) continue;
    for (int y = box.y; y < box.y + box.height; ++y) {
      const Address at = first + y * row_size_ + box.x / 8;
      Bytes row = os_.bytes(at, bytes_across(box));
      for (int x = box.x; x < box.x + box.width; ++x) {
        std::uint8_t& byte = row[x / 8 - box.x / 8];
        const std::uint8_t bit = bit_of_column(x);
        byte = painter(plane, x - left_, y - top_, (byte & bit) != 0) ? byte | bit : byte & ~bit;
      }
      os_.deliver(at, row);
      words_ += (row.size() + 1) / 2;
    }
  }
}

// A pass of the loop takes 10 clocks, and the Blitter from 4 to 8 for a word.
void Surface::charge() const { os_.set_d(1, std::min<std::uint32_t>(words_ / 2, UINT16_MAX)); }

}  // namespace latchtrace::a500
