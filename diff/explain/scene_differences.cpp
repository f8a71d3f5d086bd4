#include "diff/explain/scene_differences.hpp"

#include <fmt/core.h>

#include "diff/blit_channel.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/value_chain.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

using Difference = std::optional<SceneDifference>;

constexpr std::uint32_t picture_width = 320;
constexpr std::uint32_t cell_size = 8;         // of a character, in pixels and in bytes
constexpr std::uint32_t playfield_reach = 40;  // pixels; scrolling and fetch widths are not undone

constexpr Layer laid_out_as_seen[] = {Layer::Bitplane, Layer::Screen, Layer::Colours,
                                      Layer::Bitmap};

Address address_in(const Displayed& area, std::uint32_t row, std::uint32_t column) {
  return area.address + row * area.stride + column;
}

// The latest area of its kind that the scene has.
const Scene::Area* area_of(const Scene& scene, Layer layer, std::uint32_t number) {
  const auto& areas = scene.areas();
  const auto found = std::find_if(areas.rbegin(), areas.rend(), [&](const Scene::Area& area) {
    return area.memory.layer == layer && area.memory.number == number;
  });
  return found == areas.rend() ? nullptr : &*found;
}

// The bits that differ between two rectangles of memory.
struct BitChanges {
  unsigned count = 0;
  std::uint32_t row = 0;  // of the first
  std::uint32_t column = 0;
  bool is_set_in_b = false;
  Both<Address> address{};

  [[nodiscard]] std::string text(std::string_view owner, std::string_view unit) const {
    const std::string what = count > 1     ? fmt::format("differs in {} {}s, first", count, unit)
                             : is_set_in_b ? fmt::format("has one more {}", unit)
                                           : fmt::format("lacks one {}", unit);
    return fmt::format("{} {} in its row {}, column {}", owner, what, row, column);
  }
};

class SceneComparer {
 public:
  SceneComparer(RunPair& runs, const Both<Scene>& scenes)
      : runs_(runs), scenes_(scenes), hardware_(collision_hardware(runs.machine())) {}

  Difference in_registers(std::uint32_t objects) {
    for (const Control& control : hardware_.controls) {
      if ((control.objects & objects) == 0) continue;
      const Both<const Scene::RegisterWrite*> writes{scenes_.a.last_write(control.address),
                                                     scenes_.b.last_write(control.address)};
      const Both<std::uint32_t> values{writes.a != nullptr ? writes.a->value : 0U,
                                       writes.b != nullptr ? writes.b->value : 0U};
      if (((values.a ^ values.b) & control.bits) == 0) continue;
      const Side side = writes.b != nullptr ? Side::B : Side::A;
      return SceneDifference{{side, register_change(control, values[side], values[other(side)]),
                              point_of(side, *writes[side]), Cause::Kind::Hardware},
                             chain_to_writes(writes)};
    }
    return {};
  }

  Difference in_sprite(unsigned number) {
    const Both<const Scene::Area*> areas{area_of(scenes_.a, Layer::Sprite, number),
                                         area_of(scenes_.b, Layer::Sprite, number)};
    const std::string sprite = fmt::format("sprite {}", number);
    if (areas.a == nullptr && areas.b == nullptr) return {};
    if (areas.a == nullptr || areas.b == nullptr) {
      return SceneDifference{{areas.a == nullptr ? Side::A : Side::B,
                              sprite + " is not shown in that frame",
                              {},
                              Cause::Kind::Hardware}};
    }
    if (const unsigned size = hardware_.sprite_header_size; size != 0) {
      const Both<Datum> headers =
          data_at({areas.a->memory.address - size, areas.b->memory.address - size}, size);
      if (headers.a.value != headers.b.value) {
        return in_memory(
            fmt::format("{} is placed elsewhere: its control words are {}, not {}", sprite,
                        hex_of(headers.b.value, size), hex_of(headers.a.value, size)),
            headers);
      }
    }
    const BitChanges pixels = changes({areas.a->memory, areas.b->memory}, hardware_.sprite_planes);
    if (pixels.count == 0) return {};
    return in_memory(pixels.text(sprite, "pixel"), data_at(pixels.address, 1));
  }

  Difference in_playfield(Side side, const LatchSet& hit) {
    std::optional<NearbyChange> nearest;
    for (const Scene::Area& area : scenes_[side].areas()) {
      const Layer layer = area.memory.layer;
      const Scene::Area* twin = area_of(scenes_[other(side)], layer, area.memory.number);
      if (std::ranges::count(laid_out_as_seen, layer) == 0 || twin == nullptr) continue;
      if (&area != area_of(scenes_[side], layer, area.memory.number)) continue;
      find_nearest_change(
          side == Side::A ? Both<Scene::Area>{area, *twin} : Both<Scene::Area>{*twin, area}, side,
          hit, nearest);
    }
    if (nearest) return in_memory(playfield_change(*nearest), nearest->data);
    return in_earlier_blits();
  }

