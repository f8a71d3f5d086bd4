#include "diff/outputs/checker.hpp"

#include <algorithm>
#include <map>

#include "diff/on_both_sides.hpp"
#include "diff/outputs/jitter.hpp"
#include "diff/outputs/lag.hpp"
#include "recorder/latch_readers.hpp"
#include "recorder/rerecord.hpp"
#include "schemas/all_outputs.hpp"

namespace latchtrace {

namespace {

using outputs::Delay;
using outputs::Digests;
using outputs::find_delays;
using outputs::FrameRange;
using outputs::longest_jitter;

using Voices = std::map<Address, std::vector<TimedSound>>;

class Checker {
 public:
  Checker(Both<const Trace*> traces, const OutputOptions& options)
      : traces_(traces), options_(options), machine_(traces.a->machine()) {}

  Judgement run() {
    const bool own_models =
        !traces_.a->header().model.empty() && !traces_.b->header().model.empty();
    const bool same_beam = own_models && machine_.name == traces_.b->machine().name;
    const bool has_outputs = traces_.a->has_outputs() && traces_.b->has_outputs();
    result_.lags = {
        {options_.from.a, static_cast<std::int64_t>(options_.from.b - options_.from.a)}};
    if (same_beam && has_outputs) read_outputs();
    const bool is_plain = same_beam && has_outputs && options_.waives && leave_nothing_to_waive();
    if (is_plain) {
      surveys_ = options_.surveys;
      result_.unpacked = on_both_sides([&](Side side) {
        return surveys_[side] ? surveys_[side]->unpacked : end_of_unpacking(*traces_[side]);
      });
    } else {
      survey_both();
      if (same_beam && options_.waives) find_lags();
    }
    if (same_beam && has_outputs && !options_.only_collisions) {
      result_.compared = {Output::Picture, Output::Sound, Output::Collision, Output::Pace};
    } else {
      result_.compared = {Output::Collision};
      if (!options_.only_collisions)
        result_.notes.emplace_back(reason_for_less(own_models, same_beam));
    }
    result_.frames = end_of_comparison();
    if (own_models && !options_.only_collisions) check_end(result_.covers(Output::Pace));
    if (same_beam && !is_plain) check_collisions();
    if (result_.covers(Output::Picture)) {
      result_.is_still = is_still();
      check_sound();
      check_pictures();
    }
    result_.frames -= std::min(result_.frames, options_.from.a);
    return std::move(result_);
  }

 private:
  static const char* reason_for_less(bool own_models, bool same_beam) {
    if (!own_models)
      return "a log holds no picture, sound, pace or end, so those were not compared";
    if (!same_beam)
      return "picture, sound and pace differ between these machines by nature, and were not "
             "compared";
    return "a version 1 trace holds no picture, sound or pace, and today's model does not "
           "reproduce "
           "its run, so those were not compared; record it again";
  }

  // Then neither run has to be decoded.
  [[nodiscard]] bool leave_nothing_to_waive() const {
    const auto in_a = stored_latch_readers(traces_.a->header());
    const auto in_b = stored_latch_readers(traces_.b->header());
    return options_.from.a == options_.from.b && digests_.a == digests_.b &&
           voices_.a == voices_.b && in_a && in_b &&
           std::ranges::equal(*in_a, *in_b, {}, &LatchReader::digest, &LatchReader::digest);
  }

  void survey_both() {
    surveys_ = on_both_sides([&](Side side) {
      if (options_.surveys[side]) return options_.surveys[side];
      const bool needed = options_.waives && !traces_[side]->header().model.empty();
      return std::make_shared<const Survey>(
          needed ? survey_of(*traces_[side], progress_of(side, options_.progress)) : Survey{});
    });
    result_.unpacked = {surveys_.a->unpacked, surveys_.b->unpacked};
  }

  void read_outputs() {
    for (const Side side : both_sides) {
      for (const FrameOutputs& frame : all_outputs(*traces_[side])) {
        for (const SoundChange& change : frame.sound) {
          if (digests_[side].size() < options_.from[side]) break;
          voices_[side][change.address].push_back({digests_[side].size(), change});
        }
        digests_[side].push_back(frame.picture);
      }
    }
  }

