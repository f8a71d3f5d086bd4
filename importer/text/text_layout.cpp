#include "importer/text/text_layout.hpp"

#include <algorithm>
#include <utility>

#include "importer/scanner.hpp"
#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::logs {

namespace {

// In bytes, going by the opcode.
unsigned code_length(Cpu cpu, const Code& code) {
  if (cpu == Cpu::Mos6510) return length_of(mos6510::opcodes[code.bytes[0]].mode);
  return isa::decode(cpu, 0, code.bytes).length;
}

// False unless the value is whole bytes in hexadecimal.
bool append_bytes(std::string_view value, Code& code) {
  const std::string_view digits = digits_of(value);

  if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, is_hex)) return false;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    code.append(16 * digit_value(digits[i]) + digit_value(digits[i + 1]));
  }
  return true;
}

// "lda 00fb,x" and "lda 0x00fb,x" become "lda $00fb,x".
std::string with_dollars(Cpu cpu, std::string_view text, bool is_bare) {
  Scanner scanner(text);
  std::string marked(scanner.word());
  while (!scanner.at_end()) {
    marked += scanner.take_while([](char c) { return !is_name_character(c); });
    const std::string_view word = scanner.name();
    const std::string_view digits = digits_of(word);
    const bool is_register = word.size() == 1 ? is_letter(word[0])
                                              : cpu == Cpu::M68000 && word.size() == 2 &&
                                                    is_letter(word[0]) && digit_value(word[1]) < 8;
    const bool is_number = number_in(word, 16) && !is_register && !marked.ends_with('$') &&
                           (is_bare || digits.size() != word.size());
    marked.append(is_number ? "$" : "").append(is_number ? digits : word);
  }
  return marked;
}

}  // namespace

const Token* Column::find(const Tokens& tokens) const {
  const std::vector<Token>& values = tokens.values;
  std::size_t left = index;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Token& token = values[anchor == Anchor::End ? values.size() - 1 - i : i];
    if (token.key == key && left-- == 0) return &token;
  }
  return nullptr;
}

std::optional<std::uint64_t> Column::number(const Tokens& tokens) const {
  const Token* token = find(tokens);
  return token == nullptr ? std::nullopt : number_in(token->value, radix);
}

Code CodeColumn::take(Cpu cpu, Tokens& tokens) const {
  std::vector<Token>& values = tokens.values;
  const Token* found = first ? first->find(tokens) : nullptr;
  if (first ? found == nullptr : tokens.text.empty()) return {};
  const std::size_t start = first ? found - values.data() : tokens.text_at;
  const std::size_t limit =
      !tokens.text.empty() && start < tokens.text_at ? tokens.text_at : values.size();
  const unsigned opcode_size = layout_of(cpu).opcode_size;
  Code code;
  std::size_t wanted = opcode_size;
  std::size_t end = start;
  for (; end < limit && code.size < wanted && (end == start || values[end].key == 0); ++end) {
    const bool had_opcode = code.size >= opcode_size;
    if (!append_bytes(values[end].value, code)) break;
    if (!had_opcode && code.size >= opcode_size && !opcode_only) wanted = code_length(cpu, code);
  }
  if (code.size < opcode_size) return {};
  code.size = std::min<std::size_t>(code.size, wanted);
  std::fill(code.bytes.begin() + code.size, code.bytes.end(), 0);
  values.erase(values.begin() + start + 1, values.begin() + end);
  if (start < tokens.text_at) tokens.text_at -= std::min(end, tokens.text_at) - start - 1;
  return code;
}

bool lists_code(const Tokens& tokens) {
  constexpr std::size_t address_digits = 4;
  const std::vector<Token>& values = tokens.values;
  if (!tokens.text.empty()) return !values.empty();
  return values.size() > 1 && values[0].key == 0 && values[0].value.size() >= address_digits;
}

std::optional<std::string_view> RecordJoiner::add(std::string_view line, const Tokens& tokens) {
  const auto named = std::ranges::find_first_of(tokens.values, keys_, {}, &Token::key);
  const bool has_register = named != tokens.values.end();
  const bool is_code = lists_code(tokens) && (!tokens.text.empty() || !has_register);
  if (!is_code && !has_register) return std::nullopt;
  const Key mark = is_code ? 0 : named->key;
  const std::optional<std::string_view> ended =
      std::ranges::count(seen_, mark) != 0 ? finish() : std::nullopt;
  seen_.push_back(mark);
  // The code's line comes first, where its values are counted.
  open_.insert(is_code ? 0 : open_.size(), std::string(line) + " | ");
  return ended;
}

std::optional<std::string_view> RecordJoiner::finish() {
  seen_.clear();
  ended_ = std::exchange(open_, {});
  return ended_.empty() ? std::nullopt : std::optional<std::string_view>(ended_);
}

Code TextLayout::code_of(Address address, const Code& bytes, std::string_view text,
                         CachingAssembler& assembler) const {
  const Cpu cpu = machine->cpu.id;
  if (text.empty() || (bytes.size != 0 && bytes.size >= code_length(cpu, bytes))) return bytes;
  const bool is_bare = tokenizer.has_bare_operands();
  const Code assembled = is_bare || text.find("0x") != std::string_view::npos
                             ? assembler.assemble(address, with_dollars(cpu, text, is_bare))
                             : assembler.assemble(address, text);
  const bool agrees =
      bytes.size == 0 || (assembled.size != 0 && assembled.bytes[0] == bytes.bytes[0] &&
                          assembled.size == code_length(cpu, bytes));
  return agrees ? assembled : bytes;
}

}  // namespace latchtrace::logs
