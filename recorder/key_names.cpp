#include "recorder/key_names.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "base/text.hpp"

namespace latchtrace {

namespace {

// clang-format off
// A row for each line of CIA 1's port A, a column for each line of its port B.
constexpr std::string_view c64_key_names[] = {
    "del",   "return",    "right", "f7",   "f1",     "f3",        "f5",      "down",
    "3",     "w",         "a",     "4",    "z",      "s",         "e",       "shift",
    "5",     "r",         "d",     "6",    "c",      "f",         "t",       "x",
    "7",     "y",         "g",     "8",    "b",      "h",         "u",       "v",
    "9",     "i",         "j",     "0",    "m",      "k",         "o",       "n",
    "+",     "p",         "l",     "-",    ".",      ":",         "@",       ",",
    "pound", "*",         ";",     "home", "rshift", "=",         "uparrow", "/",
    "1",     "leftarrow", "ctrl",  "2",    "space",  "commodore", "q",       "runstop",
    "restore"};

// The raw key codes of the US keyboard, eight to a row.
constexpr std::string_view a500_key_names[] = {
    "`",     "1",         "2",        "3",     "4",      "5",    "6",      "7",
    "8",     "9",         "0",        "-",     "=",      "\\",   "",       "kp0",
    "q",     "w",         "e",        "r",     "t",      "y",    "u",      "i",
    "o",     "p",         "[",        "]",     "",       "kp1",  "kp2",    "kp3",
    "a",     "s",         "d",        "f",     "g",      "h",    "j",      "k",
    "l",     ";",         "'",        "",      "",       "kp4",  "kp5",    "kp6",
    "",      "z",         "x",        "c",     "v",      "b",    "n",      "m",
    ",",     ".",         "/",        "",      "kp.",    "kp7",  "kp8",    "kp9",
    "space", "backspace", "tab",      "enter", "return", "esc",  "del",    "",
    "",      "",          "kp-",      "",      "up",     "down", "right",  "left",
    "f1",    "f2",        "f3",       "f4",    "f5",     "f6",   "f7",     "f8",
    "f9",    "f10",       "kp(",      "kp)",   "kp/",    "kp*",  "kp+",    "help",
    "shift", "rshift",    "capslock", "ctrl",  "alt",    "ralt", "amiga",  "ramiga"};
// clang-format on

struct KeyLayout {
  std::span<const std::string_view> names;
  std::string_view shifted;  // characters typed with Shift and the key at the same index below
  std::string_view unshifted;
};

// The C64 types capitals without Shift.
constexpr KeyLayout c64_key_layout{c64_key_names, "!\"#$%&'()<>?[]", "123456789,./:;"};
constexpr KeyLayout a500_key_layout{a500_key_names,
                                    "~!@#$%^&*()_+|{}:\"<>?ABCDEFGHIJKLMNOPQRSTUVWXYZ",
                                    "`1234567890-=\\[];',./abcdefghijklmnopqrstuvwxyz"};

const KeyLayout& key_layout_of(Family family) {
  switch (family) {
    case Family::C64:
      return c64_key_layout;
    case Family::A500:
      return a500_key_layout;
  }
  std::abort();
}

}  // namespace

std::optional<std::int32_t> find_key(Family family, std::string_view name) {
  const auto names = key_layout_of(family).names;
  const auto found = std::ranges::find(names, name);
  if (name.empty() || found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::string_view key_name(Family family, std::int32_t code) {
  const auto names = key_layout_of(family).names;
  return static_cast<std::size_t>(code) < names.size() ? names[code] : "";
}

std::vector<std::int32_t> keys_for_character(Family family, char character) {
  const KeyLayout& layout = key_layout_of(family);
  std::vector<std::string> names{lower_case({&character, 1})};
  if (character == ' ') names = {"space"};
  if (character == '\n') names = {"return"};
  if (const std::size_t index = layout.shifted.find(character); index != std::string_view::npos) {
    names = {"shift", {layout.unshifted[index]}};
  }
  std::vector<std::int32_t> keys;
  for (const std::string& name : names) {
    if (const auto key = find_key(family, name)) keys.push_back(*key);
  }
  return keys;
}

}  // namespace latchtrace
