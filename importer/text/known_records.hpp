#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "importer/fields.hpp"
#include "importer/text/tokens.hpp"

namespace latchtrace::logs {

// One record of a text log, taken apart. Its views are all into its own text.
struct TextRecord {
  // Lets a part of the text be otherwise when the record comes again.
  void let_vary(std::string_view value);
  // Whether `other` is this record again. If so, it now has the values of that.
  bool take_values_of(std::string_view other);

  std::string text;
  Tokens tokens;
  std::optional<std::uint64_t> pc;
  std::size_t pc_width = 0;
  Code code;
  std::vector<NamedValue> registers;
  const Token* clock = nullptr;
  const Token* line = nullptr;
  const Token* column = nullptr;

  struct Variable {
    std::uint32_t at;
    std::uint32_t size;
    bool is_number;  // or else flags
  };
  std::vector<Variable> variables;
};

// A program runs in loops, so most of a log's records are earlier ones with other registers and
// times. To see that is several times quicker than to take them apart again.
class KnownRecords {
 public:
  // One that has lately followed the last record, and is now `text`; or null.
  const TextRecord* find(std::string_view text);

  // For any other, the caller fills this in, and has it kept if it is an instruction's.
  TextRecord& fresh(std::string_view text);
  void keep_fresh();

 private:
  static constexpr std::size_t slot_count = 4096;  // by address

  // All of a 68000's registers take a third of this, which bounds the memory of the slots.
  static constexpr std::size_t longest_kept = 768;

  struct Slot {
    std::unique_ptr<TextRecord> record;
    std::array<std::uint16_t, 2> followers{};  // as many as a branch has
  };

  std::vector<Slot> slots_{slot_count};
  std::size_t last_ = 0;
  std::unique_ptr<TextRecord> fresh_;
};

}  // namespace latchtrace::logs
