// exec.library: memory.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

MemoryKind kind_asked(std::uint32_t flags) {
  if ((flags & memory_flag::Chip) != 0) return MemoryKind::Chip;
  return (flags & memory_flag::Fast) != 0 ? MemoryKind::Fast : MemoryKind::Any;
}

std::uint32_t attributes_at(Address address) {
  const bool is_chip = Heap::kind_at(address) == MemoryKind::Chip;
  return memory_flag::Public | (is_chip ? memory_flag::Chip : memory_flag::Fast);
}

}  // namespace

Address allocate_for_program(System& os, std::uint32_t size, std::uint32_t flags) {
  if (asks_for_both_kinds(flags)) return 0;
  const Heap::End end = (flags & memory_flag::Reverse) != 0 ? Heap::End::High : Heap::End::Low;
  const Address at = os.heap.allocate(size, kind_asked(flags), end);
  if (at != 0 && (flags & memory_flag::Clear) != 0) os.deliver(at, Bytes(size));
  os.shortfalls.note_memory(size, flags, at != 0);
  return at;
}

namespace {

// The block's size is kept in front of it.
void alloc_vec(System& os) {
  const std::uint32_t size = os.d(0) + 4;
  const Address at = size > 4 ? allocate_for_program(os, size, os.d(1)) : 0;
  if (at != 0) os.put_longword(at, size);
  os.give(at != 0 ? at + 4 : 0);
}

std::uint32_t allocate_at_address(System& os) {
  if (os.heap.allocate_at(os.a(1), os.d(0))) return os.a(1) / Heap::unit * Heap::unit;
  os.shortfalls.note_refusal(
      "AllocAbs",
      fmt::format("could not get the {} bytes at ${:06x} with AllocAbs", os.d(0), os.a(1)));
  return 0;
}

void avail_mem(System& os) {
  const MemoryKind kind = kind_asked(os.d(1));
  if (asks_for_both_kinds(os.d(1))) return os.give(0);
  if ((os.d(1) & memory_flag::Total) != 0)
    return os.give(Heap(os.heap.regions(), os.heap.regions()).available(kind));
  os.give((os.d(1) & memory_flag::Largest) != 0 ? os.heap.largest(kind) : os.heap.available(kind));
}

// A MemList is a node, a count, and pairs of flags or an address and a size.
namespace memory_list {
enum : Address { Count = 14, Entries = 16, EntrySize = 8 };
}

std::uint32_t allocate_entries(System& os) {
  constexpr std::uint32_t failed = 1U << 31U;
  const std::uint16_t count = os.word(os.a(0) + memory_list::Count);
  const std::uint32_t size = memory_list::Entries + count * memory_list::EntrySize;
  const Address list = os.new_structure(size);
  os.put_word(list + memory_list::Count, count);
  for (Address offset = memory_list::Entries; offset < size; offset += memory_list::EntrySize) {
    const std::uint32_t flags = os.longword(os.a(0) + offset);
    const std::uint32_t length = os.longword(os.a(0) + offset + 4);
    const Address at = allocate_for_program(os, length, flags);
    if (at == 0 && length != 0) {
      free_entries(os, list);
      return failed | flags;
    }
    os.put_longword(list + offset, at);
    os.put_longword(list + offset + 4, length);
  }
  return list;
}

void copy_mem(System& os) {
  if (os.d(0) > max_program_size) return os.crash("CopyMem was asked for more than all of memory");
  os.deliver(os.a(1), os.bytes(os.a(0), os.d(0)));
}

// A pool is a list of what has been taken from the heap for it.
namespace pool {
enum : Address { Flags = 16, Size = 20 };
}
namespace pooled_block {
enum : Address { Length = 8, Size = 16 };
}

void create_pool(System& os) {
  const Address at = os.new_structure(pool::Size);
  os.new_list(at);
  os.put_longword(at + pool::Flags, os.d(0));
  os.give(at);
}

void alloc_pooled(System& os) {
  const std::uint32_t size = os.d(0) + pooled_block::Size;
  const Address at = size > pooled_block::Size
                         ? allocate_for_program(os, size, os.longword(os.a(0) + pool::Flags))
                         : 0;
  if (at == 0) return os.give(0);
  os.put_longword(at + pooled_block::Length, size);
  os.append(os.a(0), at);
  os.give(at + pooled_block::Size);
}

void free_pooled_block(System& os, Address at) {
  os.remove(at);
  os.heap.release(at, os.longword(at + pooled_block::Length));
}

void delete_pool(System& os) {
  if (os.a(0) == 0) return;
  for (const Address at : os.nodes(os.a(0))) free_pooled_block(os, at);
  os.heap.release(os.a(0), pool::Size);
}

// Allocate and Deallocate work on a program's own MemHeader, whose free chunks each begin with a
// link and a size. C libraries build malloc on them.
template <class Change>
void change_private_heap(System& os, Change change) {
  const Address header = os.a(0);
  const Address lower = os.longword(header + memory_header::Lower);
  const Address upper = os.longword(header + memory_header::Upper);
  std::vector<Heap::Block> free;
  for (Address at = os.longword(header + memory_header::First); at != 0; at = os.longword(at)) {
    const Address earliest = free.empty() ? lower : free.back().end();
    const std::uint32_t size = os.longword(at + 4);
    if (at < earliest || at >= upper || size < Heap::unit || size > upper - at ||
        upper > rom_base) {
      return os.crash("a list of free memory is corrupt");
    }
    free.push_back({at, size});
  }
  // The heap counts from an aligned base, which the program's need not be.
  const Address skew = lower % Heap::unit;
  for (Heap::Block& block : free) block.address -= skew;
  Heap heap({{lower - skew, upper - lower}}, std::move(free));
  change(heap, skew);
  Address link = header + memory_header::First;
  for (const Heap::Block block : heap.free_blocks()) {
    os.put_longword(std::exchange(link, block.address + skew), block.address + skew);
    os.put_longword(link + 4, block.size);
  }
  os.put_longword(link, 0);
  os.put_longword(header + memory_header::Free, heap.available(MemoryKind::Any));
}

void allocate_privately(System& os) {
  change_private_heap(os, [&](Heap& heap, Address skew) {
    const Address at = heap.allocate(os.d(0), MemoryKind::Any);
    os.give(at != 0 ? at + skew : 0);
  });
}

void deallocate_privately(System& os) {
  change_private_heap(os, [&](Heap& heap, Address skew) { heap.release(os.a(1) - skew, os.d(0)); });
}

constexpr Function memory_table[] = {
    {"AllocMem", [](System& os) { os.give(allocate_for_program(os, os.d(0), os.d(1))); }},
    {"AllocAbs", gives<allocate_at_address>},
    {"FreeMem", [](System& os) { os.heap.release(os.a(1), os.d(0)); }},
    {"AllocVec", alloc_vec},
    {"FreeVec", [](System& os) { os.heap.release(os.a(1) - 4, os.longword(os.a(1) - 4)); }},
    {"AllocEntry", gives<allocate_entries>},
    {"FreeEntry", [](System& os) { free_entries(os, os.a(0)); }},
    {"AvailMem", avail_mem},
    {"TypeOfMem",
     [](System& os) { os.give(os.heap.contains(os.a(1)) ? attributes_at(os.a(1)) : 0); }},
    {"CopyMem", copy_mem},
    {"CopyMemQuick", copy_mem},
    {"CreatePool", create_pool},
    {"DeletePool", delete_pool},
    {"AllocPooled", alloc_pooled},
    {"FreePooled", [](System& os) { free_pooled_block(os, os.a(1) - pooled_block::Size); }},
    {"Allocate", allocate_privately},
    {"Deallocate", deallocate_privately},
};

}  // namespace

