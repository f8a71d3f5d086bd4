#include "diff/exact/follow/inheritance.hpp"

#include <algorithm>

#include "diff/explain/registers.hpp"
#include "models/c64/system/kernal.hpp"

namespace latchtrace::exact {

namespace {

using c64::Bank;

constexpr std::size_t address_space = 0x10000;
constexpr AddressRange boot_screen{0x0400, 0x07e7};

}  // namespace

Inheritance::Inheritance(c64::C64& machine, std::span<const Segment> loaded)
    : machine_(machine), cells_(3 * address_space), written_(address_space) {
  for (const Segment& segment : loaded) {
    for (Address offset = 0; offset < segment.size; ++offset)
      cells_[(segment.address + offset) % address_space].state = State::Set;
  }
}

std::size_t Inheritance::read_index(Address address) const {
  address %= address_space;
  const Bank bank = machine_.bank_at(address);
  if (bank == Bank::Ram) return address;
  return (bank == Bank::Io ? 1 : 2) * address_space + address;
}

Inherited Inheritance::nature_of(Address address) const {
  if (machine_.bank_at(address) != Bank::Ram)
    return vic::colour_ram.contains(address) ? Inherited::Screen : Inherited::Firmware;
  if (c64::kernal::jiffy_clock.contains(address)) return Inherited::JiffyClock;
  if (state_of(address) == State::Untraced) return Inherited::Untraced;
  return boot_screen.contains(address) ? Inherited::Screen : Inherited::Ram;
}

void Inheritance::note_write(Access write, State state, std::optional<std::uint8_t> hidden_writer) {
  const Address address = write.address();
  const bool is_io = machine_.bank_at(address) == Bank::Io;
  cells_[(is_io ? address_space : 0) + address] = {state, hidden_writer};
  if (write.is_chip()) written_[address] = write.value();
}

void Inheritance::forget_ram() {
  std::fill_n(cells_.begin(), address_space, Cell{State::Untraced});
}

bool Inheritance::Area::is_near(const Area& other) const {
  constexpr int stride = 8;  // that a sprite may have moved since a latch was last read
  return x - stride < other.x + other.width && other.x - stride < x + width &&
         line - stride < other.line + other.height && other.line - stride < line + height;
}

// The program may have the chips banked out.
std::uint8_t Inheritance::chip_value(Address address) const {
  return machine_.bank_at(address) == Bank::Io ? machine_.peek(address)
                                               : written_[address].value_or(0);
}

Address Inheritance::video_address(Address offset) const {
  constexpr Address bank_size = 0x4000;
  return (~chip_value(vic::bank_port) & 3U) * bank_size + offset;
}

bool Inheritance::is_unsure_video(Address offset, unsigned size) const {
  const Address address = video_address(offset);
  const bool is_character_rom = (address & 0x7000U) == 0x1000;
  return !is_character_rom &&
         std::ranges::any_of(std::span(cells_).subspan(address, size),
                             [](const Cell& cell) { return cell.state != State::Set; });
}

bool Inheritance::has_inherited_shape(unsigned sprite) const {
  constexpr Address pointers_in_screen = 0x3f8;
  constexpr unsigned shape_size = 63;
  const Address pointer =
      (chip_value(vic::memory_layout) >> 4U) * 0x400 + pointers_in_screen + sprite;
  return is_unsure_video(pointer, 1) ||
         is_unsure_video(machine_.memory()[video_address(pointer)] * 64, shape_size);
}

Inheritance::Area Inheritance::area_of(unsigned sprite) const {
  const auto bit = [&](Address address) { return (chip_value(address) >> sprite) & 1; };
  return {.x = chip_value(vic::sprite_x + 2 * sprite) + 0x100 * bit(vic::sprite_x_high),
          .line = chip_value(vic::sprite_x + 2 * sprite + 1) + 1,
          .width = 24 << bit(vic::wide_sprites),
          .height = 21 << bit(vic::tall_sprites)};
}

bool Inheritance::has_inherited_foreground(Area area) const {
  constexpr int columns = 40;
  constexpr int rows = 25;

  const int left = area.x - 24 - (chip_value(vic::control2) & 7);
  const int top = area.line - 48 - (chip_value(vic::control1) & 7);
  const unsigned pointers = chip_value(vic::memory_layout);
  const auto is_inherited = [&](unsigned cell) {
    if ((chip_value(vic::control1) & vic::bitmap_mode) != 0)
      return is_unsure_video((pointers & 8U) * 0x400 + 8 * cell, 8);
    const Address code = (pointers >> 4U) * 0x400 + cell;
    return is_unsure_video(code, 1) ||
           is_unsure_video((pointers & 14U) * 0x400 + 8 * machine_.memory()[video_address(code)],
                           8);
  };
  for (int row = std::max(top, 0) / 8; row < rows && 8 * row < top + area.height; ++row) {
    for (int column = std::max(left, 0) / 8; column < columns && 8 * column < left + area.width;
         ++column) {
      if (is_inherited(row * columns + column)) return true;
    }
  }
  return false;
}

}  // namespace latchtrace::exact
