#pragma once

// The bit codes of DiskMasher's methods. Damage throws an Error.

#include <array>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace::a500 {

// The top bit of each byte comes first.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}
  unsigned take(unsigned count);

 private:
  ByteView bytes_;
  std::size_t position_ = 0;
};

// A canonical Huffman code.
class PrefixCode {
 public:
  PrefixCode() = default;
  // A length of 0 leaves its symbol out.
  explicit PrefixCode(const Bytes& lengths);
  // A count of lengths and then each of them; or 0, and the only symbol, which then takes no bits.
  static PrefixCode read(BitReader& bits, unsigned count_width, unsigned length_width);

  unsigned decode(BitReader& bits) const;

 private:
  std::array<unsigned, 32> counts_{};  // by length
  std::vector<unsigned> symbols_;      // in the order of their codes
};

// The Huffman code of LZHUF, which follows the counts of the symbols so far.
class AdaptiveCode {
 public:
  explicit AdaptiveCode(unsigned symbol_count);
  unsigned decode(BitReader& bits);

 private:
  struct Node {
    unsigned weight;
    unsigned value;  // a leaf's symbol, or where the first of two children is
    bool is_leaf;
  };

  void grow_from_leaves();
  void adopt_children(std::size_t parent);
  void count(std::size_t leaf);

  std::vector<Node> nodes_;  // by rising weight, so the root is last
  std::vector<std::size_t> parents_;
};

}  // namespace latchtrace::a500
