#include <fmt/core.h>

#include "diff/explain/wording.hpp"
#include "lint/rules/stack_overrun.hpp"

namespace latchtrace {

namespace {

// A 6510's stack that goes all the way round in this time is a recursion without end, and no leak.
constexpr std::uint64_t frames_of_a_runaway = 1;
constexpr std::int64_t stack_page = 0x100;

class StackOf6510 : public StackOverrun {
 public:
  using StackOverrun::StackOverrun;

  void watch(const FrameIndex& index) override {
    note_transfers(index.frame());
    for (const StepAccess& made : index.data()) {
      if (made.access.address() / stack_page == 1) on_access(index, made);
    }
    if (deepest_) check_code(index, {*deepest_, 2 * stack_page - 1});
  }

 private:
  struct Slot {
    std::optional<std::int64_t> height;  // at which it was pushed, counting past any wrap
    Moment pushed;
    Moment clobbered;  // since, by a store to the data that it had overrun
  };

  void on_access(const FrameIndex& index, StepAccess made) {
    const Frame& frame = index.frame();
    const Registers before = frame.before(made.step);
    const std::uint32_t pointer = before[cpu_.stack_pointer];
    const Address address = made.access.address();
    Slot& slot = slots_.at(address % stack_page);
    if (frame.after(made.step)[cpu_.stack_pointer] != pointer)
      return made.access.is_write() ? push(index, made, slot) : pull(index, made, slot);

    // `tsx` and an indexed access reach a routine's arguments and its return address.
    constexpr std::uint32_t deepest_argument = 16;
    const bool is_live = address % stack_page > pointer;
    const bool is_framed = is_live && before[mos6510_register::X] - pointer <= deepest_argument &&
                           address % stack_page - before[mos6510_register::X] <= deepest_argument;
    const bool is_overrun = uses_[address] == Use::Overrun;
    if (is_framed) return;
    if (made.access.is_write()) {
      if (is_live && is_overrun) slot.clobbered = index.moment(made.step);
      if (!is_live) slot = {};
      on_write(index, made, false);
    } else if (is_overrun ||
               (slot.height && uses_[address] == Use::None && is_variable(frame, made))) {
      if (!is_overrun) pushes_[address] = slot.pushed;
      complain_of_data(index.moment(made.step), address, "read");
    }
  }

  // One that is read by its address before it has ever been written.
  [[nodiscard]] bool is_variable(const Frame& frame, StepAccess made) {
    const isa::Instruction& instruction = decoded_.of(frame, frame.steps[made.step]);
    return instruction.flow == isa::Flow::Next &&
           is_fixed(is_memory(instruction.source) ? instruction.source : instruction.destination);
  }

  // Counts on past a wrap. Where `txs` has moved the pointer, the stack begins afresh.
  void move_to(Address address, std::int64_t expected) {
    if (expected % stack_page + (expected % stack_page < 0 ? stack_page : 0) ==
        address % stack_page) {
      height_ = expected;
      return;
    }
    height_ = address % stack_page;
    for (std::size_t n = 0; n < slots_.size(); ++n) {
      if (slots_.at(n).height) slots_.at(n).height = n;
    }
  }

  void push(const FrameIndex& index, StepAccess made, Slot& slot) {
    move_to(made.access.address(), height_);
    const Moment now = index.moment(made.step);
    if (slot.height > height_ && now.frame() - slot.pushed.frame() <= frames_of_a_runaway)
      complain_of_runaway(now, index.frame().steps[made.step]);
    if (slot.height > height_ && !wrapped_) wrapped_ = now;
    slot = {height_--, now};
    on_write(index, made, true);
  }

  void pull(const FrameIndex& index, StepAccess made, const Slot& slot) {
    move_to(made.access.address(), height_ + 1);
    const Moment now = index.moment(made.step);
    if (slot.height && slot.height < height_ && height_ < stack_page) {
      complain_of_wrap(wrapped_ ? wrapped_ : slot.pushed, now,
                       "the stack grows past its 256 bytes, and overwrites entries that are pulled "
                       "later");
    } else if (slot.clobbered) {
      if (Complaint* complaint = add(pushes_[made.access.address()])) {
        complaint->say(fmt::format("the stack has grown down to {}, and a store to that variable "
                                   "overwrites an entry that is pulled later",
                                   name_of_address(context_.header(), made.access.address())),
                       "move the data out of the stack's way, or nest less deeply");
        complaint->relate("stored by", slot.clobbered);
      }
    } else if (height_ >= stack_page && slot.height != height_ &&
               uses_[made.access.address()] != Use::Data &&
               decoded_.of(index.frame(), index.frame().steps[made.step]).flow != isa::Flow::Next) {
      if (Complaint* complaint = add(now)) {
        complaint->say(
            "more has been pulled than was pushed: the stack wraps, and this returns to "
            "an address that no call left",
            "match each pull and return with one push or call, on every path");
      }
    }
  }

  void complain_of_runaway(Moment push, const Step& step) {
    constexpr std::string_view wraps =
        "the stack fills all its 256 bytes within a frame, and wraps";
    if (step.kind != StepKind::Instruction || step.code != 0)
      return complain_of_wrap(push, {}, wraps);
    if (Complaint* complaint = add(push)) {
      complaint->say(
          fmt::format("the program has crashed into a `brk` that leads to itself: {}", wraps),
          "find the jump or the vector that led here, with `show`");
    }
  }

  void complain_of_wrap(Moment push, Moment pull, std::string_view message) {
    Complaint* complaint = add(push);
    if (complaint == nullptr) return;
    complaint->say(std::string(message),
                   "bound the recursion, and match each push or call with one pull or return");
    if (pull) complaint->relate("pulled by", pull);
  }

  std::array<Slot, stack_page> slots_;
  std::int64_t height_ = 0;  // of the next push
  Moment wrapped_;
};

}  // namespace

std::unique_ptr<Watcher> watch_6510_stack(LintContext& context) {
  return std::make_unique<StackOf6510>(context);
}

}  // namespace latchtrace
