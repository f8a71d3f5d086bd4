#pragma once

// The stack grows into data or code that is used afterwards, or wraps and loses what it holds.
// A stack that only leaks, in a program that never returns, does no harm.

#include "analysis/effects.hpp"
#include "analysis/paged_table.hpp"
#include "lint/rules/code_reach.hpp"

namespace latchtrace {

// Which data a stack has grown into. Each CPU's watcher tells its pushes from other stores.
class StackOverrun : public Watcher {
 public:
  explicit StackOverrun(LintContext& context);

 protected:
  // Data that is overrun holds an entry of the stack, until a 68000 has pulled that again.
  enum class Use : std::uint8_t { None, Data, Overrun, Pulled };

  void note_transfers(const Frame& frame);
  void on_write(const FrameIndex& index, StepAccess made, bool is_push) {
    const Address address = made.access.address();
    Use* use = &uses_[address];
    if (is_push && *use == Use::Data) {
      pushes_[address] = pushes_[made.access.range().last] = index.moment(made.step);
      if (!deepest_ || address - *deepest_ >= reach_of_a_call) deepest_ = address;
    }
    for (const Use* end = use + made.access.range().size(); use != end; ++use)
      *use = !is_push ? Use::Data : *use == Use::None ? Use::None : Use::Overrun;
  }

  // Whether overrun bytes in `stack` are run.
  void check_code(const FrameIndex& index, AddressRange stack);
  // What follows from a broken stack is one mistake.
  Complaint* add(Moment at);
  // `use` is nothing for DMA.
  void complain_of_data(Moment use, Address address, std::string_view how);

  // Demos also push with a7 to fill a screen. A stack has had a call or an interrupt this close by.
  static constexpr Address reach_of_a_call = 1024;

  LintContext& context_;
  const CpuLayout& cpu_;
  DecodedInstructions decoded_{cpu_.id};
  PagedTable<Use> uses_;
  PagedTable<Moment> pushes_;       // that overran data
  std::optional<Address> deepest_;  // of those, in the stack that last made one

 private:
  void note_data(Address address, std::uint32_t size);

  Moment place_;
  Moment last_complaint_;
};

std::unique_ptr<Watcher> watch_6510_stack(LintContext& context);
std::unique_ptr<Watcher> watch_68000_stack(LintContext& context);

}  // namespace latchtrace
