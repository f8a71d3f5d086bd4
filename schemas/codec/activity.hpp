#pragma once

// What ran and what was written during a chunk, kept beside it so that a search can pass it over.

#include <utility>
#include <vector>

#include "schemas/frame.hpp"

namespace latchtrace::codec {

class ActivityWriter {
 public:
  explicit ActivityWriter(Address address_mask) : written_(address_mask / 64 + 2) {}

  // Of one or two bytes.
  void add_write(Address address, unsigned size) {
    written_[address / 64] |= std::uint64_t{2 * size - 1} << (address % 64);
    if (size == 2 && address % 64 == 63) [[unlikely]]
      written_[address / 64 + 1] |= 1U;
  }
  // Those of the Copper, the Blitter and transfers.
  void add_chip_writes(const Frame& frame);
  void add_executions(Address pc, std::uint64_t count) { executions_.emplace_back(pc, count); }

  // Leaves the writer empty.
  std::vector<Bytes> take_parts();

 private:
  void add_writes(AddressRange range);
  Bytes take_writes();

  std::vector<std::uint64_t> written_;
  std::vector<std::pair<Address, std::uint64_t>> executions_;
};

// `activity` is what take_parts() gave, joined.
bool has_write(ByteView activity, AddressRange range);
std::uint64_t count_executions(ByteView activity, Address pc);
std::vector<Address> list_executed(ByteView activity);

}  // namespace latchtrace::codec
