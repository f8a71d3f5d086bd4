#include "diff/match/tainted_memory.hpp"

#include "analysis/history.hpp"

#include <functional>

namespace latchtrace::match {

MemoryCell& TaintedMemory::add_page(Address address) {
  constexpr Address page_size = PagedTable<MemoryCell>::page_size;
  const Address first = address - address % page_size;
  for (Address at = first; at - first < page_size; ++at) cells_[at].value = initial_value(at);
  return cells_[address];
}

void TaintedMemory::load(Address address, std::uint8_t value) {
  if (std::uint8_t* byte = byte_in(initial_, address)) *byte = value;
}

std::uint8_t TaintedMemory::initial_value(Address address) const {
  const std::uint8_t* byte = byte_in(initial_, address);
  return byte != nullptr ? *byte : 0;
}

Bytes TaintedMemory::bytes(Address first, std::size_t count) const {
  Bytes result(count);
  for (std::uint8_t& byte : result) byte = peek(first++).value;
  return result;
}

std::uint32_t TaintedMemory::number(Address first, unsigned size) const {
  std::uint32_t result = 0;
  for (unsigned index = 0; index < size; ++index) result = result << 8U | peek(first + index).value;
  return result;
}

bool TaintedMemory::held_at_start(ByteView bytes) const {
  const std::boyer_moore_horspool_searcher searcher(bytes.begin(), bytes.end());
  return std::ranges::any_of(initial_, [&](const MemoryImage& image) {
    return std::search(image.bytes.begin(), image.bytes.end(), searcher) != image.bytes.end();
  });
}

}  // namespace latchtrace::match
