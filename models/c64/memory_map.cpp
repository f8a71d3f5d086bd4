#include "models/c64/memory_map.hpp"

#include <bit>

#include "models/c64/processor_port.hpp"

namespace latchtrace::c64 {

namespace {

constexpr Address rom_low_address = 0x8000;
constexpr Address basic_address = 0xa000;
constexpr Address io_address = 0xd000;
constexpr Address kernal_address = 0xe000;

// The commonest pattern of real machines, and VICE's.
constexpr std::uint8_t power_on_byte(std::size_t address) {
  return ((address + 2) / 4 + address / 0x4000) % 2 != 0 ? 0xff : 0x00;
}

// Of an absent character ROM only the spaces are known. Any other glyph counts as solid.
constexpr std::uint8_t absent_glyph_byte(unsigned offset) {
  constexpr unsigned reversed = 0x400;
  return is_universal_glyph(offset) && (offset & reversed) == 0 ? 0x00 : 0xff;
}

// A picture's stand-in for a glyph. Multiplying by an odd number permutes the codes, so any one row
// tells a code from all others of its set. With these factors no glyph is in both sets.
constexpr std::uint8_t stand_in_glyph_byte(unsigned offset) {
  if (is_universal_glyph(offset)) return absent_glyph_byte(offset);
  constexpr unsigned space = 0x20;
  constexpr unsigned reversed = 0x80;
  const unsigned row = offset % 8;
  const unsigned code = offset / 8 % 0x100;
  const unsigned set = offset / 0x800;
  const auto bits =
      static_cast<std::uint8_t>((code ^ space) * (18 * row + 1 + set * (2 * row + 2)) % reversed);
  return std::rotl(bits, static_cast<int>(row)) ^ (code >= reversed ? 0xffU : 0U);
}

}  // namespace

MemoryMap::MemoryMap(const Roms& roms, std::unique_ptr<Cartridge> cartridge)
    : roms_(roms),
      characters_for_pictures_(roms.characters),
      characters_for_people_(roms.characters),
      cartridge_(std::move(cartridge)) {
  for (std::size_t address = 0; address < ram_size; ++address) {
    ram_[address] = power_on_byte(address);
  }
  if (!roms.absent && !roms.characters_are_stand_ins) return;
  for (unsigned offset = 0; offset < roms_.characters.size(); ++offset) {
    characters_for_pictures_[offset] = stand_in_glyph_byte(offset);
    if (!roms.absent) continue;
    roms_.characters[offset] = absent_glyph_byte(offset);
    if (is_universal_glyph(offset)) characters_for_people_[offset] = absent_glyph_byte(offset);
  }
}

bool MemoryMap::is_ultimax() const {
  return cartridge_ && cartridge_->lines() == Cartridge::Lines{.game = true, .exrom = false};
}

inline void MemoryMap::map(Address address, std::size_t size, Bank bank,
                           const std::uint8_t* bytes) {
  for (std::size_t offset = 0; offset < size; offset += page_size) {
    const std::size_t page = (address + offset) / page_size;
    banks_[page] = bank;
    plain_pages_[page] = pages_[page] = bytes != nullptr ? bytes + offset : nullptr;
  }
}

inline void MemoryMap::map_rom(Address address, Bank bank, ByteView rom) {
  map(address, rom.size(), bank, roms_.absent && bank != Bank::Cartridge ? nullptr : rom.data());
}

void MemoryMap::select(std::uint8_t port_lines) {
  map(0, ram_size, Bank::Ram, ram_.data());
  diverting_blocks_ = 0;
  if (is_ultimax()) return map_ultimax();

  const bool low = (port_lines & ProcessorPort::LoRam) != 0;
  const bool high = (port_lines & ProcessorPort::HiRam) != 0;
  const Cartridge::Lines lines = cartridge_ ? cartridge_->lines() : Cartridge::Lines{};
  if (low && high && lines.exrom) map_rom(rom_low_address, Bank::Cartridge, cartridge_->rom_low());
  if (high && lines.game) map_rom(basic_address, Bank::Cartridge, cartridge_->rom_high());
  if (low && high && !lines.game) map_rom(basic_address, Bank::Basic, roms_.basic);
  if (high) map_rom(kernal_address, Bank::Kernal, roms_.kernal);
  if (high && roms_.kernal_is_stand_in) plain_pages_[kernal_address / page_size] = nullptr;
  if ((port_lines & ProcessorPort::CharEn) == 0) {
    if (high || (low && !lines.game)) map_rom(io_address, Bank::Characters, roms_.characters);
  } else if (low || high) {
    map(io_address, page_size, Bank::Io, nullptr);
    diverting_blocks_ = std::uint64_t{0xf} << (io_address / block_size);
  }
}

// Only the first 4 KB of RAM remain.
void MemoryMap::map_ultimax() {
  map(page_size, ram_size - page_size, Bank::Open, nullptr);
  map_rom(rom_low_address, Bank::Cartridge, cartridge_->rom_low());
  map(io_address, page_size, Bank::Io, nullptr);
  map_rom(kernal_address, Bank::Cartridge, cartridge_->rom_high());
  diverting_blocks_ = ~std::uint64_t{0} << (page_size / block_size);
}

VideoMemory MemoryMap::video_memory(Address bank) const {
  VideoMemory memory{.bank = bank, .colours = colours_.data()};
  for (unsigned page = 0; page < memory.pages.size(); ++page) {
    memory.pages[page] = &ram_[bank + page * page_size];
  }
  if (is_ultimax()) {
    memory.pages.back() = &cartridge_->rom_high()[page_size];
  } else if ((bank & VideoMemory::size) == 0) {
    memory.rom_page = 1;
    memory.pages[memory.rom_page] = roms_.characters.data();
    memory.rom_is_stand_in = roms_.absent || roms_.characters_are_stand_ins;
    memory.rom_for_pictures = characters_for_pictures_.data();
    memory.rom_for_people = characters_for_people_.data();
  }
  return memory;
}

}  // namespace latchtrace::c64
