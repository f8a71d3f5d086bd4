// What Denise makes a pixel of.

#include <fmt/core.h>

#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/leads/picture.hpp"
#include "diff/explain/registers.hpp"

namespace latchtrace {

namespace {

constexpr unsigned most_planes = 6;
constexpr int word_pixels = 16;
constexpr std::uint16_t hires_bit = 0x8000, plane_count_bits = 0x7000, hold_and_modify = 0x0800;
constexpr std::uint16_t dual_playfield = 0x0400, second_in_front = 0x40, fetch_bits = 0xfc;
constexpr unsigned first_sprite_ink = 16;
constexpr Cycle first_sprite_slot = 0x15;

// The plane, from 1, that each slot of a fetch unit serves.
constexpr std::array<unsigned, 8> lores_slots{0, 4, 6, 2, 0, 3, 5, 1};
constexpr std::array<unsigned, 8> hires_slots{4, 2, 3, 1, 4, 2, 3, 1};

// One bit of a word that DMA fetched.
struct FetchedBit {
  DmaAccess word;
  unsigned bit = 0;

  [[nodiscard]] unsigned value() const { return word.value >> bit & 1U; }
  [[nodiscard]] Address byte() const { return word.address + (bit < 8 ? 1 : 0); }
};

using PlaneBits = std::array<std::optional<FetchedBit>, most_planes>;

// What DMA has given one sprite in this frame, up to the pixel's line.
struct SpriteFetches {
  std::vector<std::array<DmaAccess, 2>> controls;
  std::optional<std::array<DmaAccess, 2>> row;
};

class DenisePixel {
 public:
  DenisePixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when)
      : finder_(finder),
        pixel_(pixel),
        when_(when),
        line_start_(pixel.start_of(finder.machine(), static_cast<int>(pixel.line))),
        slot_(finder.machine().clocks_per_column),
        planes_{plane_bits(Side::A), plane_bits(Side::B)} {}

  void compare() {
    const Both<bool> is_open{is_in_window(Side::A), is_in_window(Side::B)};
    if (is_open.a != is_open.b) {
      compare(amiga::diwstrt, 0xffff, "the start of the display window");
      compare(amiga::diwstop, 0xffff, "the end of the display window");
      return;
    }
    if (!is_open.b) {
      compare_colour(0);
      return;
    }
    const bool sprite_is_in_both = compare_sprites();
    const unsigned bits = bits_of(Side::B);
    if (bits_of(Side::A) != bits) return compare_planes();
    const bool is_dual = (value(Side::B, amiga::bplcon0) & dual_playfield) != 0;
    if (bits != 0 && compare(amiga::bplcon0, hold_and_modify | dual_playfield, "the display mode"))
      return;
    if (bits != 0 && (is_dual || sprite_is_in_both))
      compare(amiga::bplcon2, 0x7f, "the priorities");
    if (!sprite_is_in_both || bits != 0) compare_colour(colour_of(bits));
    // Sprites do not show in a line without bitplanes.
    if (finder_.count() == 0 && pixel_.objects.a != pixel_.objects.b) compare_fetching();
  }

 private:
  bool compare(Address address, std::uint16_t mask, std::string what) {
    return finder_.compare(finder_.chip(address, mask, when_, std::move(what)), pixel_.path);
  }
  bool compare_colour(unsigned number) {
    return compare(amiga::color + 2 * number, 0x0fff, fmt::format("colour {}", number));
  }
  bool compare_dma(std::uint16_t bit, std::string_view what, Both<Cycle> when) {
    return finder_.compare(finder_.chip(amiga::dmacon, amiga::master_dma, when, "all DMA"),
                           pixel_.path) ||
           finder_.compare(finder_.chip(amiga::dmacon, bit, when, std::string(what)), pixel_.path);
  }
  std::uint16_t value(Side side, Address address) {
    return finder_.register_value(side, address, when_[side]);
  }

