#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::uint32_t most_frames_between_looks = 8;
// Besides those with new code, in which most variables are first written.
constexpr std::uint64_t frames_to_a_study = 61;

constexpr float merit_of_new_exit = 0.3F;  // where a new instruction has 1
// Where a new value of a slow variable has 1.
constexpr float merit_of_one_of_few_values = 0.5F;
constexpr float merit_of_any_value = 0.03F;
constexpr float merit_of_running_target = 0.05F;

}  // namespace

Explorer::Explorer(Search& search, LiveRun& run, Lookout& lookout, CancelToken cancel)
    : search_(search), run_(run), lookout_(lookout), cancel_(cancel) {}

void Explorer::attempt(const Start& start, const Purpose& purpose,
                       const std::function<void()>& play_all) {
  ++search_.tries;
  try_ = {.start = start.node, .end = {start.node}};
  purpose_ = purpose;
  frames_ = last_news_ = last_new_code_ = 0;
  most_frames_ = search_.build.most_frames() - start.node->length;
  news_ = {};
  held_ = {};
  streaks_ = start.streaks;
  target_run_ = start.node->target_run;
  // For restoring, and so that even a try with no frames left counts.
  ++search_.frames_of(purpose.work);
  unless_refused(search_, [&] {
    run_.restore(start.state);
    std::unique_lock lock(search_.mutex);
    values_ = search_.variables.read(run_.model());
    is_on_grid_ = search_.tree.keeps_up_with_spots();
    lock.unlock();
    lookout_.begin(try_, run_);
    play_all();
    if (try_.halt == Halt::Crash) {
      const std::lock_guard crash_lock(search_.mutex);
      if (search_.first_crash.empty()) search_.first_crash = run_.model().crash_reason();
    }
    if (!try_.moves.empty()) lookout_.review(try_, run_);
  });
}

bool Explorer::play(Move move) {
  const auto goes_on = [&] { return try_.halt == Halt::FrameEnd && frames_ < most_frames_; };
  while (move.frames != 0 && goes_on()) {
    cancel_.throw_if_requested();
    for (std::uint32_t n = std::min(move.frames, most_frames_between_looks); n != 0 && goes_on();
         --n, --move.frames)
      run_frame(move.held);
    look();
  }
  return goes_on();
}

bool Explorer::retrace(const Moves& moves, std::uint32_t frames_between_footholds) {
  constexpr std::uint64_t frames_with_footholds = 1024;
  std::uint64_t left = length_of(moves);
  for (Move move : moves) {
    while (move.frames != 0) {
      const std::uint32_t frames = std::min(move.frames, frames_between_footholds);
      if (!play({move.held, frames})) return false;
      move.frames -= frames;
      left -= frames;
      if (left < frames_with_footholds) keep_foothold(frames_between_footholds);
    }
  }
  return true;
}

void Explorer::run_frame(const Controls& held) {
  try_.halt = run_.step(held);
  add_move(try_.moves, {held});
  add_move(try_.end.moves, {held});
  ++frames_;
  ++search_.frames_of(purpose_.work);
  const std::size_t known = news_.exits.size();
  search_.code.note(run_, news_);
  if (news_.exits.size() != known) last_new_code_ = frames_;
  if (purpose_.footprint != nullptr) purpose_.footprint->add(run_.last_frame(), search_.code);
  lookout_.after_frame(run_, try_.halt);
  if (purpose_.work == Work::Blind || try_.halt != Halt::FrameEnd) return;

  const bool is_studied = ++frames_run_ % frames_to_a_study == 0 || last_new_code_ == frames_;
  const bool is_counted = run_.frame() % Streaks::frames_between_counts == 0;
  if (!is_studied && !is_counted) return;
  const std::lock_guard lock(search_.mutex);
  if (is_studied) search_.variables.study(run_.last_frame());
  if (!is_counted) return;
  search_.counters.note(
      streaks_.count(search_.variables.addresses(), run_.model().ram(), run_.frame()),
      run_.frame());
}

void Explorer::look() {
  const CodeNews news = std::exchange(news_, {});
  Merits merits = merits_of_code(news);
  if (try_.halt != Halt::FrameEnd || purpose_.work == Work::Blind) return;
  add_merits_of_values(merits, news.ran_target);
  if (!is_worth_keeping(merits)) return;
  if (news.ran_target) merits.of[Merits::NearTarget] += merit_of_running_target;
  keep(merits, news.instructions);
}

