#include "replayer/inspector.hpp"

#include <algorithm>
#include <bit>

#include "analysis/history.hpp"
#include "replayer/replay.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// Enough for one at each power of two of frames back through a chunk, and a few in use.
constexpr std::size_t states_kept = 16;
constexpr std::size_t dma_frames_kept = 4;

template <class Value>
void drop_farthest(std::map<std::uint64_t, Value>& kept, std::uint64_t frame) {
  const auto distance = [&](auto entry) {
    return std::max(entry->first, frame) - std::min(entry->first, frame);
  };
  const auto last = std::prev(kept.end());
  kept.erase(distance(kept.begin()) > distance(last) ? kept.begin() : last);
}

}  // namespace

Inspector::Inspector(const Trace& trace, WriteLog& writes, std::vector<std::string> roms)
    : trace_(trace), writes_(writes), roms_(std::move(roms)) {}

Inspector::View Inspector::view_of(std::uint64_t frame) {
  // The last step of the frame before may have outlasted it.
  const std::uint64_t first = frame - std::min<std::uint64_t>(frame, 1);
  View view{.timing = writes_.span_of(frame).timing};
  go_to(first);
  is_on_course_ = false;
  run()->draw(Drawing::Pictures);
  run()->model().report_dma(&view.dma);
  try {
    if (first < frame) run_->run_frame(events_);
    if (!run_->run_frame(events_)) {
      run()->idle_through_whole_frame();
      view.timing.origin = run()->frame_origin() - view.timing.length;
    }
    run()->show_picture(view.picture);
  } catch (const Error&) {
    run_.reset();
    throw;
  }
  run()->model().report_dma(nullptr);
  run()->draw(Drawing::Off);
  put_on_trace_clock(view.dma);
  return view;
}

const Inspector::State& Inspector::state_before(std::uint64_t frame) {
  if (!states_.contains(frame)) go_to(frame);
  return states_.at(frame);
}

std::optional<Write> Inspector::last_write(Location where, Cycle before) {
  std::optional<Write> word;
  if (where.space == Space::Memory) {
    const std::optional<TimedBlit> unfinished = writes_.blit_under_way(before);
    if (unfinished && blit_touches(unfinished->blit, BlitChannel::D, where.range))
      word = word_written(*unfinished, where.range, before);
  }
  for (Cycle until = before;;) {
    const std::optional<Write> write = writes_.last(where, until);
    if (!write || (word && word->cycle > write->cycle)) return word;
    if (!write->blit) return write;
    until = write->cycle;
    if (!word && !draws_line(write->blit->blit) &&
        !writes_.last(where, until, {}, write->blit->start)) {
      return write;
    }
    const std::optional<Write> own = word_written(*write->blit, where.range, before);
    if (own && (!word || own->cycle > word->cycle)) word = own;
  }
}

std::optional<Write> Inspector::word_written(const TimedBlit& blit, AddressRange range,
                                             Cycle before) {
  const Cycle until = std::min(before, blit.end + 1);
  const std::uint64_t first = writes_.span_at(blit.start).number;
  for (std::uint64_t frame = writes_.span_at(until).number + 1; frame-- > first;) {
    const std::vector<DmaAccess>& accesses = dma_writes_of(frame);
    auto access = std::ranges::lower_bound(accesses, until, {}, &DmaAccess::at);
    while (access != accesses.begin() && (--access)->at >= blit.start) {
      const AddressRange word{access->address, access->address + 1};
      if (!word.overlaps(range) || !access->channel.starts_with("blitter")) continue;
      return Write{.by = Write::By::Blitter,
                   .cycle = access->at,
                   .range = word,
                   .value = access->value,
                   .blit = blit};
    }
  }
  return std::nullopt;
}

