#pragma once

// What the write-only registers of the VIC-II or of an Amiga's custom chips hold.

#include <array>

#include "analysis/frame_index.hpp"
#include "diff/explain/registers.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace {

// The bits of INTENA and INTREQ that share each of the 68000's levels.
inline constexpr std::uint32_t amiga_interrupts_by_level[] = {0,      0x0007, 0x0008, 0x0070,
                                                              0x0780, 0x1800, 0x2000, 0};

class WrittenRegisters {
 public:
  static constexpr Address raster_line = 0xd012;
  static constexpr Address vic_interrupt_mask = 0xd01a;
  static constexpr std::uint32_t interrupts_master = 0x4000;  // of INTENA

  // As the firmware leaves them at the entry.
  WrittenRegisters() {
    slot(vic::control1) = 0x9b;
    slot(raster_line) = 0x37;
    slot(amiga::dmacon) = 0x03f0;
    slot(amiga::intena) = 0x602c;
  }

  void note(const ChipWrite& write) {
    const Address target = write.chip_register;
    if (!vic_registers.contains(target) && !custom_registers.contains(target)) return;
    std::uint32_t& value = slot(target);
    if (target != amiga::dmacon && target != amiga::intena) {
      value = write.value;
    } else if ((write.value & amiga::set_bits) != 0) {
      value |= write.value & ~amiga::set_bits;
    } else {
      value &= ~write.value;
    }
  }

  [[nodiscard]] std::uint32_t operator[](Address chip_register) const {
    return values_.at(index_of(chip_register));
  }
  [[nodiscard]] Address pointer(Address high_word) const {
    return (*this)[high_word] << 16U | (*this)[high_word + 2];
  }
  [[nodiscard]] bool has_dma(std::uint32_t channel) const {
    const std::uint32_t switches = (*this)[amiga::dmacon];
    return (switches & amiga::master_dma) != 0 && (switches & channel) != 0;
  }

  // The register with the high word of a sound channel's pointer.
  static constexpr Address sample_pointer(unsigned channel) {
    return amiga::audlc + channel * paula_stream::channel_stride;
  }
  [[nodiscard]] bool is_audible(unsigned channel) const {
    constexpr Address volume_after_pointer = 8;
    return has_dma(1U << channel) && (*this)[sample_pointer(channel) + volume_after_pointer] != 0;
  }

 private:
  static constexpr AddressRange vic_registers{0xd000, 0xd03f};
  static constexpr AddressRange custom_registers{0xdff000, 0xdff1ff};

  static constexpr std::size_t index_of(Address chip_register) {
    return custom_registers.contains(chip_register)
               ? vic_registers.size() + (chip_register - custom_registers.first) / 2
               : chip_register - vic_registers.first;
  }
  std::uint32_t& slot(Address chip_register) { return values_.at(index_of(chip_register)); }

  std::array<std::uint32_t, vic_registers.size() + custom_registers.size() / 2> values_{};
};

}  // namespace latchtrace