Merits Explorer::merits_of_code(const CodeNews& news) {
  // What a target does at first is seen soonest, and most cheaply, if the try soon ends.
  constexpr std::uint64_t frames_after_first_target = 64;
  if (news.ran_target && !try_.start->target_run && purpose_.work != Work::Importing)
    most_frames_ = std::min(most_frames_, frames_ + frames_after_first_target);
  try_.ran_target |= news.ran_target;
  Merits merits;
  if (news.exits.empty()) return merits;
  try_.at_new_code = try_.end;
  merits.of[Merits::Code] =
      news.instructions == 0 ? merit_of_new_exit : std::sqrt(static_cast<float>(news.instructions));
  for (const Address pc : news.exits) {
    if (search_.code.is_target(pc)) try_.at_new_target_code = try_.end;
    const auto found = search_.targets.distances.find(pc);
    if (found == search_.targets.distances.end()) continue;
    const auto distance = static_cast<float>(found->second + 1);
    merits.of[Merits::NearTarget] =
        std::max(merits.of[Merits::NearTarget], 1 / (distance * distance));
  }
  return merits;
}

void Explorer::add_merits_of_values(Merits& merits, bool ran_target) {
  const std::uint64_t length = try_.start->length + frames_;
  const Lateness lateness(length, search_.build.most_frames());
  const std::lock_guard lock(search_.mutex);
  Values values = search_.variables.read(run_.model());
  for (const std::size_t fresh : search_.variables.note(values_, values, lateness)) {
    const float merit = search_.variables.is_slow(fresh)          ? 1
                        : search_.variables.has_few_values(fresh) ? merit_of_one_of_few_values
                                                                  : merit_of_any_value;
    merits.of[Merits::Value] = std::max(merits.of[Merits::Value], merit);
  }
  if (std::exchange(held_, run_.held()) == run_.held()) {
    if (const auto control = search_.repertoire.control_of(held_))
      search_.coordinates.learn_from_play(*control, values, values_);
  }
  values_ = std::move(values);

  Places& places = search_.places;
  const Places::News place = places.visit(values_, lateness);
  if (place == Places::News::Region) merits.of[Merits::Region] = 1;
  if (ran_target) {
    target_run_ = {length, places.area(values_)};
  } else if (target_run_ &&
             places.is_reached_sooner(values_, target_run_->area, length - target_run_->length)) {
    merits.of[Merits::Return] = 1;
  }
  if (merits.any()) last_news_ = frames_;
  if (place != Places::News::None) merits.of[Merits::Spot] = 1;
}

// In a long try, saving at every look would fill the memory with states that differ in little but
// a clock.
bool Explorer::is_worth_keeping(const Merits& merits) const {
  constexpr std::uint64_t frames_between_states = 32;
  const bool is_long = purpose_.work == Work::Roaming || purpose_.work == Work::Climbing ||
                       purpose_.work == Work::Scouting;
  const bool is_rare = merits.of[Merits::Code] != 0 || merits.of[Merits::Return] != 0 ||
                       merits.of[Merits::Value] > merit_of_one_of_few_values ||
                       (is_on_grid_ && merits.of[Merits::Spot] != 0);
  return merits.any() &&
         (!is_long || is_rare || length_of(try_.end.moves) >= frames_between_states);
}

void Explorer::keep_foothold(std::uint64_t frames) {
  if (try_.halt == Halt::FrameEnd && length_of(try_.end.moves) >= frames) keep({}, 0);
}

void Explorer::keep(const Merits& merits, std::uint32_t new_instructions) {
  const auto node = std::make_shared<Node>();
  node->way = std::exchange(try_.end, {node});
  node->length = node->way.length();
  node->merits = merits;
  if (purpose_.work == Work::Climbing || purpose_.work == Work::Scouting)
    node->merits.of[Merits::Foothold] = 1;
  // With no frames left, it only serves as a way to what it found.
  if (node->length >= search_.build.most_frames()) {
    node->merits = {};
    node->is_probed = node->is_roamed = true;
  }
  node->new_instructions = new_instructions;
  node->target_run = target_run_;
  node->state = run_.save();
  node->streaks = streaks_;
  try_.kept.push_back(node);
  const std::lock_guard lock(search_.mutex);
  search_.tree.add(node);
}

}  // namespace latchtrace::hunt
