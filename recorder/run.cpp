#include "recorder/run.hpp"

#include <algorithm>
#include <stdexcept>

#include "models/backlog.hpp"

namespace latchtrace {

std::span<const InputEvent> input_due(std::span<const InputEvent> input, std::uint64_t frame) {
  const auto first = std::ranges::lower_bound(input, frame, {}, &InputEvent::frame);
  return {first, std::ranges::upper_bound(first, input.end(), frame, {}, &InputEvent::frame)};
}

Run::Run(std::unique_ptr<Model> model, std::vector<InputEvent> input)
    : model_(std::move(model)), input_(std::move(input)), entry_(model_->now()) {}

Run::Run(std::unique_ptr<Model> model, const Header& header) : Run(std::move(model), header.input) {
  if (header.loans.empty()) return;
  lender_ = std::make_unique<Lender>(header.loans, header.machine->cpu);
  model_->lend(*lender_);
}

Halt Run::advance(RunLimits limits) {
  if (phase_ == Phase::FrameStart) {
    for (const InputEvent& event : input_due(input_, frame_)) model_->apply(event);
  }
  if (limits.cycle != RunLimits{}.cycle) limits.cycle += entry_;
  const Halt halt = model_->run(limits);
  phase_ = halt == Halt::FrameEnd ? Phase::FrameEnd : Phase::InFrame;
  return halt;
}

void Run::take_frame(Frame& out) {
  model_->take_frame(out);
  taken_end_ = out.timing.origin + out.timing.length;
  out.number = frame_;
  out.timing.origin = since_entry(out.timing.origin);
  if (phase_ != Phase::FrameEnd) return;
  ++frame_;
  phase_ = Phase::FrameStart;
}

Keyframe Run::keyframe() {
  Keyframe keyframe;
  for (const RamRegion& region : model_->ram()) {
    keyframe.memory.push_back({region.address, {region.bytes.begin(), region.bytes.end()}});
  }
  StateArchive archive = StateArchive::saving(keyframe.state);
  model_->transfer(archive);
  if (lender_) lender_->transfer(archive);
  return keyframe;
}

MachineSnapshot Run::snapshot() {
  MachineSnapshot snapshot{frame_, now(), keyframe()};
  if (model_->canvas() != nullptr) snapshot.canvas = std::make_shared<Canvas>(canvas());
  return snapshot;
}

void Run::restore(const Keyframe& keyframe, const Chunk& chunk) {
  restore(keyframe, chunk.first_frame, chunk.first_cycle);
}

void Run::restore(const MachineSnapshot& snapshot) {
  restore(snapshot.keyframe, snapshot.frame, snapshot.cycle);
  if (!snapshot.canvas) return;
  model_->draw(snapshot.canvas->drawing());
  canvas() = *snapshot.canvas;
}

void Run::restore(const Keyframe& keyframe, std::uint64_t frame, Cycle cycle) {
  const std::vector<RamRegion> regions = model_->ram();
  const auto fits = [](const RamRegion& region, const MemoryImage& image) {
    return region.address == image.address && region.bytes.size() == image.bytes.size();
  };
  if (!std::ranges::equal(regions, keyframe.memory, fits)) {
    fail("the keyframe at frame {} does not fit the machine's memory", frame);
  }
  for (std::size_t i = 0; i < regions.size(); ++i) {
    std::ranges::copy(keyframe.memory[i].bytes, regions[i].bytes.begin());
  }
  StateArchive archive = StateArchive::restoring(keyframe.state);
  model_->transfer(archive);
  if (lender_) lender_->transfer(archive);
  entry_ = model_->now() - cycle;
  frame_ = frame;
  phase_ = Phase::FrameStart;
}

void Run::draw(Drawing drawing) {
  model_->draw(drawing);
  if (drawing != Drawing::Off && frame_origin() < 0) canvas().black_out_frame();
}

void Run::paint_later() {
  backlog_ = std::make_shared<Backlog>();
  canvas().paint_later(*backlog_);
}

std::function<std::uint64_t()> Run::picture_digest_later() {
  if (!backlog_) return [digest = picture_digest()] { return digest; };
  return [paint = backlog_->take(), &painted = canvas(), end = taken_end_] {
    paint();
    return painted.digest_of(end);
  };
}

Canvas& Run::canvas() {
  if (model_->canvas() == nullptr) throw std::logic_error("the run is not being drawn");
  return *model_->canvas();
}

void Run::idle_through_frame() {
  model_->idle_to_frame_end();
  phase_ = Phase::FrameEnd;
  take_frame(idled_);
}

void Run::idle_through_whole_frame() {
  const Cycle stopped = now();
  model_->stop_cpu();
  do {
    idle_through_frame();
  } while (idled_.timing.origin <= stopped);
}

}  // namespace latchtrace
