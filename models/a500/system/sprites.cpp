// graphics.library's simple sprites, which the list in COP1LC shows.

#include <bit>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace simple_sprite {
enum : Address { Image = 0, Height = 4, X = 6, Y = 8, Number = 10 };
}
constexpr unsigned sprite_channels = 8;

// After its wait, that list has two moves for each.
void point_to_sprite(System& os, unsigned number, Address image) {
  const Address moves =
      os.longword(os.graphics + graphics_base::CopperStart) + 4 + 8 * (number % sprite_channels);
  os.put_word(moves + 2, image >> 16U);
  os.put_word(moves + 6, image);
}

std::uint32_t claim_sprite(System& os) {
  const std::uint8_t taken = os.byte(os.graphics + graphics_base::SpritesTaken);
  const unsigned number = os.signed_d(0) < 0 ? std::countr_one(taken) : os.signed_d(0);
  const bool is_free = number < sprite_channels && (taken >> number & 1U) == 0;
  if (is_free) os.put_byte(os.graphics + graphics_base::SpritesTaken, taken | 1U << number);
  os.put_word(os.a(0) + simple_sprite::Number, is_free ? number : UINT16_MAX);
  return is_free ? number : ~0U;
}

void free_sprite(System& os) {
  const unsigned number = os.d(0) & 0xffffU;
  if (number >= sprite_channels) return;
  const Address taken = os.graphics + graphics_base::SpritesTaken;
  os.put_byte(taken, os.byte(taken) & ~(1U << number));
  hide_sprite(os, number);
}

// a1 is the sprite, and a0 its ViewPort.
void update_sprite(System& os) {
  const Address at = os.a(1);
  const Address image = os.longword(at + simple_sprite::Image);
  if (image == 0) return;
  show_sprite(os, os.word(at + simple_sprite::Number), image, os.word(at + simple_sprite::Height),
              sprite_place(os, os.a(0), os.signed_word(at + simple_sprite::X),
                           os.signed_word(at + simple_sprite::Y)));
}

void change_sprite(System& os) {
  os.put_longword(os.a(1) + simple_sprite::Image, os.a(2));
  update_sprite(os);
}

void move_sprite(System& os) {
  os.put_word(os.a(1) + simple_sprite::X, os.d(0));
  os.put_word(os.a(1) + simple_sprite::Y, os.d(1));
  update_sprite(os);
}

constexpr Function sprite_table[] = {
    {"GetSprite", gives<claim_sprite>},
    {"FreeSprite", free_sprite},
    {"ChangeSprite", change_sprite},
    {"MoveSprite", move_sprite},
};

}  // namespace

std::span<const Function> sprite_functions() { return sprite_table; }

// A sprite begins a pixel after the place in its control words.
SpritePlace sprite_place(const System& os, Address port, int x, int y) {
  if (port != 0) {
    const bool is_hires = (os.word(port + view_port::Modes) & view_mode::Hires) != 0;
    x = (x + os.signed_word(port + view_port::Left)) / (is_hires ? 2 : 1);
    y += os.signed_word(port + view_port::Top);
  }
  const Address shown = os.longword(os.graphics + graphics_base::ActiveView);
  const bool is_placed = shown != 0 && shown != os.blank_view;
  return {x + (is_placed ? os.signed_word(shown + view::Left) : standard_left) - 1,
          y + (is_placed ? os.signed_word(shown + view::Top) : standard_top)};
}

void show_sprite(System& os, unsigned number, Address image, unsigned height, SpritePlace place) {
  constexpr std::uint8_t attached = 0x80;
  const auto x = static_cast<unsigned>(place.x);
  const auto top = static_cast<unsigned>(place.y);
  const unsigned bottom = top + height;
  const unsigned high_bits = (top >> 8U & 1U) << 2U | (bottom >> 8U & 1U) << 1U | (x & 1U);
  os.deliver(image,
             std::array{static_cast<std::uint8_t>(top), static_cast<std::uint8_t>(x / 2),
                        static_cast<std::uint8_t>(bottom),
                        static_cast<std::uint8_t>((os.byte(image + 3) & attached) | high_bits)});
  point_to_sprite(os, number, image);
}

void hide_sprite(System& os, unsigned number) { point_to_sprite(os, number, os.no_sprite); }

}  // namespace latchtrace::a500
