#pragma once

#include "analysis/operands.hpp"
#include "analysis/paged_table.hpp"
#include "diff/exact/step_stream.hpp"

namespace latchtrace::exact {

// Where one execution of an instruction reads and writes, as far as a log shows that.
struct Reach {
  struct Operand {
    bool is_used = false;
    bool is_stack = false;
    std::optional<Address> address;
  };
  std::array<Operand, 2> reads;  // the source and the destination
  Operand write;
  unsigned size = 1;
};

// What a run has stored, by its log alone. Each byte holds its value or, where the log does not
// show that, a digest of how it was computed: bytes of two runs that are equal here must be so in
// fact.
class RunMemory {
 public:
  // `salt` stands for what the log does not show, and differs between the runs.
  RunMemory(const Machine& machine, const Coverage& common, std::uint32_t salt);

  [[nodiscard]] Reach reach_of(const HeldStep& step, const isa::Instruction& instruction) const;
  // Unless `in_step`, what the log does not show may have differed from the other run's.
  void store(const HeldStep& step, const isa::Instruction& instruction, const Reach& reach,
             bool in_step);
  // Both runs have read this value.
  void confirm(Address address, unsigned size, std::uint32_t value);
  // Any byte may have been stored to.
  void forget() { ++epoch_; }

  enum class Likeness : std::uint8_t { Untouched, Same, Unknown };
  [[nodiscard]] Likeness compare(const RunMemory& other, Address address, unsigned size) const;

 private:
  static constexpr std::uint32_t first_epoch = 1;

  struct Cell {
    std::uint32_t content = 0;
    std::uint32_t epoch = 0;  // in which it was stored; 0 for never
  };

  [[nodiscard]] const Cell* find(Address address) const;
  [[nodiscard]] std::optional<std::uint8_t> value_at(Address address) const;
  [[nodiscard]] bool shows(std::uint8_t index) const { return (registers_ >> index & 1U) != 0; }
  [[nodiscard]] std::optional<Address> address_of(const isa::Operand& operand,
                                                  const isa::Instruction& instruction,
                                                  Registers before) const;
  [[nodiscard]] std::optional<std::uint32_t> value_stored(const HeldStep& step,
                                                          const isa::Instruction& instruction,
                                                          Address address) const;

  const CpuLayout& cpu_;
  std::uint32_t registers_;
  std::uint32_t salt_;
  std::uint32_t epoch_ = first_epoch;
  PagedTable<Cell> cells_;
};

}  // namespace latchtrace::exact
