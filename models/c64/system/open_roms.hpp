#pragma once

#include <string>
#include <vector>

#include "models/c64/c64.hpp"

namespace latchtrace::c64 {

// Open ROMs has Commodore's documented calls, and only some of its inner addresses. This leads a
// program from the well-known others to a routine that does the same, and refuses the rest.
class OpenRomsGuard {
 public:
  // RAM as it was at BASIC's prompt, and where a SYS returns to. A cartridge has neither.
  OpenRomsGuard(const std::optional<Bytes>& booted_memory, std::optional<Address> caller);

  // In order: the KERNAL's jumps through its vectors, which a program may have pointed into ROM,
  // and its tests for an interrupt handler in the zero page.
  static std::vector<Address> find_vector_uses(ByteView kernal_rom);

  // The instruction at `from` has led into another 8 KB.
  void crossed(C64& machine, Address from);
  // One of find_vector_uses() is next.
  void check_vector(C64& machine);
  // The program has returned from its SYS. False unless it has set BASIC back to its first line.
  bool resume_basic(C64& machine);
  // The KERNAL is about to print this.
  void watch_printing(std::uint8_t character);

  void transfer(StateArchive& archive) { archive(program_prints_, message_, after_second_); }

 private:
  // Where the program goes on. Nothing if Open ROMs has nothing for `entry`.
  std::optional<Address> enter(C64& machine, Address entry) const;
  std::optional<Address> run_basic(C64& machine) const;

  bool basic_is_set_up_;
  std::vector<Address> own_targets_;  // which Open ROMs left in its vectors and on the stack
  bool program_prints_ = false;       // and not BASIC
  std::string message_;  // what BASIC has printed in this line, from a question mark on
  std::optional<Address> after_second_;  // where a call of SECOND that is under way returns to
};

}  // namespace latchtrace::c64
