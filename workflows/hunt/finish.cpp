#include "workflows/hunt/finish.hpp"

#include "workflows/hunt/glances.hpp"
#include "workflows/hunt/shorten.hpp"

namespace latchtrace::hunt {

namespace {

// A verdict may need to see that a difference lasts, or that a loop does not end.
constexpr std::uint32_t frames_to_be_sure[] = {0, 4, 50};

// Where a divergence is first seen. A shorter script must not trade it for another one.
std::optional<Address> site_of(const Find& find) {
  const Finding* first = find.diff ? find.diff->first() : nullptr;
  if (first == nullptr) return std::nullopt;
  return (first->a ? first->a : first->b).value_or(Point{}).pc;
}

bool are_alike(const Find& a, const Find& b) {
  return a.kind == b.kind && site_of(a) == site_of(b) &&
         (a.kind != Find::Kind::Lint || a.findings.front().rule == b.findings.front().rule);
}

class Finisher {
 public:
  Finisher(Finished& found, Search& search, Lookout& lookout, LiveRun& run,
           const FinishingLimits& limits)
      : best_(found), search_(search), lookout_(lookout), run_(run), limits_(limits) {}

  bool run() {
    try {
      settle(first_frames_of(best_.moves, frames_to(best_.find.frame)));
      if (!search_.build.start()) return true;
      const bool has_glanced = shorten_by_glances();
      if (!has_glanced) shorten_by_checks();
      // A glance at one of these sees just what a check does.
      const Find::Kind kind = best_.find.kind;
      if (!has_glanced || (kind != Find::Kind::Crash && kind != Find::Kind::Arrival))
        without_needless_lines(best_.moves, by_checks(&Finisher::has_time));
      return !ran_out_of_time_;
    } catch (const Interrupted&) {  // what has been checked by then will do
      return false;
    }
  }

 private:
  [[nodiscard]] std::uint64_t frames_to(std::uint64_t frame) const {
    return frame + 1 - std::min(frame + 1, search_.build.opening().end);
  }

  bool has_time() {
    limits_.cancel.throw_if_requested();
    ran_out_of_time_ = std::chrono::steady_clock::now() >= limits_.deadline;
    return !ran_out_of_time_;
  }
  bool has_frames() { return has_time() && spent_ < limits_.frames; }

  // Fewer moves may lead the program to what is not modelled, or to a ROM that it did without.
  template <class Work>
  auto or_nothing(Work work) -> decltype(work()) {
    try {
      return work();
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      return {};
    }
  }

  bool adopt(const Moves& moves) {
    if (moves == best_.moves) return true;
    spent_ += frames_to_check(search_.build, lookout_, moves);
    std::optional<Find> find =
        or_nothing([&] { return lookout_.check(moves, nullptr, run_, limits_.cancel); });
    if (!find || !are_alike(*find, best_.find)) return false;
    best_ = {moves, std::move(*find)};
    return true;
  }

  // Adopts the moves, with as little idling after them as will do.
  bool settle(const Moves& moves) {
    return std::ranges::any_of(frames_to_be_sure, [&](std::uint32_t frames) {
      const Moves longer = joined(moves, Moves{{.frames = frames}});
      return length_of(longer) <= length_of(best_.moves) && adopt(longer);
    });
  }

  std::vector<std::uint64_t> situations_in(const Moves& moves) {
    run_.restore(search_.build.start());
    std::vector<std::uint64_t> situations;
    for (std::size_t index = 0; index <= moves.size(); ++index) {
      // A program may act only when a switch closes, so it matters what is held.
      const std::uint64_t held =
          mixed(run_.held().sticks[0] | run_.held().sticks[1] << 8U, hash_of(run_.held().keys));
      situations.push_back(
          mixed(search_.places.situation(search_.variables.read(run_.model())), held));
      if (index == moves.size() ||
          play_moves(run_, {&moves[index], 1}, [](Halt) { return true; }) != Halt::FrameEnd)
        break;
    }
    return situations;
  }

  // False if a glance sees something else than a check does.
  bool shorten_by_glances() {
    constexpr std::uint64_t frames_of_jitter = 2;
    const Find find = best_.find;
    Glances glances(lookout_, run_, find, length_of(best_.moves));
    const auto glance = [&](const Moves& moves) {
      const std::uint64_t before = glances.frames_run();
      const auto frame = or_nothing([&] { return glances.frame_of_find(moves); });
      spent_ += (glances.frames_run() - before) * lookout_.cost_of_glance();
      return frame;
    };
    const std::optional<std::uint64_t> seen = glance(best_.moves);
    if (!seen || *seen + frames_of_jitter < find.frame) return false;
    const auto shows = [&](const Moves& moves) {
      const std::optional<std::uint64_t> frame = glance(moves);
      return frame ? std::optional(frames_to(*frame)) : std::nullopt;
    };
    const auto situations = or_nothing([&] { return situations_in(best_.moves); });
    return settle(shortened(best_.moves, situations, {shows, [&] { return has_frames(); }})) &&
           settle(without_needless_lines(best_.moves, {shows, [&] { return has_time(); }}));
  }

  Shortening by_checks(bool (Finisher::*may_go_on)()) {
    const auto shows = [this](const Moves& moves) {
      return adopt(moves) ? std::optional(length_of(moves)) : std::nullopt;
    };
    return {shows, [this, may_go_on] { return (this->*may_go_on)(); }};
  }

  // It has its own frames, since glances may show only at their end that they were misled.
  void shorten_by_checks() {
    spent_ = 0;
    shortened(best_.moves, {}, by_checks(&Finisher::has_frames));
    settle(first_frames_of(best_.moves, frames_to(best_.find.frame)));
  }

  Finished& best_;
  Search& search_;
  Lookout& lookout_;
  LiveRun& run_;
  const FinishingLimits& limits_;
  std::uint64_t spent_ = 0;  // in frames
  bool ran_out_of_time_ = false;
};

}  // namespace

bool shorten_script(Finished& found, Search& search, Lookout& lookout, LiveRun& run,
                    const FinishingLimits& limits) {
  return Finisher(found, search, lookout, run, limits).run();
}

}  // namespace latchtrace::hunt
