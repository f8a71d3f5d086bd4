// The stack grows into data or code that is used afterwards, or wraps and loses what it holds.
// A stack that only leaks, in a program that never returns, does no harm.

#include <fmt/core.h>

#include "analysis/effects.hpp"
#include "analysis/paged_table.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

namespace {

// Demos also push with a7 to fill a screen. A stack has had a call or an interrupt this close by.
constexpr Address reach_of_a_call = 1024;
// How far above its pointer a 68000's stack is taken to hold live frames.
constexpr Address live_stack_size = 0x8000;
// A 6510's stack that goes all the way round in this time is a recursion without end, and no leak.
constexpr std::uint64_t frames_of_a_runaway = 1;
constexpr std::int64_t stack_page = 0x100;

class StackOverrun : public Watcher {
 public:
  explicit StackOverrun(LintContext& context) : context_(context), cpu_(context.machine().cpu) {
    for (const Segment& segment : context.header().symbols.segments()) {
      const Address size = std::min(segment.size, cpu_.address_mask);
      for (Address at = segment.address; at < segment.address + size; ++at) uses_[at] = Use::Data;
    }
  }

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    for (const StepAccess& made : index.data()) {
      const Access access = made.access;
      if (access.is_chip()) continue;
      if (cpu_.id == Cpu::Mos6510) {
        if (access.address() / stack_page == 1) on_6510_access(index, made);
      } else if (access.is_write()) {
        const Address after = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
        on_write(index, made,
                 access.address() - after < largest_push && is_68000_push(frame, made));
      } else if (const Use* use = uses_.find(access.address());
                 use != nullptr && *use == Use::Overrun) {
        on_68000_read(index, made);
      }
    }
    if (deepest_) check_code(index);
  }

 private:
  static constexpr Address largest_push = 64;  // a MOVEM of all registers

  enum class Use : std::uint8_t { None, Data, Overrun };
  // Of a 6510's stack.
  struct Slot {
    std::optional<std::int64_t> height;  // at which it was pushed, counting past any wrap
    Moment pushed;
    Moment clobbered;  // since, by a store to the data that it had overrun
  };

  [[nodiscard]] bool is_68000_push(const Frame& frame, StepAccess made) {
    const Registers before = frame.before(made.step);
    const Address after = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
    const bool calls =
        made.step + 1 == frame.steps.size() ||
        frame.steps[made.step + 1].pc - frame.steps[made.step].pc > sizeof(InstructionBytes);
    if (calls) last_call_ = after;
    const bool switches =
        ((before[cpu_.status] ^ frame.after(made.step)[cpu_.status]) & cpu_.supervisor_bit) != 0;
    const Address from =
        before[switches ? std::size_t{m68000_register::InactiveSp} : cpu_.stack_pointer];
    return made.access.address() < (from & cpu_.address_mask) &&
           after - last_call_ + reach_of_a_call <= 2 * reach_of_a_call;
  }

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

  void on_68000_read(const FrameIndex& index, StepAccess made) {
    const Frame& frame = index.frame();
    const auto is_live_in = [&](std::size_t pointer) {
      const Address top = frame.before(made.step)[pointer] & cpu_.address_mask;
      return made.access.address() - top < live_stack_size;
    };
    const Address above =
        made.access.address() - (frame.before(made.step)[cpu_.stack_pointer] & cpu_.address_mask);
    if (above < largest_push &&
        frame.after(made.step)[cpu_.stack_pointer] > frame.before(made.step)[cpu_.stack_pointer])
      return;
    if (is_live_in(cpu_.stack_pointer) || is_live_in(m68000_register::InactiveSp)) {
      const isa::Instruction& instruction = decoded_.of(frame, frame.steps[made.step]);
      if (!is_absolute(is_memory(instruction.source) ? instruction.source
                                                     : instruction.destination))
        return;
    }
    complain_of_data(index.moment(made.step), made.access.address(), "read");
  }

  void on_6510_access(const FrameIndex& index, StepAccess made) {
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
    } else if (is_overrun) {
      complain_of_data(index.moment(made.step), address, "read");
    }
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
      complain_of_wrap(now, {}, "the stack fills all its 256 bytes within a frame, and wraps");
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

  void check_code(const FrameIndex& index) {
    const Address deepest = deepest_.value_or(0);
    const Address size = cpu_.id == Cpu::Mos6510 ? 2 * stack_page - deepest : reach_of_a_call;
    for (const Step& step : index.frame().steps) {
      if (step.pc - deepest >= size || step.kind != StepKind::Instruction) continue;
      const Moment now = index.moment(&step - index.frame().steps.data());
      if (uses_[step.pc] == Use::Overrun && pushes_[step.pc] < now)
        complain_of_data(now, step.pc, "run");
    }
  }

  // What follows from a broken stack is one mistake.
  Complaint* add(Moment at) {
    constexpr std::uint64_t aftermath = 2;  // frames
    const bool follows = last_complaint_ && at.frame() <= last_complaint_.frame() + aftermath;
    if (!follows) place_ = at;
    last_complaint_ = std::max(last_complaint_, at);
    return context_.complaints.add(LintRule::StackOverrun, place_);
  }

  void complain_of_data(Moment use, Address address, std::string_view how) {
    if (context_.is_firmware(use.pc())) return;
    uses_[address] = Use::None;
    Complaint* complaint = add(pushes_[address]);
    if (complaint == nullptr) return;
    complaint->say(
        fmt::format("the stack grows down to {}, and overwrites {}, which is {} afterwards",
                    hex_of(address, cpu_.id == Cpu::Mos6510 ? 2 : 3),
                    name_of_data(context_.header(), address), how),
        "give the stack more room, move the data out of its way, or nest less deeply");
    complaint->relate(fmt::format("{} by", how), use);
  }

  void complain_of_wrap(Moment push, Moment pull, std::string message) {
    Complaint* complaint = add(push);
    if (complaint == nullptr) return;
    complaint->say(std::move(message),
                   "bound the recursion, and match each push or call with one pull or return");
    if (pull) complaint->relate("pulled by", pull);
  }

  LintContext& context_;
  const CpuLayout& cpu_;
  DecodedInstructions decoded_{cpu_.id};
  PagedTable<Use> uses_;
  PagedTable<Moment> pushes_;       // that overran data
  std::optional<Address> deepest_;  // of those, in the stack that last made one
  Address last_call_ = 0;           // a 68000's stack pointer after it
  std::array<Slot, stack_page> slots_;
  std::int64_t height_ = 0;  // of a 6510's next push
  Moment wrapped_;
  Moment place_;
  Moment last_complaint_;
};

}  // namespace

std::unique_ptr<Watcher> watch_stack_overrun(LintContext& context) {
  return std::make_unique<StackOverrun>(context);
}

}  // namespace latchtrace
