#include "analysis/write_log.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/frame_cache.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// A search and the one that follows it up seldom need more.
constexpr std::size_t listings_kept = 3;
// 24 MB. A game's chunk has fewer, but a program that only fills memory has four times as many.
constexpr std::size_t most_entries = 3U << 18U;
// No address, and so no write, is in it.
constexpr AddressRange no_addresses{~Address{0}, ~Address{0}};
// The largest blit, with every channel on and the bus crowded, takes about this long.
constexpr Cycle longest_blit_in_frames = 16;

}  // namespace

std::string_view name_of(Write::By writer) {
  constexpr std::string_view names[] = {"cpu", "copper", "blitter", "transfer"};
  return names[static_cast<std::size_t>(writer)];
}

Moment step_during(const Frame& frame, std::uint32_t offset) {
  const auto after = std::ranges::upper_bound(frame.steps, offset, {}, &Step::offset);
  return {frame.number, std::max<std::size_t>(after - frame.steps.begin(), 1) - 1};
}

std::optional<Write> WriteLog::last(Location where, Cycle before, const Filter& wanted,
                                    Cycle since) {
  if (trace_->chunks().empty()) return std::nullopt;
  for (std::size_t chunk = chunk_at(before) + 1; chunk-- > chunk_at(since);) {
    if (!trace_->writes_to(chunk, where.range)) continue;
    const Listing& listed = listing(chunk, before, where);
    const std::vector<Entry>& entries = listed.entries(where.space);
    const Entry* const first = entries.data();
    const auto index_at = [&](Cycle cycle) {
      return std::ranges::lower_bound(entries, cycle, {}, &Entry::cycle) - entries.begin();
    };
    for (const Entry *entry = first + index_at(before), *end = first + index_at(since);
         entry > end;) {
      --entry;
      if (entry->range.first > where.range.last || entry->range.last < where.range.first) continue;
      if (auto write = match(listed, *entry, where.range, wanted)) return write;
    }
  }
  return std::nullopt;
}

std::optional<Write> WriteLog::next(Location where, Cycle from, Cycle until, const Filter& wanted) {
  if (trace_->chunks().empty()) return std::nullopt;
  // What is wanted mostly comes soon, so a chunk is listed no further than that.
  const Cycle stride = 4 * Cycle{trace_->machine().frame_clocks()};
  for (std::size_t chunk = chunk_at(from); chunk <= chunk_at(until); ++chunk) {
    if (!trace_->writes_to(chunk, where.range)) continue;
    for (Cycle reached = std::max(from, start_of_chunk(chunk)); reached < until;) {
      const Cycle end = std::min(until, reached + stride);
      const Listing& listed = listing(chunk, end, where);
      const std::vector<Entry>& entries = listed.entries(where.space);
      auto entry = std::ranges::lower_bound(entries, reached, {}, &Entry::cycle);
      for (; entry != entries.end() && entry->cycle < end; ++entry) {
        if (!entry->range.overlaps(where.range)) continue;
        if (auto write = match(listed, *entry, where.range, wanted)) return write;
      }
      if (listed.frames.empty() || listed.frames.back().end < end) break;
      reached = end;
    }
  }
  return std::nullopt;
}

std::vector<Write> WriteLog::all(Location where, Cycle from, Cycle until) {
  std::vector<Write> writes;
  next(where, from, until, [&](const Write& write) {
    writes.push_back(write);
    return false;
  });
  return writes;
}

std::vector<TimedBlit> WriteLog::blits(Cycle from, Cycle until) {
  std::vector<TimedBlit> found;
  if (!trace_->machine().has_blitter || trace_->chunks().empty()) return found;
  for (std::size_t chunk = chunk_at(from); chunk <= chunk_at(until); ++chunk) {
    for (const TimedBlit& blit : listing(chunk, until).blits) {
      if (blit.end >= from && blit.end < until) found.push_back(blit);
    }
  }
  return found;
}

