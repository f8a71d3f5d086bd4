#include "workflows/hunt/twin.hpp"

#include "workflows/lending.hpp"

namespace latchtrace::hunt {

namespace {

// A value that is seen a frame sooner or later differs in one picture.
constexpr std::uint64_t frames_that_last = 3;
constexpr std::uint64_t frames_that_settle_it = 16;

std::uint64_t picture_after(LiveRun& run, Halt halt) {
  return halt == Halt::FrameEnd ? run.run().picture_digest() : static_cast<std::uint64_t>(halt);
}

}  // namespace

ChanceSources chance_sources(const Comparison& comparison, CancelToken cancel) {
  ChanceSources sources;
  for (const Side side : both_sides) {
    Chance& chance = sources[side];
    chance = chance_in(comparison.run(side), comparison.result().outputs.surveys[side].get(),
                       {.cancel = cancel});
    chance.exits.clear();
    std::erase_if(chance.reads, [](const ChanceRead& read) { return read.only_compared; });
    for (std::vector<ChanceRead>* reads : {&chance.reads, &chance.readers}) {
      for (ChanceRead& read : *reads) {
        read.values = {};
        read.times = {};
      }
    }
  }
  return sources;
}

Take::Take(LiveRun& run, std::shared_ptr<const ChanceSources> sources)
    : sources_(std::move(sources)), numbers_(sources_->a) {
  for (const std::vector<ChanceRead>* reads : {&numbers_.reads, &numbers_.readers}) {
    for (const ChanceRead& read : *reads) readers_.set(read.first.pc() % readers_.size());
  }
  run.run().draw(Drawing::Digests);
}

void Take::after_frame(LiveRun& run, Halt halt) {
  halt_ = halt;
  pictures_.push_back(picture_after(run, halt));
  if (readers_.none()) return;
  const Frame& frame = run.last_frame_unrolled();
  for (std::size_t index = 0; index < frame.steps.size(); ++index) {
    const Step& step = frame.steps[index];
    if (!readers_[step.pc % readers_.size()] || step.kind != StepKind::Instruction) continue;
    for (std::vector<ChanceRead>* reads : {&numbers_.reads, &numbers_.readers}) {
      for (ChanceRead& read : *reads) {
        if (read.first.pc() != step.pc) continue;
        for (const Access access : frame.accesses_of(step)) {
          if (access.kind() != AccessKind::Read || !access.range().contains(read.address)) continue;
          const bool is_high_byte =
              read.in_memory && access.is_word() && access.address() == read.address;
          read.values.push_back(access.value() >> (is_high_byte ? 8U : 0U));
          read.times.emplace_back(frame.number, index, step.pc);
        }
      }
    }
  }
}

Twin::Twin(const Build& first, const Build& second, CodeMap& code)
    : builds_{&first, &second}, code_(code), run_(second.new_run()) {}

TwinDifference Twin::follow(const Take& take, SavedRunPointer start, std::span<const Move> moves,
                            std::span<const std::uint64_t> stops) {
  run_->restore(std::move(start));
  run_->run().draw(Drawing::Digests);
  run_->lend(random_loans({&builds_.a->names(), &builds_.b->names()},
                          {&take.numbers_, &take.sources_->b}, false)
                 .loans);
  TwinDifference difference;
  std::uint64_t frame = 0;
  std::uint64_t in_a_row = 0;
  const Halt halt = play_moves(*run_, moves, [&](Halt own) {
    code_.note(*run_, difference.news);
    // The beam has passed a restored state by a few cycles, in which nothing was drawn.
    const bool differs = picture_after(*run_, own) != take.pictures_[frame] && frame != 0;
    in_a_row = differs ? in_a_row + 1 : 0;
    if (differs && !difference.first) difference.first = frame;
    ++frame;
    if (differs && (difference.frames == 0 || in_a_row >= frames_that_last))
      difference.frames = frame;
    if (difference.states.size() < stops.size() && stops[difference.states.size()] == frame)
      difference.states.push_back(differs || own != Halt::FrameEnd ? nullptr : run_->save());
    return frame < take.pictures_.size() && in_a_row < frames_that_settle_it;
  });
  const bool ends_otherwise =
      halt != (frame == take.pictures_.size() ? take.halt_ : Halt::FrameEnd);
  if (ends_otherwise) {
    difference.first = difference.first.value_or(frame - 1);
    difference.frames = frame;
  }
  difference.lasts = ends_otherwise || in_a_row >= frames_that_last;
  return difference;
}

std::vector<SavedRunPointer> Twin::states_in(const Trace& run,
                                             std::span<const std::uint64_t> frames) {
  run_->restore(builds_.b->entry());
  run_->lend(run.header().loans);
  std::vector<SavedRunPointer> states;
  for (const std::uint64_t frame : frames) {
    while (run_->frame() < frame) {
      if (run_->step(input_due(run.header().input, run_->frame())) != Halt::FrameEnd) return states;
    }
    states.push_back(run_->save());
  }
  return states;
}

}  // namespace latchtrace::hunt
