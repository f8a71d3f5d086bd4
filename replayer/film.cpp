#include "replayer/film.hpp"

#include <algorithm>

namespace latchtrace {

namespace {

// What a loader or a race with a handler stored is missing from a repainting, so none lasts long.
constexpr std::uint64_t longest_repainting = 64;  // frames

bool is_displayed(const Frame& frame, Address address) {
  const auto holds = [&](const Displayed& area) {
    const std::int64_t offset = std::int64_t{address} - area.address;
    const std::int64_t row =
        area.stride == 0 ? 0 : (area.stride > 0 ? offset : offset - area.width + 1) / area.stride;
    const std::int64_t nearest = std::clamp<std::int64_t>(row, 0, std::max(area.rows, 1U) - 1);
    return static_cast<std::uint64_t>(offset - nearest * area.stride) < area.width;
  };
  const auto feeds = [&](const CopperWrite& move) { return address - (move.source - 4) < 8; };
  return std::ranges::any_of(frame.displayed, holds) ||
         std::ranges::any_of(frame.copper_writes, feeds);
}

}  // namespace

Film::Film(const Trace& trace, const std::vector<std::string>& roms, const Survey& survey,
           std::vector<Cells> blanked)
    : trace_(trace),
      survey_(survey),
      blanked_(std::move(blanked)),
      projector_(trace, roms),
      repainter_(trace, roms),
      frames_(trace) {}

const Film::Still& Film::still(std::uint64_t frame) {
  const auto kept = std::ranges::find(stills_, frame, &Still::frame);
  if (kept != stills_.end()) return *kept;
  if (stills_.size() == frames_kept) stills_.pop_front();
  MachineSnapshot before = projector_.snapshot(frame);
  return stills_.emplace_back(Still{frame, std::move(before), projector_.picture(frame)});
}

Film::Work Film::follow(const Frame& frame) {
  const Machine& machine = trace_.machine();
  Work done{frame.number, frame.timing.origin, {}};
  EffectKeys keys;
  for (std::size_t index = 0; index < frame.steps.size(); ++index) {
    waits_->follow(frame, index);
    const Step& step = frame.steps[index];
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write) continue;
      const std::uint32_t offset = step.offset + access.offset();
      CuedStore store{
          .step = {frame.number, index, step.pc},
          .at = frame.cycle_of(offset),
          .access = access,
          .cue = waits_->cue(),
          .delay = waits_->delay() + access.offset() - std::min(step.stall, access.offset()),
          .line = machine.beam(frame.timing, offset).line,
          .by_main_program = waits_->in_main_program()};
      if (access.is_chip() && machine.shapes_picture(access.address())) {
        const auto [known, is_new] = registers_.try_emplace(access.address(), access.value());
        store.splits_copper =
            std::ranges::any_of(frame.copper_writes, [&](const CopperWrite& move) {
              return machine.chip_register(move.address) == machine.chip_register(access.address());
            });
        store.shows = std::exchange(known->second, access.value()) != access.value() || is_new ||
                      store.splits_copper;
        const auto seen = survey_.effects.find(keys.next(step.pc, store.line));
        if (seen != survey_.effects.end()) {
          store.recurs = seen->second.frames > 1;
          store.wander = (seen->second.last - seen->second.first) * machine.clocks_per_column;
        }
      } else {
        store.shows =
            is_displayed(frame, access.address()) ||
            (access.is_chip() && machine.role_of(access.address()) == ChipRole::StartsBlit);
      }
      done.stores.push_back(store);
    }
  }
  return done;
}

const Film::Work& Film::work(std::uint64_t frame) {
  // So many frames before are enough to learn the cues, and which handlers are under way.
  constexpr std::uint64_t run_up = frames_kept;
  if (work_.empty() || frame < work_.front().frame || frame > work_.back().frame + 2 * run_up) {
    work_.clear();
    registers_.clear();
    waits_.emplace(trace_.header(), survey_.polls);
    work_.push_back(follow(frames_.frame(frame - std::min(frame, run_up))));
  }
  while (work_.back().frame < frame) {
    if (work_.size() == 3 * frames_kept) work_.pop_front();
    work_.push_back(follow(frames_.frame(work_.back().frame + 1)));
  }
  return work_[frame - work_.front().frame];
}

const std::vector<CuedStore>& Film::stores(std::uint64_t frame) {
  static const std::vector<CuedStore> none;
  return frame < trace_.summary().frames ? work(frame).stores : none;
}

std::vector<TimedStore> Film::stores_cued_in(std::uint64_t frame, bool is_first) {
  const std::uint64_t frames = trace_.summary().frames;
  const Cycle begin = origin_of(frame);
  const Cycle end = frame + 1 < frames ? origin_of(frame + 1) : std::numeric_limits<Cycle>::max();
  std::vector<TimedStore> cued;
  for (const Cells& cells : is_first ? blanked_ : std::vector<Cells>{}) {
    const bool words = cells.space == Space::Chip && trace_.machine().chip_register_size == 2;
    for (Address at = cells.range.first; at <= cells.range.last; at += words ? 2 : 1) {
      cued.push_back({begin,
                      {AccessKind::Write, words ? Width::Word : Width::Byte, cells.space, at,
                       cells.value, 0}});
    }
  }
  for (std::uint64_t made = frame; made <= frame + WaitFollower::longest_cued_frames + 1; ++made) {
    for (const CuedStore& store : stores(made)) {
      const auto hides = [&](const Cells& cells) { return cells.holds(store.access); };
      // A cue from before the first frame is late, but its store has yet to be made.
      const bool due = store.cue.at < end && (store.cue.at >= begin || is_first);
      if (due && std::ranges::none_of(blanked_, hides)) {
        cued.push_back({std::max(store.cue.at, begin), store.access});
      }
    }
  }
  std::ranges::stable_sort(cued, {}, &TimedStore::at);
  return cued;
}

Picture Film::repainted(std::uint64_t frame, std::uint64_t first,
                        std::span<const TimedStore> made) {
  instants_.clear();
  repainter_.start(still(first).before);
  for (; first < frame; ++first) repainter_.next_frame(std::exchange(made, {}));
  return repainter_.next_frame(made);
}

const Picture& Film::instant(std::uint64_t frame, std::uint64_t first) {
  const bool goes_on = !instants_.empty() && first >= next_instant_ - instants_.size() &&
                       first <= next_instant_ && first < repainted_from_ + longest_repainting;
  if (!goes_on) {
    repainter_.start(still(first).before);
    instants_.clear();
    next_instant_ = repainted_from_ = first;
  }
  for (; next_instant_ <= frame; ++next_instant_) {
    if (instants_.size() == frames_kept) instants_.pop_front();
    instants_.push_back(
        repainter_.next_frame(stores_cued_in(next_instant_, next_instant_ == repainted_from_)));
  }
  return instants_[instants_.size() - (next_instant_ - frame)];
}

}  // namespace latchtrace
