#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include "models/model.hpp"

namespace latchtrace::a500 {

// An instant in colour clocks since power-on. Each is one turn on the chip bus.
using Slot = std::int64_t;
inline constexpr Slot never = std::numeric_limits<Slot>::max() / 4;
inline constexpr int clocks_per_slot = 2;
inline constexpr Slot slots_per_e_clock = 5;

// DMA that comes before the Blitter and the CPU. Every value but Free has its top bit set.
enum class Owner : std::uint8_t { Free = 0, Refresh = 0x80, Paula, Copper, Sprite, FirstPlane };

inline std::uint16_t load_word(const std::uint8_t* at) { return (at[0] << 8U) | at[1]; }

inline std::uint64_t load_four_words(const std::uint8_t* at) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return __builtin_bswap64(bytes);
}

inline void store_word(std::uint8_t* at, std::uint16_t value) {
  at[0] = value >> 8U;
  at[1] = value;
}

// Who has each slot of the line that the beam is on.
struct SlotMap {
  static constexpr int search_width = 8;

  // How many slots from this one on are taken, up to `search_width`.
  [[nodiscard]] int taken_run(Slot slot) const {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t next = 0;
    std::memcpy(&next, &owners[slot - line_start], sizeof next);
    return std::countr_zero(~next & 0x8080808080808080U) / 8;
  }
  [[nodiscard]] int column(Slot slot) const { return static_cast<int>(slot - line_start); }
  [[nodiscard]] bool is_free(Slot slot) const { return owners[slot - line_start] == Owner::Free; }
  void clear() {
    // In pieces, which the compiler does not turn into a string instruction that is slow to start.
    constexpr std::size_t piece = 64;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < 4 * piece; at += piece) std::memset(&owners[at], 0, piece);
  }
  void take(Slot slot, Owner owner) { owners[column(slot)] = owner; }

  Slot line_start = 0;
  std::array<Owner, 256> owners{};
};

// A SlotMap as a bit for each slot, to look at many at once.
class TakenSlots {
 public:
  static constexpr int window = 56;

  explicit TakenSlots(const SlotMap& map) : line_start_(map.line_start) {
#pragma GCC unroll 32
    for (std::size_t i = 0; i < map.owners.size(); i += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, &map.owners[i], sizeof eight);
      bits_[i / 8] = ((eight & 0x8080808080808080U) * 0x0002040810204081U) >> 56U;
    }
  }

  // At least `window` of them, the first lowest.
  [[nodiscard]] std::uint64_t from(Slot slot) const {
    const auto column = static_cast<std::size_t>(slot - line_start_);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bits_[column / 8], sizeof bits);
    return bits >> (column % 8);
  }
  [[nodiscard]] Slot run_from(Slot slot) const {
    // Most are of one slot, and a branch on that need not wait for a count.
    if ((from(slot) & 3U) == 1) return 1;
    Slot run = 0;
    for (int part = window; part == window; run += part)
      part = std::min(std::countr_one(from(slot + run)), window);
    return run;
  }

 private:
  Slot line_start_;
  std::array<std::uint8_t, sizeof(SlotMap::owners) / 8 + sizeof(std::uint64_t)> bits_{};
};

// Chip RAM and its slots, as every DMA channel sees them.
class ChipBus {
 public:
  ChipBus(std::uint32_t size, EventLog& log)
      : bytes_(size + overhang), mask_(size - 1), watches_((size >> granule_bits) + 1), log_(log) {}

  [[nodiscard]] std::span<std::uint8_t> ram() { return {bytes_.data(), mask_ + 1}; }
  // Pointers are even, and wrap around the RAM.
  [[nodiscard]] Address wrap(Address address) const { return address & mask_ & ~1U; }
  // May be read for `overhang` bytes past the end of the RAM.
  [[nodiscard]] const std::uint8_t* at(Address address) const { return &bytes_[wrap(address)]; }

  std::uint16_t read(std::string_view channel, Address address, Slot slot) {
    const std::uint16_t value = load_word(at(address));
    report(channel, address, value, slot, false);
    return value;
  }
  // The video DMA must have caught up if the address is_watched().
  void write(std::string_view channel, Address address, std::uint16_t value, Slot slot) {
    store_word(&bytes_[wrap(address)], value);
    report(channel, address, value, slot, true);
  }

  // Sprite and bitplane DMA runs late, so it marks what it has yet to fetch in this line. A stale
  // mark costs only a needless catch-up, so marks are outdated rather than cleared.
  void watch(Address address, std::uint32_t size) {
    const Address last = (address + size - 1) >> granule_bits;
    for (Address granule = address >> granule_bits; granule <= last; ++granule) {
      watches_[granule & (mask_ >> granule_bits)] = stamp_;
    }
  }
  void drop_watches() { ++stamp_; }
  [[nodiscard]] bool is_watched(Address address) const {
    return watches_[(address & mask_) >> granule_bits] == stamp_;
  }

  void report_to(std::vector<DmaAccess>* accesses) { reports_ = accesses; }
  [[nodiscard]] bool is_reporting() const { return reports_ != nullptr; }

  [[nodiscard]] Frame& frame() { return log_.frame(); }
  [[nodiscard]] std::uint32_t offset_of(Slot slot) const {
    return log_.offset_of(slot * clocks_per_slot);
  }

  void note_sound(Slot slot, Address stream, std::uint32_t value) {
    log_.note_sound(slot * clocks_per_slot, stream, value);
  }

  SlotMap slots;

 private:
  static constexpr unsigned granule_bits = 6;
  static constexpr std::uint32_t overhang = 8;

  void report(std::string_view channel, Address address, std::uint16_t value, Slot slot,
              bool is_write) {
    if (is_reporting()) [[unlikely]] {
      append_report(channel, address, value, slot, is_write);
    }
  }
  void append_report(std::string_view channel, Address address, std::uint16_t value, Slot slot,
                     bool is_write);

  Bytes bytes_;
  Address mask_;
  std::vector<std::uint16_t> watches_;
  std::uint16_t stamp_ = 1;
  EventLog& log_;
  std::vector<DmaAccess>* reports_ = nullptr;
};

}  // namespace latchtrace::a500