std::optional<TimedBlit> WriteLog::blit_under_way(Cycle at) {
  const Cycle frame = trace_->machine().frame_clocks();
  for (const Cycle reach : {frame, longest_blit_in_frames * frame}) {
    const std::vector<TimedBlit> later = blits(at, at + reach);
    if (later.empty()) continue;
    return later.front().start < at ? std::optional(later.front()) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Write> WriteLog::start_of(const TimedBlit& blit) {
  const Machine& machine = trace_->machine();
  const auto trigger =
      std::ranges::find(machine.chip_roles, ChipRole::StartsBlit, &ChipRange::role);
  if (trigger == machine.chip_roles.end()) return std::nullopt;
  return last({trigger->registers, Space::Chip}, blit.start + 1, {},
              blit.start - machine.frame_clocks());
}

FrameSpan WriteLog::span_of(std::uint64_t frame) {
  if (trace_->chunks().empty()) return {};
  const Cycle for_ever = std::numeric_limits<Cycle>::max();
  const auto& frames = listing(chunk_with_frame(*trace_, frame), for_ever, {}, frame).frames;
  if (frames.empty()) return {};
  return frames[std::min<std::uint64_t>(frame - frames.front().number, frames.size() - 1)];
}

FrameSpan WriteLog::span_at(Cycle cycle) {
  if (trace_->chunks().empty()) return {};
  const auto& frames = listing(chunk_at(cycle), cycle).frames;
  if (frames.empty()) return {};
  const auto found = std::ranges::upper_bound(frames, cycle, {}, &FrameSpan::end);
  return found == frames.end() ? frames.back() : *found;
}

Cycle WriteLog::time_of(const Frame& frame, std::size_t step) const {
  if (!trace_->header().coverage.cycles)
    return static_cast<Cycle>(frame.number * Frame::max_steps + step);
  return frame.cycle_of(step < frame.steps.size() ? frame.steps[step].offset : frame.end_offset);
}

Cycle WriteLog::start_of_chunk(std::size_t chunk) const {
  const Chunk& bounds = trace_->chunks()[chunk];
  return trace_->header().coverage.cycles
             ? bounds.first_cycle
             : static_cast<Cycle>(bounds.first_frame * Frame::max_steps);
}

std::size_t WriteLog::chunk_at(Cycle cycle) const {
  const std::span<const Chunk> chunks = trace_->chunks();
  const auto later = std::ranges::partition_point(
      chunks, [&](const Chunk& chunk) { return start_of_chunk(&chunk - chunks.data()) <= cycle; });
  return std::max<std::size_t>(later - chunks.begin(), 1) - 1;
}

// The next search is often for a neighbour, so those stay if there is room.
void WriteLog::Entries::narrow_to(AddressRange sought) {
  constexpr Address block = 0xfff;
  for (const AddressRange range :
       {AddressRange{sought.first & ~block, sought.last | block}, sought}) {
    kept = range.overlaps(kept)
               ? AddressRange{std::max(kept.first, range.first), std::min(kept.last, range.last)}
               : no_addresses;
    std::erase_if(all, [&](const Entry& entry) { return !entry.range.overlaps(kept); });
    if (all.size() <= most_entries / 2) break;
  }
  all.shrink_to_fit();
}

WriteLog::Listing& WriteLog::begin_listing(std::size_t chunk, std::optional<Location> sought) {
  const auto serves = [&](Listing& each) {
    if (each.chunk != chunk || !sought) return each.chunk == chunk;
    const AddressRange kept = each.in(sought->space).kept;
    return kept.contains(sought->range.first) && kept.contains(sought->range.last);
  };
  if (const auto kept = std::ranges::find_if(listings_, serves); kept != listings_.end()) {
    listings_.splice(listings_.begin(), listings_, kept);
    return listings_.front();
  }
  const auto add_size = [](std::size_t sum, const Listing& each) {
    return sum + each.entries(Space::Memory).size() + each.entries(Space::Chip).size();
  };
  while (listings_.size() == listings_kept ||
         (listings_.size() > 1 && std::accumulate(listings_.begin(), listings_.end(),
                                                  std::size_t{0}, add_size) > most_entries)) {
    listings_.pop_back();
  }
  listings_.push_front({chunk, FrameReader(*trace_, chunk)});
  return listings_.front();
}

const WriteLog::Listing& WriteLog::listing(std::size_t chunk, Cycle until,
                                           std::optional<Location> sought,
                                           std::uint64_t last_frame) {
  Listing& listed = begin_listing(chunk, sought);
  std::vector<FrameSpan>& frames = listed.frames;
  while (frames.size() < trace_->chunks()[chunk].frames &&
         (frames.empty() || (frames.back().end <= until && frames.back().number < last_frame)) &&
         listed.reader.next(decoded_)) {
    const std::size_t in_memory = listed.entries(Space::Memory).size();
    const std::size_t in_chips = listed.entries(Space::Chip).size();
    list_stores(decoded_, listed);
    list_chips(decoded_, listed);
    const auto sort_from = [](std::vector<Entry>& entries, std::size_t first) {
      const std::span added = std::span(entries).subspan(first);
      const auto is_earlier = [](const Entry& x, const Entry& y) { return x.cycle < y.cycle; };
      const auto others = std::is_sorted_until(added.begin(), added.end(), is_earlier);
      std::stable_sort(others, added.end(), is_earlier);
      std::inplace_merge(added.begin(), others, added.end(), is_earlier);
    };
    sort_from(listed.in(Space::Memory).all, in_memory);
    sort_from(listed.in(Space::Chip).all, in_chips);
    for (const Space space : {Space::Memory, Space::Chip}) {
      const AddressRange wanted = sought && sought->space == space ? sought->range : no_addresses;
      Entries& entries = listed.in(space);
      if (entries.all.size() > most_entries && entries.kept != wanted) entries.narrow_to(wanted);
    }
    frames.push_back({decoded_.number, decoded_.timing,
                      frames.empty() ? start_of_chunk(chunk) : frames.back().end,
                      time_of(decoded_, decoded_.steps.size())});
  }
  return listed;
}

void WriteLog::list_stores(const Frame& frame, Listing& listing) const {
  const Machine& machine = trace_->machine();
  for (std::size_t index = 0; index < frame.steps.size(); ++index) {
    const Step& step = frame.steps[index];
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write) continue;
      listing.in(access.is_chip() ? Space::Chip : Space::Memory)
          .add({time_of(frame, index) + access.offset(),
                {frame.number, index, step.pc},
                access.range(),
                access.value(),
                static_cast<std::uint16_t>((step.code & machine.cpu.opcode_mask) >> 16U),
                Write::By::Cpu});
    }
  }
}

