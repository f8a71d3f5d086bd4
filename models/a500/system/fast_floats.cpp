// mathffp.library. A number is a mantissa of 24 bits below the point, a sign, and an exponent in
// excess 64. Sums and products are cut short, as AROS does it, where Kickstart rounds them.

#include <algorithm>
#include <cmath>

#include "models/a500/system/float_results.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t ffp_sign = 0x80;
constexpr int ffp_exponents = 0x80;
constexpr int ffp_excess = 64;
constexpr int ffp_digits = 24;

int ffp_exponent(std::uint32_t bits) { return static_cast<int>(bits % ffp_exponents) - ffp_excess; }

double from_ffp(std::uint32_t bits) {
  const double size = std::ldexp(bits >> 8U, ffp_exponent(bits) - ffp_digits);
  return (bits & ffp_sign) != 0 ? -size : size;
}

void give_ffp(System& os, double value) {
  int exponent = 0;
  const auto mantissa =
      static_cast<std::uint32_t>(std::ldexp(std::frexp(std::abs(value), &exponent), ffp_digits));
  const std::uint32_t sign = value < 0 ? ffp_sign : 0;
  exponent += ffp_excess;
  if (value == 0 || exponent < 0) return give_with_flags(os, 0, 0);
  if (exponent >= ffp_exponents) return give_with_flags(os, ~ffp_sign | sign, value, true);
  give_with_flags(os, mantissa << 8U | sign | static_cast<std::uint32_t>(exponent), value);
}

double rounded_ffp(double value) {
  int exponent = 0;
  const double mantissa = std::round(std::ldexp(std::frexp(value, &exponent), ffp_digits));
  return std::ldexp(mantissa, exponent - ffp_digits);
}

// The smaller is lined up with seven bits to spare.
template <int Sign>
void add_ffp(System& os) {
  constexpr int kept_digits = ffp_digits + 7;
  const int unit = std::max(ffp_exponent(os.d(0)), ffp_exponent(os.d(1))) - kept_digits;
  const auto units = [&](unsigned n) { return std::trunc(std::ldexp(from_ffp(os.d(n)), -unit)); };
  give_ffp(os, std::ldexp(units(0) + Sign * units(1), unit));
}

void divide_ffp(System& os) {
  if (from_ffp(os.d(1)) == 0) return os.crash("division by zero in mathffp.library");
  give_ffp(os, rounded_ffp(from_ffp(os.d(0)) / from_ffp(os.d(1))));
}

// SPCmp's flags are those of d0 - d1, and its result is the sign of d1 - d0.
constexpr Function ffp_table[] = {
    {"SPFix", [](System& os) { give_whole_part(os, from_ffp(os.d(0))); }},
    {"SPFlt", [](System& os) { give_ffp(os, rounded_ffp(static_cast<std::int32_t>(os.d(0)))); }},
    {"SPCmp",
     [](System& os) {
       give_sign(os, from_ffp(os.d(0)) - from_ffp(os.d(1)));
       os.set_d(0, -os.d(0));
     }},
    {"SPTst", [](System& os) { give_sign(os, from_ffp(os.d(1))); }},
    {"SPAbs", [](System& os) { give_ffp(os, std::abs(from_ffp(os.d(0)))); }},
    {"SPNeg", [](System& os) { give_ffp(os, -from_ffp(os.d(0))); }},
    {"SPAdd", add_ffp<1>},
    {"SPSub", add_ffp<-1>},
    {"SPMul", [](System& os) { give_ffp(os, from_ffp(os.d(0)) * from_ffp(os.d(1))); }},
    {"SPDiv", divide_ffp},
    {"SPFloor", [](System& os) { give_ffp(os, std::floor(from_ffp(os.d(0)))); }},
    {"SPCeil", [](System& os) { give_ffp(os, std::ceil(from_ffp(os.d(0)))); }},
};

}  // namespace

std::span<const Function> ffp_functions() { return ffp_table; }

}  // namespace latchtrace::a500
