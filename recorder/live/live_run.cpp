#include "recorder/live/live_run.hpp"

#include <algorithm>
#include <filesystem>

#include "recorder/recording.hpp"
#include "recorder/request.hpp"
#include "schemas/repeats.hpp"

namespace latchtrace {

namespace {

Launch launch_again(LaunchRequest request, const Booted& booted) {
  request.for_keyframe = true;
  request.symbol_files.clear();
  Launch launched = launch(request);
  launched.hunk_addresses = booted.hunk_addresses;
  return launched;
}

std::optional<a500::RunWatch> watch_of(const LaunchRequest& request, const Launch& launched,
                                       Watching watching) {
  if (watching == Watching::Nothing || request.machine->family != Family::A500) return std::nullopt;
  return std::make_optional<a500::RunWatch>(request, launched);
}

}  // namespace

LiveRun::LiveRun(const LaunchRequest& request, Watching watching)
    : LiveRun(request, launch(request), watching) {}

LiveRun::LiveRun(const LaunchRequest& request, const Booted& booted)
    : LiveRun(request, launch_again(request, booted), booted.watching) {
  restore(booted.entry);
}

LiveRun::LiveRun(const LaunchRequest& request, Launch launched, Watching watching)
    : names_{.machine = request.machine,
             .program_name = std::filesystem::path(request.program.name).filename(),
             .symbols = std::move(launched.symbols)},
      hunk_addresses_(launched.hunk_addresses),
      watch_(watch_of(request, launched, watching)),
      run_(std::move(launched.model), std::vector<InputEvent>()) {
  run_.model().log().keep_repeats(true);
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
  if (watch_ && halt == Halt::FrameEnd) watch_->watch_display(frame_);
  return halt == Halt::FrameEnd && run_.model().log().watched_value() ? Halt::WatchedWrite : halt;
}

const Frame& LiveRun::last_frame_unrolled() {
  unroll(frame_, unrolled_);
  return unrolled_;
}

void LiveRun::stop_at(Position event) {
  stop_ = event;
  limits_ = limits_for(event, run_.model());
}

void LiveRun::keep_drawing(Drawing drawing) {
  drawing_ = drawing;
  run_.draw(drawing);
}

void LiveRun::lend(std::vector<Loan> loans) {
  if (loans.empty() && !lender_) return;
  lender_ = std::make_unique<Lender>(std::move(loans), names_.machine->cpu);
  model().lend(*lender_);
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
  saved.state.shrink_to_fit();
  saved.own_size += saved.state.capacity() + std::span(saved.pages).size_bytes();
  latest_ = std::make_shared<SavedRun>(std::move(saved));
  return latest_;
}

void LiveRun::restore(SavedRunPointer saved) {
  std::size_t number = 0;
  for (MemoryImage& image : whole_.keyframe.memory) {
    for (std::size_t at = 0; at < image.bytes.size(); at += SavedRun::page_size, ++number) {
      if (!restored_ || restored_->pages[number] != saved->pages[number])
        std::ranges::copy(*saved->pages[number], &image.bytes[at]);
    }
  }
  whole_.frame = saved->frame;
  whole_.cycle = saved->cycle;
  whole_.keyframe.state = saved->state;
  run_.restore(whole_);
  if (stop_) stop_at(*stop_);
  if (drawing_ != Drawing::Off) run_.draw(drawing_);
  held_ = saved->held;
  restored_ = latest_ = std::move(saved);
}

}  // namespace latchtrace
