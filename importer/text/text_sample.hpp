#pragma once

// A text log's first records, cut into columns that are then tried in each role.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "importer/fields.hpp"
#include "importer/text/text_layout.hpp"
#include "isa/instruction.hpp"

namespace latchtrace::logs {

inline constexpr std::size_t sampled_records = 2000;
// Fewer records than this show too little to overrule a name.
inline constexpr std::size_t telling_records = 8;

// Titles, interrupts and an emulator's faults leave a few lines out of any rule.
constexpr bool nearly_all(std::size_t count, std::size_t total) { return 10 * count >= 9 * total; }
constexpr bool most(std::size_t count, std::size_t total) { return 3 * count >= 2 * total; }

using Numbers = std::vector<Cycle>;

struct TextSample {
  struct Name {
    std::string role;
    FieldId id = FieldId::None;
    std::size_t lines = 0;
  };

  // `records` is empty if no line has the shape of one.
  TextSample(const LogStart& log_start, const Machine& presumed, bool glued_address);

  [[nodiscard]] std::vector<Column> columns() const;
  // Those that no role has taken, in each radix in which they can be read.
  [[nodiscard]] std::vector<std::pair<Column, Numbers>> numeric_columns() const;
  [[nodiscard]] bool are_one(const Column& a, const Column& b) const;
  [[nodiscard]] FieldId id_of(const Column& column) const;
  // Takes the code out of the records, and decodes it.
  void use_code(const std::optional<CodeColumn>& code);

  const LogStart& start;
  const Machine& machine;
  const CpuLayout& cpu;
  TextLayout layout;  // as far as it is found

  std::map<Key, Name> names;
  std::vector<Key> record_keys;  // of the address and the registers that every record has

  // One for each record.
  std::vector<Tokens> records;
  std::vector<Observation> seen;
  std::vector<isa::Instruction> instructions;

  std::vector<Column> used;
  bool steps_fit = false;  // the code's lengths lead from each address to the next
  bool address_is_next = false;

 private:
  void find_keys();
  [[nodiscard]] bool is_whole_record(const Tokens& tokens) const;
  void gather_records();

  CachingAssembler assembler_;
  std::size_t usual_count_ = 0;
};

// Each gives columns their roles in `log.layout`, and needs those before it.
// False if it finds no address.
bool find_code_and_address(TextSample& log);
void find_registers(TextSample& log);
void find_beam(TextSample& log);
void find_clock(TextSample& log);

}  // namespace latchtrace::logs
