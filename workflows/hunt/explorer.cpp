#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::uint32_t most_frames_between_looks = 8;
// Besides those with new code, in which most variables are first written.
constexpr std::uint64_t frames_to_a_study = 61;
// After a control is let go, so that the copies that a program keeps of its ports are gone.
constexpr std::uint32_t frames_to_settle = 3;
// A try that keeps finding something new ends after so many times its patience.
constexpr std::uint64_t most_patiences = 4;

constexpr float merit_of_new_exit = 0.3F;  // where a new instruction has 1
constexpr float merit_of_slow_value = 0.5F;
constexpr float merit_of_running_target = 0.05F;

// How many frames a try goes on without anything new. A few wait out a title or a timer.
std::uint64_t choose_patience(Dice& dice) {
  constexpr std::uint64_t frames[] = {24, 64, 160, 512, 2048};
  constexpr double weights[] = {40, 40, 16, 3, 0.4};
  return frames[dice.weighted(weights)];
}

}  // namespace

Explorer::Explorer(Search& search, LiveRun& run, Lookout& lookout, std::uint64_t seed,
                   CancelToken cancel)
    : search_(search), run_(run), lookout_(lookout), dice_(seed), cancel_(cancel) {}

Explorer::Start Explorer::start_at(NodeId id) {
  const Node& node = search_.tree[id];
  return {id, node.state, node.length, node.ran_target};
}

void Explorer::play_at_random() {
  std::unique_lock lock(search_.mutex);
  const Start start = start_at(search_.tree.choose(dice_));
  const Manner manner = search_.repertoire.choose_manner(dice_);
  lock.unlock();
  const std::uint64_t patience = choose_patience(dice_);
  // Some things happen only to a player who keeps still, or keeps going one way.
  constexpr std::uint64_t tries_to_a_steady_one = 8;
  std::optional<Controls> steady;
  if (dice_.one_in(tries_to_a_steady_one))
    steady = dice_.one_in(2) ? Controls{} : manner.next_move({}, dice_).held;
  attempt(start, Work::Playing, [&] {
    frames_left_ = std::min(frames_left_, most_patiences * patience);
    while (play(steady ? Move{*steady, most_frames_between_looks}
                       : manner.next_move(run_.held(), dice_)) &&
           frames_since_news_ < patience) {
    }
  });
}

void Explorer::play_blindly() {
  std::unique_lock lock(search_.mutex);
  const Start start = start_at(Tree::root);
  const Repertoire untaught = search_.repertoire;
  lock.unlock();
  keeps_states_ = false;
  attempt(start, Work::Playing, [&] { play_while(untaught, [] { return true; }); });
}

void Explorer::roam() {
  constexpr std::uint64_t patience = 2000;
  std::unique_lock lock(search_.mutex);
  const std::uint64_t most = search_.build.most_frames();
  const Start start =
      start_at(search_.tree.choose_to_roam_from(most - std::min(most / 2, patience), dice_));
  const Repertoire repertoire = search_.repertoire;
  is_on_grid_ = search_.tree.keeps_up_with_spots();
  lock.unlock();
  attempt(start, Work::Roaming,
          [&] { play_while(repertoire, [&] { return frames_since_new_code_ < patience; }); });
}

void Explorer::play_while(const Repertoire& repertoire, const std::function<bool()>& goes_on) {
  constexpr std::uint64_t moves_in_a_manner = 16;
  Manner manner = repertoire.choose_manner(dice_);
  while (play(manner.next_move(run_.held(), dice_)) && goes_on()) {
    if (dice_.one_in(moves_in_a_manner)) manner = repertoire.choose_manner(dice_);
  }
}

void Explorer::replay(const Moves& moves) {
  std::unique_lock lock(search_.mutex);
  const Start start = start_at(Tree::root);
  lock.unlock();
  attempt(start, Work::Importing, [&] {
    for (const Move& move : moves) {
      if (!play(move)) return;
    }
  });
}

void Explorer::probe(bool all) {
  const std::vector<Control>& controls = search_.repertoire.controls();
  std::vector<std::size_t> chosen;
  std::unique_lock lock(search_.mutex);
  const Start start =
      start_at(all ? search_.tree.choose_to_probe(dice_) : search_.tree.choose_to_step_from(dice_));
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
    footprint_.emplace();
    attempt(start, all ? Work::ProbingAll : Work::ProbingHeeded, [&] {
      // Many programs act only when a switch closes.
      if (run_.held() != Controls{}) play({{}, frames_to_settle - 1});
      if (play({held, frames})) play({{}, frames_to_settle});
    });
    return Effect{std::exchange(footprint_, std::nullopt).value_or(Footprint{}).digest(), values_};
  };
  const Effect idle = effect_of({});
  std::vector<Effect> effects;
  effects.reserve(chosen.size());
  for (const std::size_t control : chosen) effects.push_back(effect_of(controls[control].held));
  learn(chosen, effects, idle);
  if (is_grid) adapt_step(effects, idle);
}

// To about the shortest that moves the player.
void Explorer::adapt_step(std::span<const Effect> effects, const Effect& idle) {
  constexpr std::uint32_t longest_step = 16;
  constexpr std::uint64_t successes_to_a_shorter_step = 8;
  const std::lock_guard lock(search_.mutex);
  const auto stayed = [&](const Effect& effect) {
    return search_.places.are_at_one_spot(effect.values, idle.values);
  };
  if (std::ranges::all_of(effects, stayed)) {
    frames_of_a_step_ = std::min(frames_of_a_step_ + 2, longest_step);
  } else if (frames_of_a_step_ > 1 && dice_.one_in(successes_to_a_shorter_step)) {
    --frames_of_a_step_;
  }
}

