// utility.library: the arithmetic and the letters that C libraries take from it.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

template <class Operand>
void divide_with_remainder(System& os) {
  const std::int64_t dividend = static_cast<Operand>(os.d(0));
  const std::int64_t divisor = static_cast<Operand>(os.d(1));
  if (divisor == 0) return os.crash("division by zero in utility.library");
  os.set_d(1, dividend % divisor);
  os.give(dividend / divisor);
}

std::uint8_t to_capital(std::uint8_t letter) {
  return disk::upper_case(letter, disk::International);
}

std::uint8_t to_small(std::uint8_t letter) {
  const auto small = static_cast<std::uint8_t>(letter + ('a' - 'A'));
  return to_capital(small) == letter ? small : letter;
}

std::uint32_t compare_letters(const System& os, std::uint32_t count) {
  for (std::uint32_t n = 0; n < std::min(count, max_program_size); ++n) {
    const int difference = to_small(os.byte(os.a(0) + n)) - to_small(os.byte(os.a(1) + n));
    if (difference != 0 || os.byte(os.a(0) + n) == 0) return difference;
  }
  return 0;
}

constexpr Function utility_table[] = {
    {"SMult32", [](System& os) { os.give(os.d(0) * os.d(1)); }},
    {"UMult32", [](System& os) { os.give(os.d(0) * os.d(1)); }},
    {"SDivMod32", divide_with_remainder<std::int32_t>},
    {"UDivMod32", divide_with_remainder<std::uint32_t>},
    {"ToUpper", [](System& os) { os.give(to_capital(os.d(0))); }},
    {"ToLower", [](System& os) { os.give(to_small(os.d(0))); }},
    {"Stricmp", [](System& os) { os.give(compare_letters(os, ~0U)); }},
    {"Strnicmp", [](System& os) { os.give(compare_letters(os, os.d(0))); }},
};

}  // namespace

std::span<const Function> utility_functions() { return utility_table; }

}  // namespace latchtrace::a500
