// mathieeedoubbas.library and mathieeesingbas.library, on which C compilers build their arithmetic.

#include <bit>
#include <functional>
#include <limits>

#include "models/a500/system/float_results.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// A double takes two registers, the upper half first.
template <class Real>
Real ieee_operand(const System& os, unsigned n) {
  if constexpr (std::is_same_v<Real, float>) {
    return std::bit_cast<float>(os.d(n));
  } else {
    return std::bit_cast<double>(std::uint64_t{os.d(2 * n)} << 32U | os.d(2 * n + 1));
  }
}

// Hosts differ in the bits of a NaN.
template <class Real>
void give_ieee(System& os, Real value) {
  if (std::isnan(value)) value = std::numeric_limits<Real>::quiet_NaN();
  if constexpr (std::is_same_v<Real, float>) {
    give_with_flags(os, std::bit_cast<std::uint32_t>(value), value, std::isinf(value));
  } else {
    os.set_d(1, std::bit_cast<std::uint64_t>(value));
    give_with_flags(os, std::bit_cast<std::uint64_t>(value) >> 32U, value, std::isinf(value));
  }
}

template <class Real, class Operation>
void combine_ieee(System& os) {
  give_ieee<Real>(os, Operation{}(ieee_operand<Real>(os, 0), ieee_operand<Real>(os, 1)));
}

// `names` are in the order of the jump table.
template <class Real>
constexpr std::array<Function, 12> ieee_table(const std::array<std::string_view, 12>& names) {
  return {{
      {names[0], [](System& os) { give_whole_part(os, ieee_operand<Real>(os, 0)); }},
      {names[1],
       [](System& os) { give_ieee(os, static_cast<Real>(static_cast<std::int32_t>(os.d(0)))); }},
      {names[2],
       [](System& os) {
         const Real first = ieee_operand<Real>(os, 0);
         const Real second = ieee_operand<Real>(os, 1);
         give_sign(os, first == second ? 0 : first < second ? -1 : 1);
       }},
      {names[3], [](System& os) { give_sign(os, ieee_operand<Real>(os, 0)); }},
      {names[4], [](System& os) { give_ieee(os, std::abs(ieee_operand<Real>(os, 0))); }},
      {names[5], [](System& os) { give_ieee(os, -ieee_operand<Real>(os, 0)); }},
      {names[6], combine_ieee<Real, std::plus<>>},
      {names[7], combine_ieee<Real, std::minus<>>},
      {names[8], combine_ieee<Real, std::multiplies<>>},
      {names[9], combine_ieee<Real, std::divides<>>},
      {names[10], [](System& os) { give_ieee(os, std::floor(ieee_operand<Real>(os, 0))); }},
      {names[11], [](System& os) { give_ieee(os, std::ceil(ieee_operand<Real>(os, 0))); }},
  }};
}

constexpr auto double_table = ieee_table<double>(
    {"IEEEDPFix", "IEEEDPFlt", "IEEEDPCmp", "IEEEDPTst", "IEEEDPAbs", "IEEEDPNeg", "IEEEDPAdd",
     "IEEEDPSub", "IEEEDPMul", "IEEEDPDiv", "IEEEDPFloor", "IEEEDPCeil"});
constexpr auto single_table = ieee_table<float>(
    {"IEEESPFix", "IEEESPFlt", "IEEESPCmp", "IEEESPTst", "IEEESPAbs", "IEEESPNeg", "IEEESPAdd",
     "IEEESPSub", "IEEESPMul", "IEEESPDiv", "IEEESPFloor", "IEEESPCeil"});

}  // namespace

std::span<const Function> double_functions() { return double_table; }
std::span<const Function> single_functions() { return single_table; }

}  // namespace latchtrace::a500
