#pragma once

// Where two programs differ, from their images, and which of those places the runs went to.

#include <string>
#include <vector>

#include <memory>
#include <span>
#include "diff/both.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// What differs within one routine or named piece of data. What both programs have is given as B
// has it, so side A stands for something removed.
struct Unreached {
  Side side = Side::B;
  std::string symbol;       // without an offset; printable(); empty if it has no name
  Address address = 0;      // of the first byte that differs
  std::uint32_t bytes = 0;  // that differ, in whole instructions
  bool is_code = true;      // as far as is known: what only a pointer leads to counts as data
  std::vector<AddressRange> ranges;  // those bytes

  bool operator==(const Unreached&) const = default;
};

struct ProgramChanges {
  std::vector<Unreached> never_ran;  // code that was not executed, and data that nothing read
  // The rest. Here both sides are listed, as one run may have gone where the other did not.
  std::vector<Unreached> edited_and_ran;
  // Instructions that ran, within long stretches that are the same in both programs.
  std::vector<Both<Address>> twins;
  bool unrelated = false;     // most of each program has no counterpart in the other
  Both<bool> input_unread{};  // the run was given input, and the program never looked
};

// What only moved is no difference, and nor is a pointer to it. A trace without keyframes gives no
// places. Frames are decoded only if data differs or input was given, and until that is settled.
ProgramChanges compare_programs(const Trace& a, const Trace& b);

// The same, for a caller that decodes the runs in between.
class ProgramComparison {
 public:
  ProgramComparison(const Trace& a, const Trace& b);
  ProgramComparison(const ProgramComparison&) = delete;
  ProgramComparison& operator=(const ProgramComparison&) = delete;
  ~ProgramComparison();

  [[nodiscard]] std::span<const Both<Address>> twins() const { return changes_.twins; }
  // Any of a run's first frames, in order.
  void follow(Side side, const Frame& frame);
  ProgramChanges finish() &&;

 private:
  struct Edits;

  ProgramChanges changes_;
  std::unique_ptr<Edits> edits_;  // null if there are none to be had
};

}  // namespace latchtrace
