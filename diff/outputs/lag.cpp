#include "diff/outputs/lag.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "diff/outputs/jitter.hpp"

namespace latchtrace::outputs {

namespace {

// Less than this is what a frame of play may take. It counts as setting up only under a picture
// that has been still for so many frames, where nobody could miss one.
constexpr double shortest_set_up = 0.5;  // frames
constexpr std::uint64_t still_frames = 4;
// The lag is in whole frames, so corresponding work may begin up to one apart.
constexpr double same_start = 1;
constexpr double nearly = 0.1;       // frames
constexpr double margin = 0.02;      // a wait is recognised only after a few turns
constexpr double same_line = 0.005;  // give or take a turn of the loop that waits for it

// Work that ends at nearly the same time costs a frame only if one run just misses what it then
// waits for. Otherwise the wait itself has changed.
bool may_cost_a_frame(const SetUp& a, const SetUp& b, std::int64_t lag) {
  const double apart = std::abs(b.finished - lag - a.finished);
  const double first = std::min(a.finished, b.finished - lag) - margin;
  const auto lies_between = [&](double time) {
    return time - first - std::floor(time - first) <= apart + 2 * margin;
  };
  return apart >= nearly || std::ranges::any_of(a.awaited, lies_between) ||
         std::ranges::any_of(b.awaited, lies_between);
}

bool is_still(const Digests& digests, double time) {
  const auto end = digests.begin() + std::min<std::size_t>(time, digests.size());
  const auto first = end - std::min<std::size_t>(end - digests.begin(), still_frames);
  return time < still_frames || std::adjacent_find(first, end, std::not_equal_to()) == end;
}

const SetUp* nearest(const std::vector<SetUp>& set_ups, double began) {
  auto found = std::ranges::lower_bound(set_ups, began, {}, &SetUp::began);
  if (found != set_ups.begin() &&
      (found == set_ups.end() || began - std::prev(found)->began < found->began - began))
    --found;
  return found != set_ups.end() && std::abs(found->began - began) < same_start ? &*found : nullptr;
}

bool is_in_same_line(double time, double another) {
  return std::abs(std::remainder(time - another, 1)) < same_line;
}

bool end_in_same_wait(const SetUp& one, const SetUp& another) {
  return one.polled == another.polled &&
         (one.polled == 0 || is_in_same_line(one.resumed, another.resumed));
}

// Whether the other run came to the wait after `own` when that was over at once, as one for the
// lower part of the screen may be, and went on to do `next`.
bool is_passed_by(const SetUp& theirs, const SetUp& own, const SetUp& next, std::int64_t lag) {
  // Nothing shows where a flag was read, so that counts only if it was set just then.
  if (own.polled == 0) {
    return next.length() <= nearly && theirs.length() > next.length() + same_line &&
           !is_in_same_line(own.finished, theirs.finished) &&
           is_in_same_line(next.finished, theirs.finished);
  }
  const auto is_that_wait = [&](const SetUp::Glance& glance) {
    // Where the same wait held up one run and not the other, they came to it at other times.
    return glance.chip_register == own.polled &&
           2 * (theirs.finished - glance.at) > std::min(next.length(), nearly) &&
           may_cost_a_frame(own, {.finished = glance.at}, lag);
  };
  return !end_in_same_wait(own, theirs) && end_in_same_wait(next, theirs) &&
         std::ranges::any_of(theirs.glances, is_that_wait);
}

// A wait that is over at once shows no loop, so that run's set-up takes in the work after it.
// `own`, which is one of `all`, then does the same. The other run is `lag` frames later.
SetUp extended_like(const SetUp& theirs, const SetUp& own, const std::vector<SetUp>& all,
                    std::int64_t lag) {
  if (&own == &all.back()) return own;
  SetUp next = *std::next(&own);
  if (next.began - own.resumed > margin || !is_passed_by(theirs, own, next, lag)) return own;
  next.start = own.start;
  next.began = own.began;
  next.unpacked = own.unpacked;
  return next;
}

// The lag holds at least up to this frame of a run, in which its next long set-up ends.
std::uint64_t end_of_lag(const Survey& survey, const SetUp& last) {
  const auto next = std::ranges::find_if(survey.set_ups, [&](const SetUp& each) {
    return each.began >= last.finished && each.length() >= shortest_set_up;
  });
  return next == survey.set_ups.end() ? ~std::uint64_t{0}
                                      : static_cast<std::uint64_t>(next->finished);
}

// Whether the pictures that follow speak for the old lag. They do if the set-up was only background
// work, while handlers kept the show going.
bool fits_better(Both<const Survey*> surveys, const Both<Digests>& digests, const Delay& delay,
                 std::int64_t old) {
  constexpr std::int64_t decisive = 8;  // frames
  Both<std::uint64_t> end{};
  for (const Side side : both_sides) {
    end[side] = std::min<std::uint64_t>(end_of_lag(*surveys[side], delay.set_up[side]),
                                        digests[side].size());
  }
  std::int64_t lead = 0;
  for (std::uint64_t frame = delay.end(); frame < end.a && std::abs(lead) < decisive; ++frame) {
    if (frame + old >= end.b || frame + delay.lag >= end.b) break;
    lead += int{digests.a[frame] == digests.b[frame + old]} -
            int{digests.a[frame] == digests.b[frame + delay.lag]};
  }
  return lead > 0;
}

// The colours that each pixel has had. Past the 63rd, all count as one.
class Palette {
 public:
  std::uint64_t bit_of(std::uint32_t colour) {
    if (colour == last_colour_) return last_bit_;
    const auto index =
        indices_.try_emplace(colour, std::min<std::size_t>(indices_.size(), 63)).first->second;
    last_colour_ = colour;
    return last_bit_ = std::uint64_t{1} << index;
  }

