#include "replayer/queries/branches.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "analysis/keyframe_memory.hpp"
#include "isa/traits.hpp"
#include "replayer/known_steps.hpp"

namespace latchtrace {

namespace {

struct ExecutedCode {
  KnownStep known;
  std::uint64_t taken = 0;
  std::uint64_t not_taken = 0;
  std::set<Address> jump_targets;
};

class BranchCounter {
 public:
  explicit BranchCounter(const Trace& trace) : trace_(trace), instructions_(trace.header()) {}

  // An interrupt's pc is the instruction that it put off, so any next step shows where one went.
  void follow(const FramePart& part) {
    for (std::size_t i = part.first_step; i < part.end_step; ++i) {
      const Step& step = part.frame.steps[i];
      if (last_ != nullptr && step.kind != StepKind::Gap) went_to(step.pc);
      last_ = nullptr;
      if (step.kind != StepKind::Instruction) continue;
      const auto [code, is_new] = executed_.try_emplace(step.pc);
      if (is_new) code->second.known = instructions_.of(part.frame, step);
      last_ = &*code;
    }
  }

  [[nodiscard]] std::set<Address> executed_within(AddressRange range) const {
    std::set<Address> addresses;
    for (const auto& [pc, code] : executed_) {
      if (range.contains(pc)) addresses.insert(pc);
    }
    return addresses;
  }

  // Code that never ran is read from the last keyframe.
  void add_reachable(std::set<Address>& addresses, AddressRange bounds) {
    std::optional<KeyframeMemory> memory;
    const std::size_t chunk = keyframe_before(trace_, trace_.summary().frames);
    if (chunk < trace_.chunks().size() && trace_.chunks()[chunk].has_keyframe) {
      memory.emplace(trace_.keyframe(chunk));
    }
    constexpr std::size_t longest_routine = 1U << 16U;
    std::vector<Address> pending(addresses.begin(), addresses.end());
    while (!pending.empty() && addresses.size() < longest_routine) {
      const Address pc = pending.back();
      pending.pop_back();
      const auto [code, never_ran] = executed_.try_emplace(pc);
      if (never_ran && memory) {
        code->second.known =
            describe_instruction(trace_.header(), pc, memory->read(pc, sizeof(InstructionBytes)));
      }
      for (const Address next : successors(pc, code->second)) {
        if (bounds.contains(next) && addresses.insert(next).second) pending.push_back(next);
      }
    }
  }

  [[nodiscard]] std::vector<BranchCount> branches_among(const std::set<Address>& addresses) const {
    std::vector<BranchCount> branches;
    for (const Address pc : addresses) {
      const auto code = executed_.find(pc);
      if (code == executed_.end() || code->second.known.instruction.flow != isa::Flow::Branch)
        continue;
      branches.push_back({pc, code->second.known.text, code->second.taken, code->second.not_taken});
    }
    return branches;
  }

 private:
  void went_to(Address pc) {
    auto& [from, code] = *last_;
    const isa::Instruction& instruction = code.known.instruction;
    if (instruction.flow == isa::Flow::Jump) code.jump_targets.insert(pc);
    if (instruction.flow != isa::Flow::Branch) return;
    ++(pc == from + instruction.length ? code.not_taken : code.taken);
  }

  static std::set<Address> successors(Address pc, const ExecutedCode& code) {
    const isa::Instruction& instruction = code.known.instruction;

    const isa::Flow flow = instruction.flow;
    std::set<Address> next = code.jump_targets;
    const std::optional<Address> target = fixed_target(instruction);
    if (target && flow != isa::Flow::Call) next.insert(*target);
    if (flow == isa::Flow::Next || flow == isa::Flow::Branch || flow == isa::Flow::Call) {
      next.insert(pc + instruction.length);
    }
    return next;
  }

  const Trace& trace_;
  KnownSteps instructions_;
  std::unordered_map<Address, ExecutedCode> executed_;
  std::pair<const Address, ExecutedCode>* last_ = nullptr;
};

}  // namespace

std::vector<BranchCount> count_branches(const Trace& trace, const Stretch& stretch,
                                        std::optional<AddressRange> code,
                                        const Progress& progress) {
  if (!trace.header().coverage.code) {
    fail("{}: {} gives no instructions to find branches in", trace.name(), trace.header().producer);
  }
  BranchCounter counter(trace);
  for_each_part(trace, stretch, progress, [&](const FramePart& part) { counter.follow(part); });

  const AddressRange anywhere{0, trace.machine().cpu.address_mask};
  std::set<Address> addresses = counter.executed_within(code.value_or(anywhere));
  if (code) {
    addresses.insert(code->first);
    counter.add_reachable(addresses, code->size() == 1 ? anywhere : *code);
  }
  return counter.branches_among(addresses);
}

}  // namespace latchtrace
