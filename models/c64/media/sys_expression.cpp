#include "models/c64/media/sys_expression.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace latchtrace::c64 {
namespace {

enum ExpressionToken : char {
  PlusToken = '\xaa',
  MinusToken = '\xab',
  TimesToken = '\xac',
  DivideToken = '\xad',
  PowerToken = '\xae',
  PeekToken = '\xc2',
  PiToken = '\xff',
};

// What is not known is NaN, which spreads to the result.
class SysExpression {
 public:
  SysExpression(std::string_view& text, const Program& program) : text_(text), program_(program) {}

  double sum() {
    double value = product();
    for (;;) {
      if (take(PlusToken)) {
        value += product();
      } else if (take(MinusToken)) {
        value -= product();
      } else {
        return value;
      }
    }
  }

 private:
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  static constexpr unsigned most_operands = 64;  // more than a line of BASIC holds

  bool take(char token) {
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(1);
    return true;
  }

  double product() {
    double value = power();
    for (;;) {
      if (take(TimesToken)) {
        value *= power();
      } else if (take(DivideToken)) {
        value /= power();
      } else {
        return value;
      }
    }
  }

  double power() {
    double value = operand();
    while (take(PowerToken)) {
      const double exponent = operand();
      value = std::isnan(value + exponent) ? unknown : std::pow(value, exponent);
    }
    return value;
  }

  double operand() {
    if (++operands_ > most_operands) return unknown;
    if (take(MinusToken)) return -power();
    if (take(PlusToken)) return operand();
    if (take(PiToken)) return std::numbers::pi;
    if (take(PeekToken)) return peek(operand());
    if (!take('(')) return number();
    const double value = sum();
    return take(')') ? value : unknown;
  }

  // Returns how many there were.
  int take_digits(double& value) {
    int count = 0;
    for (; !text_.empty() && text_[0] >= '0' && text_[0] <= '9'; text_.remove_prefix(1), ++count)
      value = value * 10 + (text_[0] - '0');
    return count;
  }

  double number() {
    double digits = 0;
    const int whole = take_digits(digits);
    const int places = take('.') ? take_digits(digits) : 0;
    if (whole + places == 0) return unknown;
    double exponent = 0;
    if (take('E')) {
      const bool is_negative = take(MinusToken);
      if (!is_negative) take(PlusToken);
      take_digits(exponent);
      if (is_negative) exponent = -exponent;
    }
    exponent -= places;
    return exponent < 0 ? digits / std::pow(10, -exponent) : digits * std::pow(10, exponent);
  }

  [[nodiscard]] double peek(double address) const {
    if (!(address >= 0 && address < memory_size)) return unknown;
    constexpr Address first_pointer = 43;
    const std::array pointers{basic_start, program_.end()};
    const auto at = static_cast<Address>(address);
    if (const Address offset = at - first_pointer; offset < 2 * pointers.size())
      return (pointers[offset / 2] >> (offset % 2 * 8)) & 0xffU;
    return program_.contains(at) ? program_.from(at)[0] : unknown;
  }

  std::string_view& text_;
  const Program& program_;
  unsigned operands_ = 0;
};

}  // namespace

std::optional<Address> take_sys_address(std::string_view& text, const Program& program) {
  constexpr std::string_view other_operators = "\xaf\xb0\xb1\xb2\xb3";  // AND OR > = <
  const double value = SysExpression(text, program).sum();
  if (!text.empty() && other_operators.find(text[0]) != std::string_view::npos) return std::nullopt;
  if (!(value >= 0 && value < memory_size)) return std::nullopt;
  return static_cast<Address>(value);
}

}  // namespace latchtrace::c64
