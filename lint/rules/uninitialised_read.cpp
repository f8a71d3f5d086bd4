// Memory that nothing loaded or wrote decides a branch or reaches a chip.

#include "lint/rules/blank_memory.hpp"
#include "lint/rules/unset_memory.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

constexpr Address hunk_header_size = 8;
class UninitialisedRead : public Watcher {
 public:
  explicit UninitialisedRead(LintContext& context)
      : context_(context),
        machine_(context.machine()),
        at_entry_(context.trace.keyframe(0)),
        uses_(machine_.cpu.id),
        memory_(context, [this](UndefinedBits::Use use, UndefinedRead origin,
                                std::size_t step) { complain(use, origin, index_->moment(step)); }),
        outputs_(watch_unset_outputs(context, memory_)) {}

  void watch(const FrameIndex& index) override {
    index_ = &index;
    const Frame& frame = index.frame();
    if (frame.number == 0) begin(frame);
    define_by_dma(frame);
    next_step_ = 0;
    const std::span<const StepAccess> data = index.data();
    auto made = data.begin();
    for (const StepSpan& span : index.spans()) {
      if (frame.steps[span.begin].kind == StepKind::Interrupt)
        flags_.at(span.depth - 1) = memory_.bits.flags();
      for (; made != data.end() && made->step < span.end; ++made) follow(frame, *made);
      run_up_to(frame, span.end);
      if (span.ended) memory_.bits.restore(flags_.at(span.ended->depth - 1));
    }
    outputs_->watch(index);
  }

 private:
  void begin(const Frame& frame) {
    for (const AddressRange blank : blank_at_entry(context_.header(), at_entry_, frame.before(0)))
      memory_.bits.undefine(blank);
    for (const Segment& segment : context_.header().symbols.segments())
      define_loaded(segment.address, segment.size);
    for (const InputEvent& event : context_.header().input) {
      const auto poked = static_cast<Address>(event.code) & machine_.cpu.address_mask;
      if (event.device == Device::Poke) memory_.bits.define({poked, poked});
    }
    memory_.c64_ram = at_entry_.read(0, 1U << 16U);
    memory_.c64_ram[processor_port] = default_banks;
    constexpr Address exec_pointer = 4;
    exec_base_ = at_entry_.number(exec_pointer, 4);
  }

  // An Amiga's loader puts a hunk's size and the link to the next in front of it.
  void define_loaded(Address address, std::uint32_t size) {
    const Address header = machine_.relocates_programs ? std::min(address, hunk_header_size) : 0;
    visit_rows(address - header, size + header, 1, 0,
               [&](AddressRange all) { memory_.bits.define(all); });
  }

  // A whole frame's at its start, which errs on the side of silence.
  void define_by_dma(const Frame& frame) {
    const auto define = [&](AddressRange range) { memory_.bits.define(range); };
    for (const Transfer& transfer : frame.transfers) define_loaded(transfer.address, transfer.size);
    for (const Blit& blit : frame.blits) {
      const std::optional<AddressRange> bounds = blit_bounds(blit, BlitChannel::D);
      if (!bounds || draws_line(blit)) continue;
      const std::uint32_t width = std::min(2 * words_across(blit), bounds->size());
      const std::uint32_t rows = rows_down(blit);
      visit_rows(bounds->first, width, rows, rows > 1 ? (bounds->size() - width) / (rows - 1) : 0,
                 define);
    }
  }

  void follow(const Frame& frame, StepAccess made) {
    const Access access = made.access;
    if (access.is_chip()) return;
    if (machine_.family == Family::C64) {
      if (access.is_write())
        memory_.c64_ram[access.address() % memory_.c64_ram.size()] = access.value();
    } else if (made.step >= next_step_ && frame.steps[made.step].code >> 24U == call_or_return) {
      follow_library(frame, made.step);
    }
    if (made.step < next_step_) return;
    if (memory_.bits.undefined_registers() != 0) run_up_to(frame, made.step);
    if (!memory_.bits.touches_undefined(access)) return;
    const bool is_read = !access.is_write();
    if (is_read && (is_known(access) || context_.is_firmware(frame.steps[made.step].pc))) return;
    memory_.bits.execute(frame, made.step,
                         is_read ? UndefinedBits::Operand::InRam : UndefinedBits::Operand::Defined);
    next_step_ = made.step + 1;
  }

