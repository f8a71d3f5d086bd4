// exec.library's RawDoFmt.

#include <algorithm>

#include "base/error.hpp"
#include "models/a500/media/big_endian.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// The host has left the text at a0, and the end of the arguments in a1.
// clang-format off
constexpr std::uint16_t put_each_character[] = {
    0x48e7, 0x0058,  //       movem.l a1/a3-a4,-(sp)
    0x2848,          //       move.l a0,a4
    0x7000,          // next: moveq #0,d0
    0x1014,          //       move.b (a4),d0
    0x4e92,          //       jsr (a2)
    0x4a1c,          //       tst.b (a4)+
    0x66f6,          //       bne.s next
    0x4cdf, 0x1801,  //       movem.l (sp)+,d0/a3-a4
    0x4e75,          //       rts
};
// clang-format on

class Formatter {
 public:
  Formatter(const Guest& guest, Address format, Address arguments, std::size_t longest)
      : guest_(guest), format_(format), arguments_(arguments), longest_(longest) {}

  std::string text() {
    std::string out;
    while (guest_.byte(format_) != 0 && out.size() <= longest_) {
      out += take('%') ? field() : std::string(1, next_character());
    }
    return out;
  }

  [[nodiscard]] Address end_of_arguments() const { return arguments_; }

 private:
  char next_character() { return static_cast<char>(guest_.byte(format_++)); }

  bool take(char wanted) {
    if (static_cast<char>(guest_.byte(format_)) != wanted) return false;
    ++format_;
    return true;
  }

  std::uint32_t number() {
    std::uint32_t value = 0;
    while (guest_.byte(format_) >= '0' && guest_.byte(format_) <= '9') {
      value = std::min<std::uint32_t>(10 * value + next_character() - '0', longest_ + 1);
    }
    return value;
  }

  std::uint32_t argument(bool is_long) {
    const Address at = std::exchange(arguments_, arguments_ + (is_long ? 4 : 2));
    return is_long ? guest_.longword(at) : guest_.word(at);
  }

  [[nodiscard]] std::string text_at(Address at, bool is_counted) const {
    if (at == 0) return "";
    return is_counted ? guest_.counted_text(at) : guest_.text(at, longest_ + 1);
  }

  std::string converted(bool is_long) {
    switch (const char type = next_character()) {
      case 'd':
      case 'D':
      case 'i': {
        const std::uint32_t value = argument(is_long);
        return std::to_string(is_long ? static_cast<std::int32_t>(value)
                                      : static_cast<std::int16_t>(value));
      }
      case 'u':
      case 'U':
        return std::to_string(argument(is_long));
      case 'x':
      case 'X':
        return fmt::format("{:X}", argument(is_long));
      case 'c':
        return {static_cast<char>(argument(is_long))};
      case 's':
        return text_at(argument(true), false);
      case 'b':
        return text_at(from_bptr(argument(true)), true);
      default:
        return {type};
    }
  }

  // %[-][0][width][.limit][l]type
  std::string field() {
    const bool is_left = take('-');
    const char filler = take('0') ? '0' : ' ';
    const std::size_t width = number();
    const std::size_t limit = take('.') ? number() : std::string::npos;
    const std::string value = converted(take('l')).substr(0, limit);
    const std::string padding(width - std::min(width, value.size()), filler);
    return is_left ? value + padding : padding + value;
  }

  const Guest& guest_;
  Address format_;
  Address arguments_;
  std::size_t longest_;
};

void raw_do_fmt(System& os) {
  constexpr Address last_stock_routine = 2;
  if (os.a(2) <= last_stock_routine) os.refuse("exec.library's RawDoFmt without a routine");
  const auto [text, end_of_arguments] = format_text(os, os.a(0), os.a(1), formatted_text_size);
  if (text.size() >= formatted_text_size)
    os.refuse(
        fmt::format("exec.library's RawDoFmt for {} characters or more", formatted_text_size));
  os.deliver(os.formatted_text, as_bytes(text + '\0'));
  os.set_a(0, os.formatted_text);
  os.set_a(1, end_of_arguments);
}

constexpr Function formatting_table[] = {{"RawDoFmt", raw_do_fmt, put_each_character}};

}  // namespace

Formatted format_text(const Guest& guest, Address format, Address arguments, std::size_t longest) {
  Formatter formatter(guest, format, arguments, longest);
  return {formatter.text(), formatter.end_of_arguments()};
}

std::span<const Function> formatting_functions() { return formatting_table; }

}  // namespace latchtrace::a500
