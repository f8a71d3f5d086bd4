// layers.library, and the regions of graphics.library: each one rectangle, to which drawing is
// clipped.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/intuition.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t layer_info_size = 102;  // it begins with its first layer
constexpr std::uint32_t layer_with_port = Address{layer::Size} + rast_port::Size;

void put_rectangle(System& os, Address at, const Box& box) {
  for (const int value : {box.x, box.y, box.x + box.width - 1, box.y + box.height - 1})
    os.put_word(std::exchange(at, at + 2), value);
}

void clear_layer(System& os, Address at) {
  Surface surface(os, os.longword(os.longword(at + layer::RastPort) + rast_port::BitMap));
  surface.paint(Box::of_rectangle(os, at + layer::Bounds),
                [](unsigned, int, int, bool) { return false; });
}

std::uint32_t create_layer(System& os) {
  constexpr std::uint32_t has_super_bitmap = 4;
  if ((os.d(4) & has_super_bitmap) != 0) os.refuse("a layer with a bitmap of its own");
  return new_layer(os, os.a(0), os.a(1), Box::of_corners(os, 0));
}

std::uint32_t install_region(System& os) {
  const Address old = os.longword(os.a(0) + layer::Region);
  os.put_longword(os.a(0) + layer::Region, os.a(1));
  return old;
}

// Its one RegionRectangle lies behind it.
void set_region(System& os, const Box& box) {
  const Address at = os.a(0);
  os.put_bytes(at, Bytes(region::End));
  if (box.is_empty()) return;
  put_rectangle(os, at + region::Bounds, box);
  os.put_longword(at + region::First, at + region::Size);
  put_rectangle(os, at + region::OwnBounds, {0, 0, box.width, box.height});
}

std::uint32_t add_to_region(System& os) {
  if (!Box::of_region(os, os.a(0)).is_empty()) os.refuse("a region of several rectangles");
  set_region(os, Box::of_rectangle(os, os.a(1)));
  return 1;
}

void cut_region(System& os) {
  set_region(os, Box::of_region(os, os.a(0)).within(Box::of_rectangle(os, os.a(1))));
}

// No layer hides another or moves, so none needs locking.
constexpr Function layer_table[] = {
    {"NewLayerInfo", [](System& os) { os.give(os.new_structure(layer_info_size)); }},
    {"InitLayers", [](System& os) { os.put_bytes(os.a(0), Bytes(layer_info_size)); }},
    {"DisposeLayerInfo", [](System& os) { os.heap.release(os.a(0), layer_info_size); }},
    {"CreateUpfrontLayer", gives<create_layer>},
    {"CreateBehindLayer", gives<create_layer>},
    {"DeleteLayer",
     [](System& os) {
       delete_layer(os, os.a(1));
       os.give(1);
     }},
    {"InstallClipRegion", gives<install_region>},
    {"LockLayer"},
    {"UnlockLayer"},
    {"LockLayers"},
    {"UnlockLayers"},
    {"LockLayerInfo"},
    {"UnlockLayerInfo"},
};

constexpr Function region_table[] = {
    {"NewRegion", [](System& os) { os.give(os.new_structure(region::End)); }},
    {"DisposeRegion", [](System& os) { os.heap.release(os.a(0), region::End); }},
    {"ClearRegion", [](System& os) { set_region(os, {}); }},
    {"OrRectRegion", gives<add_to_region>},
    {"AndRectRegion", cut_region},
    {"LockLayerRom"},
    {"UnlockLayerRom"},
};

}  // namespace

std::span<const Function> layer_functions() { return layer_table; }
std::span<const Function> region_functions() { return region_table; }

Address new_layer(System& os, Address layers, Address map, Box box) {
  for (const Address other : os.chain(os.longword(layers), layer::Behind)) {
    if (!Box::of_rectangle(os, other + layer::Bounds).within(box).is_empty())
      os.refuse("windows or layers that overlap");
  }
  const Address at = os.new_structure(layer_with_port);
  const Address port = at + layer::Size;
  init_rast_port(os, port);
  os.put_longword(port + rast_port::Layer, at);
  os.put_longword(port + rast_port::BitMap, map);
  os.put_longword(at + layer::RastPort, port);
  put_rectangle(os, at + layer::Bounds, box);
  os.put_longword(at + layer::Layers, layers);
  os.put_longword(at + layer::Behind, os.longword(layers));
  os.put_longword(layers, at);
  clear_layer(os, at);
  return at;
}

void delete_layer(System& os, Address at) {
  if (!os.unchain(os.longword(at + layer::Layers), at, layer::Behind)) return;
  clear_layer(os, at);
  os.heap.release(at, layer_with_port);
}

}  // namespace latchtrace::a500
