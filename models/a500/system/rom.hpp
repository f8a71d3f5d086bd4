#pragma once

// The ROM of the built-in system is a row of equal slots, one for each exception vector, routine
// and library function. A slot holds a few 68000 instructions, and the host may act just before the
// first of them. Whatever waits, or calls back into the program, does so in 68000 code, so that
// the trace shows it.

#include <span>
#include <string_view>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace::a500 {

class System;

using Code = std::span<const std::uint16_t>;

namespace stub {

inline constexpr std::uint16_t returns[] = {0x4e75};     // rts
inline constexpr std::uint16_t calls_back[] = {0x4ed5};  // jmp (a5)
// For d1 passes. The nop keeps the loop off the instruction at which the host acts.
inline constexpr std::uint16_t takes_time[] = {
    0x4e71,          //        nop
    0x51c9, 0xfffe,  // again: dbra d1,again
    0x4e75,          //        rts
};
// For a function that mostly waits. Any other may call await() too.
inline constexpr std::uint16_t waits[] = {
    0x6708,          // again: beq.s done
    0x4e72, 0x2000,  //        stop #$2000
    0x46df,          //        move.w (sp)+,sr
    0x60f6,          //        bra.s again
    0x4e75,          // done:  rts
};

}  // namespace stub

struct Function {
  std::string_view name;
  void (*serve)(System&) = nullptr;
  Code code = stub::returns;
};

enum class LibraryKind : std::uint8_t { Library, Device, Resource };

struct Library {
  std::string_view name;
  LibraryKind kind = LibraryKind::Library;
  std::string_view function_names;      // see function_names.hpp; a resource's begin at -6
  std::span<const Function> functions;  // those that are built in
};

std::span<const Library> libraries();

// What the system runs by itself. Those that came later are found by Rom::entry_of().
enum class Routine : std::uint8_t {
  Exit,
  LeaveBootBlock,
  Ignore,
  RunServers,
  SoftInterrupt,
  VerticalBlank,
  BlitDone,
  CiaInterrupt,
  Keyboard,
};

struct RomSlot {
  const Library* library = nullptr;  // null for a vector or a routine
  unsigned offset = 0;               // below the library's base
  std::string_view name;
  const Function* function = nullptr;  // null if it is not built in
};

class Rom {
 public:
  static constexpr Address base = 0xfc0000;
  static constexpr std::uint32_t slot_size = 64;
  static constexpr unsigned vector_count = 48;
  static constexpr std::uint16_t version = 34;  // Kickstart 1.3's

  static const Rom& instance();

  [[nodiscard]] const Bytes& image() const { return image_; }
  [[nodiscard]] AddressRange extent() const {
    return {slot_address(0), slot_address(slots_.size()) - 1};
  }
  // Null unless one begins there.
  [[nodiscard]] const RomSlot* slot_at(Address address) const;
  // In the order of its jump table.
  [[nodiscard]] std::vector<Address> entries_of(const Library& library) const;
  // "function", if it has no name that we know.
  [[nodiscard]] std::string_view name_of(std::string_view library, unsigned offset) const;
  // Of the first function with that name.
  [[nodiscard]] Address entry_of(std::string_view name) const;

  static constexpr Address slot_address(std::size_t number) { return base + slot_size * number; }
  // A program that follows a null pointer finds the vectors, and gets away with that under a real
  // ROM, where no third byte of one is zero. So the first two change slots with two that are spare.
  static constexpr unsigned vector_slot(unsigned vector) {
    constexpr unsigned to_spare = 16;
    return (vector & ~to_spare) / 2 == 1 ? vector ^ to_spare : vector;
  }
  static constexpr Address address_of(Routine routine) {
    return slot_address(vector_count + static_cast<unsigned>(routine));
  }

 private:
  Rom();
  void add(RomSlot slot, Code code);
  void add_vectors();
  void add_library(const Library& library);

  std::vector<RomSlot> slots_;
  Bytes image_;
};

}  // namespace latchtrace::a500
