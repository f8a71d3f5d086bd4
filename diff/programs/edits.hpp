#pragma once

#include <vector>

#include "diff/programs/pairing.hpp"

namespace latchtrace::programs {

// Bytes of one unit that the other program does not have.
struct Edit {
  AddressRange range;
  Unit::Kind kind = Unit::Kind::Unknown;
  bool is_replaced = false;  // the other program has something else in their place
};

// Each side's in order of address. Padding and the traces of a move are left out.
Both<std::vector<Edit>> find_edits(const Image& a, const Image& b, const Pairing& pairing);

}  // namespace latchtrace::programs
