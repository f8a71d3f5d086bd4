#include "diff/match/display_log.hpp"

namespace latchtrace::match {

namespace {

constexpr std::size_t most_shapes = 4096;  // for each sprite or plane
constexpr std::size_t most_samples = 1U << 15U;
constexpr Address neighbourhood = 256;

bool covers(Address start, std::uint32_t width, std::uint32_t rows, std::int32_t stride,
            Address address) {
  if (rows == 0) return false;
  if (stride < 0) start += (rows - 1) * stride;
  const std::uint32_t step = stride < 0 ? -static_cast<std::uint32_t>(stride) : stride;
  if (address < start) return false;
  const std::uint32_t row = step == 0 ? 0 : std::min((address - start) / step, rows - 1);
  return address - start - row * step < width;
}

}  // namespace

void DisplayLog::observe(Side side, const Frame& frame) {
  for (const Displayed& row : frame.displayed) {
    LastFrames& shapes = shown_[side][{row.layer, row.number}];
    const Shape shape{row.address, row.width, row.rows, row.stride};
    if (shapes.size() < most_shapes || shapes.contains(shape)) shapes[shape] = frame.number;
  }
}

void DisplayLog::sample(const Candidate& store, bool doubtful) {
  const bool lone = !store.at.a || !store.at.b;
  const Address address = store.at.a ? store.data.a.address : store.data.b.address;
  const Address distance = lone ? 0 : store.data.b.address - store.data.a.address;
  const std::uint64_t key = (place_of(store) * 0x9e3779b97f4a7c15U) ^
                            (std::uint64_t{distance} << 32U | address / neighbourhood);
  if (sampled_.size() == most_samples || !sampled_.insert(key).second) return;
  if (lone) {
    lone_.push_back(store);
  } else {
    pairs_.emplace_back(store, doubtful);
  }
}

bool DisplayLog::shows(Side side, const Object& object, const Candidate& store) const {
  const auto shapes = shown_[side].find(object);
  if (shapes == shown_[side].end()) return false;
  return std::ranges::any_of(shapes->second, [&](const auto& entry) {
    const auto& [start, width, rows, stride] = entry.first;
    return entry.second >= store.at[side].frame() &&
           covers(start, width, rows, stride, store.data[side].address);
  });
}

bool DisplayLog::moved_by(const Object& object, Address distance) const {
  const auto [known, is_new] = moves_.try_emplace({object, distance}, false);
  if (!is_new) return known->second;
  const LastFrames& in_b = shown_.b.at(object);
  return known->second = std::ranges::any_of(shown_.a.at(object), [&](const auto& entry) {
           const Address moved = std::get<0>(entry.first) + distance;
           const auto next = in_b.lower_bound({moved, 0, 0, 0});
           return next != in_b.end() && std::get<0>(next->first) == moved;
         });
}

bool DisplayLog::is_misplaced(const Candidate& store, bool doubtful) const {
  const Address distance = store.data.b.address - store.data.a.address;
  bool misplaced = false;
  for (const auto& [object, shapes] : shown_.a) {
    if (!shown_.b.contains(object)) continue;
    const int shown = int{shows(Side::A, object, store)} + int{shows(Side::B, object, store)};
    if (shown == 2 && moved_by(object, distance)) return false;
    misplaced = misplaced || (shown >= (doubtful ? 1 : 2) && !moved_by(object, distance));
  }
  return misplaced;
}

std::vector<Candidate> DisplayLog::visible_differences() const {
  std::vector<Candidate> found;
  for (const Candidate& store : lone_) {
    const Side side = store.at.a ? Side::A : Side::B;
    const auto shown = [&](const auto& entry) { return shows(side, entry.first, store); };
    if (std::ranges::any_of(shown_[side], shown)) found.push_back(store);
  }
  for (const auto& [store, doubtful] : pairs_) {
    if (is_misplaced(store, doubtful)) found.push_back(store);
  }
  return found;
}

}  // namespace latchtrace::match
