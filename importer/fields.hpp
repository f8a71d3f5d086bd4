#pragma once

// Values that a log names: a column of a table, a key of an object, "D0=00000001".

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importer/assembler.hpp"
#include "importer/steps/observation.hpp"

namespace latchtrace::logs {

struct NamedValue {
  std::string_view name;
  std::string_view text;  // unless the format itself says that it is a number
  std::optional<std::int64_t> number;
};
using NamedValues = std::span<const NamedValue>;

// Registers come first, by their places in a row.
enum class FieldId : std::uint8_t {
  Usp = m68000_register::Count,
  Ssp,
  Pc,
  Code,
  Text,
  Cycle,
  Line,
  Column,
  Stall,
  Type,
  Direction,
  Address,
  Value,
  Size,
  Chip,
  Flag,  // one bit of the status register, or the 68000's condition codes or interrupt mask
  None,
};

// In any letter case, with or without spaces and underscores.
FieldId field_named(std::string_view name, Cpu cpu);
// The family whose CPU alone has a register of this name.
std::optional<Family> family_by_register(std::string_view name);

// One line's worth of fields.
struct Row {
  Observation seen;
  bool has_pc = false;
  std::string_view direction;
  std::uint32_t packed_code = 0;  // where the code is a number, as Step::code
  std::uint32_t stall = 0;
  std::optional<Address> address;
  std::optional<std::uint32_t> value;
  unsigned size = 0;
  bool chip = false;
};

// Finds fields by name and reads their values. Bare digits may be decimal or hexadecimal, so it
// first learns which from a sample.
class FieldReader {
 public:
  // `usual_radix` is for registers and addresses where the sample does not tell.
  FieldReader(const CpuLayout& cpu, unsigned usual_radix);

  void learn_from(NamedValues values);
  // Passes over names that it does not know, and empty values.
  Row read(NamedValues values);

 private:
  struct Known {
    std::array<std::uint64_t, 2> letters{};
    FieldId id = FieldId::None;
  };

  FieldId id_of(std::string_view name);
  [[nodiscard]] unsigned radix_of(FieldId id) const;
  [[nodiscard]] std::int64_t number_of(FieldId id, const NamedValue& value) const;
  void read_code(const NamedValue& value, Row& row) const;
  void read_status(const NamedValue& value, RegisterRow& row) const;
  void read_flag(const NamedValue& value, RegisterRow& row) const;

  const CpuLayout& cpu_;
  unsigned usual_radix_;
  std::vector<Known> known_;       // a hash table of the names met so far
  std::uint64_t hexadecimal_ = 0;  // bit n: the sample shows that of field n
  std::uint64_t decimal_ = 0;
  CachingAssembler assembler_;
};

}  // namespace latchtrace::logs