  [[nodiscard]] bool is_still() const {
    const std::size_t half = digests_.a.size() / 2;
    const auto sounds = [&](const auto& voice) {
      return !voice.second.empty() && voice.second.back().frame > half;
    };
    return std::adjacent_find(digests_.a.begin() + half, digests_.a.end(), std::not_equal_to()) ==
               digests_.a.end() &&
           std::ranges::none_of(voices_.a, sounds);
  }

  void find_lags() {
    const Both<const Survey*> surveys{surveys_.a.get(), surveys_.b.get()};
    for (const Delay& delay : find_delays(surveys, digests_, options_.from, true)) {
      result_.possible_lags.push_back(
          {static_cast<std::uint64_t>(delay.set_up.a.finished), delay.lag});
    }
    delays_ = find_delays(surveys, digests_, options_.from, false);
    for (const Delay& delay : delays_) {
      result_.lags.push_back(
          {std::max<std::uint64_t>(delay.set_up.a.finished, result_.lags.back().from), delay.lag});
    }
  }

  // The first frame of run A that run B does not cover.
  [[nodiscard]] std::uint64_t end_of_comparison() const {
    const auto in_b =
        static_cast<std::int64_t>(traces_.b->summary().frames) - result_.lags.back().frames;
    return std::min<std::uint64_t>(traces_.a->summary().frames, std::max<std::int64_t>(in_b, 0));
  }

  // In frames, and for run B less the lag.
  [[nodiscard]] double time_of(Side side, std::uint64_t frame, std::uint32_t offset,
                               std::int64_t lag) const {
    const double length = machine_.frame_clocks();
    return static_cast<double>(frame) + offset / length - (side == Side::B ? lag : 0);
  }

  void check_end(bool keeps_pace) {
    result_.compared.push_back(Output::End);
    const Both<Stop> stops{traces_.a->summary().stop, traces_.b->summary().stop};
    if (was_cut(stops.a) && was_cut(stops.b)) return;
    const std::int64_t lag = result_.lags.back().frames;
    Both<double> times{};
    OutputDifference difference{.kind = Output::End};
    for (const Side side : both_sides) {
      difference.frame[side] = traces_[side]->summary().frames - 1;
      times[side] =
          time_of(side, difference.frame[side],
                  FrameCache(*traces_[side]).frame(difference.frame[side]).end_offset, lag);
    }
    const Side first = times.a < times.b ? Side::A : Side::B;
    const Side ended = was_cut(stops[first]) || (stops[other(first)].reason == StopReason::Crash &&
                                                 !was_cut(stops[first]))
                           ? other(first)
                           : first;
    const double apart = std::abs(times.a - times.b);
    const bool one_is_cut = was_cut(stops[other(ended)]);
    // The recording that was cut may have been about to end the same way.
    if (one_is_cut && stops[ended].reason != StopReason::Crash &&
        (ended != first || apart < longest_jitter))
      return;
    if (one_is_cut && ended != first) return;
    const auto has_until = [&](Side side) {
      return traces_[side]->header().settings.contains("until");
    };
    if (stops[first].reason == StopReason::Until && !has_until(other(first))) return;

    if (stops.a.reason != stops.b.reason) {
      constexpr std::string_view verbs[] = {"goes on", "reaches the event", "ends",
                                            "crashes", "goes on",           "goes on"};
      const auto phrase = [&](Side side) {
        return fmt::format("{{{}}} {}", static_cast<int>(side),
                           verbs[static_cast<std::size_t>(stops[side].reason)]);
      };
      difference.detail = fmt::format("{}, while {}", phrase(ended), phrase(other(ended)));
    } else if (stops.a.value != stops.b.value) {
      difference.detail =
          fmt::format("the awaited write is of ${:02x} in {{0}}, and of ${:02x} in {{1}}",
                      stops.a.value.value_or(0), stops.b.value.value_or(0));
    } else if (stops.a.reason == StopReason::Exit && stops.a.console != stops.b.console &&
               traces_.a->has_outputs() && traces_.b->has_outputs()) {
      difference.detail = "{0} and {1} leave different text behind";
    } else if (keeps_pace && apart >= longest_jitter) {
      difference.kind = Output::Pace;
      difference.detail = fmt::format("the run ends in frame {} of {{0}}, and in frame {} of {{1}}",
                                      difference.frame.a, difference.frame.b);
    } else {
      return;
    }
    const std::int64_t shift = first == Side::A ? lag : -lag;
    difference.frame[other(first)] = std::min<std::uint64_t>(
        difference.frame[other(first)], std::max<std::int64_t>(difference.frame[first] + shift, 0));
    result_.note_difference(std::move(difference));
  }

