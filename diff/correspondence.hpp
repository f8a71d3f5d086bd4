#pragma once

#include <optional>
#include <vector>

#include "analysis/frame_cache.hpp"
#include "diff/finding.hpp"

namespace latchtrace {

// Addresses of one build that correspond to addresses of the other.
class AddressMap {
 public:
  struct Entry {
    Address from = 0;
    Address to = 0;
    std::uint32_t size = 1;  // so many addresses follow on alike
  };

  // Maps every address to itself, as for two runs of one program.
  AddressMap() = default;
  explicit AddressMap(std::vector<Entry> entries);

  // Only what the runs showed to correspond.
  [[nodiscard]] std::optional<Address> find(Address from) const;
  // Otherwise, the address is taken to have moved as far as the nearest known one before it.
  [[nodiscard]] Address estimate(Address from) const;

 private:
  bool identity_ = true;
  std::vector<Entry> entries_;  // by `from`
};

// What an alignment learnt about two builds.
struct Correspondence {
  // Numbers of corresponding instructions.
  struct Anchor {
    std::uint64_t a = 0;
    std::uint64_t b = 0;
  };

  AddressMap code_to_b, code_to_a;  // instructions; one that only one build has is not found
  AddressMap data_to_b, data_to_a;  // bytes that the CPU read or wrote
  std::vector<Anchor> anchors;      // about one a frame, in order of both runs

  // From the addresses of `side` to those of the other.
  [[nodiscard]] const AddressMap& code_from(Side side) const {
    return side == Side::A ? code_to_b : code_to_a;
  }
  [[nodiscard]] const AddressMap& data_from(Side side) const {
    return side == Side::A ? data_to_b : data_to_a;
  }
};

// The number of the instruction in the other run that corresponds to `instruction` of `side`, or
// the nearest to it if there is none. Decodes a few frames of each trace.
std::uint64_t corresponding_instruction(FrameCache& a, FrameCache& b, const Correspondence& maps,
                                        Side side, std::uint64_t instruction);

}  // namespace latchtrace
