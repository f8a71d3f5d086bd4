#pragma once

// Where a text log has what. Nothing is taken for granted: a column is the address if the code's
// lengths lead from each value to the next, and the clock if it fits their durations.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "importer/assembler.hpp"
#include "importer/log_parser.hpp"
#include "importer/text/tokens.hpp"

namespace latchtrace::logs {

struct Column {
  // Values without a name are counted from the start of the line or from its end.
  enum class Anchor : std::uint8_t { Name, Start, End };

  Anchor anchor = Anchor::Name;
  Key key = 0;
  std::size_t index = 0;  // for a name, which of its occurrences
  unsigned radix = 16;

  [[nodiscard]] const Token* find(const Tokens& tokens) const;
  [[nodiscard]] std::optional<std::uint64_t> number(const Tokens& tokens) const;
};

struct CodeColumn {
  std::optional<Column> first;  // of its bytes or words; without it, they follow the text
  bool opcode_only = false;

  // Leaves one value in place of the code's, so that the later ones can be counted.
  Code take(Cpu cpu, Tokens& tokens) const;
};

struct RegisterColumn {
  Column column;
  std::string name;  // as field_named() knows it
  bool on_every_line = true;
};

// Whether the line has a disassembly, or begins as one of an address and code does.
bool lists_code(const Tokens& tokens);

// Joins the lines that tell of one instruction.
class RecordJoiner {
 public:
  // `keys` are those of registers. A record ends before a line that repeats one of its own.
  explicit RecordJoiner(std::vector<Key> keys = {}) : keys_(std::move(keys)) {}

  // The record that ended before this line, if any; valid until the next call.
  std::optional<std::string_view> add(std::string_view line, const Tokens& tokens);
  std::optional<std::string_view> finish();

 private:
  std::vector<Key> keys_;
  std::vector<Key> seen_;
  std::string open_;
  std::string ended_;
};

struct TextLayout {
  const Machine* machine = nullptr;
  Tokenizer tokenizer;
  std::optional<RecordJoiner> joiner;  // if a record has several lines

  Column pc;
  bool has_text = false;
  std::optional<CodeColumn> code;
  std::vector<RegisterColumn> registers;
  unsigned usual_radix = 16;
  std::optional<Column> clock;
  std::optional<Column> line;
  std::optional<Column> column;
  std::uint32_t first_column = 0;
  bool is_mame = false;

  std::vector<std::string> sample;  // the first records

  // The code's bytes, or else what its text assembles to.
  Code code_of(Address address, const Code& bytes, std::string_view text,
               CachingAssembler& assembler) const;
};

// Nothing if no line looks like an instruction. Throws BadEntry where the user must say more.
std::optional<TextLayout> find_text_layout(const LogStart& start);

}  // namespace latchtrace::logs
