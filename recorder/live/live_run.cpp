#include "recorder/live/live_run.hpp"

#include <algorithm>
#include <filesystem>

#include "recorder/recording.hpp"
#include "recorder/request.hpp"

namespace latchtrace {

LiveRun::LiveRun(const LaunchRequest& request) : LiveRun(request, launch(request)) {}

LiveRun::LiveRun(const LaunchRequest& request, Launch launched)
    : names_{.machine = request.machine,
             .program_name = std::filesystem::path(request.program.name).filename(),
             .symbols = std::move(launched.symbols)},
      run_(std::move(launched.model), std::vector<InputEvent>()) {
  for (const RamRegion& region : run_.model().ram())
    whole_.keyframe.memory.push_back({region.address, Bytes(region.bytes.size())});
}

Halt LiveRun::step(const Controls& held) {
  const Halt halt = step(changes_between(held_, held, frame()));
  held_ = held;
  return halt;
}

Halt LiveRun::step(std::span<const InputEvent> events) {
  for (const InputEvent& event : events) {
    run_.model().apply(event);
    held_.apply(event);
  }
  const Halt halt = run_.advance(limits_);
  run_.take_frame(frame_);
  return halt == Halt::FrameEnd && run_.model().log().watched_value() ? Halt::WatchedWrite : halt;
}

void LiveRun::stop_at(Position event) {
  stop_ = event;
  limits_ = limits_for(event, run_.model());
}

SavedRunPointer LiveRun::save() {
  SavedRun saved{.frame = frame(), .cycle = run_.now(), .held = held_};
  for (const RamRegion& region : run_.model().ram()) {
    for (std::size_t at = 0; at < region.bytes.size(); at += SavedRun::page_size) {
      const std::span page =
          region.bytes.subspan(at, std::min(SavedRun::page_size, region.bytes.size() - at));
      const auto* before = latest_ ? &latest_->pages[saved.pages.size()] : nullptr;
      if (before != nullptr && std::memcmp((*before)->data(), page.data(), page.size()) == 0) {
        saved.pages.push_back(*before);
      } else {
        saved.pages.push_back(std::make_shared<Bytes>(page.begin(), page.end()));
        saved.own_size += page.size();
      }
    }
  }
  StateArchive archive = StateArchive::saving(saved.state);
  run_.model().transfer(archive);
  saved.own_size += saved.state.capacity() + std::span(saved.pages).size_bytes();
  latest_ = std::make_shared<SavedRun>(std::move(saved));
  return latest_;
}

void LiveRun::restore(SavedRunPointer saved) {
  auto page = saved->pages.begin();
  for (MemoryImage& image : whole_.keyframe.memory) {
    for (auto at = image.bytes.begin(); at != image.bytes.end(); ++page)
      at = std::ranges::copy(**page, at).out;
  }
  whole_.frame = saved->frame;
  whole_.cycle = saved->cycle;
  whole_.keyframe.state = saved->state;
  run_.restore(whole_);
  if (stop_) stop_at(*stop_);
  held_ = saved->held;
  latest_ = std::move(saved);
}

}  // namespace latchtrace
