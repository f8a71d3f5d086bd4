#include "diff/programs/usage.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "analysis/frame_cache.hpp"
#include "analysis/runtime.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace::programs {

namespace {

class ReadWatch {
 public:
  ReadWatch(const Header& header, std::span<const AddressRange> ranges)
      : header_(header),
        pages_(header.machine->cpu.address_mask / page_size + 1),
        read_(ranges.size()) {
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const AddressRange range = ranges[index];
      unread_.emplace(range.last, Watched{range.first, index});
      // A word that is read may begin on the page before.
      for (Address page = (std::max(range.first, 1U) - 1) / page_size;
           page <= range.last / page_size; ++page)
        pages_.at(page) = 1;
    }
  }

  [[nodiscard]] bool is_done() const { return unread_.empty(); }
  [[nodiscard]] const std::vector<bool>& read() const { return read_; }

  void follow(const Frame& frame) {
    for (const Access access : frame.accesses) {
      if (access.is_chip()) {
        if (access.is_write()) note_register(access.address(), access.value());
      } else if (access.kind() == AccessKind::Read &&
                 pages_[access.address() / page_size % pages_.size()] != 0) {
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
      for (const BlitChannel channel : {BlitChannel::A, BlitChannel::B, BlitChannel::C}) {
        if (const auto bounds = blit_bounds(blit, channel)) note(*bounds);
      }
    }
  }

 private:
  static constexpr Address page_size = 16;

  struct Watched {
    Address first;
    std::size_t index;
  };

  void note(AddressRange range) {
    auto next = unread_.lower_bound(range.first);
    for (; next != unread_.end() && next->second.first <= range.last; next = unread_.erase(next)) {
      read_[next->second.index] = true;
    }
  }

  // A trace does not hold what Paula fetched, so a sample counts as read up to the next label.
  void note_register(Address address, std::uint32_t value) {
    if (!header_.machine->has_blitter) return;
    const ChipRange facts = header_.machine->facts_of(address);
    if (facts.role != ChipRole::Pointer || facts.use != ChipUse::Other) return;
    Address& pointer = pointers_[facts.registers.first];
    const bool is_high = header_.machine->chip_register(address) == facts.registers.first;
    pointer = is_high ? value << 16U | (pointer & 0xffffU) : (pointer & ~0xffffU) | value;
    if (!is_high) note(header_.symbols.extent_of(pointer));
  }

  const Header& header_;
  std::vector<std::uint8_t> pages_;    // that hold any of the ranges
  std::map<Address, Watched> unread_;  // by their last address
  std::map<Address, Address> pointers_;
  std::vector<bool> read_;
};

}  // namespace

// The KERNAL scans the keyboard for every program. One that wants a key takes it from the head of
// the buffer, by any routine, or looks at what the scan left.
bool takes_input(const Machine& machine, Access read, const std::function<bool()>& by_firmware) {
  constexpr Address key_buffer = 0x0277;
  constexpr Address scan_results[] = {0x91, 0xc5, 0xc6, 0xcb, 0x028d};
  const bool is_port = read.is_chip() && machine.signal_at(read.address()) == Signal::Input;
  switch (machine.family) {
    case Family::C64:
      if (read.address() == key_buffer) return true;
      return (is_port || std::ranges::count(scan_results, read.address()) != 0) && !by_firmware();
    case Family::A500:
      return is_port;
  }
  return false;
}

std::vector<bool> were_read(const Trace& trace, std::span<const AddressRange> ranges) {
  if (ranges.empty()) return {};
  ReadWatch watch(trace.header(), ranges);
  FrameReader reader(trace);
  for (Frame frame; !watch.is_done() && reader.next(frame);) watch.follow(frame);
  return watch.read();
}

bool left_input_unread(const Trace& trace) {
  const std::vector<InputEvent>& input = trace.header().input;
  const auto given = std::ranges::find_if(
      input, [](const InputEvent& event) { return event.device < Device::Poke; });
  if (given == input.end() || !trace.header().coverage.accesses) return false;
  constexpr Address system_variables_end = 0x300;
  const std::uint64_t first = given->frame;
  if (first >= trace.summary().frames) return true;
  std::unordered_set<std::uint64_t> asked;
  FrameReader reader(trace, chunk_with_frame(trace, first));
  for (Frame frame; reader.next(frame);) {
    if (frame.number < first) continue;
    for (const Step& step : frame.steps) {
      for (const Access access : frame.accesses_of(step)) {
        if (access.kind() != AccessKind::Read ||
            (!access.is_chip() && access.address() >= system_variables_end))
          continue;
        if (asked.insert(std::uint64_t{step.pc} << 32U | access.address()).second &&
            takes_input(trace.machine(), access, [&] { return is_in_rom(trace, step.pc); }))
          return false;
      }
    }
  }
  return true;
}

}  // namespace latchtrace::programs