// Any key at all may run a handler, or end a title. One that runs what most others do says nothing.
void Explorer::learn(std::span<const std::size_t> controls, std::span<const Effect> effects,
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
    search_.places.learn(controls[n], effects[n].values, idle.values);
    const bool stands_out =
        footprint != idle.footprint && (!is_key(n) || keys_alike[footprint] <= most_keys_alike);
    const bool moves = effects[n].values != idle.values && search_.places.is_moved_by(controls[n]);
    if ((probed_all || !is_key(n)) && (stands_out || moves))
      search_.repertoire.note_heeded(controls[n]);
  }
  search_.places.choose_coordinates();
}

void Explorer::attempt(const Start& start, Work work, const std::function<void()>& play_all) {
  ++search_.tries;
  try_ = {.start = start.id, .end = {start.id}, .follows_target = start.ran_target};
  frames_left_ = search_.build.most_frames() - start.length;
  frames_since_news_ = frames_since_new_code_ = 0;
  news_ = {};
  work_ = work;
  ++search_.frames_of(work);  // for restoring, and so that even a try with no frames left counts
  unless_refused(search_, [&] {
    run_.restore(start.state);
    std::unique_lock lock(search_.mutex);
    values_ = search_.variables.read(run_.model());
    lock.unlock();
    lookout_.begin(try_, run_);
    play_all();
    if (!try_.moves.empty()) lookout_.review(try_, run_);
  });
}

bool Explorer::play(Move move) {
  move.frames = std::min<std::uint64_t>(move.frames, frames_left_);
  while (move.frames != 0 && try_.halt == Halt::FrameEnd) {
    cancel_.throw_if_requested();
    for (std::uint32_t n = std::min(move.frames, most_frames_between_looks);
         n != 0 && try_.halt == Halt::FrameEnd; --n, --move.frames)
      run_frame(move.held);
    keep_if_new();
  }
  return try_.halt == Halt::FrameEnd && frames_left_ != 0;
}

void Explorer::run_frame(const Controls& held) {
  try_.halt = run_.step(held);
  add_move(try_.moves, {held});
  add_move(try_.end.moves, {held});
  --frames_left_;
  ++search_.frames_of(work_);
  ++frames_since_news_;
  const std::size_t known = news_.exits.size();
  search_.code.note(run_, news_);
  frames_since_new_code_ = news_.exits.size() == known ? frames_since_new_code_ + 1 : 0;
  if (footprint_) footprint_->add(run_.last_frame(), search_.code);
  lookout_.after_frame(run_, try_.halt);
  if ((++frames_run_ % frames_to_a_study == 0 || news_.exits.size() != known) && keeps_states_) {
    const std::lock_guard lock(search_.mutex);
    search_.variables.study(run_.last_frame());
  }
}

float Explorer::nearness_to_target() const {
  float nearness = 0;
  for (const Address pc : news_.exits) {
    const auto found = search_.targets.distances.find(pc);
    if (found == search_.targets.distances.end()) continue;
    const auto distance = static_cast<float>(found->second + 1);
    nearness = std::max(nearness, 1 / (distance * distance));
  }
  return nearness;
}

void Explorer::keep_if_new() {
  // What a target does at first is seen soonest, and most cheaply, if the try soon ends.
  constexpr std::uint64_t frames_after_first_target = 64;
  if (news_.ran_target && !try_.follows_target && work_ != Work::Importing)
    frames_left_ = std::min(frames_left_, frames_after_first_target);
  try_.ran_target |= news_.ran_target;
  if (!news_.exits.empty()) try_.at_new_code = try_.end;
  if (std::ranges::any_of(news_.exits, [&](Address pc) { return search_.code.is_target(pc); }))
    try_.at_new_target_code = try_.end;
  Node node{.parent = try_.end.node,
            .new_instructions = news_.instructions,
            .ran_target = try_.follows_target || try_.ran_target};
  std::array<float, Merits::Count>& merit = node.merits.of;
  if (!news_.exits.empty()) merit[Merits::Code] = news_.instructions != 0 ? 1 : merit_of_new_exit;
  merit[Merits::NearTarget] = nearness_to_target();
  const bool ran_target = std::exchange(news_, {}).ran_target;
  if (try_.halt != Halt::FrameEnd || !keeps_states_) return;

  std::unique_lock lock(search_.mutex);
  Values values = search_.variables.read(run_.model());
  const Lateness lateness(run_.frame() - search_.build.opening().end, search_.build.most_frames());
  const std::vector<std::size_t> fresh = search_.variables.note(values_, values, lateness);
  values_ = std::move(values);
  if (std::ranges::any_of(fresh, [&](std::size_t n) { return search_.variables.is_slow(n); }))
    merit[Merits::Code] = std::max(merit[Merits::Code], merit_of_slow_value);
  const Places::News place = search_.places.visit(values_, lateness);
  lock.unlock();

  if (place == Places::News::Region) merit[Merits::Region] = 1;
  if (node.merits.any() || !fresh.empty()) frames_since_news_ = 0;
  if (place != Places::News::None) merit[Merits::Spot] = 1;
  if (!node.merits.any() && fresh.empty()) return;
  // Saving at every look would fill the memory with states that differ in little but a clock.
  constexpr std::uint64_t frames_between_roaming_states = 32;
  if (work_ == Work::Roaming && merit[Merits::Code] == 0 && !is_on_grid_ &&
      length_of(try_.end.moves) < frames_between_roaming_states)
    return;
  if (ran_target) merit[Merits::NearTarget] += merit_of_running_target;
  node.moves = std::exchange(try_.end.moves, {});
  node.state = run_.save();
  lock.lock();
  try_.end.node = search_.tree.add(std::move(node), fresh);
  try_.kept.push_back(try_.end.node);
}

}  // namespace latchtrace::hunt
