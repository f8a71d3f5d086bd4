#pragma once

#include <deque>
#include <set>

#include "importer/steps/instruction_facts.hpp"

namespace latchtrace::logs {

// Most logs do not mark interrupts: a handler's first instruction just follows another. This tells
// them by the stack pointer, the interrupt mask or the flow, whichever the log holds.
class InterruptFinder {
 public:
  explicit InterruptFinder(Cpu cpu) : cpu_(cpu) {}

  enum class Evidence : std::uint8_t {
    None,
    StrayPc,    // the flow breaks, and the log holds no register that could say why
    Interrupt,  // came after `last`
  };
  [[nodiscard]] Evidence between(const InstructionFacts& facts, const Observation& last,
                                 const Observation& next) const;
  // For a 6510 log that lists the instruction that was put off as if it had run.
  [[nodiscard]] bool in_place_of(const InstructionFacts& facts, const Observation& last,
                                 const Observation& next) const;

  // The best guess at the CPU between `last` and the interrupt.
  [[nodiscard]] Observation before_entry(const InstructionFacts& facts, const Observation& last,
                                         const Observation& handler) const;

  void follow(const InstructionFacts& facts, Address pc);
  void enter(Address put_off, Address handler);
  void expect_handler(Address handler);

 private:
  [[nodiscard]] Evidence by_flow(const InstructionFacts& facts, Address next) const;
  void expect_return_to(Address address);

  Cpu cpu_;
  std::set<Address> handlers_;
  std::deque<Address> returns_;
};

}  // namespace latchtrace::logs
