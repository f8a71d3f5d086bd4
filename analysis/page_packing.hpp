#pragma once

#include <cstddef>
#include <span>

#include "base/basics.hpp"

namespace latchtrace {

// The entries of a PagedTable's page, each a whole number of 32-bit words.
struct PageBytes {
  std::span<std::byte> bytes;
  std::size_t entry_size;
};

Bytes pack_page(PageBytes page);
void unpack_page(ByteView packed, PageBytes page);

}  // namespace latchtrace
