#include <fmt/core.h>

#include "diff/explain/wording.hpp"
#include "lint/rules/stack_overrun.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// How far above its pointer a 68000's stack is taken to hold live frames.
constexpr Address live_stack_size = 0x8000;

class StackOf68000 : public StackOverrun {
 public:
  using StackOverrun::StackOverrun;

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    if (frame.number == 0) find_given_stack(frame);
    note_transfers(frame);
    for (const StepAccess& made : index.data()) {
      const Access access = made.access;
      if (access.is_chip() && !(floor_ && access.is_write())) continue;
      if (access.is_write()) {
        const Address after = frame.after(made.step)[cpu_.stack_pointer] & cpu_.address_mask;
        const bool is_push = access.address() - after < largest_push && pushes(frame, made);
        if (is_push && floor_) check_floor(index, made, *floor_);
        if (!access.is_chip()) on_write(index, made, is_push);
      } else if (const Use* use = uses_.find(access.address());
                 use != nullptr && *use >= Use::Overrun) {
        on_read(index, made);
      }
    }
    if (deepest_) {
      check_code(index, {*deepest_, *deepest_ + reach_of_a_call - 1});
      check_dma(frame, *deepest_);
    }
    copper_moves_.clear();
    for (const CopperWrite& write : frame.copper_writes) copper_moves_.push_back(write.source);
  }

 private:
  static constexpr Address largest_push = 64;  // a MOVEM of all registers

  [[nodiscard]] bool pushes(const Frame& frame, StepAccess made) {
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

  void on_read(const FrameIndex& index, StepAccess made) {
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

  Address last_call_ = 0;         // the stack pointer after it
  std::optional<Address> floor_;  // of the stack that an Amiga's program was given
  Address ceiling_ = 0;
  Address stack_size_ = 0;
  std::vector<Address> copper_moves_;  // of the frame before
};

}  // namespace

std::unique_ptr<Watcher> watch_68000_stack(LintContext& context) {
  return std::make_unique<StackOf68000>(context);
}

}  // namespace latchtrace
