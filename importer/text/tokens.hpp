#pragma once

// Cuts a line of any layout into its values and its disassembly.

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "machines/cpu.hpp"

namespace latchtrace::logs {

// A name in any letter case, with the way in which its value is joined to it. 0 is no name.
using Key = std::uint64_t;

enum class Joint : std::uint8_t {
  Tight,  // A=00, A: 00
  Loose,  // A = 00
  Blank,  // A 00
};
constexpr Joint joint_of(Key key) { return static_cast<Joint>(key & 3U); }

struct Token {
  std::string_view value;  // a number, flags as letters, or question marks
  Key key = 0;
  std::string_view name;
};

struct Tokens {
  std::vector<Token> values;
  std::string_view text;    // of the instruction
  std::size_t text_at = 0;  // how many values come before it
  bool has_colon = false;   // between the last of those and the text, and nothing else
  bool tells_of_interrupt = false;
};

class Tokenizer {
 public:
  explicit Tokenizer(Cpu cpu) : cpu_(cpu) {}

  // Until this is called, any word before a value is its name.
  void accept_only(std::vector<Key> keys) { keys_ = std::move(keys); }
  // Operands are hexadecimal without a sign of it.
  void expect_bare_operands() { bare_operands_ = true; }
  // The address follows the last value without a blank, as MAME prints it after some actions.
  void expect_glued_address() { glued_address_ = true; }
  [[nodiscard]] bool has_bare_operands() const { return bare_operands_; }

  void split(std::string_view line, Tokens& tokens);

 private:
  // A mnemonic has an operand, or none, or may have either.
  enum class Word : std::uint8_t { Other, Mnemonic, LoneMnemonic, EitherMnemonic, Interrupt };

  Word kind_of(std::string_view word);
  [[nodiscard]] std::size_t value_size(std::string_view rest) const;
  std::size_t take_named(std::string_view rest, Tokens& tokens);
  std::size_t take_text(std::string_view rest, std::size_t word, Tokens& tokens);
  std::size_t take_word(std::string_view rest, std::size_t word, Tokens& tokens);
  void unglue(Tokens& tokens) const;

  Cpu cpu_;
  std::optional<std::vector<Key>> keys_;
  bool bare_operands_ = false;
  bool glued_address_ = false;
  std::unordered_map<std::uint64_t, Word> words_;
};

// Digits in `radix`, unless `$`, `0x` or `h` says that they are hexadecimal.
std::optional<std::uint64_t> number_in(std::string_view value, unsigned radix);
// Without such a sign.
std::string_view digits_of(std::string_view value);

}  // namespace latchtrace::logs
