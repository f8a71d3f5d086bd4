#pragma once

// What some code might store if its branches went the other way, read from memory and not from the
// run.

#include <unordered_set>

#include "isa/traits.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

// The last keyframe with the CPU's stores since, but not what DMA has brought. Nothing without one.
std::optional<KeyframeMemory> memory_at_end(History& history);

isa::Instruction instruction_in(const KeyframeMemory& memory, Cpu cpu, Address pc);
// The bytes that an instruction stores to by their address; with an index, those of a small table.
std::optional<AddressRange> named_store(const isa::Instruction& instruction);
// The address that a 68000's instruction puts in a register or in memory.
std::optional<Address> address_taken(const isa::Instruction& instruction);
// Whether `pc` comes straight after a loop that waits for these bytes. A store there takes the flag
// back, and ends no wait.
bool follows_wait(const KeyframeMemory& memory, const CpuLayout& cpu, Address pc,
                  AddressRange bytes);

class CodeReach {
 public:
  // `ran` has the instructions whose stores are known, as they were seen. All must outlive this.
  CodeReach(LintContext& context, const KeyframeMemory& memory,
            const std::unordered_set<Address>& ran)
      : context_(context), memory_(memory), ran_(ran) {}

  void explore(Address entry);

  // An instruction that stores to one of these bytes by its address, or by the same offset from the
  // same register as `operand`.
  [[nodiscard]] std::optional<Address> writer_of(AddressRange bytes,
                                                 const isa::Operand& operand) const;
  // Whether an instruction that has not run stores through a pointer; and one that may lead here.
  [[nodiscard]] bool stores_through_pointer() const { return stores_through_pointer_; }
  [[nodiscard]] bool may_point_to(Address address) const;
  [[nodiscard]] bool enters_firmware() const { return enters_firmware_; }
  [[nodiscard]] bool has_new_way_into_firmware() const { return has_new_way_into_firmware_; }
  // It may go on in code that was not found: through a table, or a vector or a jump that it
  // changes.
  [[nodiscard]] bool is_open() const;

 private:
  struct Store {
    Address pc;
    AddressRange bytes;
  };

  void note_stores(Address pc, const isa::Instruction& instruction);

  LintContext& context_;
  const KeyframeMemory& memory_;
  const std::unordered_set<Address>& ran_;
  std::unordered_set<Address> seen_;
  std::vector<Store> stores_;
  std::vector<std::pair<Address, isa::Operand>> offset_stores_;
  std::vector<Address> taken_;
  std::unordered_set<Address> jump_targets_;  // where in each jump or call its target begins
  bool stores_through_pointer_ = false;
  bool enters_firmware_ = false;
  bool has_new_way_into_firmware_ = false;  // to an instruction that has not run
  bool jumps_unseen_ = false;
};

}  // namespace latchtrace
