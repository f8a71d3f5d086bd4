#include "workflows/hunt/prober.hpp"

namespace latchtrace::hunt {

namespace {

// After a control is let go, so that the copies that a program keeps of its ports are gone.
constexpr std::uint32_t frames_to_settle = 3;

}  // namespace

void Prober::probe(bool all) {
  const std::vector<Control>& controls = search_.repertoire.controls();
  std::vector<std::size_t> chosen;
  std::unique_lock lock(search_.mutex);
  const Explorer::Start start(all ? search_.tree.choose_to_probe(dice_)
                                  : search_.tree.choose_to_step_from(dice_));
  const bool is_grid = !all && search_.tree.keeps_up_with_spots();
  for (std::size_t control = 0; control < controls.size(); ++control) {
    // A joystick may be read through a table, with no branch to give it away.
    const bool is_usual = !is_grid && controls[control].instrument == Instrument::Joystick2;
    if (all || is_usual || search_.repertoire.is_heeded(control)) chosen.push_back(control);
  }
  lock.unlock();

  const std::uint32_t frames =
      is_grid ? frames_of_a_step_ : dice_.one_of<std::uint32_t>({2, 3, 3, 5, 10});
  const auto effect_of = [&](const Controls& held) {
    Footprint footprint;
    const Work work = all ? Work::ProbingAll : Work::ProbingHeeded;
    explorer_.attempt(start, {.work = work, .footprint = &footprint}, [&] {
      // Many programs act only when a switch closes.
      if (explorer_.held() != Controls{}) explorer_.play({{}, frames_to_settle - 1});
      if (explorer_.play({held, frames})) explorer_.play({{}, frames_to_settle});
    });
    return Effect{footprint.digest(), explorer_.values()};
  };
  const Effect idle = effect_of({});
  std::vector<Effect> effects;
  effects.reserve(chosen.size());
  for (const std::size_t control : chosen) effects.push_back(effect_of(controls[control].held));
  learn(chosen, effects, idle);
  if (is_grid) adapt_step(effects, idle);
}

// To about the shortest that moves the player.
void Prober::adapt_step(std::span<const Effect> effects, const Effect& idle) {
  constexpr std::uint32_t longest_step = 16;
  constexpr std::uint64_t successes_to_a_shorter_step = 8;
  const std::lock_guard lock(search_.mutex);
  const auto stayed = [&](const Effect& effect) {
    return search_.places.exact_spot(effect.values) == search_.places.exact_spot(idle.values);
  };
  if (std::ranges::all_of(effects, stayed)) {
    frames_of_a_step_ = std::min(frames_of_a_step_ + 2, longest_step);
  } else if (frames_of_a_step_ > 1 && dice_.one_in(successes_to_a_shorter_step)) {
    --frames_of_a_step_;
  }
}

// Any key at all may run a handler, or end a title. One that runs what most others do says nothing.
void Prober::learn(std::span<const std::size_t> controls, std::span<const Effect> effects,
                   const Effect& idle) {
  constexpr std::size_t most_keys_alike = 4;
  const std::lock_guard lock(search_.mutex);
  const auto is_key = [&](std::size_t n) {
    return search_.repertoire.controls()[controls[n]].instrument == Instrument::Keyboard;
  };
  std::map<std::uint64_t, std::size_t> keys_alike;
  for (std::size_t n = 0; n < controls.size(); ++n)
    keys_alike[effects[n].footprint] += is_key(n) ? 1 : 0;
  const bool probed_all = controls.size() == search_.repertoire.controls().size();
  for (std::size_t n = 0; n < controls.size(); ++n) {
    const std::uint64_t footprint = effects[n].footprint;
    search_.coordinates.learn_from_probe(controls[n], effects[n].values, idle.values);
    const bool stands_out =
        footprint != idle.footprint && (!is_key(n) || keys_alike[footprint] <= most_keys_alike);
    const bool moves =
        effects[n].values != idle.values && search_.coordinates.are_moved_by(controls[n]);
    if ((probed_all || !is_key(n)) && (stands_out || moves))
      search_.repertoire.note_heeded(controls[n]);
  }
  search_.coordinates.choose();
}

}  // namespace latchtrace::hunt
