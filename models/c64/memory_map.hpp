#pragma once

#include "models/c64/c64.hpp"
#include "models/c64/cartridge.hpp"
#include "models/c64/vic/video_memory.hpp"

namespace latchtrace::c64 {

// RAM, the ROMs and the cartridge, and the PLA that decides which of them an address selects.
class MemoryMap {
 public:
  static constexpr std::size_t ram_size = 0x10000;
  static constexpr std::size_t colour_ram_size = 0x400;
  static constexpr unsigned page_size = 0x1000;
  static constexpr unsigned block_size = 0x400;

  MemoryMap(const Roms& roms, std::unique_ptr<Cartridge> cartridge);

  // Call when the 6510 port's lines or the cartridge's state have changed.
  void select(std::uint8_t port_lines);

  [[nodiscard]] Bank bank_at(std::uint16_t address) const { return banks_[address / page_size]; }
  // Null where a read finds a chip, nothing, or a ROM that is absent.
  [[nodiscard]] const std::uint8_t* page_at(std::uint16_t address) const {
    return pages_[address / page_size];
  }
  // The same, but also null in the page where a stand-in KERNAL lacks Commodore's tables.
  [[nodiscard]] const std::uint8_t* plain_page_at(std::uint16_t address) const {
    return plain_pages_[address / page_size];
  }
  // Otherwise a write goes to RAM, even under a ROM.
  [[nodiscard]] bool diverts_write(std::uint16_t address) const {
    return ((diverting_blocks_ >> (address / block_size)) & 1U) != 0;
  }
  [[nodiscard]] std::uint64_t diverting_blocks() const { return diverting_blocks_; }

  // `bank` is the address of the VIC-II's 16 KB.
  [[nodiscard]] VideoMemory video_memory(Address bank) const;

  [[nodiscard]] std::array<std::uint8_t, ram_size>& ram() { return ram_; }
  [[nodiscard]] const std::array<std::uint8_t, ram_size>& ram() const { return ram_; }
  [[nodiscard]] std::array<std::uint8_t, colour_ram_size>& colours() { return colours_; }
  [[nodiscard]] Roms& roms() { return roms_; }
  // Null if there is none.
  [[nodiscard]] Cartridge* cartridge() { return cartridge_.get(); }

 private:
  static constexpr std::size_t page_count = ram_size / page_size;

  [[nodiscard]] bool is_ultimax() const;
  void map(Address address, std::size_t size, Bank bank, const std::uint8_t* bytes);
  void map_rom(Address address, Bank bank, ByteView rom);
  void map_ultimax();

  std::array<const std::uint8_t*, page_count> pages_{};
  std::array<const std::uint8_t*, page_count> plain_pages_{};
  std::array<Bank, page_count> banks_{};
  std::uint64_t diverting_blocks_ = 0;
  std::array<std::uint8_t, ram_size> ram_{};
  std::array<std::uint8_t, colour_ram_size> colours_{};
  Roms roms_;
  decltype(Roms::characters) characters_for_pictures_;
  decltype(Roms::characters) characters_for_people_;
  std::unique_ptr<Cartridge> cartridge_;
};

}  // namespace latchtrace::c64