  Difference in_blit_sources(const Both<Blit>& blits) {
    for (const BlitChannel channel : blit_sources) {
      const Both<Displayed> areas{source_of(blits.a, channel), source_of(blits.b, channel)};
      const BitChanges bits = changes(areas, 1);
      if (bits.count == 0) continue;
      const std::string source =
          fmt::format("the Blitter's source {} ({})", "ABC"[static_cast<int>(channel)],
                      name_of_address(runs_.history.b.header(), areas.b.address));
      return in_memory(bits.text(source, "bit"), data_at(bits.address, 1));
    }
    return in_earlier_blits();
  }

 private:
  struct NearbyChange {
    std::uint32_t distance;
    Layer layer;
    std::uint32_t number;  // of the bitplane or the character
    Both<Datum> data;
  };

  [[nodiscard]] Both<Datum> data_at(Both<Address> address, unsigned size) const {
    return {scenes_.a.datum(address.a, size), scenes_.b.datum(address.b, size)};
  }

  SceneDifference in_memory(std::string what, const Both<Datum>& data) {
    return {{Side::B, std::move(what), {}, Cause::Kind::Hardware},
            chain_to_memory(runs_, data, {scenes_.a.step(), scenes_.b.step()})};
  }

  [[nodiscard]] std::string register_change(const Control& control, std::uint32_t value,
                                            std::uint32_t other_value) const {
    const Machine& machine = runs_.machine();
    const std::string change = fmt::format(
        "{} is {}, not {}", register_text(machine, control.address),
        hex_of(value, machine.chip_register_size), hex_of(other_value, machine.chip_register_size));
    if (control.role != Control::Role::Switch) {
      return fmt::format("{} differs: {}", control.meaning, change);
    }
    return fmt::format("{}: {}", (value & control.bits) != 0 ? control.when_set : control.meaning,
                       change);
  }

  Point point_of(Side side, const Scene::RegisterWrite& write) {
    History& history = runs_.history[side];
    if (!write.by_copper) return history.point(write.at);
    return point_at(history.header(), history.frame(write.at.frame()), *write.by_copper);
  }

  std::vector<Cause> chain_to_writes(const Both<const Scene::RegisterWrite*>& writes) {
    if (writes.a == nullptr || writes.b == nullptr) return {};
    const Both<Moment> steps{writes.a->at, writes.b->at};
    if (writes.a->by_copper && writes.b->by_copper) {
      return chain_to_memory(
          runs_, {copper_operand(*writes.a->by_copper), copper_operand(*writes.b->by_copper)},
          steps);
    }
    if (writes.a->by_copper || writes.b->by_copper) return {};
    return chain_to_instruction(runs_, steps);
  }

  // A pixel counts as set if it is in any plane.
  [[nodiscard]] BitChanges changes(const Both<Displayed>& areas, unsigned planes) const {
    BitChanges found;
    const std::uint32_t width = std::min(areas.a.width, areas.b.width) / planes;
    for (std::uint32_t row = 0; row < std::min(areas.a.rows, areas.b.rows); ++row) {
      for (std::uint32_t column = 0; column < width; ++column) {
        Both<std::uint8_t> pixels{};
        Both<Address> changed{};
        for (unsigned plane = 0; plane < planes; ++plane) {
          const Both<Datum> data = data_at({address_in(areas.a, row, plane * width + column),
                                            address_in(areas.b, row, plane * width + column)},
                                           1);
          pixels.a |= data.a.value;
          pixels.b |= data.b.value;
          if (data.a.value != data.b.value) changed = {data.a.address, data.b.address};
        }
        const std::uint8_t difference = pixels.a ^ pixels.b;
        if (difference != 0 && found.count == 0) {
          found = {0, row, 8 * column + std::countl_zero(difference),
                   (pixels.b & std::bit_floor(difference)) != 0, changed};
        }
        found.count += std::popcount(difference);
      }
    }
    return found;
  }