void WriteLog::list_chips(const Frame& frame, Listing& listing) {
  const auto entry = [&](std::uint32_t offset, Write::By by, AddressRange range,
                         std::uint32_t datum, Address source) {
    const Moment at(frame.number, step_during(frame, offset).step(), source);
    return Entry{frame.cycle_of(offset), at, range, datum, 0, by};
  };
  for (const CopperWrite& write : frame.copper_writes) {
    listing.in(Space::Chip)
        .add(entry(write.offset, Write::By::Copper, {write.address, write.address + 1}, write.value,
                   write.source));
  }
  for (const Transfer& transfer : frame.transfers) {
    const AddressRange filled{transfer.address, transfer.address + transfer.size - 1};
    listing.in(Space::Memory).add(entry(transfer.offset, Write::By::Transfer, filled, 0, 0));
  }
  for (const Blit& blit : frame.blits) {
    if (const auto bounds = blit_bounds(blit, BlitChannel::D)) {
      listing.in(Space::Memory)
          .add(entry(blit.offset, Write::By::Blitter, *bounds, listing.blits.size(), 0));
    }
    const Cycle end = frame.cycle_of(blit.offset);
    listing.blits.push_back({blit, end - blit.duration, end});
  }
}

std::optional<Write> WriteLog::match(const Listing& listing, const Entry& entry, AddressRange range,
                                     const Filter& wanted) {
  Write write{.by = entry.by,
              .cycle = entry.cycle,
              .at = {entry.at.frame(), entry.at.step()},
              .range = entry.range,
              .source = entry.at.pc(),
              .opcode = entry.opcode};
  if (entry.by == Write::By::Blitter) {
    write.blit = listing.blits[entry.datum];
    if (!blit_touches(write.blit->blit, BlitChannel::D, range)) return std::nullopt;
  } else if (entry.by != Write::By::Transfer) {
    write.value = entry.datum;
  }
  if (wanted && !wanted(write)) return std::nullopt;
  return write;
}

}  // namespace latchtrace
