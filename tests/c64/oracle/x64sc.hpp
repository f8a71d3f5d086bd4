#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/launch.hpp"

namespace latchtrace::test {

// VICE's x64sc, run as a program and set to the chip revisions that we model. Each answer is kept
// in a cache folder, under a hash of the question.
class X64sc {
 public:
  struct Dump {
    Address when;  // this instruction is reached
    AddressRange range;
  };

  struct Question {
    const Machine* machine = nullptr;
    std::filesystem::path program;  // a PRG or CRT
    Cycle cycle_limit = 0;          // from power-on
    bool wants_screenshot = false;
    std::optional<Dump> wants_memory;
    bool wants_drive = false;    // a 1541-II
    std::filesystem::path disk;  // in it, if any
  };

  // The run ends when the program writes to $D7FF.
  struct Answer {
    std::optional<std::uint8_t> verdict;  // what it wrote; nothing if the time ran out
    std::filesystem::path screenshot;
    Bytes memory;
  };

  // `data` is VICE's folder of ROMs and palettes.
  X64sc(const std::filesystem::path& command, const std::filesystem::path& data,
        const std::filesystem::path& cache);

  [[nodiscard]] Answer ask(const Question& question) const;
  // The ROMs that it runs on.
  [[nodiscard]] std::vector<NamedFile> roms(const Question& question) const;

 private:
  [[nodiscard]] std::vector<std::string> options_for(const Question& question) const;

  std::filesystem::path command_;
  std::filesystem::path data_;
  std::filesystem::path cache_;
};

}  // namespace latchtrace::test