  void find_nearest_change(const Both<Scene::Area>& areas, Side side, const LatchSet& hit,
                           std::optional<NearbyChange>& nearest) const {
    const Displayed& area = areas[side].memory;
    const std::uint32_t lines_per_row = area.layer == Layer::Bitplane ? 1 : cell_size;
    const std::uint32_t row = (hit.line - areas[side].first_line) / lines_per_row;
    if (row >= area.rows) return;
    for (std::uint32_t column = 0; column < area.width; ++column) {
      const std::uint32_t x =
          hardware_.left_edge + (2 * column + 1) * picture_width / area.width / 2;
      const std::uint32_t distance = std::max(x, hit.x) - std::min(x, hit.x);
      if (distance >= (nearest ? nearest->distance : playfield_reach)) continue;
      NearbyChange change{distance, area.layer, area.number,
                          data_at({address_in(areas.a.memory, row, column),
                                   address_in(areas.b.memory, row, column)},
                                  1)};
      if (area.layer == Layer::Screen && change.data.a.value == change.data.b.value) {
        look_into_character(change, (hit.line - areas[side].first_line) % cell_size);
      }
      if (change.data.a.value != change.data.b.value) nearest = change;
    }
  }

  void look_into_character(NearbyChange& change, std::uint32_t row) const {
    const Scene::Area* a = area_of(scenes_.a, Layer::Characters, 0);
    const Scene::Area* b = area_of(scenes_.b, Layer::Characters, 0);
    if (a == nullptr || b == nullptr || a->memory.rows == 0) return;
    change.layer = Layer::Characters;
    change.number = change.data.a.value % a->memory.rows;
    change.data = data_at(
        {address_in(a->memory, change.number, row), address_in(b->memory, change.number, row)}, 1);
  }

  [[nodiscard]] std::string playfield_change(const NearbyChange& change) const {
    const Both<std::uint32_t> value{change.data.a.value, change.data.b.value};
    if (change.layer == Layer::Screen || change.layer == Layer::Colours) {
      return fmt::format("the {} there is {}, not {}",
                         change.layer == Layer::Screen ? "screen code" : "colour",
                         hex_of(value.b, 1), hex_of(value.a, 1));
    }
    const std::string owner =
        change.layer == Layer::Characters ? fmt::format("character {}", change.number)
        : change.layer == Layer::Bitplane ? fmt::format("bitplane {}", change.number + 1)
                                          : "the bitmap";
    if (scenes_.b.bits_of(hardware_.multicolour) != 0) {
      constexpr std::uint32_t upper_bits = 0b10101010;
      if (((value.b << 1U) & ~value.b & value.a & upper_bits) != 0) {
        return owner + " is drawn there in the multicolour pair 01, which is background";
      }
    }
    return fmt::format("{} has the pixels {:08b} there, not {:08b}", owner, value.b, value.a);
  }

  [[nodiscard]] Difference in_earlier_blits() const {
    const auto& a = scenes_.a.blits();
    const auto& b = scenes_.b.blits();
    const auto [in_a, in_b] =
        std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(),
                      [](const Blit& x, const Blit& y) { return x.digest == y.digest; });
    if (in_a == a.rend() || in_b == b.rend()) return {};
    return SceneDifference{{Side::B,
                            fmt::format("an earlier blit drew something else at {}",
                                        name_of_address(runs_.history.b.header(), in_b->d)),
                            {},
                            Cause::Kind::Hardware}};
  }

  // No rows if the channel is off, or draws a line.
  static Displayed source_of(const Blit& blit, BlitChannel channel) {
    const ChannelSetup setup = setup_of(blit, channel);
    if (!setup.is_on || draws_line(blit)) return {};
    const std::uint32_t width = 2 * words_across(blit);
    const std::uint32_t rows = rows_down(blit);
    const std::int32_t stride = width + static_cast<std::int16_t>(setup.modulo);
    Address first = setup.start;
    if ((blit.control & blit_descends) != 0) first -= (rows - 1) * stride + width - 2;
    return {.address = first, .width = width, .rows = rows, .stride = stride};
  }

  RunPair& runs_;
  const Both<Scene>& scenes_;
  const CollisionHardware& hardware_;
};

}  // namespace

Difference difference_behind_hit(RunPair& runs, const Both<Scene>& scenes, Side side,
                                 const LatchSet& hit) {
  SceneComparer comparer(runs, scenes);
  if (Difference found = comparer.in_registers(hit.objects)) return found;
  for (unsigned sprite = 0; sprite < object::sprite_count; ++sprite) {
    if ((hit.objects >> sprite & 1U) == 0) continue;
    if (Difference found = comparer.in_sprite(sprite)) return found;
  }
  return (hit.objects & object::playfields) != 0 ? comparer.in_playfield(side, hit) : Difference{};
}

Difference difference_behind_blit(RunPair& runs, const Both<Scene>& scenes,
                                  const Both<Blit>& blits) {
  SceneComparer comparer(runs, scenes);
  if (Difference found = comparer.in_registers(object::blitter)) return found;
  return comparer.in_blit_sources(blits);
}

}  // namespace latchtrace