  // The ninth bit of the last line is the opposite of its eighth.
  bool is_in_window(Side side) {
    const unsigned start = value(side, amiga::diwstrt);
    const unsigned stop = value(side, amiga::diwstop);
    const unsigned counter = pixel_.x + 1;
    const unsigned last_line = stop >> 8U | ((stop & 0x8000U) != 0 ? 0 : 0x100);
    const bool in_lines = (pixel_.line >= start >> 8U && pixel_.line < last_line) ||
                          !pixel_.fetches(side, "bitplane", line_start_[side], when_[side]).empty();
    return in_lines && counter >= (start & 0xffU) && counter < ((stop & 0xffU) | 0x100U);
  }

  // The fetch of plane 1 hands over all planes' words, which then wait for their scroll positions.
  PlaneBits plane_bits(Side side) {
    const bool is_hires = (value(side, amiga::bplcon0) & hires_bit) != 0;
    const int width = is_hires ? word_pixels / 2 : word_pixels;
    const unsigned scroll = value(side, amiga::bplcon1);
    const Cycle first_slot = value(side, amiga::ddfstrt) & fetch_bits;
    std::array<std::optional<DmaAccess>, most_planes> held;
    PlaneBits bits;
    for (const DmaAccess& fetch :
         pixel_.fetches(side, "bitplane", line_start_[side], when_[side])) {
      const Cycle column = (fetch.at - line_start_[side]) / slot_;
      const unsigned number = (is_hires ? hires_slots : lores_slots).at((column - first_slot) & 7);
      if (number != 0) held.at(number - 1) = fetch;
      for (unsigned plane = 0; number == 1 && plane < most_planes; ++plane) {
        const int ready = 2 * static_cast<int>(column) + 2;
        const int delay = static_cast<int>(scroll >> (4 * (plane % 2)) & 15U);
        const int across = pixel_.x - (ready + ((delay - ready) & (width - 1)));
        if (!held.at(plane) || across < 0 || across >= width) continue;
        const unsigned from_left = is_hires ? 2 * across + pixel_.half : across;
        bits.at(plane) = {*held.at(plane), word_pixels - 1 - from_left};
      }
    }
    return bits;
  }

  [[nodiscard]] unsigned bit_of(Side side, unsigned plane) const {
    const std::optional<FetchedBit>& bit = planes_[side].at(plane);
    return bit ? bit->value() : 0;
  }

  [[nodiscard]] unsigned bits_of(Side side) const {
    unsigned bits = 0;
    for (unsigned plane = 0; plane < most_planes; ++plane) bits |= bit_of(side, plane) << plane;
    return bits;
  }

  unsigned colour_of(unsigned bits) {
    const unsigned mode = value(Side::B, amiga::bplcon0);
    if ((mode & dual_playfield) == 0) return bits & ((mode & hold_and_modify) != 0 ? 15U : 31U);
    const auto gather = [](unsigned odd) {
      return (odd & 1U) | (odd >> 1U & 2U) | (odd >> 2U & 4U);
    };
    const unsigned first = gather(bits);
    const unsigned second = gather(bits >> 1U);
    const bool second_shows =
        second != 0 && (first == 0 || (value(Side::B, amiga::bplcon2) & second_in_front) != 0);
    return second_shows ? 8 + second : first;
  }

  bool compare_fetching() {
    bool differs = compare_dma(amiga::bitplane_dma, "the bitplanes' DMA", when_);
    differs |= compare(amiga::bplcon0, hires_bit | plane_count_bits, "the number of bitplanes");
    differs |= compare(amiga::ddfstrt, fetch_bits, "the start of the bitplane fetch");
    return compare(amiga::ddfstop, fetch_bits, "the end of the bitplane fetch") || differs;
  }

