#include "diff/correspondence.hpp"

#include <unordered_map>
#include <utility>

#include "analysis/frame_cache.hpp"

namespace latchtrace {

namespace {

// The addresses of the instructions numbered from `first` to just before `end`.
std::vector<Address> executed_between(FrameCache& cursor, std::uint64_t first, std::uint64_t end) {
  const Trace& trace = cursor.trace();
  end = std::min(end, trace.summary().instructions);
  std::vector<Address> addresses;
  if (first >= end) return addresses;
  const auto after = std::ranges::upper_bound(trace.chunks(), first, {}, &Chunk::first_instruction);
  for (std::uint64_t number = std::prev(after)->first_frame; first + addresses.size() < end;) {
    const Frame& frame = cursor.frame(number++);
    std::uint64_t instruction = frame.first_instruction;
    for (const Step& step : frame.steps) {
      if (step.kind != StepKind::Instruction) continue;
      if (instruction >= first && instruction < end) addresses.push_back(step.pc);
      ++instruction;
    }
  }
  return addresses;
}

}  // namespace

AddressMap::AddressMap(std::vector<Entry> entries)
    : identity_(false), entries_(std::move(entries)) {
  std::ranges::stable_sort(entries_, {}, &Entry::from);
}

std::optional<Address> AddressMap::find(Address from) const {
  if (identity_) return from;
  const auto found = std::ranges::lower_bound(
      entries_, from, {}, [](const Entry& entry) { return entry.from + entry.size - 1; });
  if (found == entries_.end() || found->from > from) return std::nullopt;
  return found->to + (from - found->from);
}

Address AddressMap::estimate(Address from) const {
  const auto after = std::ranges::upper_bound(entries_, from, {}, &Entry::from);
  if (after == entries_.begin()) return from;
  return std::prev(after)->to + (from - std::prev(after)->from);
}

std::uint64_t corresponding_instruction(FrameCache& a, FrameCache& b, const Correspondence& maps,
                                        Side side, std::uint64_t instruction) {
  using Anchor = Correspondence::Anchor;
  constexpr std::uint64_t longest_stretch = 1U << 20U;
  const auto own = side == Side::A ? &Anchor::a : &Anchor::b;
  const auto theirs = side == Side::A ? &Anchor::b : &Anchor::a;
  FrameCache& own_frames = side == Side::A ? a : b;
  FrameCache& their_frames = side == Side::A ? b : a;
  const std::uint64_t their_count = their_frames.trace().summary().instructions;
  const std::uint64_t their_last = their_count == 0 ? 0 : their_count - 1;

  const auto next = std::ranges::upper_bound(maps.anchors, instruction, {}, own);
  const Anchor anchor = next == maps.anchors.begin() ? Anchor{} : *std::prev(next);
  const std::uint64_t distance = instruction - anchor.*own;
  if (maps.anchors.empty() || distance > longest_stretch) {
    return std::min(anchor.*theirs + distance, their_last);
  }

  // The nth execution of an instruction since the anchor goes with the nth of its partner.
  const std::vector<Address> mine = executed_between(own_frames, anchor.*own, instruction + 1);
  const std::uint64_t end = next == maps.anchors.end() ? their_count : *next.*theirs;
  const std::vector<Address> others = executed_between(
      their_frames, anchor.*theirs, std::min(end, anchor.*theirs + longest_stretch));
  std::unordered_map<Address, std::vector<std::size_t>> executions;
  for (std::size_t index = 0; index < others.size(); ++index) {
    executions[others[index]].push_back(index);
  }
  for (std::size_t index = mine.size(); index-- > 0;) {
    const std::optional<Address> partner = maps.code_from(side).find(mine[index]);
    const auto found = partner ? executions.find(*partner) : executions.end();
    if (found == executions.end()) continue;
    const std::size_t earlier = std::ranges::count(std::span(mine).first(index), mine[index]);
    return anchor.*theirs + found->second[std::min(earlier, found->second.size() - 1)];
  }
  return std::min(anchor.*theirs, their_last);
}

}  // namespace latchtrace
