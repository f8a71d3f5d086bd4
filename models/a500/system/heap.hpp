#pragma once

#include <vector>

#include "models/a500/media/hunk_file.hpp"
#include "models/state_archive.hpp"

namespace latchtrace::a500 {

// Free memory, handed out as exec does it: first fit, in units of 8 bytes, and chip RAM last. The
// books are kept on the host, where no program can damage them.
class Heap {
 public:
  struct Block {
    Address address;
    std::uint32_t size;

    [[nodiscard]] Address end() const { return address + size; }
  };
  enum class End : std::uint8_t { Low, High };

  static constexpr std::uint32_t unit = 8;

  // Both are in order of address.
  Heap(std::vector<Block> regions, std::vector<Block> free)
      : regions_(std::move(regions)), free_(std::move(free)) {}

  // Gives 0 if there is no room.
  Address allocate(std::uint32_t size, MemoryKind kind, End end = End::Low);
  Address allocate_below(Address limit, std::uint32_t size);  // and as near to it as can be
  // Whether all of it was free. If not, nothing changes.
  bool allocate_at(Address address, std::uint32_t size);
  // Takes whatever is free below `limit`.
  void reserve_below(Address limit);
  // Passes over memory that was not allocated.
  void release(Address address, std::uint32_t size);

  [[nodiscard]] std::uint32_t available(MemoryKind kind) const;
  [[nodiscard]] std::uint32_t largest(MemoryKind kind) const;
  [[nodiscard]] const std::vector<Block>& regions() const { return regions_; }
  [[nodiscard]] const std::vector<Block>& free_blocks() const { return free_; }
  [[nodiscard]] bool contains(Address address) const;
  // Slow RAM counts as fast, as it does to exec.
  static MemoryKind kind_at(Address address);

  void transfer(StateArchive& archive) { archive(free_); }

 private:
  std::vector<Block> regions_;
  std::vector<Block> free_;  // in order of address
};

}  // namespace latchtrace::a500