  void compare_planes() {
    for (unsigned plane = 0; plane < most_planes; ++plane) {
      if (bit_of(Side::A, plane) == bit_of(Side::B, plane)) continue;
      const auto& a = planes_.a.at(plane);
      const auto& b = planes_.b.at(plane);
      const std::string name = fmt::format("bitplane {}", plane + 1);
      if (!a || !b || a->bit != b->bit) {
        if (!compare(amiga::bplcon1, 15U << (4 * (plane % 2)), "the scroll of " + name))
          compare_fetching();
        continue;
      }
      const Both<Cycle> fetched{a->word.at, b->word.at};
      std::vector<ChipInput> pointers = {
          finder_.chip(amiga::bplmod + 2 * (plane % 2), amiga::modulo_bits, fetched,
                       name + "'s modulo"),
          finder_.chip(amiga::diwstrt, 0xff00, fetched, "the first line of the display window"),
          finder_.chip(amiga::ddfstrt, fetch_bits, fetched, "the start of the bitplane fetch"),
          finder_.chip(amiga::ddfstop, fetch_bits, fetched, "the end of the bitplane fetch"),
          finder_.pointer(amiga::bplpt + 4 * plane, fetched, name + "'s pointer")};
      finder_.compare_fetched(byte_of({*a, *b}, name), pointers, pixel_.path);
    }
  }

  static ChipInput byte_of(const Both<FetchedBit>& bits, std::string what) {
    const auto byte = [](const FetchedBit& bit) {
      return static_cast<std::uint16_t>(bit.word.value >> (bit.bit & 8U) & 0xffU);
    };
    return {Space::Memory,
            {bits.a.byte(), bits.b.byte()},
            static_cast<std::uint16_t>(1U << (bits.b.bit % 8)),
            {bits.a.word.at, bits.b.word.at},
            {byte(bits.a), byte(bits.b)},
            std::move(what)};
  }

  // Control words come first, and again in the line in which the sprite stops.
  [[nodiscard]] SpriteFetches fetches_of(Side side, unsigned sprite) const {
    SpriteFetches found;
    std::optional<unsigned> stop;
    for (unsigned line = 0; line <= pixel_.line; ++line) {
      const Cycle slot = pixel_.start_of(finder_.machine(), static_cast<int>(line))[side] +
                         (first_sprite_slot + 4 * sprite) * slot_;
      const std::vector<DmaAccess> words = pixel_.fetches(side, "sprite", slot, slot + 3 * slot_);
      if (words.size() != 2) continue;
      if (stop.value_or(line) == line) {
        found.controls.push_back({words[0], words[1]});
        stop = words[1].value >> 8U | (words[1].value & 2U) << 7U;
      } else if (line == pixel_.line) {
        found.row = {words[0], words[1]};
      }
    }
    return found;
  }

  // Returns whether both runs have the same sprite here.
  bool compare_sprites() {
    for (unsigned sprite = 0; sprite < object::sprite_count; ++sprite) {
      const Both<bool> is_here{(pixel_.objects.a >> sprite & 1U) != 0,
                               (pixel_.objects.b >> sprite & 1U) != 0};
      if (!is_here.a && !is_here.b) continue;
      const std::size_t known = finder_.count();
      const std::optional<unsigned> own = compare_sprite(sprite);
      if (!is_here.a || !is_here.b) continue;
      if (finder_.count() == known) compare_sprite_colour(sprite, own);
      return true;
    }
    return false;
  }

  // The odd sprite's attach bit joins a pair into one sprite of 15 colours.
  void compare_sprite_colour(unsigned sprite, std::optional<unsigned> own) {
    constexpr std::uint16_t attach = 0x80;
    const SpriteFetches odd = fetches_of(Side::B, sprite | 1U);
    const std::uint16_t control = odd.controls.empty()
                                      ? value(Side::B, amiga::sprpos + 8 * (sprite | 1U) + 2)
                                      : odd.controls.back()[1].value;
    if ((control & attach) != 0) {
      const std::optional<unsigned> twin = sprite % 2 == 0 ? compare_sprite(sprite + 1) : 0;
      if (own && twin) {
        compare_colour(first_sprite_ink + (sprite % 2 == 0 ? 4 * *twin + *own : 4 * *own));
        return;
      }
    } else if (own && compare_colour(first_sprite_ink + sprite / 2 * 4 + *own)) {
      return;
    }
    if (finder_.count() == 0 && sprite % 2 == 0) compare_sprite(sprite + 1);
    for (unsigned ink = 1; !own && ink < 4; ++ink)
      compare_colour(first_sprite_ink + sprite / 2 * 4 + ink);
  }

