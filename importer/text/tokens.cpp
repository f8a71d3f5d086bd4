#include "importer/text/tokens.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "importer/assembler.hpp"
#include "importer/fields.hpp"
#include "importer/flag_letters.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

constexpr bool is_joiner(char c) { return c == '=' || c == ':'; }
constexpr char at(std::string_view text, std::size_t index) {
  return index < text.size() ? text[index] : '\0';
}

template <class Predicate>
constexpr std::size_t end_of(std::string_view text, std::size_t from, Predicate belongs) {
  while (from < text.size() && belongs(text[from])) ++from;
  return from;
}
constexpr std::size_t past_blanks(std::string_view text, std::size_t from) {
  return end_of(text, from, [](char c) { return is_blank(c); });
}
constexpr std::size_t past_name(std::string_view text, std::size_t from) {
  return end_of(text, from, [](char c) { return is_name_character(c); });
}

constexpr std::uint64_t hash_of_word(std::string_view word) {
  constexpr std::uint64_t fnv_prime = 0x100000001b3;
  std::uint64_t hash = 1;
  for (const char c : word) hash = (hash ^ static_cast<std::uint8_t>(c | 0x20)) * fnv_prime;
  return hash;
}

// An operand may have blanks after its commas and within its brackets.
std::size_t past_operand(Cpu cpu, std::string_view text, std::size_t from) {
  int depth = 0;
  for (; from < text.size() && text[from] != '|' && text[from] != '"'; ++from) {
    // MAME puts the address that a PC-relative operand reaches in the midst of the operands.
    if (cpu == Cpu::M68000 && text.substr(from).starts_with(" ; (")) from += 3;
    const char c = text[from];
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (depth < 0 || c == '\x1b' || (depth == 0 && (is_blank(c) || c == ']'))) break;
    if (c == ';') break;
    if (c != ',' || depth > 0) continue;
    const std::size_t next = past_blanks(text, from + 1);
    const std::size_t end = past_name(text, next);
    const int index = at(text, next) | 0x20;
    if (is_joiner(at(text, end)) && end > next) break;
    if (cpu == Cpu::Mos6510 && (end != next + 1 || (index != 'x' && index != 'y'))) break;
    from = next - 1;
  }
  return from;
}

}  // namespace

std::string_view digits_of(std::string_view value) {
  if (value.starts_with('$')) return value.substr(1);
  if (value.size() > 2 && value[0] == '0' && (value[1] | 0x20) == 'x') return value.substr(2);
  if (value.size() > 1 && (value.back() | 0x20) == 'h') return value.substr(0, value.size() - 1);
  return value;
}

std::optional<std::uint64_t> number_in(std::string_view value, unsigned radix) {
  Scanner digits(digits_of(value));
  if (digits.rest().size() != value.size()) radix = 16;
  if (radix == 10) digits.take('c');  // FCEUX's sign of a cycle
  const std::optional<std::uint64_t> number = digits.number(radix);
  return digits.at_end() ? number : std::nullopt;
}

Tokenizer::Word Tokenizer::kind_of(std::string_view word) {
  constexpr std::size_t longest = std::size("interrupted") - 1;
  constexpr std::size_t most_remembered = 4096;
  if (word.size() < 2 || word.size() > longest || !std::ranges::all_of(word, is_letter)) {
    return Word::Other;
  }
  const std::uint64_t hash = hash_of_word(word);
  if (const auto known = words_.find(hash); known != words_.end()) return known->second;
  const std::string name = lower_case(word);
  Word kind = Word::Other;
  if (cpu_ == Cpu::Mos6510 ? is_mos6510_mnemonic(name) : is_m68000_mnemonic(name)) {
    const bool stands_alone = assemble(cpu_, 0, name).size != 0;
    const bool takes_operand = assemble(cpu_, 0, name + " $10").size != 0;
    kind = !stands_alone   ? Word::Mnemonic
           : takes_operand ? Word::EitherMnemonic
                           : Word::LoneMnemonic;
  } else if (name == "irq" || name == "nmi" || name == "interrupt" || name == "exception") {
    kind = Word::Interrupt;
  }
  if (words_.size() < most_remembered) words_.emplace(hash, kind);
  return kind;
}

// 0 if no value begins here.
std::size_t Tokenizer::value_size(std::string_view rest) const {
  const std::size_t plain = end_of(rest, 0, [](char c) { return is_hex(c); });
  if (plain != 0 && !is_flag_character(at(rest, plain))) return plain;  // as nearly all are
  if (at(rest, 0) == '?') return end_of(rest, 0, [](char c) { return c == '?'; });
  const std::size_t end = past_name(rest, at(rest, 0) == '$' ? 1 : 0);
  const std::string_view digits = digits_of(rest.substr(0, end));
  const bool is_number = !digits.empty() && std::ranges::all_of(digits, is_hex) &&
                         (!is_letter(rest[0]) || digits.size() == end);
  const std::size_t wide = end_of(rest, end, is_flag_character);
  if (is_number && wide == end) return end;
  if (flags_in(cpu_, rest.substr(0, wide)) && !is_joiner(at(rest, wide))) return wide;
  return is_number ? end : 0;
}