Bytes Inspector::bytes(AddressRange range, Cycle before) {
  const FrameSpan frame = writes_.span_at(before);
  std::vector<Write> since = writes_.all({range}, frame.start, before);
  const auto is_whole = [](const Write& write) { return !write.value; };
  const bool by_dma = std::erase_if(since, is_whole) > 0 || writes_.blit_under_way(before);
  if (by_dma) {
    for (const DmaAccess& access : dma_writes_of(frame.number)) {
      const AddressRange word{access.address, access.address + 1};
      if (access.at < before && word.overlaps(range))
        since.push_back({.cycle = access.at, .range = word, .value = access.value});
    }
    std::ranges::stable_sort(since, {}, &Write::cycle);
  }
  const std::vector<MemoryImage>& memory = state_before(frame.number).snapshot.keyframe.memory;
  Bytes bytes(range.size());
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (const std::uint8_t* byte = byte_in(memory, range.first + index)) bytes[index] = *byte;
  }
  for (const Write& write : since) {
    for (const Address address : {write.range.first, write.range.last}) {
      if (range.contains(address)) bytes[address - range.first] = write.byte(address);
    }
  }
  return bytes;
}

std::optional<std::uint32_t> Inspector::chip_value(std::string_view name, Cycle cycle) {
  const std::vector<ChipValue>& chips = state_before(writes_.span_at(cycle).number).chips;
  const auto found = std::ranges::find(chips, name, &ChipValue::name);
  return found == chips.end() ? std::nullopt : std::optional(found->value);
}

const std::vector<DmaAccess>& Inspector::dma_writes_of(std::uint64_t frame) {
  if (const auto kept = dma_writes_.find(frame); kept != dma_writes_.end()) return kept->second;
  std::vector<DmaAccess> accesses;
  go_to(frame);
  is_on_course_ = false;
  run()->model().report_dma(&accesses);
  try {
    is_on_course_ = run_->run_frame(events_);
  } catch (const Error&) {
    run_.reset();
    throw;
  }
  run()->model().report_dma(nullptr);
  std::erase_if(accesses, [](const DmaAccess& access) { return !access.is_write; });
  put_on_trace_clock(accesses);
  if (dma_writes_.size() == dma_frames_kept) drop_farthest(dma_writes_, frame);
  return dma_writes_[frame] = std::move(accesses);
}

void Inspector::put_on_trace_clock(std::vector<DmaAccess>& accesses) const {
  for (DmaAccess& access : accesses) access.at = run()->since_entry(access.at);
  std::ranges::stable_sort(accesses, {}, &DmaAccess::at);
}

// Questions go backwards in time, so it leaves states behind it, ever closer together.
void Inspector::go_to(std::uint64_t frame) {
  if (frame >= trace_.summary().frames) fail("{}: it has no frame {}", trace_.name(), frame);
  if (!run_) {
    auto run = std::make_unique<TraceRun>(trace_, roms_);
    if (!run->can_use_keyframes())
      throw_if_mismatch(trace_, Replay(trace_, {.roms = roms_}).seek_frame(frame));
    run_ = std::move(run);
    is_on_course_ = false;
  }
  const std::uint64_t keyframe = run_->start_before(frame);
  const auto later = states_.upper_bound(frame);
  const State* kept = later == states_.begin() ? nullptr : &std::prev(later)->second;
  if (kept != nullptr && kept->snapshot.frame < keyframe) kept = nullptr;
  const bool goes_on = is_on_course_ && run()->frame() <= frame &&
                       run()->frame() >= (kept != nullptr ? kept->snapshot.frame : keyframe);
  is_on_course_ = false;
  if (!goes_on && kept != nullptr) run()->restore(kept->snapshot);
  if (!goes_on && kept == nullptr) run_->start_at(keyframe);
  while (run()->frame() < frame) {
    if (std::has_single_bit(frame - run()->frame())) keep_state();
    run_->pass_frame(events_);
  }
  keep_state();
  is_on_course_ = true;
}

void Inspector::keep_state() {
  const std::uint64_t frame = run()->frame();
  if (states_.contains(frame)) return;
  if (states_.size() == states_kept) drop_farthest(states_, frame);
  states_[frame] = {run()->snapshot(), run()->model().chip_state()};
}

}  // namespace latchtrace