  // Returns the value of its pixel, if that is the same in both runs and is known.
  std::optional<unsigned> compare_sprite(unsigned sprite) {
    const std::string name = fmt::format("sprite {}", sprite);
    if (compare_written_sprite(sprite, name)) return std::nullopt;
    const Both<SpriteFetches> fetches{fetches_of(Side::A, sprite), fetches_of(Side::B, sprite)};
    const std::size_t uses = std::min(fetches.a.controls.size(), fetches.b.controls.size());
    if (uses == 0 || (!fetches.a.row && !fetches.b.row)) {
      const Side shown = fetches.a.controls.empty() ? Side::B : Side::A;
      const auto& controls = fetches[shown].controls;
      compare_dma(amiga::sprite_dma, "the sprites' DMA",
                  later_by(when_, controls.empty() ? 0 : controls.front()[0].at - when_[shown]));
      return std::nullopt;
    }
    const auto pointer = [&](Both<Cycle> when) {
      return std::vector{finder_.pointer(amiga::sprpt + 4 * sprite, when, name + "'s pointer")};
    };
    const auto& [a, b] = std::tie(fetches.a.controls[uses - 1], fetches.b.controls[uses - 1]);
    for (const unsigned word : {0, 1}) {
      const unsigned differing = a.at(word).value ^ b.at(word).value;
      if (differing == 0) continue;
      const unsigned bit = std::bit_width(differing) - 1;
      const std::string_view part =
          bit >= 8 ? (word == 0 ? "first line" : "last line") : (word == 0 ? "x" : "control byte");
      const ChipInput control =
          byte_of({{a.at(word), bit}, {b.at(word), bit}}, fmt::format("{}'s {}", name, part));
      finder_.compare_fetched(control, pointer(control.when), pixel_.path);
      return std::nullopt;
    }
    if (!fetches.a.row || !fetches.b.row) {
      compare_dma(amiga::sprite_dma, "the sprites' DMA", line_start_);
      return std::nullopt;
    }
    const int across = pixel_.x - static_cast<int>((b[0].value & 0xffU) << 1U | (b[1].value & 1U));
    if (across < 0 || across >= word_pixels) return 0;
    unsigned ink = 0;
    for (const unsigned word : {0, 1}) {
      const unsigned bit = word_pixels - 1 - across;
      const Both<FetchedBit> bits{{fetches.a.row->at(word), bit}, {fetches.b.row->at(word), bit}};
      const ChipInput data = byte_of(bits, "a row of " + name);
      if (data.differs() && finder_.compare_fetched(data, pointer(data.when), pixel_.path))
        return std::nullopt;
      ink |= bits.b.value() << word;
    }
    return ink;
  }

  // The CPU or the Copper may place and fill a sprite themselves.
  bool compare_written_sprite(unsigned sprite, const std::string& name) {
    constexpr std::array<std::string_view, 4> parts{"position", "control word", "data", "data"};
    bool differs = false;
    for (unsigned word = 0; word < parts.size(); ++word) {
      const Address address = amiga::sprpos + 8 * sprite + 2 * word;
      const auto is_written = [&](Side side) {
        return finder_.writes(side)
            .last(byte_at(address, Space::Chip), when_[side], {},
                  when_[side] - finder_.machine().frame_clocks())
            .has_value();
      };
      if (is_written(Side::A) || is_written(Side::B))
        differs |= compare(address, 0xffff, fmt::format("{}'s {}", name, parts.at(word)));
    }
    return differs;
  }

  LeadFinder& finder_;
  const BeamPixel& pixel_;
  Both<Cycle> when_;
  Both<Cycle> line_start_;
  Cycle slot_;  // in clocks
  Both<PlaneBits> planes_;
};

}  // namespace

// A write in column c shows from x = 2c - 1 on.
Both<Cycle> time_of_a500_pixel(const Machine& machine, const BeamPixel& pixel) {
  return later_by(pixel.start_of(machine, static_cast<int>(pixel.line)),
                  ((pixel.x + 1) / 2 + 1) * Cycle{machine.clocks_per_column});
}

void compare_a500_pixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when) {
  DenisePixel(finder, pixel, when).compare();
}

}  // namespace latchtrace