std::size_t Tokenizer::take_named(std::string_view rest, Tokens& tokens) {
  const std::size_t name_end =
      end_of(rest, 0, [](char c) { return is_name_character(c) || c == '-'; });
  const std::size_t sign = past_blanks(rest, name_end);
  const bool has_sign = is_joiner(at(rest, sign));
  if (!has_sign && sign == name_end) return 0;
  const Joint joint = !has_sign ? Joint::Blank : sign == name_end ? Joint::Tight : Joint::Loose;
  const std::string_view name = rest.substr(0, name_end);
  const Key key = (hash_of_word(name) << 2U) | static_cast<Key>(joint);
  if (keys_ ? std::ranges::find(*keys_, key) == keys_->end()
            : (joint == Joint::Blank || std::ranges::all_of(name, is_hex)) &&
                  field_named(name, cpu_) == FieldId::None &&
                  (joint != Joint::Tight || name.size() > 2)) {
    return 0;
  }
  std::size_t start = has_sign ? past_blanks(rest, sign + 1) : sign;
  if (at(rest, start) == '[' || at(rest, start) == '#' || at(rest, start) == '"') ++start;
  const std::string_view value = rest.substr(start, value_size(rest.substr(start)));
  // ADC, BCC and DEC are numbers too.
  if (value.empty()) return 0;
  if (value.size() == 3 && is_letter(value[0]) && kind_of(value) != Word::Other) return 0;
  if (joint == Joint::Blank && at(rest, start + value.size()) == '=') return 0;
  Token& token = tokens.values.emplace_back();  // in place: a copy stalls on its own stores
  token.value = value;
  token.key = key;
  token.name = name;
  return start + value.size();
}

std::size_t Tokenizer::take_text(std::string_view rest, std::size_t word, Tokens& tokens) {
  const Word kind = kind_of(rest.substr(0, word));
  tokens.tells_of_interrupt |= kind == Word::Interrupt;
  if (kind == Word::Other || kind == Word::Interrupt) return 0;
  if (is_joiner(at(rest, word)) && !is_blank(at(rest, word + 1))) return 0;
  std::size_t end = word;
  const std::size_t dot = past_blanks(rest, end);
  if (at(rest, dot) == '.' && past_name(rest, dot + 1) == dot + 2) end = dot + 2;
  const std::size_t start = past_blanks(rest, end);
  const std::string_view operand = rest.substr(start, past_operand(cpu_, rest, start) - start);
  // ABCD, ADDA and DBCC are words of code too.
  if (word % 2 == 0 && end == word && std::ranges::all_of(rest.substr(0, word), is_hex) &&
      (start == end || operand.find(',') == std::string_view::npos)) {
    return 0;
  }
  const bool is_marked = operand.find_first_of("#$") == 0 || operand.starts_with("0x");
  const bool is_bare = bare_operands_ && start == end + 1 && operand.size() >= 2 &&
                       (word != 3 || !equal_ignoring_case(rest.substr(0, word), "nop"));
  const bool is_accumulator = equal_ignoring_case(operand, "a") && start == end + 1;
  const bool is_named_value =
      is_letter(at(rest, start)) && is_joiner(at(rest, past_name(rest, start)));
  const bool has_operand = start > end && !is_named_value &&
                           (kind == Word::Mnemonic || (kind == Word::EitherMnemonic &&
                                                       (is_accumulator || is_marked || is_bare)));
  tokens.text = rest.substr(0, has_operand ? start + operand.size() : end);
  tokens.text_at = tokens.values.size();
  return tokens.text.size();
}

std::size_t Tokenizer::take_word(std::string_view rest, std::size_t word, Tokens& tokens) {
  // "IRQ=0" on every line is a pin's level, and tells of no interrupt.
  const bool is_name = is_joiner(at(rest, word)) && !is_blank(at(rest, word + 1));
  std::size_t taken = is_name ? take_named(rest, tokens) : 0;
  if (taken == 0 && tokens.text.empty()) taken = take_text(rest, word, tokens);
  return taken != 0 || is_name ? taken : take_named(rest, tokens);
}

void Tokenizer::unglue(Tokens& tokens) const {
  const std::size_t digits = cpu_ == Cpu::Mos6510 ? 4 : 6;
  Token& last = tokens.values[tokens.text_at - 1];
  if (last.value.size() <= digits) return;
  const Token address{last.value.substr(last.value.size() - digits)};
  last.value.remove_suffix(digits);
  tokens.values.insert(tokens.values.begin() + tokens.text_at++, address);
}

void Tokenizer::split(std::string_view line, Tokens& tokens) {
  tokens.values.clear();
  tokens.text = {};
  tokens.has_colon = tokens.tells_of_interrupt = false;
  while (!line.empty()) {
    const char first = line.front();
    if (first == ' ') {
      line.remove_prefix(1);
      continue;
    }
    std::size_t taken = 0;
    if (first == '\x1b') {  // a terminal's colour
      taken = end_of(line, 1, [](char c) { return !is_letter(c); }) + 1;
    } else if (first == '<' && line.find('>') != std::string_view::npos && is_letter(at(line, 1))) {
      taken = line.find('>');  // a symbol and an offset
    } else if (is_name_character(first) || first == '$' || first == '.' || first == '-') {
      const std::size_t word = past_name(line, 0);
      if (is_letter(first)) taken = take_word(line, word, tokens);
      if (taken == 0) {
        taken = value_size(line);
        if (taken != 0) tokens.values.emplace_back().value = line.substr(0, taken);
      }
      if (taken == 0) taken = at(line, word) == '+' ? past_name(line, word + 2) : word;
    }
    line.remove_prefix(std::clamp<std::size_t>(taken, 1, line.size()));
  }
  if (tokens.text.empty() || tokens.text_at == 0) return;
  const std::string_view last = tokens.values[tokens.text_at - 1].value;
  tokens.has_colon = std::string_view(last.end(), tokens.text.begin()) == ": ";
  if (glued_address_ && tokens.has_colon) unglue(tokens);
}

}  // namespace latchtrace::logs
