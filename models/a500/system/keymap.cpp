// console.device's RawKeyConvert, for the American keyboard.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

using namespace std::string_view_literals;

// By key code, sixteen to a line. A key with no letter has 0.
// clang-format off
constexpr std::string_view plain_letters =
    "`1234567890-=\\\0" "0"
    "qwertyuiop[]\0" "123"
    "asdfghjkl;'\0\0" "456"
    "<zxcvbnm,./\0.789"
    " \b\t\r\r\x1b\x7f\0\0\0-\0\0\0\0\0"
    "\0\0\0\0\0\0\0\0\0\0()/*+"sv;
constexpr std::string_view shifted_letters =
    "~!@#$%^&*()_+|\0" "0"
    "QWERTYUIOP{}\0" "123"
    "ASDFGHJKL:\"\0\0" "456"
    ">ZXCVBNM<>?"sv;
// clang-format on

std::uint32_t convert_raw_key(System& os) {
  constexpr unsigned alt_keys = 0x30;
  if (os.byte(os.a(0) + input_event::Class) != input_event::raw_key) return 0;
  const unsigned qualifiers = os.word(os.a(0) + input_event::Qualifiers);
  if (os.a(2) != 0 || (qualifiers & alt_keys) != 0)
    os.refuse("console.device's RawKeyConvert for Alt or for another keymap");
  const std::string text = text_of_key(os.word(os.a(0) + input_event::Code), qualifiers);
  if (text.size() > os.d(1)) return -1;
  os.deliver(os.a(1), as_bytes(text));
  return text.size();
}

constexpr Function keymap_table[] = {{"RawKeyConvert", gives<convert_raw_key>}};

}  // namespace

std::span<const Function> keymap_functions() { return keymap_table; }

std::string text_of_key(unsigned code, unsigned qualifiers) {
  enum Key : unsigned { Tab = 0x42, CursorUp = 0x4c, F1 = 0x50, F10 = 0x59, Help = 0x5f };
  enum Qualifier : unsigned { Shift = 3, CapsLock = 4, Control = 8 };
  constexpr std::string_view plain_cursor[] = {"A", "B", "C", "D"};
  constexpr std::string_view shifted_cursor[] = {"T", "S", " @", " A"};
  const std::string sequence = "\x9b";
  const bool is_shifted = (qualifiers & Shift) != 0;
  if (code == Help) return sequence + "?~";
  if (code == Tab && is_shifted) return sequence + "Z";
  if (code >= F1 && code <= F10)
    return sequence + std::to_string(code - F1 + (is_shifted ? 10 : 0)) + "~";
  if (code >= CursorUp && code < F1)
    return sequence + std::string((is_shifted ? shifted_cursor : plain_cursor)[code - CursorUp]);
  if (code >= plain_letters.size() || plain_letters[code] == 0) return "";
  const bool is_letter = plain_letters[code] >= 'a' && plain_letters[code] <= 'z';
  if (is_letter && (qualifiers & Control) != 0)
    return {static_cast<char>(plain_letters[code] - 'a' + 1)};
  const bool is_upper = is_shifted || (is_letter && (qualifiers & CapsLock) != 0);
  return {(is_upper && code < shifted_letters.size() ? shifted_letters : plain_letters)[code]};
}

}  // namespace latchtrace::a500