  // Each collision that one run reads, the other must read within a frame, if it looks at all.
  void check_collisions() {
    for (const Side side : both_sides) {
      for (const auto& [latch, reads] : surveys_[side]->latches) {
        if (!surveys_[other(side)]->latches.contains(latch)) continue;
        const std::vector<LatchReads>& theirs = surveys_[other(side)]->latches.at(latch);
        for (const LatchReads& read : reads) {
          const Both<std::uint64_t> frames = frames_for(side, read.frame);
          if (read.bits == 0 || read.frame < options_.from[side]) continue;
          if (frames.a + 1 >= result_.frames) break;
          const std::uint64_t frame = frames[other(side)];
          std::uint32_t unseen = read.bits;
          auto near = std::ranges::lower_bound(theirs, frame - std::min<std::uint64_t>(frame, 1),
                                               {}, &LatchReads::frame);
          const bool looks = near != theirs.end() && near->frame <= frame + 1;
          for (; near != theirs.end() && near->frame <= frame + 1; ++near) unseen &= ~near->bits;
          if (!looks || unseen == 0) continue;
          result_.note_difference(
              {.kind = Output::Collision,
               .frame = frames,
               .latch = latch,
               .detail = fmt::format("only {{{}}} reads ${:02x} from {}", static_cast<int>(side),
                                     unseen, latch->name)});
          break;
        }
      }
    }
  }

  [[nodiscard]] Both<std::uint64_t> frames_for(Side side, std::uint64_t frame) const {
    if (side == Side::A)
      return {frame, static_cast<std::uint64_t>(
                         std::max<std::int64_t>(frame + lag_at(result_.lags, frame), 0))};
    std::int64_t lag = result_.lags.front().frames;
    for (const Lag& each : result_.lags) {
      if (static_cast<std::int64_t>(each.from) + each.frames <= static_cast<std::int64_t>(frame))
        lag = each.frames;
    }
    return {static_cast<std::uint64_t>(std::max<std::int64_t>(frame - lag, 0)), frame};
  }

  // Music that plays on through a set-up keeps the lag that it began with.
  [[nodiscard]] bool is_in_time(const TimedSound& a, const TimedSound& b) const {
    const double later = time_of(Side::B, b.frame, b.change.offset, 0) -
                         time_of(Side::A, a.frame, a.change.offset, 0);
    if (!options_.waives) return later == result_.lags.front().frames;
    const auto within_set_up = [&](const Delay& delay) {
      return a.frame <= delay.end() && a.frame + 1 >= delay.set_up.a.began &&
             b.frame <= delay.end() + delay.lag && b.frame + 1 >= delay.set_up.b.began;
    };
    const auto keeps = [&](const Lag& lag) {
      return lag.from <= a.frame && std::abs(later - lag.frames) < longest_jitter;
    };
    return std::ranges::any_of(result_.lags, keeps) || std::ranges::any_of(delays_, within_set_up);
  }

