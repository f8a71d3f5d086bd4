#pragma once

#include <deque>

#include "analysis/frame_source.hpp"
#include "analysis/operands.hpp"
#include "diff/match/code.hpp"

namespace latchtrace::match {

// One entry into an interrupt handler.
struct HandlerEntry {
  Moment start;  // the Interrupt step
  Moment end;    // the step after the handler's last
  Cycle cycle = 0;
  std::uint16_t vector = 0;
  std::uint16_t sources = 0;
};

// One of the two runs, and what the walk has learnt about it.
struct RunState {
  RunState(const Trace& recording, std::size_t first_chunk, std::vector<AddressRange> ignored);

  // Where a datum's cells are: a chip register's are apart from memory, whichever mirror was used.
  [[nodiscard]] Address cell_address(const Datum& datum) const {
    if (!datum.chip) return datum.address;
    return chip_space | machine.chip_register(datum.address) |
           (datum.address % machine.chip_register_size);
  }
  [[nodiscard]] ChipRole role_of(const Datum& datum) const {
    return machine.role_of(machine.chip_register(datum.address));
  }
  // Whether the loader put an address in this byte.
  [[nodiscard]] bool is_relocated(Address address) const;
  // Whether a store at this moment was part of unpacking the program.
  [[nodiscard]] bool was_unpacking(Moment when) const;
  // Whether the recording ended although the program went on.
  [[nodiscard]] bool was_cut() const;
  [[nodiscard]] Cycle frame_length() const {
    return Cycle{machine.lines} * machine.columns * machine.clocks_per_column;
  }

  const Trace& trace;
  const Machine& machine;
  FrameSource frames;
  SiteTable code;
  TaintedMemory memory;
  std::vector<Address> relocations;                  // sorted
  std::vector<std::pair<Moment, Moment>> unpacking;  // first and last stores
  std::deque<HandlerEntry> handler_entries;          // passed by the walk, and not yet compared
  std::uint64_t handler_entries_seen = 0;
  Address video_bank = 0;  // the one displayed last
};

}  // namespace latchtrace::match
