#include "recorder/run.hpp"

#include <algorithm>

namespace latchtrace {

std::span<const InputEvent> input_due(std::span<const InputEvent> input, std::uint64_t frame) {
  const auto first = std::ranges::lower_bound(input, frame, {}, &InputEvent::frame);
  return {first, std::ranges::upper_bound(first, input.end(), frame, {}, &InputEvent::frame)};
}

Run::Run(std::unique_ptr<Model> model, std::vector<InputEvent> input)
    : model_(std::move(model)), input_(std::move(input)), entry_(model_->now()) {}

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
  return keyframe;
}

void Run::restore(const Keyframe& keyframe, const Chunk& chunk) {
  const std::vector<RamRegion> regions = model_->ram();
  const auto fits = [](const RamRegion& region, const MemoryImage& image) {
    return region.address == image.address && region.bytes.size() == image.bytes.size();
  };
  if (!std::ranges::equal(regions, keyframe.memory, fits)) {
    fail("the keyframe at frame {} does not fit the machine's memory", chunk.first_frame);
  }
  for (std::size_t i = 0; i < regions.size(); ++i) {
    std::ranges::copy(keyframe.memory[i].bytes, regions[i].bytes.begin());
  }
  StateArchive archive = StateArchive::restoring(keyframe.state);
  model_->transfer(archive);
  entry_ = model_->now() - chunk.first_cycle;
  frame_ = chunk.first_frame;
  phase_ = Phase::FrameStart;
}

}  // namespace latchtrace
