#include "workflows/hunt/finish.hpp"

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
  Finisher(Finished found, Search& search, Lookout& lookout, LiveRun& run,
           const FinishingLimits& limits)
      : best_(std::move(found)), search_(search), lookout_(lookout), run_(run), limits_(limits) {}

  Finished run() {
    try {
      settle(first_frames_of(best_.moves, frames_to(best_.find.frame)));
      if (search_.build.start() && !shorten_by_glances()) shorten_by_checks();
    } catch (const Interrupted&) {  // what has been checked by then will do
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] std::uint64_t frames_to(std::uint64_t frame) const {
    return frame + 1 - std::min(frame + 1, search_.build.opening().end);
  }

  [[nodiscard]] bool may_go_on() const {
    limits_.cancel.throw_if_requested();
    return spent_ < limits_.frames && std::chrono::steady_clock::now() < limits_.deadline;
  }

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
        or_nothing([&] { return lookout_.check(moves, Tree::root, run_, limits_.cancel); });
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

  std::optional<std::uint64_t> glance(const Moves& moves) {
    spent_ += length_of(moves) * lookout_.cost_of_glance() + 1;
    if (moves.empty()) return std::nullopt;
    return or_nothing([&] { return lookout_.glance(moves, best_.find, run_); });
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

  // False if a glance sees something else than a check does. Some of the time is held back, since
  // that may show only at the end.
  bool shorten_by_glances() {
    constexpr std::uint64_t frames_of_jitter = 2;
    const std::optional<std::uint64_t> seen = glance(best_.moves);
    if (!seen || *seen + frames_of_jitter < best_.find.frame) return false;
    const auto shows = [&](const Moves& moves) {
      const std::optional<std::uint64_t> frame = glance(moves);
      return frame ? std::optional(frames_to(*frame)) : std::nullopt;
    };
    const auto has_time = [&] { return may_go_on() && spent_ < limits_.frames / 4 * 3; };
    return settle(shortened(
        best_.moves, {shows, has_time, or_nothing([&] { return situations_in(best_.moves); })}));
  }

  void shorten_by_checks() {
    const auto shows = [&](const Moves& moves) {
      return adopt(moves) ? std::optional(length_of(moves)) : std::nullopt;
    };
    shortened(best_.moves, {shows, [&] { return may_go_on(); }});
    settle(first_frames_of(best_.moves, frames_to(best_.find.frame)));
  }

  Finished best_;
  Search& search_;
  Lookout& lookout_;
  LiveRun& run_;
  const FinishingLimits& limits_;
  std::uint64_t spent_ = 0;  // in frames
};

}  // namespace

Finished with_short_script(Finished found, Search& search, Lookout& lookout, LiveRun& run,
                           const FinishingLimits& limits) {
  return Finisher(std::move(found), search, lookout, run, limits).run();
}

}  // namespace latchtrace::hunt
