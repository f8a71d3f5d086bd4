#include "models/a500/system/heap.hpp"

#include <algorithm>

#include "models/a500/a500.hpp"

namespace latchtrace::a500 {
namespace {

// The whole units that a range touches; empty if it cannot be memory.
Heap::Block in_units(Address address, std::uint32_t size) {
  if (size == 0 || size > max_program_size || address > rom_base) return {0, 0};
  const Address first = address / Heap::unit * Heap::unit;
  return {first, (address + size + Heap::unit - 1) / Heap::unit * Heap::unit - first};
}

bool encloses(Heap::Block outer, Heap::Block inner) {
  return inner.size > 0 && inner.address >= outer.address && inner.end() <= outer.end();
}

bool suits(Heap::Block block, MemoryKind kind) {
  return kind == MemoryKind::Any || kind == Heap::kind_at(block.address);
}

}  // namespace

MemoryKind Heap::kind_at(Address address) {
  return address < fast_ram_base ? MemoryKind::Chip : MemoryKind::Fast;
}

Address Heap::allocate(std::uint32_t size, MemoryKind kind, End end) {
  if (kind == MemoryKind::Any) {
    const Address fast = allocate(size, MemoryKind::Fast, end);
    return fast != 0 ? fast : allocate(size, MemoryKind::Chip, end);
  }
  const std::uint32_t needed = in_units(0, size).size;
  Address found = 0;
  for (const Block block : free_) {
    if (!suits(block, kind) || block.size < needed) continue;
    found = end == End::Low ? block.address : block.end() - needed;
    if (end == End::Low) break;
  }
  return allocate_at(found, needed) ? found : 0;
}

Address Heap::allocate_below(Address limit, std::uint32_t size) {
  const std::uint32_t needed = in_units(0, size).size;
  Address found = 0;
  for (const Block block : free_) {
    const Address end = std::min(block.end(), limit);
    if (block.address + needed <= end) found = end - needed;
  }
  return allocate_at(found, needed) ? found : 0;
}

bool Heap::allocate_at(Address address, std::uint32_t size) {
  const Block wanted = in_units(address, size);
  auto at = std::ranges::find_if(free_, [&](Block block) { return encloses(block, wanted); });
  if (at == free_.end()) return false;
  const Block whole = *at;
  at = free_.erase(at);
  if (wanted.end() < whole.end()) at = free_.insert(at, {wanted.end(), whole.end() - wanted.end()});
  if (wanted.address > whole.address)
    free_.insert(at, {whole.address, wanted.address - whole.address});
  return true;
}

void Heap::reserve_below(Address limit) {
  while (!free_.empty() && free_.front().address < limit) {
    const Block first = free_.front();
    allocate_at(first.address, std::min(first.end(), limit) - first.address);
  }
}

void Heap::release(Address address, std::uint32_t size) {
  Block freed = in_units(address, size);
  const auto region =
      std::ranges::find_if(regions_, [&](Block block) { return encloses(block, freed); });
  auto next = std::ranges::upper_bound(free_, freed.address, {}, &Block::end);
  if (region == regions_.end() || (next != free_.end() && next->address < freed.end())) return;
  if (next != free_.end() && next->address == freed.end() && encloses(*region, *next)) {
    freed.size += next->size;
    next = free_.erase(next);
  }
  if (next != free_.begin() && next[-1].end() == freed.address && encloses(*region, next[-1])) {
    next[-1].size += freed.size;
  } else {
    free_.insert(next, freed);
  }
}

std::uint32_t Heap::available(MemoryKind kind) const {
  std::uint32_t total = 0;
  for (const Block block : free_) total += suits(block, kind) ? block.size : 0;
  return total;
}

std::uint32_t Heap::largest(MemoryKind kind) const {
  std::uint32_t size = 0;
  for (const Block block : free_) size = std::max(size, suits(block, kind) ? block.size : 0);
  return size;
}

bool Heap::contains(Address address) const {
  return std::ranges::any_of(regions_, [&](Block block) { return encloses(block, {address, 1}); });
}

}  // namespace latchtrace::a500
