#pragma once

// A frame sorted out once for many readers, so that none of them has to look at every bus access or
// follow the interrupts for itself.

#include <array>
#include <memory>
#include <vector>

#include "analysis/handler_nesting.hpp"
#include "analysis/moment.hpp"

namespace latchtrace {

struct StepAccess {
  Access access;
  std::uint32_t step;
};

// One entry into an interrupt handler.
struct HandlerEntry {
  Moment at;  // of the Interrupt step, with the address of the instruction that it put off
  Cycle cycle = 0;
  std::size_t depth = 0;  // from 1
  std::uint32_t sources = 0;
  Address vector = 0;
  std::array<std::uint32_t, m68000_register::Count> registers{};  // of the interrupted code
  std::shared_ptr<const HandlerEntry> outer;                      // the handler that it interrupted
};

// Consecutive steps of the main program or of one handler. An Interrupt step begins its handler's.
struct StepSpan {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::size_t depth = 0;                        // 0 in the main program
  std::shared_ptr<const HandlerEntry> handler;  // null there
  std::shared_ptr<const HandlerEntry> ended;    // the outermost handler that its last step ends
};

// By the CPU or the Copper. A byte stands where it lies in its register.
struct ChipWrite {
  Cycle cycle = 0;
  Address chip_register = 0;
  std::uint32_t value = 0;
  Moment at;  // the step that wrote or was under way, with the address of the instruction or MOVE
  bool by_copper = false;
};

struct ChipFacts {
  Address address = ~Address{0};  // on the bus
  Address chip_register = 0;
  ChipRange range;
  const Latch* latch = nullptr;
};

class FrameIndex {
 public:
  explicit FrameIndex(const Header& header) : machine_(*header.machine), nesting_(header) {}

  // Every frame, in order. The rest speak of the frame last given, which must stay as it is.
  void build(const Frame& frame);

  [[nodiscard]] const Frame& frame() const { return *frame_; }
  [[nodiscard]] const std::vector<StepSpan>& spans() const { return spans_; }
  // Of memory, the reads and writes that carry data; of chips, the dummy ones too.
  [[nodiscard]] std::span<const StepAccess> data() const { return data_; }
  [[nodiscard]] std::span<const StepAccess> chip_accesses() const { return chip_accesses_; }
  [[nodiscard]] const std::vector<ChipWrite>& chip_writes() const { return chip_writes_; }

  [[nodiscard]] Moment moment(std::size_t step) const {
    return {frame_->number, step, frame_->steps[step].pc};
  }
  [[nodiscard]] Cycle cycle(StepAccess made) const {
    return frame_->cycle_of(frame_->steps[made.step].offset + made.access.offset());
  }
  // What the Machine says of a chip's address, kept for the next time. Valid until the next call.
  [[nodiscard]] const ChipFacts& facts(Address address) const {
    ChipFacts& known = facts_[(address ^ (address >> 9U)) % facts_.size()];
    if (known.address != address) [[unlikely]]
      known = look_up(address);
    return known;
  }

 private:
  void list_accesses();
  void list_chip_writes();
  void list_spans();
  void enter_handler(std::uint32_t step);
  [[nodiscard]] ChipFacts look_up(Address address) const;

  const Machine& machine_;
  const Frame* frame_ = nullptr;
  HandlerNesting nesting_;
  std::shared_ptr<const HandlerEntry> handler_;  // the innermost that is under way
  std::vector<StepSpan> spans_;
  Buffer<std::uint16_t> step_beginning_;  // at each access, or 0
  Buffer<StepAccess> data_;
  Buffer<StepAccess> chip_accesses_;
  std::vector<ChipWrite> chip_writes_;
  mutable std::vector<ChipFacts> facts_{512};
};

}  // namespace latchtrace
