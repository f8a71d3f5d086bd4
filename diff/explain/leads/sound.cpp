#include "diff/explain/leads/sound.hpp"

#include <fmt/core.h>

#include "diff/explain/registers.hpp"

namespace latchtrace {

namespace {

class SoundFollower {
 public:
  SoundFollower(LeadFinder& finder, Address stream)
      : finder_(finder),
        stream_(stream),
        channel_((stream - paula_stream::samples) / paula_stream::channel_stride),
        kind_(channel_ < paula_stream::channels ? stream - channel_ * paula_stream::channel_stride
                                                : stream) {}

  // What each run had given the chip by then.
  void compare(Both<Cycle> when, const Path& path) {
    if (kind_ == paula_stream::samples && compare_block(when, path)) return;
    const ChipInput input = input_at(when);
    if (!finder_.compare(input, path) && is_dma())
      finder_.compare(finder_.chip(amiga::dmacon, amiga::master_dma, when, "all DMA"), path);
  }

  // For the same change at two times.
  void follow_late(Both<Cycle> when, Side behind, Cycle delay, const Path& path) {
    const ChipInput input = input_at(when);
    finder_.add_late(
        {finder_.last_write(Side::A, input, when.a), finder_.last_write(Side::B, input, when.b)},
        behind, delay, path);
  }

  // For when the register holds the same, as where only one run writes it again.
  void follow(Both<Cycle> when, const Path& path) { finder_.follow(input_at(when), path); }

 private:
  [[nodiscard]] bool is_dma() const {
    return kind_ == paula_stream::dma || kind_ == paula_stream::samples;
  }

  ChipInput input_at(Both<Cycle> when) {
    constexpr std::uint16_t filter_off = 0x02;
    const std::string channel = fmt::format("channel {}'s ", channel_);
    if (is_dma()) return finder_.chip(amiga::dmacon, 1U << channel_, when, channel + "DMA");
    switch (kind_) {
      case paula_stream::filter:
        return finder_.chip(stream_, filter_off, when, "the filter's switch");
      case paula_stream::modulation:
        return finder_.chip(stream_, 0xff, when, "the channels' modulation");
      case paula_stream::period:
        return finder_.chip(stream_, 0xffff, when, channel + "period");
      case paula_stream::volume:
        return finder_.chip(stream_, 0x7f, when, channel + "volume");
      case paula_stream::data:
        return finder_.chip(stream_, 0xffff, when, channel + "data");
      default:
        return finder_.chip(stream_, 0xff, when, meaning_in_sid());
    }
  }

  [[nodiscard]] std::string meaning_in_sid() const {
    constexpr std::array<std::string_view, 7> of_voice{
        "frequency",         "frequency",        "pulse width",        "pulse width",
        "waveform and gate", "attack and decay", "sustain and release"};
    constexpr std::array<std::string_view, 4> of_chip{"the filter's cutoff", "the filter's cutoff",
                                                      "the filter's resonance and voices",
                                                      "the volume and the filter's mode"};
    constexpr std::size_t voices = 3;
    const std::size_t index = stream_ % 0x20;
    if (index < voices * of_voice.size()) {
      return fmt::format("voice {}'s {}", index / of_voice.size() + 1,
                         of_voice.at(index % of_voice.size()));
    }
    return std::string(of_chip.at((index - voices * of_voice.size()) % of_chip.size()));
  }

  bool compare_block(Both<Cycle> when, const Path& path) {
    const Address offset = channel_ * paula_stream::channel_stride;
    const std::string channel = fmt::format("channel {}'s ", channel_);
    const ChipInput length = finder_.chip(amiga::audlen + offset, 0xffff, when, channel + "length");
    const ChipInput pointer = finder_.pointer(amiga::audlc + offset, when, channel + "pointer");
    Both<Address> start{};
    Both<Bytes> samples;
    for (const Side side : both_sides) {
      start[side] = finder_.pointer_value(side, amiga::audlc + offset, when[side]);
      const std::uint16_t words_after_first = length.value[side] - 1;
      samples[side] = finder_.inspector(side).bytes(
          {start[side], start[side] + 2 * words_after_first + 1}, when[side]);
    }
    const auto [in_a, in_b] = std::ranges::mismatch(samples.a, samples.b);
    bool differs = false;
    if (in_a != samples.a.end() && in_b != samples.b.end()) {
      const auto index = static_cast<Address>(in_a - samples.a.begin());
      differs = finder_.compare_fetched(
          finder_.memory({start.a + index, start.b + index}, 0xff, when, channel + "sample"),
          {pointer}, path);
    }
    return finder_.compare(length, path) || differs;
  }

  LeadFinder& finder_;
  Address stream_;
  unsigned channel_;  // of Paula's, if it is one
  Address kind_;      // the stream as channel 0 has it
};

}  // namespace

void follow_sound(LeadFinder& finder, Both<std::uint64_t> frames,
                  const Both<std::optional<TimedSound>>& changes) {
  // Times are compared from the starts of the two frames, which correspond.
  Both<Cycle> origin{};
  Both<Cycle> when{};
  for (const Side side : both_sides) {
    origin[side] = finder.writes(side).span_of(frames[side]).timing.origin;
    if (!changes[side]) continue;
    when[side] = finder.writes(side).span_of(changes[side]->frame).timing.origin +
                 changes[side]->change.offset + 1;
  }
  const bool has_both = changes.a && changes.b;
  const Side first = (has_both ? when.a - origin.a < when.b - origin.b : changes.a.has_value())
                         ? Side::A
                         : Side::B;
  Both<Cycle> at_first = when;
  at_first[other(first)] = time_in_other(first, when[first], origin);
  const Cycle delay = when[other(first)] - at_first[other(first)];

  SoundFollower follower(finder, changes[first]->change.address);
  const Path heard{{first,
                    fmt::format("that is heard in frame {}", changes[first]->frame),
                    {},
                    Cause::Kind::Hardware}};
  const bool is_same_change = has_both && changes.a->change.value == changes.b->change.value;
  if (is_same_change) follower.follow_late(when, other(first), delay, heard);
  // Changes that lie a frame or more apart are not each other's.
  const bool are_twins = has_both && !is_same_change && delay < finder.machine().frame_clocks();
  if (are_twins) follower.compare(when, heard);
  if (finder.count() == 0) follower.compare(at_first, heard);
  if (finder.count() == 0) follower.follow(at_first, heard);
}

}  // namespace latchtrace
