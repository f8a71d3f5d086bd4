#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace latchtrace {

// How to run a program, as the user typed it. An empty string leaves the default.
struct RecordOptions {
  static constexpr std::uint64_t default_frames = 500;
  static constexpr std::uint64_t max_frames = 5'000'000;  // more than a day of machine time

  std::string machine;
  std::optional<std::uint64_t> frames;
  std::string until;                 // an event
  std::vector<std::string> symbols;  // files; if none, those of the program's stem beside it
  std::string input;                 // a script's file, or a trace whose input to repeat
  std::string entry;                 // an address
  std::vector<std::string> roms;     // files
  std::vector<std::string> disks;    // files
  std::string folder;                // that an Amiga program finds its files in
  std::vector<std::string> pokes;    // ADDRESS=BYTES
  std::map<std::string, std::string> settings;  // the rest of LaunchRequest::settings
  bool may_use_own_roms = true;                 // the environment's, where no firmware is named
  // Whether an Amiga run may start over with other memory, and is an error if it stalls. That is
  // not for one that is held against an earlier run, or searched for mistakes: they are findings.
  bool is_first_run = false;

  // These options, with whatever `other` sets in their place.
  [[nodiscard]] RecordOptions overridden_by(const RecordOptions& other) const;

  bool operator==(const RecordOptions&) const = default;
};

}  // namespace latchtrace
