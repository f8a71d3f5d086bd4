#include "diff/programs/read_watch.hpp"

#include "analysis/frame_cache.hpp"
#include "diff/blit_channel.hpp"

namespace latchtrace::programs {

namespace {

constexpr Address watched_page_size = 16;

}  // namespace

ReadWatch::ReadWatch(const Trace& trace, std::span<const AddressRange> ranges)
    : trace_(trace), read_(ranges.size()) {
  if (!ranges.empty()) pages_.resize(trace.machine().cpu.address_mask / watched_page_size + 1);
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const AddressRange range = ranges[index];
    unread_.emplace(range.last, Watched{range.first, index});
    // A word that is read may begin on the page before.
    for (Address page = (std::max(range.first, 1U) - 1) / watched_page_size;
         page <= range.last / watched_page_size; ++page)
      pages_.at(page) = 1;
  }
}

void ReadWatch::follow(const Frame& frame) {
  if (unread_.empty() || frame.number != next_frame_) return;
  ++next_frame_;
  const Address mask = trace_.machine().cpu.address_mask;
  for (const Access access : frame.accesses) {
    if (access.is_chip()) {
      if (access.is_write()) note_register(access.address(), access.value());
    } else if (access.kind() == AccessKind::Read &&
               pages_[(access.address() & mask) / watched_page_size] != 0) {
      note(access.range());
    }
  }
  for (const CopperWrite& write : frame.copper_writes) {
    note({write.source - 4, write.source + 7});  // with a WAIT on either side
    note_register(write.address, write.value);
  }
  for (const Displayed& area : frame.displayed) {
    for (std::uint32_t row = 0; row < area.rows && area.width != 0; ++row) {
      const Address first = area.address + row * area.stride;
      note({first, first + area.width - 1});
    }
  }
  for (const Blit& blit : frame.blits) {
    for (const BlitChannel channel : blit_sources) {
      if (const auto bounds = blit_bounds(blit, channel)) note(*bounds);
    }
  }
}

std::vector<bool> ReadWatch::finish() {
  if (unread_.empty() || next_frame_ == trace_.summary().frames) return read_;
  FrameReader reader(trace_, chunk_with_frame(trace_, next_frame_));
  for (Frame frame; !unread_.empty() && reader.next(frame);) follow(frame);
  return read_;
}

void ReadWatch::note(AddressRange range) {
  auto next = unread_.lower_bound(range.first);
  for (; next != unread_.end() && next->second.first <= range.last; next = unread_.erase(next)) {
    read_[next->second.index] = true;
  }
}

// A trace does not hold what Paula fetched, so a sample counts as read up to the next label.
void ReadWatch::note_register(Address address, std::uint32_t value) {
  const Machine& machine = trace_.machine();
  if (!machine.has_blitter) return;
  const ChipRange facts = machine.facts_of(address);
  if (facts.role != ChipRole::Pointer || facts.use != ChipUse::Other) return;
  Address& pointer = pointers_[facts.registers.first];
  const bool is_high = machine.chip_register(address) == facts.registers.first;
  pointer = is_high ? value << 16U | (pointer & 0xffffU) : (pointer & ~0xffffU) | value;
  if (!is_high) note(trace_.header().symbols.extent_of(pointer));
}

}  // namespace latchtrace::programs
