#pragma once

// Whether an interrupt handler could yet store to a variable on which the main program waits.

#include "lint/rules/code_reach.hpp"
#include "lint/written_registers.hpp"

namespace latchtrace {

// What was seen of the interrupts while the program waited.
struct InterruptActivity {
  std::unordered_set<Address> code;                       // that the handlers ran
  std::unordered_set<Address> stores;                     // the bytes of memory that they wrote
  std::unordered_set<Address> vectors;                    // through which they were entered
  std::unordered_map<Address, std::uint8_t> first_bytes;  // of all instructions, the loop's too
  bool is_masked = true;                                  // in the CPU, all the time
};

class FlagWriters {
 public:
  struct Flag {
    AddressRange bytes;
    isa::Operand operand;  // by which the wait reads it
    bool is_read_by_firmware = false;
  };

  // It looks at the end of the run. All must outlive it.
  FlagWriters(LintContext& context, const InterruptActivity& activity,
              const WrittenRegisters& registers, std::function<bool(Address)> ran_in_main);
  FlagWriters(const FlagWriters&) = delete;
  FlagWriters& operator=(const FlagWriters&) = delete;
  ~FlagWriters() = default;

  // In doubt, it may.
  [[nodiscard]] bool may_be_written(const Flag& flag) const;
  // The store of a handler that is installed and whose interrupt does not come, if no other has
  // one.
  [[nodiscard]] std::optional<Address> dormant_writer(const Flag& flag) const;

 private:
  [[nodiscard]] bool firmware_may_write(const Flag& flag) const;
  [[nodiscard]] bool is_named_elsewhere(const KeyframeMemory& memory, AddressRange bytes) const;
  [[nodiscard]] bool has_run(Address pc) const {
    return ran_in_main_(pc) || activity_.code.contains(pc);
  }

  struct Reaches {
    CodeReach live;     // of the handlers that ran, and those that a key or a collision may start
    CodeReach dormant;  // of the rest that are installed
  };

  LintContext& context_;
  const InterruptActivity& activity_;
  std::function<bool(Address)> ran_in_main_;
  std::optional<KeyframeMemory> memory_;
  std::optional<Reaches> reaches_;  // if the memory is known
  bool may_be_interrupted_ = false;
};

}  // namespace latchtrace