  // Of a read: it came from a ROM or the colour RAM, or from RAM that was filled unseen.
  bool is_known(Access access) {
    const Address address = access.address();
    if (machine_.family == Family::C64) {
      const std::uint32_t banks = memory_.c64_ram[processor_port] & default_banks;
      const bool in_basic = address >> 13U == 5 && (banks & 3U) == 3;
      const bool in_kernal = address >> 13U == 7 && (banks & 2U) != 0;
      const bool in_io = address >> 12U == 0xd && (banks & 3U) != 0;
      if (in_basic || in_kernal || in_io) return true;
    }
    if (memory_.bits.origin_of(address) || memory_.allocation_of(address)) return false;
    if (at_entry_.number(address, access.range().size()) == access.value()) return false;
    memory_.bits.define(access.range());
    return true;
  }

  // Executes the steps before `end` that touch an undefined register.
  void run_up_to(const Frame& frame, std::size_t end) {
    for (; next_step_ < end && memory_.bits.undefined_registers() != 0; ++next_step_) {
      if ((uses_.of(frame, next_step_) & memory_.bits.undefined_registers()) != 0)
        memory_.bits.execute(frame, next_step_, UndefinedBits::Operand::Defined);
    }
    next_step_ = std::max(next_step_, end);
  }

  void follow_library(const Frame& frame, std::size_t step) {
    if (may_call_library(frame.steps[step])) {
      if (context_.is_firmware(frame.steps[step].pc)) return;
      std::optional<LibraryCall> call = library_call_at(frame, step, exec_base_);
      if (!call) return;
      for (const AddressRange structure : call->fills) memory_.bits.define(structure);
      if (call->blank_size != 0) allocating_ = {std::move(*call), index_->moment(step)};
    } else if (allocating_ && step + 1 < frame.steps.size() &&
               frame.steps[step + 1].pc == allocating_->first.return_address) {
      const Address block = frame.after(step)[m68000_register::D0];
      visit_rows(block, block != 0 ? allocating_->first.blank_size : 0, 1, 0,
                 [&](AddressRange all) { memory_.allocate(all, allocating_->second); });
      allocating_.reset();
      define_by_dma(frame);
    }
  }

  void complain(UndefinedBits::Use use, UndefinedRead origin, Moment user) {
    constexpr std::string_view effects[] = {"decides a branch", "decides where a jump goes",
                                            "is written to a chip"};
    if (Complaint* complaint =
            memory_.complain_of_read(origin, effects[static_cast<std::size_t>(use)]))
      complaint->relate("used by", user);
  }

  static constexpr Address processor_port = 1;
  static constexpr std::uint32_t default_banks = 7;
  static constexpr std::uint32_t call_or_return = 0x4e;  // the first byte of JSR and RTS

  LintContext& context_;
  const Machine& machine_;
  KeyframeMemory at_entry_;
  RegisterUses uses_;
  UnsetMemory memory_;
  std::unique_ptr<Watcher> outputs_;
  const FrameIndex* index_ = nullptr;
  std::size_t next_step_ = 0;  // the first of this frame that `bits_` has yet to be told of
  std::array<UndefinedBits::Flags, HandlerNesting::deepest + 2> flags_;  // of the code put off
  Address exec_base_ = 0;
  std::optional<std::pair<LibraryCall, Moment>> allocating_;
};

}  // namespace

std::unique_ptr<Watcher> watch_uninitialised_read(LintContext& context) {
  const std::span<const Chunk> chunks = context.trace.chunks();
  if (chunks.empty() || !chunks.front().has_keyframe) return nullptr;
  return std::make_unique<UninitialisedRead>(context);
}

}  // namespace latchtrace