 private:
  std::map<std::uint32_t, std::size_t> indices_;
  std::uint32_t last_colour_ = ~0U;
  std::uint64_t last_bit_ = 0;
};

// A state between two pictures may mix them, as old text in a new colour. But it has no colour
// that the other run never shows, and is over before that run, at its own pace, would show it.
std::optional<OutputDifference> check_side(Side side, Both<Film*> films,
                                           const Both<Digests>& digests, Both<FrameRange> frames) {
  const Side others = other(side);
  const FrameRange own = frames[side];
  const FrameRange theirs{frames[others].first - std::min<std::uint64_t>(frames[others].first, 1),
                          std::min<std::uint64_t>(frames[others].end + 1, digests[others].size())};
  if (own.first >= own.end || theirs.first >= theirs.end) return std::nullopt;
  const std::set<std::uint64_t> known(&digests[others][theirs.first],
                                      &digests[others][theirs.end - 1] + 1);
  const auto is_known = [&](std::uint64_t digest) { return known.contains(digest); };
  if (std::all_of(&digests[side][own.first], &digests[side][own.end - 1] + 1, is_known))
    return std::nullopt;

  Palette palette;
  std::vector<std::uint64_t> colours_at;
  std::uint64_t colours = 0;
  for (std::uint64_t frame = theirs.first; frame < theirs.end; ++frame) {
    if (frame != theirs.first && digests[others][frame] == digests[others][frame - 1]) continue;
    const std::vector<std::uint32_t>& pixels = films[others]->shown(frame).pixels;
    colours_at.resize(pixels.size());
    for (std::size_t at = 0; at < pixels.size(); ++at)
      colours |= colours_at[at] |= palette.bit_of(pixels[at]);
  }
  // A display that is switched on mid-frame may give a glimpse of what is still being drawn.
  if (theirs.end < digests[others].size()) {
    for (const std::uint32_t pixel : films[others]->shown(theirs.end).pixels)
      colours |= palette.bit_of(pixel);
  }
  const std::uint64_t their_length =
      std::max<std::uint64_t>(frames[others].end - frames[others].first, 2) - 1;
  const std::uint64_t longest_step =
      1 + 2 * ((own.end - own.first + their_length - 1) / their_length);
  std::vector<std::uint32_t> ages(colours_at.size());
  for (std::uint64_t frame = own.first; frame < own.end; ++frame) {
    const Picture& picture = films[side]->shown(frame);
    for (std::size_t at = 0; at < ages.size(); ++at) {
      const std::uint64_t colour = palette.bit_of(picture.pixels[at]);
      ages[at] = (colours_at[at] & colour) != 0 ? 0 : ages[at] + 1;
      if ((colours & colour) != 0 && ages[at] <= longest_step) continue;
      OutputDifference difference;
      difference.frame[side] = frame;
      difference.frame[others] =
          std::min(frames[others].first + (frame - own.first), theirs.end - 1);
      difference.pixels = difference_of(picture, films[others]->shown(difference.frame[others]));
      if (difference.pixels) {
        difference.pixels->x = at % picture.width;
        difference.pixels->y = at / picture.width;
      }
      return difference;
    }
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t Delay::end() const {
  const auto end_of = [](const SetUp& each) {
    return static_cast<std::int64_t>(std::max(each.finished + 1, each.resumed));
  };
  return std::max(end_of(set_up.a), end_of(set_up.b) - lag);
}

std::vector<Delay> find_delays(Both<const Survey*> surveys, const Both<Digests>& digests,
                               Both<std::uint64_t> from, bool as_possible) {
  std::vector<Delay> delays;
  auto lag = static_cast<std::int64_t>(from.b - from.a);
  bool may_be_behind = true;
  for (const SetUp& in_a : surveys.a->set_ups) {
    const SetUp* in_b = nearest(surveys.b->set_ups, in_a.began + lag);
    if (in_b == nullptr || in_a.finished < from.a ||
        nearest(surveys.a->set_ups, in_b->began - lag) != &in_a)
      continue;
    const SetUp a = extended_like(*in_b, in_a, surveys.a->set_ups, lag);
    const SetUp b = extended_like(a, *in_b, surveys.b->set_ups, -lag);
    if (!may_be_behind && std::abs(b.began - lag - a.began) >= longest_jitter) continue;
    may_be_behind = may_cost_a_frame(a, b, lag);
    if (std::min(a.length(), b.length()) < shortest_set_up &&
        !(is_still(digests.a, a.began) && is_still(digests.b, b.began))) {
      continue;
    }
    // The work alone decides how much later a run may be. A longer pause after it is no lag.
    const double later = b.finished - a.finished;
    const auto possible =
        !may_be_behind ? lag
                       : static_cast<std::int64_t>(std::clamp(std::round(b.resumed - a.resumed),
                                                              std::floor(later), std::ceil(later)));
    Delay delay{{a, b}, possible};
    if (!as_possible && possible != lag && fits_better(surveys, digests, delay, lag))
      delay.lag = lag;
    // Set-ups of one length must show the very same, and short ones are left to the jitter check.
    const bool differ =
        std::max(a.length(), b.length()) >= 1 && (a.length() != b.length() || later != lag);
    if (delay.lag != lag || differ) delays.push_back(delay);
    lag = delay.lag;
  }
  return delays;
}

std::optional<OutputDifference> check_steps(Both<Film*> films, const Both<Digests>& digests,
                                            Both<FrameRange> frames) {
  std::optional<OutputDifference> difference = check_side(Side::B, films, digests, frames);
  return difference ? difference : check_side(Side::A, films, digests, frames);
}

}  // namespace latchtrace::outputs
