#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace latchtrace::logs {

inline constexpr std::uint8_t not_a_digit = 0xff;

inline constexpr std::array<std::uint8_t, 256> digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (int i = 0; i < 10; ++i) values['0' + i] = i;
  for (int i = 0; i < 6; ++i) values['a' + i] = values['A' + i] = 10 + i;
  return values;
}();

constexpr unsigned digit_value(char c) { return digit_values[static_cast<std::uint8_t>(c)]; }
constexpr bool is_hex(char c) { return digit_value(c) != not_a_digit; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_letter(char c) { return static_cast<unsigned>((c | 0x20) - 'a') < 26; }
constexpr bool is_name_character(char c) { return is_letter(c) || digit_value(c) < 10 || c == '_'; }

constexpr bool is_flag_character(char c) { return is_name_character(c) || c == '.' || c == '-'; }

// Reads a line from left to right. A call that finds something else than it asks for takes nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  bool take(char c) {
    if (rest_.empty() || rest_.front() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  // Up to and including the next `c`.
  bool take_through(char c) {
    const std::size_t at = rest_.find(c);
    if (at == std::string_view::npos) return false;
    rest_.remove_prefix(at + 1);
    return true;
  }
  template <class Predicate>
  std::string_view take_while(Predicate belongs) {
    std::size_t count = 0;
    while (count < rest_.size() && belongs(rest_[count])) ++count;
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  Scanner& skip_blanks() {
    take_while([](char c) { return is_blank(c); });
    return *this;
  }
  std::string_view name() {
    return take_while([](char c) { return is_name_character(c); });
  }
  std::string_view word() {
    return take_while([](char c) { return !is_blank(c); });
  }

  std::optional<std::uint64_t> number(unsigned radix) { return number_after(0, radix); }
  // `$1f`, `0x1f`, or bare digits in `radix`; a sign may come first.
  std::optional<std::int64_t> signed_number(unsigned radix) {
    const bool negative = peek() == '-';
    const std::string_view digits = rest_.substr(negative ? 1 : 0);
    const bool has_0x = digits.size() > 2 && (digits[1] | 0x20) == 'x' && digits[0] == '0';
    const std::size_t prefix = digits.starts_with('$') ? 1 : has_0x ? 2 : 0;
    const auto value = number_after(prefix + (negative ? 1 : 0), prefix != 0 ? 16 : radix);
    if (!value) return std::nullopt;
    return static_cast<std::int64_t>(negative ? -*value : *value);
  }
  // Exactly so many hexadecimal digits, as a whole word.
  std::optional<std::uint32_t> hex_field(std::size_t digits) {
    if (rest_.size() < digits || (rest_.size() > digits && is_name_character(rest_[digits]))) {
      return std::nullopt;
    }
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < digits; ++i) {
      if (digit_value(rest_[i]) == not_a_digit) return std::nullopt;
      value = value * 16 + digit_value(rest_[i]);
    }
    rest_.remove_prefix(digits);
    return value;
  }

 private:
  std::optional<std::uint64_t> number_after(std::size_t start, unsigned radix) {
    std::uint64_t value = 0;
    std::size_t end = start;
    for (; end < rest_.size() && digit_value(rest_[end]) < radix; ++end) {
      value = value * radix + digit_value(rest_[end]);
    }
    if (end == start || end - start > (radix == 16 ? 16U : radix == 2 ? 64U : 19U))
      return std::nullopt;
    rest_.remove_prefix(end);
    return value;
  }

  std::string_view rest_;
};

}  // namespace latchtrace::logs
