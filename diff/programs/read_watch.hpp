#pragma once

#include <map>
#include <span>
#include <vector>
#include "schemas/trace.hpp"

namespace latchtrace::programs {

// Finds out which of some ranges the CPU or a chip read, which a trace's index does not say.
class ReadWatch {
 public:
  // The ranges are in order and do not overlap.
  ReadWatch(const Trace& trace, std::span<const AddressRange> ranges);

  // For frames that are being decoded anyway. It takes only the next that it lacks.
  void follow(const Frame& frame);
  // For each range. Decodes as many more frames as that takes.
  std::vector<bool> finish();

 private:
  struct Watched {
    Address first;
    std::size_t index;
  };

  void note(AddressRange range);
  void note_register(Address address, std::uint32_t value);

  const Trace& trace_;
  std::uint64_t next_frame_ = 0;
  std::vector<std::uint8_t> pages_;    // that hold any of the ranges
  std::map<Address, Watched> unread_;  // by their last address
  std::map<Address, Address> pointers_;
  std::vector<bool> read_;
};

}  // namespace latchtrace::programs
