#include "replayer/queries/last_write.hpp"

#include <algorithm>

#include "analysis/frame_cache.hpp"
#include "replayer/known_steps.hpp"
#include "replayer/replay.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// A blit that may have written into the range.
struct BlitSuspect {
  Cycle start = 0;
  Cycle end = 0;
  bool certain = false;
  std::optional<Place> place;  // of its start, if that was in the frame of its end
};

Place step_under_way(const Machine& machine, const Frame& frame, std::uint32_t offset) {
  const auto next = std::ranges::upper_bound(frame.steps, offset, {}, &Step::offset);
  return place_in(machine, frame, std::max<std::ptrdiff_t>(next - frame.steps.begin() - 1, 0));
}

// Chunks are searched from the last to the first, each from its start.
class WriteSearch {
 public:
  WriteSearch(const Trace& trace, AddressRange range, const Place& before,
              const std::vector<std::string>& roms)
      : trace_(trace), range_(range), before_(before), roms_(roms) {}

  std::optional<Write> run() {
    const std::size_t last = chunk_with_frame(trace_, before_.frame);
    // A blit that is under way is recorded when it ends, which may be in the next chunk.
    const std::size_t count = std::min(last + 2, trace_.chunks().size());
    for (std::size_t chunk = count; chunk-- > 0;) {
      if (chunk > last && !may_be_blitting(chunk)) continue;
      if (trace_.writes_to(chunk, range_)) scan(chunk);
      if (chunk > last) continue;
      confirm_blits();
      if (found_ && found_->cycle >= trace_.chunks()[chunk].first_cycle) break;
    }
    return found_;
  }

 private:
  // The largest blit, with every channel on and the bus crowded, takes about this long.
  static constexpr std::uint64_t longest_blit_in_frames = 16;

  [[nodiscard]] bool may_be_blitting(std::size_t chunk) const {
    return trace_.machine().has_blitter &&
           trace_.chunks()[chunk].first_frame <= before_.frame + longest_blit_in_frames;
  }

  void scan(std::size_t chunk) {
    const Chunk& extent = trace_.chunks()[chunk];
    const bool has_blitter = trace_.machine().has_blitter;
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
             .text = KnownSteps(trace_.header()).of(frame, step).text});
      return;
    }
  }

  void scan_chips(const Frame& frame) {
    const auto offer_at = [&](std::uint32_t offset, Write write) {
      write.cycle = frame.cycle_of(offset);
      if (!write.range.overlaps(range_) || !is_in_time(write.cycle)) return;
      write.place = step_under_way(trace_.machine(), frame, offset);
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
      BlitSuspect suspect{std::max<Cycle>(end - blit.duration, 0), end,
                          !draws_line(blit) && is_in_time(end)};
      if (!is_in_time(suspect.start) || !blit_touches(blit, BlitChannel::D, range_)) continue;
      if (!frame.steps.empty() && suspect.start >= frame.cycle_of(frame.steps[0].offset)) {
        suspect.place =
            step_under_way(trace_.machine(), frame, suspect.start - frame.timing.origin);
      }
      if (suspect.certain)
        std::erase_if(suspects_, [&](const BlitSuspect& other) { return other.end < end; });
      suspects_.push_back(suspect);
    }
  }

  // Only a replay can tell whether a line, or a blit that was under way, had written there.
  void confirm_blits() {
    std::vector<BlitSuspect> blits = std::exchange(suspects_, {});
    std::erase_if(blits,
                  [&](const BlitSuspect& blit) { return found_ && blit.end < found_->cycle; });
    std::ranges::sort(blits, {}, &BlitSuspect::start);
    if (blits.empty()) return;
    const BlitSuspect& last = blits.back();
    if (last.certain && (!found_ || found_->cycle < last.start)) {
      offer(
          {.by = Write::By::Blitter, .place = start_of(last), .cycle = last.end, .range = range_});
      return;
    }
    const std::optional<DmaAccess> access =
        last_blitter_write(start_of(blits.front()).frame, last.end);
    if (!access || access->at < blits.front().start) return;
    offer({.by = Write::By::Blitter,
           .place = start_of(
               *std::prev(std::ranges::upper_bound(blits, access->at, {}, &BlitSuspect::start))),
           .cycle = access->at,
           .range = {access->address, access->address + 1},
           .value = access->value});
  }

  std::optional<DmaAccess> last_blitter_write(std::uint64_t first_frame, Cycle end) {
    if (!replay_) replay_ = std::make_unique<Replay>(trace_, ReplayOptions{.roms = roms_});
    std::optional<DmaAccess> last;
    for (std::uint64_t frame = first_frame; frame <= before_.frame; ++frame) {
      for (const DmaAccess& access : replay_->dma_of(frame)) {
        if (access.at > end || !is_in_time(access.at)) return last;
        const bool hits = range_.overlaps({access.address, access.address + 1});
        if (hits && access.is_write && access.channel.starts_with("blitter")) last = access;
      }
    }
    return last;
  }

  [[nodiscard]] Place start_of(const BlitSuspect& blit) const {
    if (blit.place) return *blit.place;
    FrameReader reader(
        trace_, trace_.chunk_for({Position::Kind::Cycle, static_cast<std::uint64_t>(blit.start)})
                    .value_or(0));
    Frame frame;
    while (reader.next(frame) && frame.cycle_of(frame.end_offset) <= blit.start) continue;
    return step_under_way(trace_.machine(), frame,
                          std::max<Cycle>(blit.start - frame.timing.origin, 0));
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
