#include "workflows/hunt/glances.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::uint64_t most_stands = 24;
constexpr std::uint64_t shortest_stride = 16;

std::uint64_t frames_in_common(const Moves& a, const Moves& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  const bool part_in_a_move = in_a != a.end() && in_b != b.end() && in_a->held == in_b->held;
  return length_of({a.begin(), in_a}) + (part_in_a_move ? std::min(in_a->frames, in_b->frames) : 0);
}

}  // namespace

Glances::Glances(Lookout& lookout, LiveRun& run, const Find& find, std::uint64_t most_frames)
    : lookout_(lookout),
      run_(run),
      find_(find),
      stride_(std::max(most_frames / most_stands, shortest_stride)),
      stands_{lookout.first_stand()} {}

std::optional<std::uint64_t> Glances::frame_of_find(const Moves& moves) {
  const std::uint64_t length = length_of(moves);
  if (length == 0) return std::nullopt;
  std::vector<Stand> stands = stands_;
  stands.resize(
      std::min(std::min(frames_in_common(good_, moves), length - 1) / stride_ + 1, stands.size()));
  for (std::uint64_t first = (stands.size() - 1) * stride_; first < length; first += stride_) {
    const Moves stretch = first_frames_of(after_frames(moves, first), stride_);
    frames_run_ += length_of(stretch) + 1;
    Stand stand = stands.back();
    std::optional<std::uint64_t> frame = lookout_.glance(stand, stretch, find_, run_);
    if (!frame && !stand.run) break;
    if (!frame && first + stride_ >= length) frame = lookout_.glance_at_end(find_, run_);
    if (frame) {
      good_ = moves;
      stands_ = std::move(stands);
      return frame;
    }
    stands.push_back(std::move(stand));
  }
  return std::nullopt;
}

}  // namespace latchtrace::hunt
