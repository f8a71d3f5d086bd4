#include "replayer/queries/last_write.hpp"

#include <algorithm>

#include "replayer/instruction_cache.hpp"
#include "replayer/replay.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// The time during which a blit may have written into the range.
struct BlitSuspect {
  Cycle start;
  Cycle end;
  bool certain;
};

// Chunks are searched from the last to the first, each from its start.
class WriteSearch {
 public:
  WriteSearch(const Trace& trace, AddressRange range, const Place& before,
              const std::vector<std::string>& roms)
      : trace_(trace), range_(range), before_(before), roms_(roms) {}

  std::optional<Write> run() {
    const std::size_t last = chunk_of_frame(trace_, before_.frame);
    // A blit that is under way is recorded when it ends, which may be in the next chunk.
    const std::size_t count = std::min(last + 2, trace_.chunks().size());
    for (std::size_t chunk = count; chunk-- > 0;) {
      if (chunk > last && !may_be_blitting(chunk)) continue;
      if (trace_.writes_to(chunk, range_)) scan(chunk);
      if (chunk > last) continue;
      confirm_blits();
      if (found_ && found_->cycle >= trace_.chunks()[chunk].first_cycle) break;
    }
    if (found_ && found_->by == Write::By::Blitter) {
      const Position at{Position::Kind::Cycle, static_cast<std::uint64_t>(found_->cycle)};
      found_->place = find_place(trace_, at).value_or(before_);
    }
    return found_;
  }

 private:
  // The largest blit, with every channel on and the bus crowded, takes about this long.
  static constexpr std::uint64_t longest_blit_in_frames = 16;

  [[nodiscard]] bool may_be_blitting(std::size_t chunk) const {
    return trace_.machine().family == Family::A500 &&
           trace_.chunks()[chunk].first_frame <= before_.frame + longest_blit_in_frames;
  }

  void scan(std::size_t chunk) {
    const Chunk& extent = trace_.chunks()[chunk];
    const bool has_blitter = trace_.machine().family == Family::A500;
    const std::uint64_t end =
        std::min(extent.first_frame + extent.frames,
                 before_.frame + 1 + (has_blitter ? longest_blit_in_frames : 0));
    FrameReader reader(trace_, chunk);
    Frame frame;
    for (std::uint64_t number = extent.first_frame; number < end && reader.next(frame); ++number) {
      if (number <= before_.frame) {
        scan_cpu(frame);
        scan_chips(frame);
      }
      note_blits(frame);
    }
  }

  void scan_cpu(const Frame& frame) {
    for (std::size_t index = frame.number == before_.frame ? before_.step : frame.steps.size();
         index-- > 0;) {
      const Step& step = frame.steps[index];
      const auto accesses = frame.accesses_of(step);
      const auto access = std::find_if(accesses.rbegin(), accesses.rend(), [&](Access candidate) {
        return candidate.kind() == AccessKind::Write && candidate.range().overlaps(range_);
      });
      if (access == accesses.rend()) continue;
      offer({.place = place_in(trace_.machine(), frame, index),
             .cycle = frame.cycle_of(step.offset + access->offset()),
             .range = access->range(),
             .value = access->value(),
             .source = step.pc,
             .text = InstructionCache(trace_.header()).of(frame, step).text});
      return;
    }
  }

  void scan_chips(const Frame& frame) {
    const auto offer_at = [&](std::uint32_t offset, Write write) {
      write.cycle = frame.cycle_of(offset);
      if (!write.range.overlaps(range_) || !is_in_time(write.cycle)) return;
      const auto next = std::ranges::upper_bound(frame.steps, offset, {}, &Step::offset);
      write.place = place_in(trace_.machine(), frame,
                             std::max<std::ptrdiff_t>(next - frame.steps.begin() - 1, 0));
      offer(std::move(write));
    };
    for (const CopperWrite& write : frame.copper_writes) {
      offer_at(write.offset, {.by = Write::By::Copper,
                              .range = {write.address, write.address + 1},
                              .value = write.value,
                              .source = write.source});
    }
    for (const Transfer& transfer : frame.transfers) {
      offer_at(transfer.offset,
               {.by = Write::By::Transfer,
                .range = {transfer.address, transfer.address + transfer.size - 1}});
    }
  }

  void note_blits(const Frame& frame) {
    for (const Blit& blit : frame.blits) {
      const Cycle end = frame.cycle_of(blit.offset);
      const Cycle start = std::max<Cycle>(end - blit.duration, 0);
      if (!is_in_time(start) || !blit_touches(blit, BlitChannel::D, range_)) continue;
      suspects_.push_back({start, end, !draws_line(blit) && is_in_time(end)});
    }
  }

  // Replays the frames of those blits that nothing later is known to have overwritten.
  void confirm_blits() {
    Cycle settled = found_ ? found_->cycle : 0;
    for (const BlitSuspect& blit : suspects_)
      settled = std::max(settled, blit.certain ? blit.start : 0);
    std::erase_if(suspects_, [&](const BlitSuspect& blit) { return blit.end < settled; });
    if (suspects_.empty()) return;

    const Cycle first =
        std::max(settled, std::ranges::min(suspects_, {}, &BlitSuspect::start).start);
    const Cycle last =
        std::min(before_.cycle, std::ranges::max(suspects_, {}, &BlitSuspect::end).end);
    suspects_.clear();
    if (!replay_) replay_ = std::make_unique<Replay>(trace_, ReplayOptions{.roms = roms_});
    const auto start =
        find_place(trace_, {Position::Kind::Cycle, static_cast<std::uint64_t>(first)});
    std::uint64_t frame = start.value_or(before_).frame;
    if (frame > 0 && start && start->step == 0) --frame;
    for (bool passed = false; !passed && frame <= before_.frame; ++frame) {
      for (const DmaAccess& access : replay_->dma_of(frame)) {
        passed = passed || access.at > last;
        const AddressRange word{access.address, access.address + 1};
        if (!access.is_write || !access.channel.starts_with("blitter") || !word.overlaps(range_))
          continue;
        if (!is_in_time(access.at)) continue;
        offer({.by = Write::By::Blitter, .cycle = access.at, .range = word, .value = access.value});
      }
    }
  }

  [[nodiscard]] bool is_in_time(Cycle cycle) const { return cycle < before_.cycle; }

  void offer(Write write) {
    if (!found_ || write.cycle >= found_->cycle) found_ = std::move(write);
  }

  const Trace& trace_;
  AddressRange range_;
  const Place& before_;
  const std::vector<std::string>& roms_;
  std::optional<Write> found_;
  std::vector<BlitSuspect> suspects_;
  std::unique_ptr<Replay> replay_;
};

}  // namespace

std::string_view name_of(Write::By writer) {
  constexpr std::string_view names[] = {"cpu", "copper", "blitter", "transfer"};
  return names[static_cast<std::size_t>(writer)];
}

std::optional<Write> last_write(const Trace& trace, AddressRange range, const Place& before,
                                const std::vector<std::string>& roms) {
  return WriteSearch(trace, range, before, roms).run();
}

}  // namespace latchtrace
