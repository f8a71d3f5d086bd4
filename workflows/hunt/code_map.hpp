#pragma once

#include <atomic>
#include <bitset>
#include <vector>

#include "recorder/live/live_run.hpp"

namespace latchtrace::hunt {

// What a frame added to a CodeMap.
struct CodeNews {
  std::vector<Address> exits;      // instructions that went on to where they never had
  std::uint32_t instructions = 0;  // of those, the program's own that had never run
  bool ran_target = false;
};

// Which instructions have run, and where each went next. Threads may share it.
class CodeMap {
 public:
  // `names` must outlive it.
  explicit CodeMap(const Header& names);

  // Before any frame is noted.
  void mark_target(Address pc) { cell(pc) |= Target; }
  // Adds the run's last frame to the map, and to `news`.
  void note(LiveRun& run, CodeNews& news);

  [[nodiscard]] bool has_run(Address pc) const { return (cell(pc) & Exits) != 0; }
  [[nodiscard]] bool is_target(Address pc) const { return (cell(pc) & Target) != 0; }
  [[nodiscard]] bool is_firmware(Address pc) const { return (cell(pc) & Firmware) != 0; }
  // The program's own that have run.
  [[nodiscard]] std::uint64_t instruction_count() const { return instruction_count_; }
  [[nodiscard]] std::vector<Address> instructions() const;

 private:
  enum Bits : std::uint16_t { Exits = 0x7f, Firmware = 0x80, Target = 0x100 };
  using Cell = std::atomic<std::uint16_t>;

  [[nodiscard]] Cell& cell(Address pc) const {
    return cells_.get()[(pc & address_mask_) >> shift_];
  }
  void add_exit(LiveRun& run, const Step& step, std::uint16_t exit, CodeNews& news);
  [[nodiscard]] bool lies_in_firmware(LiveRun& run, const Step& step) const;

  const Header& names_;
  Address address_mask_;
  unsigned shift_;  // from an address to its cell
  // From calloc(), so that the many pages in which no code lies take no memory.
  std::unique_ptr<Cell, void (*)(void*)> cells_;
  std::atomic<std::uint64_t> instruction_count_ = 0;
};

// Which of the program's own instructions some frames ran, in whatever order and however often.
class Footprint {
 public:
  void add(const Frame& frame, const CodeMap& code);
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  std::bitset<0x10000> seen_;  // by the low bits of the address, which is enough to tell two apart
  std::uint64_t digest_ = 0;
};

// SplitMix64's finaliser, over both.
constexpr std::uint64_t mixed(std::uint64_t first, std::uint64_t second) {
  std::uint64_t bits = (first + 1) * 0x9e3779b97f4a7c15U + second;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// 0 if it is not RAM.
inline std::uint8_t ram_byte(std::span<const RamRegion> ram, Address address) {
  for (const RamRegion& region : ram) {
    if (address - region.address < region.bytes.size())
      return region.bytes[address - region.address];
  }
  return 0;
}

}  // namespace latchtrace::hunt
