#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "models/a500/a500.hpp"

namespace latchtrace::a500 {

// What the user has chosen. A program that gives up over that does so in a run that was asked for.
struct Chosen {
  bool files = false;  // a floppy, or --folder
  bool memory = false;
  std::function<void(const std::string&)> on_path;  // LaunchRequest::on_path
};

// A program has quit for want of something that it was not given.
class GaveUp : public Error {
 public:
  using Error::Error;
};

// The files, memory and libraries that a program asked for in vain. They only explain a run, and
// are no part of a keyframe.
class Shortfalls {
 public:
  // A program that quits later than this has got on without.
  static constexpr Cycle patience_in_seconds = 5;

  Shortfalls(const A500& machine, const Machine& kind, Chosen chosen)
      : machine_(machine),
        patience_(patience_in_seconds * kind.clock_hz),
        chosen_(std::move(chosen)) {}

  // Before the system looks it up.
  void note_path(std::string_view path) const;
  void note_file(std::string_view path, bool is_found);
  void note_memory(std::uint32_t size, std::uint32_t flags, bool is_found);
  // Or a device. With `needs_rom`, AROS would have had it.
  void note_library(std::string_view name, bool is_found, bool needs_rom = false);
  // What the program was given in place of the real thing.
  void note_stand_in(std::string_view name, std::string_view difference);
  // The program has printed something, and so may have explained itself.
  void note_output();
  void clear() {
    all_.clear();
    has_printed_ = false;
  }

  // As the program returns. Throws GaveUp if one of them is the likely reason.
  void check_exit(std::uint32_t return_code);
  // Host::remarks()
  [[nodiscard]] std::string remarks() const;

 private:
  // When quitting over it is an error. Programs try libraries that they can do without, so one
  // counts only until the program gets on with something, or if it then returns a failure.
  enum class Refuses : std::uint8_t { Never, UnlessExplained, UntilItGetsOn, WithFailure, Always };
  struct Shortfall {
    std::string name;  // of what would make it good; empty for memory
    std::uint32_t size = 0;
    std::string text;
    Refuses refuses = Refuses::Never;
    Cycle at = 0;
  };

  void add(Shortfall shortfall);
  void relax(Refuses from, Refuses to);
  void forget(std::string_view name);

  const A500& machine_;
  Cycle patience_;
  Chosen chosen_;
  std::vector<Shortfall> all_;
  bool has_printed_ = false;
};

}  // namespace latchtrace::a500
