#pragma once

#include <optional>
#include <vector>

#include "base/basics.hpp"

namespace latchtrace::c64 {

inline constexpr Address basic_start = 0x0801;
inline constexpr Address memory_size = 0x10000;

struct Program {
  Address address = 0;
  Bytes body;

  [[nodiscard]] Address end() const { return address + body.size(); }
  [[nodiscard]] bool contains(Address at) const { return at >= address && at < end(); }
  // `at` is no later than end().
  [[nodiscard]] ByteView from(Address at) const { return ByteView(body).subspan(at - address); }
};

// A load address, then the bytes.
Program parse_prg(ByteView bytes);

// What RUN would do with a program.
struct BasicStart {
  std::optional<Address> sys;  // if the first statement is SYS, and its address is known
  bool goes_on = false;        // other statements would run after it, or instead of it
  bool is_plain_basic = true;  // each SYS has only a number after it, and each PRINT a string
};

// Nothing if the program has no BASIC line at $0801. Throws if the file ends in the middle of one.
std::optional<BasicStart> find_basic_start(const Program& program);

// The instructions beyond the program's last byte, or across it, to which its own jumps, calls and
// branches lead from `entry`. Either it builds them before it gets there, or the file is cut short.
// They come in order.
std::vector<Address> find_loose_ends(const Program& program, Address entry);

}  // namespace latchtrace::c64
