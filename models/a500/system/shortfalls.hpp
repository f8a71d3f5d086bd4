#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "models/a500/a500.hpp"

namespace latchtrace::a500 {

// What the user has chosen. A program that gives up over that does so in a run that was asked for.
struct Chosen {
  bool files = false;   // a floppy, or --folder
  bool folder = false;  // the latter
  bool memory = false;
  std::string memory_remark;                        // on sizes that were chosen for the user
  std::function<void(const std::string&)> on_path;  // LaunchRequest::on_path
};

// A program has quit for want of something that it was not given.
class GaveUp : public Error {
 public:
  using Error::Error;
};

enum class MemoryNeed : std::uint8_t { MoreChip, MoreOfAny, OnlyChip };

// It may get on in a machine with other memory.
class MemoryNeeded : public GaveUp {
 public:
  MemoryNeeded(const std::string& message, MemoryNeed need) : GaveUp(message), need_(need) {}
  [[nodiscard]] MemoryNeed need() const { return need_; }

 private:
  MemoryNeed need_;
};

// The line with which a program says that it needs AGA or a later processor, if any.
std::string wish_for_later_machine(const std::string& console);

// The files, memory and libraries that a program asked for in vain. They only explain a run, and
// are no part of a keyframe.
class Shortfalls {
 public:
  // A program that quits later than this has got on without.
  static constexpr Cycle patience_in_seconds = 5;
  // One that uses a null handle crashes at once; a later crash is its own.
  static constexpr Cycle crash_patience_in_seconds = 1;

  Shortfalls(const A500& machine, const Machine& kind, Chosen chosen)
      : machine_(machine), second_(kind.clock_hz), chosen_(std::move(chosen)) {}

  // Before the system looks it up.
  void note_path(std::string_view path) const;
  void note_file(std::string_view path, bool is_found);
  void note_memory(std::uint32_t size, std::uint32_t flags, bool is_found);
  // Or a device. With `needs_rom`, AROS would have had it.
  void note_library(std::string_view name, bool is_found, bool needs_rom = false);
  // Anything else that the system has not given it.
  void note_refusal(std::string_view name, std::string text);
  void note_console_read();
  // What the program was given in place of the real thing.
  void note_stand_in(std::string_view name, std::string_view difference);
  // It has merged a view of its own under AROS.
  void note_view();
  // The program may explain itself.
  void note_output(std::string_view letters);
  void clear();

  // Each throws GaveUp if a shortfall is the likely reason: as the program returns, as it crashes,
  // as it shows a requester, and when it has left the display blank.
  void check_exit(std::uint32_t return_code);
  void check_crash(std::string_view reason) const;
  void check_requester() const;
  void check_blank() const;
  // Whether it has said so, in words or as it returned.
  [[nodiscard]] bool has_failed() const { return has_returned_failure_ || !complaint().empty(); }
  // Host::remarks()
  [[nodiscard]] std::string remarks() const;

 private:
  // When quitting over it is an error. Programs try libraries that they can do without, so one
  // counts only until the program gets on with something, or if it then reports a failure. A
  // floppy is as its author made it, so a file that it lacks takes a failure before the next file.
  enum class Refuses : std::uint8_t {
    Never,
    WithFailureAtOnce,
    WithFailure,
    UntilItPrints,
    UntilItGetsOn,
    Always
  };
  struct Shortfall {
    std::string name;  // of what would make it good; empty for memory
    std::uint32_t size = 0;
    MemoryNeed need = MemoryNeed::MoreOfAny;
    std::string text;
    Refuses refuses = Refuses::Never;
    Cycle at = 0;
    bool has_got_on = false;  // with other files or memory
  };

  void add(Shortfall shortfall);
  void relax(Refuses from);
  void note_success();
  void forget(std::string_view name);
  [[nodiscard]] bool is_within(Cycle seconds, const Shortfall& one) const;
  // The line with which the program has reported a failure since the last shortfall, if any.
  [[nodiscard]] std::string complaint() const;
  void blame(std::string_view ending, const std::function<bool(const Shortfall&)>& counts) const;

  const A500& machine_;
  Cycle second_;
  Chosen chosen_;
  std::vector<Shortfall> all_;
  std::string printed_since_;
  bool has_printed_ = false;
  bool has_returned_failure_ = false;
  bool has_made_view_ = false;
};

}  // namespace latchtrace::a500