  // Each register must go through the same values, at the same times.
  void check_sound() {
    for (const auto& [address, changes] : voices_.b) voices_.a[address];
    std::uint64_t jitters = 0;
    for (const auto& [address, in_a] : voices_.a) {
      const auto holds_it = [&, at = address](const Cells& cells) {
        return cells.space == Space::Chip && cells.range.contains(at);
      };
      if (std::ranges::any_of(options_.intended.a, holds_it)) continue;
      const Both<const std::vector<TimedSound>*> changes{&in_a, &voices_.b[address]};
      std::size_t n = 0;
      for (; n < std::min(changes.a->size(), changes.b->size()); ++n) {
        const TimedSound& a = (*changes.a)[n];
        const TimedSound& b = (*changes.b)[n];
        if (a.change.value != b.change.value || !is_in_time(a, b)) break;
        const auto keeps = [&](const Lag& lag) { return a.frame + lag.frames == b.frame; };
        jitters += std::ranges::none_of(result_.lags, keeps) ? 1 : 0;
      }
      note_sound_difference(changes, n);
    }
    result_.waive(WaiverRule::Jitter, jitters, std::nullopt);
  }

  void note_sound_difference(Both<const std::vector<TimedSound>*> changes, std::size_t n) {
    std::optional<OutputDifference> difference;
    for (const Side side : both_sides) {
      if (n >= changes[side]->size()) continue;
      const Both<std::uint64_t> frames = frames_for(side, (*changes[side])[n].frame);
      if (!difference || frames.a < difference->frame.a)
        difference = {.kind = Output::Sound, .frame = frames};
    }
    // The other run's may fall just past the end of a recording, whichever lag it keeps.
    const auto [least, most] = std::ranges::minmax(result_.lags, {}, &Lag::frames);
    const bool both_have_it = n < std::min(changes.a->size(), changes.b->size());
    const bool cut = was_cut(traces_.a->summary().stop) || was_cut(traces_.b->summary().stop);
    const std::uint64_t margin = both_have_it || !cut ? 0 : 1 + most.frames - least.frames;
    if (!difference || difference->frame.a + margin >= end_of_comparison()) return;
    for (const Side side : both_sides) {
      if (n >= changes[side]->size()) continue;
      const TimedSound& sound = (*changes[side])[n];
      difference->sound[side] = sound;
      if (difference->detail.empty())
        difference->detail = name_of_sound(machine_, sound.change.address);
      difference->detail += fmt::format(", to ${:02x} in frame {} of {{{}}}", sound.change.value,
                                        sound.frame, static_cast<int>(side));
    }
    result_.note_difference(*difference);
  }

  // Null if today's model cannot show the pictures again.
  Both<Film*> films() {
    for (const Side side : both_sides) {
      if (!films_[side] && !can_run_again(*traces_[side], options_.roms[side])) return {};
      if (!films_[side])
        films_[side].emplace(*traces_[side], options_.roms[side], *surveys_[side],
                             options_.intended[side]);
    }
    return {&*films_.a, &*films_.b};
  }

  // Returns false at a difference.
  bool check_frames(FrameRange frames, std::int64_t lag) {
    for (std::uint64_t frame = frames.first; frame < std::min(frames.end, result_.frames + 1);
         ++frame) {
      const Both<std::uint64_t> pair{frame, frame + lag};
      if (pair.a >= digests_.a.size() || pair.b >= digests_.b.size()) break;
      if (digests_.a[pair.a] == digests_.b[pair.b]) continue;
      // The picture after a run's end is not that of a frame.
      if (is_past_end(Side::A, pair.a) != is_past_end(Side::B, pair.b)) break;
      options_.progress.advance(frame, digests_.a.size());
      OutputDifference difference{.frame = pair};
      if (films().a == nullptr) {
        difference.detail =
            "today's model cannot paint the runs again, to show the pixels or prove jitter";
      } else if (!options_.waives || is_past_end(Side::A, pair.a)) {
        difference.pixels =
            outputs::difference_of(films_.a->shown(pair.a), films_.b->shown(pair.b));
      } else {
        if (!jitter_) jitter_.emplace(films());
        difference.pixels = jitter_->check(pair, frame - frames.first);
        if (!difference.pixels) {
          if (options_.intended.a.empty()) ++jitters_;
          continue;
        }
      }
      if (only_pace_differs(pair)) difference.kind = Output::Pace;
      result_.note_difference(std::move(difference));
      return false;
    }
    return true;
  }

