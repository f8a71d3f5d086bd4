#include "replayer/listing/event_walk.hpp"

#include <algorithm>
#include <memory>

#include "recorder/run.hpp"
#include "replayer/replay.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// Says of each kind of event whether a Selection wants it.
class EventFilter {
 public:
  EventFilter(const Machine& machine, const Selection& selection)
      : machine_(machine), selection_(selection), all_(!selection.filters()) {}

  [[nodiscard]] bool wants_every_step() const { return all_; }
  bool operator()(const Step& step) const { return all_ || in_range({step.pc, step.pc}); }

  bool operator()(Access access) const {
    // A dummy access to a chip has its effect all the same.
    const bool matters =
        access.kind() == AccessKind::Read || access.kind() == AccessKind::Write || access.is_chip();
    if (!matters && !selection_.everything) return false;
    return all_ || (access.is_chip() && is_register(access.address())) || in_range(access.range());
  }

  bool operator()(const CopperWrite& write) const { return all_ || is_register(write.address); }
  bool operator()(const LatchSet& set) const {
    return !selection_.latches && (all_ || is_register(set.address));
  }
  bool operator()(const InterruptRequest& /*request*/) const { return all_; }
  bool operator()(const Displayed& /*displayed*/) const { return all_ && selection_.everything; }
  bool operator()(const Transfer& transfer) const {
    return all_ || in_range({transfer.address, transfer.address + transfer.size - 1});
  }
  bool operator()(const Blit& blit) const {
    return all_ || selection_.blits ||
           std::ranges::any_of(selection_.addresses, [&](AddressRange range) {
             using enum BlitChannel;
             return std::ranges::any_of(std::array{A, B, C, D}, [&](BlitChannel channel) {
               return blit_touches(blit, channel, range);
             });
           });
  }
  bool operator()(const DmaAccess& access) const {
    if (selection_.blits && access.channel.starts_with("blitter")) return true;
    const Address last = access.address + machine_.chip_register_size - 1;
    return selection_.dma && (all_ || in_range({access.address, last}));
  }

 private:
  [[nodiscard]] bool in_range(AddressRange touched) const {
    return std::ranges::any_of(selection_.addresses,
                               [&](AddressRange range) { return range.overlaps(touched); });
  }

  [[nodiscard]] bool is_register(Address address) const {
    const Address reached = machine_.chip_register(address);
    return std::ranges::count(selection_.registers, reached) != 0 ||
           in_range({reached, reached + machine_.chip_register_size - 1});
  }

  const Machine& machine_;
  const Selection& selection_;
  bool all_;
};

class EventWalker {
 public:
  EventWalker(const Walk& walk, EventVisitor& visitor)
      : header_(walk.trace.header()),
        selection_(walk.selection),
        wanted_(*header_.machine, selection_),
        visitor_(visitor),
        instructions_(header_),
        latches_(header_) {
    if (selection_.dma || (selection_.blits && header_.machine->has_blitter)) {
      replay_ = std::make_unique<Replay>(walk.trace, ReplayOptions{.roms = selection_.roms});
    }
  }

  void visit(const FramePart& part) {
    const Frame& frame = part.frame;
    collect_chip_events(part);
    auto chip_event = chip_events_.begin();
    const auto visit_chip_events_before = [&](std::uint64_t offset) {
      for (; chip_event != chip_events_.end() && chip_event->offset < offset; ++chip_event) {
        visitor_.chip_event(frame, *chip_event);
      }
    };

    visitor_.begin_frame(part);
    std::uint64_t instruction = place_in(*header_.machine, frame, part.first_step).instruction;
    for (std::size_t index = part.first_step; index < part.end_step; ++index) {
      const Step& step = frame.steps[index];
      visit_chip_events_before(step.offset);
      visit_step(frame, index, instruction);
      instruction += step.kind == StepKind::Instruction ? 1 : 0;
    }
    visit_chip_events_before(~std::uint64_t{0});
    visitor_.end_frame(part);
  }

 private:
  void visit_step(const Frame& frame, std::size_t index, std::uint64_t instruction) {
    const Step& step = frame.steps[index];
    accesses_.clear();
    for (const Access access : frame.accesses_of(step)) {
      if (wanted_(access)) accesses_.push_back(access);
    }
    if (accesses_.empty() && !wanted_(step)) return;
    visitor_.step({frame, index, instruction, instructions_.of(frame, step), accesses_});
  }

  void collect_chip_events(const FramePart& part) {
    const Frame& frame = part.frame;
    chip_events_.clear();
    const auto add = [&](std::uint32_t offset, const auto& what) {
      if (part.holds(offset)) chip_events_.push_back({offset, what});
    };
    const auto add_table = [&](const auto& table) {
      for (const auto& row : table) {
        if (wanted_(row)) add(row.offset, row);
      }
    };

    if (wanted_.wants_every_step()) {
      for (const InputEvent& input : input_due(header_.input, frame.number)) add(0, input);
    }
    if (replay_) {
      for (const DmaAccess& access : replay_->dma_of(frame.number)) {
        if (wanted_(access)) add(std::max<Cycle>(access.at - frame.timing.origin, 0), access);
      }
    }
    std::apply([&](const auto&... table) { (add_table(table), ...); }, frame.tables());
    if (selection_.latches) {
      for (const LatchEvent& event : latches_.events_of(frame)) add(event.offset, event);
    }
    std::ranges::stable_sort(chip_events_, {}, &ChipEvent::offset);
  }

  const Header& header_;
  const Selection& selection_;
  EventFilter wanted_;
  EventVisitor& visitor_;
  KnownSteps instructions_;
  LatchHistory latches_;
  std::unique_ptr<Replay> replay_;
  std::vector<ChipEvent> chip_events_;
  std::vector<Access> accesses_;
};

}  // namespace

void visit_events(const Walk& walk, EventVisitor& visitor) {
  EventWalker walker(walk, visitor);
  for_each_part(walk.trace, walk.stretch, walk.progress,
                [&](const FramePart& part) { walker.visit(part); });
}

}  // namespace latchtrace
