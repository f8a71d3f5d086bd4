#pragma once

#include <deque>

#include "analysis/frame_source.hpp"
#include "analysis/operands.hpp"
#include "analysis/survey.hpp"
#include "diff/match/code.hpp"
#include "diff/relocations.hpp"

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
  RunState(const Trace& recording, const Trace& other, std::size_t first_chunk,
           std::vector<AddressRange> ignored);

  // Where a datum's cells are: a chip register's are apart from memory, whichever mirror was used.
  [[nodiscard]] Address cell_address(const Datum& datum) const {
    if (!datum.chip) return datum.address;
    return chip_space | machine.chip_register(datum.address) |
           (datum.address % machine.chip_register_size);
  }
  [[nodiscard]] ChipRole role_of(const Datum& datum) const {
    return machine.role_of(datum.address);
  }
  // Whether the program came with this byte, or has stored to it.
  [[nodiscard]] bool is_programs(Address address) const;
  // Whether a cell holds what was loaded, unpacked or copied there with the code.
  [[nodiscard]] bool was_loaded(const MemoryCell& cell) const;
  // Takes in all that is stored before `end`, as if the program had been loaded so.
  void load_unpacked(Moment end);
  // Whether the recording ended although the program went on.
  [[nodiscard]] bool was_cut() const { return latchtrace::was_cut(trace.summary().stop); }

  const Trace& trace;
  const Machine& machine;
  FrameSource frames;
  TaintedMemory memory;
  SiteTable code;
  Relocations relocations;
  std::deque<HandlerEntry> handler_entries;  // passed by the walk, and not yet compared
  std::uint64_t handler_entries_seen = 0;
  bool is_unpacked = false;
};

}  // namespace latchtrace::match