  [[nodiscard]] bool is_past_end(Side side, std::uint64_t frame) const {
    return frame + 1 == digests_[side].size() && !was_cut(traces_[side]->summary().stop);
  }

  // Whether the runs go on to show the same pictures, for other numbers of frames.
  [[nodiscard]] bool only_pace_differs(Both<std::uint64_t> frames) const {
    constexpr std::size_t enough = 4;  // pictures
    Both<Digests> next;
    for (const Side side : both_sides) {
      for (std::uint64_t frame = frames[side] - std::min<std::uint64_t>(frames[side], 1);
           frame < digests_[side].size() && next[side].size() < enough; ++frame) {
        if (next[side].empty() || next[side].back() != digests_[side][frame])
          next[side].push_back(digests_[side][frame]);
      }
    }
    return next.a.size() == enough && next.a == next.b;
  }

  bool check_set_ups(const Delay& delay, Both<FrameRange> frames, std::int64_t lag) {
    for (const Side side : both_sides) {
      // A packer's flashing is left out, and so is what the other run shows meanwhile.
      const double unpacked = delay.set_up[side].unpacked;
      if (unpacked > 0)
        frames[side].first = std::max<std::uint64_t>(frames[side].first, unpacked + 1);
      frames[side].end = std::min<std::uint64_t>(frames[side].end, digests_[side].size());
      frames[side].first = std::min(frames[side].first, frames[side].end);
    }
    const auto pictures = [&](Side side) {
      return std::span(digests_[side])
          .subspan(frames[side].first, frames[side].end - frames[side].first);
    };
    if (delay.lag == lag && std::ranges::equal(pictures(Side::A), pictures(Side::B))) return true;
    result_.waive(WaiverRule::Lag, std::max<std::uint64_t>(std::abs(delay.lag - lag), 1),
                  point_at(*traces_.b, delay.set_up.b.start));
    if (films().a == nullptr || !options_.intended.a.empty()) {
      result_.notes.push_back(
          fmt::format("the pictures of the set-up in frame {} were not compared", frames.a.first));
      return true;
    }
    const std::optional<OutputDifference> difference = check_steps(films(), digests_, frames);
    if (difference) result_.note_difference(*difference);
    return !difference;
  }

  void check_pictures() {
    std::uint64_t frame = options_.from.a;
    std::int64_t lag = result_.lags.front().frames;
    bool agree = true;
    for (const Delay& delay : delays_) {
      const std::uint64_t first =
          std::max<std::int64_t>(frame, std::min(delay.set_up.a.began, delay.set_up.b.began - lag));
      const std::uint64_t end = std::max(first, delay.end());
      agree = agree && check_frames({frame, first}, lag) && first <= result_.frames &&
              check_set_ups(delay, {{first, end}, {first + lag, end + delay.lag}}, lag);
      frame = end;
      lag = delay.lag;
    }
    if (agree) check_frames({frame, digests_.a.size()}, lag);
    if (!jitter_) return;
    if (const std::optional<OutputDifference> tear = jitter_->recurring_tear())
      result_.note_difference(*tear);
    std::optional<Point> at;
    if (const Moment store = jitter_->first_store()) at = point_at(*traces_.b, store);
    result_.waive(WaiverRule::Jitter, jitters_, std::move(at));
  }

  Both<const Trace*> traces_;
  const OutputOptions& options_;
  const Machine& machine_;

  Both<Digests> digests_;
  Both<Voices> voices_;
  std::vector<Delay> delays_;
  Both<std::optional<Film>> films_;
  std::optional<outputs::JitterCheck> jitter_;
  std::uint64_t jitters_ = 0;  // frames
  Judgement result_;
  Both<std::shared_ptr<const Survey>>& surveys_ = result_.surveys;
};

}  // namespace

Judgement judge_outputs(const Trace& a, const Trace& b, const OutputOptions& options) {
  return Checker({&a, &b}, options).run();
}

}  // namespace latchtrace
