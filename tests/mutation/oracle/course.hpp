#pragma once

// A run in terms of its source lines, which the assembler placed and the differ never sees.

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "schemas/trace.hpp"

namespace latchtrace::oracle {

// One execution of a line.
struct Moment {
  std::int64_t origin = 0;  // the line's number before any edit
  std::uint64_t turn = 0;   // counts the executions of every copy of the line, from 1
  Address pc = 0;
  std::uint64_t occurrence = 0;  // counts those at `pc`
  std::uint64_t instruction = 0;
  std::uint64_t frame = 0;
};

// An instruction that does work. Branches, jumps, calls and what an edit added leave none, and a
// whole wait leaves one.
struct Deed {
  Moment at;
  // What set the flags for the last branch on the way here, if that branch tests flags.
  std::optional<Moment> comparison;
  std::uint64_t sources = 0;  // a hash of where its inputs came from, whatever their addresses
  std::uint64_t stored = 0;   // a hash of the addresses and values that it stored
  std::uint64_t pushed = 0;
  std::uint32_t latch = 0;  // the latch's bits that it read
  bool latch_counts = false;
};

struct Course {
  static constexpr std::uint32_t blitter = ~0U;  // a context whose deeds are the blits

  std::map<std::uint32_t, std::vector<Deed>> contexts;  // 0, or an interrupt's Step::code
  std::map<std::int64_t, std::uint64_t> uses;  // by origin: executions of code, reads of data
  std::map<std::int64_t, Address> addresses;   // by origin
  std::uint64_t frames = 0;
};

// Each row of the file `lines` is a hunk (-1 for none), an offset, an origin (-1 for a line that an
// edit added), and whether the line is part of a wait, and whether its read of a shared latch
// counts.
Course course_of(const Trace& trace, const std::filesystem::path& lines);

}  // namespace latchtrace::oracle