std::span<const Function> memory_functions() { return memory_table; }

void free_entries(System& os, Address list) {
  const Address end =
      list + memory_list::Entries + os.word(list + memory_list::Count) * memory_list::EntrySize;
  for (Address at = list + memory_list::Entries; at < end; at += memory_list::EntrySize)
    os.heap.release(os.longword(at), os.longword(at + 4));
  os.heap.release(list, end - list);
}

void count_free_memory(System& os) {
  for (const Address header : os.nodes(os.exec + exec_base::MemoryList)) {
    const Address lower = os.longword(header + memory_header::Lower);
    const auto region = std::ranges::find(os.heap.regions(), lower, &Heap::Block::address);
    if (region == os.heap.regions().end() || os.byte(header + node::Type) != node_type::Memory)
      continue;
    std::uint32_t free = 0;
    for (const Heap::Block block : os.heap.free_blocks())
      free += block.address - lower < region->size ? block.size : 0;
    os.put_longword(header + memory_header::Free, free);
  }
}

void describe_memory(System& os) {
  for (const Heap::Block region : os.heap.regions()) {
    const bool is_chip = Heap::kind_at(region.address) == MemoryKind::Chip;
    const Address header = os.new_structure(memory_header::Size);
    os.put_byte(header + node::Type, node_type::Memory);
    os.put_byte(header + node::Priority, is_chip ? -10 : 0);
    os.put_word(header + memory_header::Attributes, attributes_at(region.address));
    os.put_longword(header + memory_header::Lower, region.address);
    os.put_longword(header + memory_header::Upper, region.end());
    os.enqueue(os.exec + exec_base::MemoryList, header);
    if (is_chip) os.put_longword(os.exec + exec_base::ChipEnd, region.end());
    if (region.address == slow_ram_base)
      os.put_longword(os.exec + exec_base::SlowEnd, region.end());
  }
}

}  // namespace latchtrace::a500
