#pragma once

// All that the oracle keeps of a run. It comes from the model's ordinary pictures and its bus
// events, and never from the outputs that a trace holds.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "recorder/record_options.hpp"
#include "tests/mutation/oracle/soundtrack.hpp"

namespace latchtrace::oracle {

// Addresses in a program are distances from its entry, as the Amiga's loader chooses the place.
struct FilmRequest {
  std::string program;
  RecordOptions options;
  std::optional<std::int64_t> begin;  // the instruction that ends the set-up
  // The frame in which the run that the input was written for got to `begin`.
  std::optional<std::int64_t> input_begin_frame;
  std::map<std::int64_t, int> random_reads;  // each instruction's site; copies share one
  bool lists_uses = false;
};

using PixelRow = std::vector<std::uint32_t>;

struct Still {
  std::vector<std::shared_ptr<const PixelRow>> rows;  // shared with the frame before if unchanged
  std::set<std::size_t> raced_rows;                   // in which the CPU wrote to the video chip
  std::vector<std::uint32_t> step_times;  // equal in two runs if nothing has changed their timing
};

enum class Use : std::uint8_t { Executed, Read, Displayed };

struct Film {
  std::vector<Still> stills;
  Signals sound;
  Signals sound_writes;
  Signals latch_reads;
  std::string end;  // "frames", "exit", "crash", or why the model refused to go on
  bool refused = false;
  std::optional<std::int64_t> begin_frame;
  std::map<int, std::vector<std::uint16_t>> random_numbers;  // by site

  Address entry = 0;
  std::map<Address, Use> uses;  // the first use of each byte, unless it was written before
  std::map<Address, std::uint8_t> memory;  // about those bytes, as the run left it
};

// So many bytes on each side of a used one are in Film::memory.
inline constexpr Address use_margin = 11;

Film shoot(const FilmRequest& request);

}  // namespace latchtrace::oracle
