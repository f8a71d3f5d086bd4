#include "replayer/replay.hpp"

#include <algorithm>

#include "recorder/record.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/run.hpp"

namespace latchtrace {

namespace {

// What the chips did is known only once a frame is whole.
void keep_only_steps(Frame& frame, std::size_t count) {
  if (count < frame.steps.size()) {
    frame.accesses.resize(frame.steps[count].first_access);
    frame.steps.resize(count);
    frame.registers.resize((count + 1) * frame.register_count);
  }
  frame.end_offset = 0;
  std::apply([](auto&... table) { (table.clear(), ...); }, frame.tables());
}

std::pair<std::size_t, std::string_view> first_unequal_step(const Frame& a, const Frame& b) {
  const std::size_t common = std::min(a.steps.size(), b.steps.size());
  for (std::size_t i = 0; i < common; ++i) {
    const Step& step_a = a.steps[i];
    const Step& step_b = b.steps[i];
    if (step_a.pc != step_b.pc || step_a.kind != step_b.kind) return {i, "the flow"};
    if (!std::ranges::equal(a.accesses_of(step_a), b.accesses_of(step_b))) {
      return {i, "the bus accesses"};
    }
    if (step_a != step_b) return {i, "the timing"};
    if (!std::ranges::equal(a.after(i), b.after(i))) return {i, "the registers"};
  }
  if (a.steps.size() != b.steps.size()) return {common, "the length of the frame"};
  return {0, a.latch_sets != b.latch_sets ? "the latches that were set" : "what the chips did"};
}

}  // namespace

Replay::Replay(const Trace& trace, ReplayOptions options)
    : trace_(trace), options_(std::move(options)), run_(trace, options_.roms) {}

std::optional<Mismatch> Replay::verify() {
  start_at(0);
  if (!trace_.has_outputs()) return run_frames_before(trace_.summary().frames);
  run_->draw(Drawing::Digests);
  for (std::size_t chunk = 0; chunk < trace_.chunks().size(); ++chunk) {
    for (const FrameOutputs& outputs : trace_.outputs(chunk)) {
      start_drawing_for(trace_.summary().frames);
      read_frame();
      if (auto mismatch = run_frame()) return mismatch;
      if (auto mismatch = compare_outputs(outputs)) return mismatch;
      options_.progress.report(recorded_.number + 1, trace_.summary().frames);
    }
  }
  return std::nullopt;
}

std::optional<Mismatch> Replay::seek(const Place& place) {
  if (auto mismatch = seek_frame(place.frame)) return mismatch;
  read_frame();
  return place.is_end ? run_frame() : run_part_of_frame(place);
}

std::optional<Mismatch> Replay::seek(std::string_view position, Place& place) {
  const Position wanted = parse_position(position, trace_.header());
  const std::optional<std::size_t> chunk = trace_.chunk_for(wanted);
  // Drawing must begin frames ahead of the place, so then that is found first.
  if (!chunk || options_.draws) return seek(place = place_named(trace_, position));

  if (auto mismatch = seek_frame(trace_.chunks()[*chunk].first_frame)) return mismatch;
  for (std::uint64_t number = run_->frame(); number < trace_.summary().frames; ++number) {
    if (const std::optional<std::size_t> step = find_step(read_frame(), wanted)) {
      return run_part_of_frame(place = place_in(trace_.machine(), recorded_, *step));
    }
    if (auto mismatch = run_frame()) return mismatch;
  }
  place = place_named(trace_, position);
  return std::nullopt;
}

std::vector<DmaAccess> Replay::dma_of(std::uint64_t frame) {
  throw_if_mismatch(trace_, seek_frame(frame));
  read_frame();
  dma_.clear();
  model().report_dma(&dma_);
  const std::optional<Mismatch> mismatch = run_frame();
  model().report_dma(nullptr);
  throw_if_mismatch(trace_, mismatch);
  for (DmaAccess& access : dma_) access.at = run_->since_entry(access.at);
  std::ranges::stable_sort(dma_, {}, &DmaAccess::at);
  return dma_;
}

Model& Replay::model() { return run_->model(); }

Bytes Replay::peek(AddressRange range) {
  Bytes bytes(range.size());
  for (Address i = 0; i < bytes.size(); ++i) bytes[i] = model().peek(range.first + i);
  return bytes;
}

const Picture& Replay::picture() { return model().picture(); }

// The first keyframe is not trusted, so that the loader is held against the trace too.
void Replay::start_at(std::uint64_t frame) {
  frame == 0 ? run_.start_at_entry() : run_.start_at(frame);
  reader_.emplace(trace_, chunk_with_frame(trace_, frame));
}

std::optional<Mismatch> Replay::seek_frame(std::uint64_t frame) {
  // A picture shows the frame before too.
  const std::uint64_t first_needed = options_.draws && frame > 0 ? frame - 1 : frame;
  const std::uint64_t keyframe = run_.start_before(first_needed);
  const bool on_the_way =
      reader_ && run_->at_frame_start() && run_->frame() >= keyframe && run_->frame() <= frame;
  if (!on_the_way) start_at(keyframe);
  return run_frames_before(frame);
}

std::optional<Mismatch> Replay::run_frames_before(std::uint64_t frame) {
  const std::uint64_t first = run_->frame();
  for (std::uint64_t number = first;; ++number) {
    start_drawing_for(frame);
    if (number >= frame) return std::nullopt;
    read_frame();
    if (auto mismatch = run_frame()) return mismatch;
    options_.progress.report(number + 1 - first, frame - first);
  }
}

// Two frames ahead, as the last of a trace may end at any point.
void Replay::start_drawing_for(std::uint64_t frame) {
  if (options_.draws && run_->frame() + 2 >= frame) model().start_drawing();
}

const Frame& Replay::read_frame() {
  if (!reader_->next(recorded_)) fail("{}: it has no frame {}", trace_.name(), run_->frame());
  return recorded_;
}

std::optional<Mismatch> Replay::run_frame() {
  run_.run_frame(replayed_);
  return compare_frames();
}

std::optional<Mismatch> Replay::run_part_of_frame(const Place& place) {
  run_->advance({.cycle = place.cycle});
  run_->take_frame(replayed_);
  keep_only_steps(recorded_, place.step);
  keep_only_steps(replayed_, replayed_.steps.size());
  replayed_.timing.length = recorded_.timing.length;
  return compare_frames();
}

std::optional<Mismatch> Replay::compare_frames() {
  replayed_.first_instruction = recorded_.first_instruction;
  if (replayed_ == recorded_) {
    if (options_.watch) options_.watch({.frame = recorded_, .end_step = recorded_.steps.size()});
    return std::nullopt;
  }
  const auto [step, what] = first_unequal_step(recorded_, replayed_);
  return Mismatch{place_in(trace_.machine(), recorded_, step), std::string(what), recorded_,
                  replayed_};
}

// The frames that are drawn for people have other glyphs, and so other digests.
std::optional<Mismatch> Replay::compare_outputs(const FrameOutputs& recorded) {
  const auto mismatch = [&](const char* what) {
    return Mismatch{place_in(trace_.machine(), recorded_, 0), what, recorded_, replayed_};
  };
  if (run_->sound() != recorded.sound) return mismatch("the changes of sound");
  if (model().canvas()->drawing() != Drawing::Digests) return std::nullopt;
  const Summary& summary = trace_.summary();
  const bool is_cut_short =
      recorded_.number + 1 == summary.frames && !ends_with_a_whole_frame(summary.stop);
  if ((is_cut_short ? still_digest() : run_->picture_digest()) != recorded.picture)
    return mismatch("the pixels");
  return std::nullopt;
}

// On a copy, so that the machine stays where the run ended.
std::uint64_t Replay::still_digest() {
  Run copy(launch_again(trace_, options_.roms, Start::AtKeyframe).model, trace_.header());
  copy.restore(run_->snapshot());
  copy.idle_through_whole_frame();
  return copy.picture_digest();
}

void throw_if_mismatch(const Trace& trace, const std::optional<Mismatch>& mismatch) {
  if (!mismatch) return;
  fail("{}: today's model parts from the trace in {}, in frame {}; `latchtrace replay` shows where",
       trace.name(), mismatch->what, mismatch->place.frame);
}

}  // namespace latchtrace
