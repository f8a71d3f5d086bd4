// The stack grows into data or code that is used afterwards, or wraps and loses what it holds.
// A stack that only leaks, in a program that never returns, does no harm.

#include <fmt/core.h>

#include "analysis/effects.hpp"
#include "analysis/paged_table.hpp"
#include "diff/explain/wording.hpp"
#include "lint/rules/code_reach.hpp"
#include "schemas/blit_area.hpp"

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
    for (const Segment& segment : context.header().symbols.segments())
      note_data(segment.address, segment.size);
  }

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    if (frame.number == 0) find_given_stack(frame);
    for (const Transfer& transfer : frame.transfers) note_data(transfer.address, transfer.size);
    for (const StepAccess& made : index.data()) {
      const Access access = made.access;
      if (access.is_chip() && !(floor_ && access.is_write())) continue;
      if (cpu_.id == Cpu::Mos6510) {
        if (access.address() / stack_page == 1) on_6510_access(index, made);
      } else if (access.is_write()) {
        const Address after = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
        const bool is_push = access.address() - after < largest_push && is_68000_push(frame, made);
        if (is_push && floor_) check_floor(index, made, *floor_);
        if (!access.is_chip()) on_write(index, made, is_push);
      } else if (const Use* use = uses_.find(access.address());
                 use != nullptr && *use >= Use::Overrun) {
        on_68000_read(index, made);
      }
    }
    if (deepest_) check_code(index);
    if (deepest_ && context_.machine().has_blitter) check_dma(frame, *deepest_);
    copper_moves_.clear();
    for (const CopperWrite& write : frame.copper_writes) copper_moves_.push_back(write.source);
  }

 private:
  static constexpr Address largest_push = 64;  // a MOVEM of all registers

  // Data that is overrun holds an entry of the stack, until a 68000 has pulled that again.
  enum class Use : std::uint8_t { None, Data, Overrun, Pulled };
  // Of a 6510's stack.
  struct Slot {
    std::optional<std::int64_t> height;  // at which it was pushed, counting past any wrap
    Moment pushed;
    Moment clobbered;  // since, by a store to the data that it had overrun
  };

  void note_data(Address address, std::uint32_t size) {
    constexpr Address page = PagedTable<Use>::page_size;
    for (Address left = std::min(size, cpu_.address_mask); left != 0;) {
      const Address part = std::min(left, page - address % page);
      std::fill_n(&uses_[address], part, Use::Data);
      address += part;
      left -= part;
    }
  }

  [[nodiscard]] bool is_68000_push(const Frame& frame, StepAccess made) {
    const Registers before = frame.before(made.step);
    const Address after = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
    const Step& step = frame.steps[made.step];
    constexpr std::uint32_t bsr = 0x61;
    constexpr std::uint32_t jsr = 0x4e80;
    if (step.kind == StepKind::Interrupt || step.code >> 24U == bsr ||
        step.code >> 22U == jsr >> 6U)
      last_call_ = after;
    const bool switches =
        ((before[cpu_.status] ^ frame.after(made.step)[cpu_.status]) & cpu_.supervisor_bit) != 0;
    const Address from =
        before[switches ? std::size_t{m68000_register::InactiveSp} : cpu_.stack_pointer];
    return made.access.address() < (from & cpu_.address_mask) &&
           after - last_call_ + reach_of_a_call <= 2 * reach_of_a_call;
  }

  // AmigaDOS puts the size of a program's stack above its return address.
  void find_given_stack(const Frame& frame) {
    const std::vector<Segment>& segments = context_.header().symbols.segments();
    if (segments.empty() || !segments.front().hunk || !context_.trace.chunks().front().has_keyframe)
      return;
    const Address top = frame.before(0)[cpu_.stack_pointer];
    ceiling_ = top + largest_push;
    stack_size_ = KeyframeMemory(context_.trace.keyframe(0)).number(top + 4, 4);
    if (stack_size_ != 0 && stack_size_ < top) floor_ = top - stack_size_;
  }

  // What lies below that stack is somebody else's, whether or not the run goes on to use it.
  void check_floor(const FrameIndex& index, StepAccess made, Address floor) {
    if (floor - made.access.address() - 1 >= live_stack_size) return;
    const Frame& frame = index.frame();
    std::size_t step = made.step;
    while (step > 0 && frame.before(step)[cpu_.stack_pointer] < floor) --step;
    const Address from = frame.before(step)[cpu_.stack_pointer];
    // A program may load the pointer with a stack of its own that happens to lie there.
    const bool has_grown =
        from - floor <= stack_size_ &&
        (instruction_at(cpu_.id, frame, step).registers_read >> cpu_.stack_pointer & 1U) != 0;
    floor_.reset();
    if (Complaint* complaint = has_grown ? add(index.moment(step)) : nullptr) {
      complaint->say(
          fmt::format("the stack outgrows the {} bytes that the system gave the program, and "
                      "overwrites what lies below {}",
                      stack_size_, hex_of(floor, 3)),
          "bound the recursion, keep large variables off the stack, or switch to a larger one");
    }
  }

  // The Copper no longer makes a MOVE that has been overwritten, so it is looked for a frame
  // earlier.
  void check_dma(const Frame& frame, Address deepest) {
    const AddressRange stack{deepest, deepest + reach_of_a_call};
    const auto check = [&](AddressRange fetched, std::string_view how, auto is_fetched) {
      for (Address at = std::max(fetched.first, stack.first);
           at <= std::min(fetched.last, stack.last); ++at) {
        if (uses_[at] >= Use::Overrun && is_fetched(at)) return complain_of_data({}, at, how);
      }
    };
    const auto always = [](Address) { return true; };
    for (const Address move : copper_moves_) check({move, move + 3}, "run by the Copper", always);
    for (const Displayed& area : frame.displayed) {
      Address row = area.address;
      for (std::uint32_t n = 0; n < area.rows && area.width != 0; ++n, row += area.stride)
        check({row, row + area.width - 1}, "shown", always);
    }
    for (const Blit& blit : frame.blits) {
      for (const BlitChannel source : {BlitChannel::A, BlitChannel::B}) {
        if (const std::optional<AddressRange> bounds = blit_bounds(blit, source);
            bounds && !draws_line(blit))
          check(*bounds, "blitted", [&](Address at) {
            return blit_touches(blit, source, {at, at});
          });
      }
    }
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
      const Address address = made.access.address();
      return address - top < live_stack_size && (top > ceiling_ || address <= ceiling_);
    };
    const Address address = made.access.address();
    const Address from = frame.before(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
    const Address to = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
    if (address - from < largest_push && to > from) {
      if (address < to) uses_[address] = uses_[made.access.range().last] = Use::Pulled;
      return;
    }
    // A pointer may lead into a routine's frame, or into the stack of a task that is put off.
    if (uses_[address] != Use::Pulled || is_live_in(cpu_.stack_pointer) ||
        is_live_in(m68000_register::InactiveSp)) {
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

  void check_code(const FrameIndex& index) {
    const Address deepest = deepest_.value_or(0);
    const Address size = cpu_.id == Cpu::Mos6510 ? 2 * stack_page - deepest : reach_of_a_call;
    for (const Step& step : index.frame().steps) {
      if (step.pc - deepest >= size || step.kind != StepKind::Instruction) continue;
      const Moment now = index.moment(&step - index.frame().steps.data());
      if (uses_[step.pc] >= Use::Overrun && pushes_[step.pc] < now)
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

  // `use` is nothing for DMA.
  void complain_of_data(Moment use, Address address, std::string_view how) {
    if (use && context_.is_firmware(use.pc())) return;
    uses_[address] = Use::None;
    Complaint* complaint = add(pushes_[address]);
    if (complaint == nullptr) return;
    complaint->say(
        fmt::format("the stack grows down to {}, and overwrites {}, which is {} afterwards",
                    hex_of(address, cpu_.id == Cpu::Mos6510 ? 2 : 3),
                    name_of_data(context_.header(), address), how),
        "give the stack more room, move the data out of its way, or nest less deeply");
    if (use) complaint->relate(fmt::format("{} by", how), use);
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

  LintContext& context_;
  const CpuLayout& cpu_;
  DecodedInstructions decoded_{cpu_.id};
  PagedTable<Use> uses_;
  PagedTable<Moment> pushes_;       // that overran data
  std::optional<Address> deepest_;  // of those, in the stack that last made one
  Address last_call_ = 0;           // a 68000's stack pointer after it
  std::optional<Address> floor_;    // of the stack that an Amiga's program was given
  Address ceiling_ = 0;
  Address stack_size_ = 0;
  std::vector<Address> copper_moves_;  // of the frame before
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
