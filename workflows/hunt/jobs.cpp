#include "workflows/hunt/jobs.hpp"

#include <future>

#include "workflows/hunt/climber.hpp"
#include "workflows/hunt/corpus.hpp"
#include "workflows/hunt/prober.hpp"
#include "workflows/hunt/tactics.hpp"

namespace latchtrace::hunt {

namespace {

// What each kind of work may take, for each frame of all but probing, importing and checking.
constexpr double share_of_probing_all = 0.08;
constexpr double share_of_probing_heeded = 0.07;
constexpr double share_of_probing_a_grid = 1;
constexpr double share_of_importing = 2;
constexpr double share_of_checking = 0.6;
// Roaming finds most of a game's code quickly, and after that little.
constexpr double share_of_early_roaming = 0.45;
constexpr double share_of_late_roaming = 0.2;
constexpr std::uint64_t frames_of_early_roaming = 15'000;
constexpr double share_of_scouting = 0.25;
constexpr double share_of_climbing = 0.5;
// Enough for the scripts of an earlier hunt to come first.
constexpr std::uint64_t frames_imported_at_once = 20'000;

// Enough for a few suspects near the start.
constexpr std::uint64_t frames_checked_at_once = 4000;

// After a suspect, for its effect to show.
constexpr std::uint32_t frames_of_aftermath = 50;
constexpr std::uint32_t frames_to_end_a_set_up = 150;

constexpr std::uint64_t frames_between_exchanges = 10'000;
constexpr std::size_t scripts_of_an_exchange = 2;
constexpr std::size_t scripts_at_the_end = 16;

class Job {
 public:
  // Only one job is given the corpus.
  Job(Search& search, Goal& goal, const HuntOptions& options, unsigned number, Corpus* corpus,
      CancelToken stop)
      : search_(search),
        options_(options),
        corpus_(corpus),
        stop_(stop),
        run_(search.build.new_run()),
        lookout_(goal.new_lookout()),
        dice_(mixed(options.seed, number)),
        explorer_(search, *run_, *lookout_, stop) {}

  std::optional<Finished> run() {
    while (!stop_.requested()) {
      const bool has_tries = search_.tries < options_.tries.value_or(UINT64_MAX);
      if (const std::optional<Way> suspect = next_suspect()) {
        if (std::optional<Finished> finished = check(*suspect)) return finished;
      } else if (has_tries) {
        explore();
      } else {
        break;
      }
    }
    return std::nullopt;
  }

 private:
  bool has_time_for(Work work, double share, std::uint64_t advance = 0) {
    return search_.frames_of(work) < advance + share * frames_played();
  }

  std::uint64_t frames_played() {
    return search_.frames_of(Work::Playing) + search_.frames_of(Work::Roaming) +
           search_.frames_of(Work::Climbing) + search_.frames_of(Work::Scouting) +
           search_.frames_of(Work::Blind);
  }

  bool has_time_to_step() {
    const std::lock_guard lock(search_.mutex);
    return has_time_for(Work::ProbingHeeded, search_.tree.keeps_up_with_spots()
                                                 ? share_of_probing_a_grid
                                                 : share_of_probing_heeded);
  }

  bool has_time_to_climb() {
    const Work work = climber_.next_work();
    return search_.build.most_frames() > Counters::frames_of_a_lasting_streak &&
           has_time_for(work, work == Work::Climbing ? share_of_climbing : share_of_scouting);
  }

  std::optional<Way> next_suspect() {
    const std::lock_guard lock(search_.mutex);
    return search_.suspects.take(
        has_time_for(Work::Checking, share_of_checking, frames_checked_at_once));
  }

  std::optional<Finished> check(const Way& suspect) {
    Moves moves = suspect.moves_since();
    add_move(moves, {.frames = frames_of_aftermath});
    moves = first_frames_of(moves, search_.build.most_frames());
    search_.frames_of(Work::Checking) += frames_to_check(search_.build, *lookout_, moves);
    std::optional<Find> find;
    unless_refused(search_, [&] {
      find = lookout_->check(moves, suspect.from, *run_, stop_);
      // Runs that are cut off in the middle of a set-up may differ only in how far they have come.
      if (find && find->kind == Find::Kind::Divergence &&
          !lookout_->check(joined(moves, Moves{{.frames = frames_to_end_a_set_up}}), suspect.from,
                           *run_, stop_))
        find.reset();
    });
    if (!find) return std::nullopt;
    return Finished{std::move(moves), std::move(*find)};
  }

  void explore() {
    if (options_.blind) return tactics_.play_blindly();
    if (const std::optional<Moves> moves = exchange()) {
      tactics_.replay(*moves);
    } else if (has_time_to_step()) {
      prober_.probe(false);
    } else if (has_time_for(Work::ProbingAll, share_of_probing_all)) {
      prober_.probe(true);
    } else if (has_time_for(Work::Roaming,
                            search_.frames_of(Work::Roaming) < frames_of_early_roaming
                                ? share_of_early_roaming
                                : share_of_late_roaming)) {
      tactics_.roam();
    } else if (has_time_to_climb()) {
      climber_.go_on();
    } else {
      tactics_.burst();
    }
  }

  std::optional<Moves> exchange() {
    if (corpus_ == nullptr) return std::nullopt;
    if (frames_played() >= next_exchange_) {
      next_exchange_ = frames_played() + frames_between_exchanges;
      corpus_->share(scripts_of_an_exchange);
      corpus_->look();
    }
    const bool has_time =
        has_time_for(Work::Importing, share_of_importing, frames_imported_at_once);
    return has_time ? corpus_->take() : std::nullopt;
  }

  Search& search_;
  const HuntOptions& options_;
  Corpus* corpus_;
  CancelToken stop_;
  std::unique_ptr<LiveRun> run_;
  std::unique_ptr<Lookout> lookout_;
  Dice dice_;
  Explorer explorer_;
  Tactics tactics_{search_, explorer_, dice_};
  Climber climber_{search_, explorer_, dice_};
  Prober prober_{search_, explorer_, dice_};
  std::uint64_t next_exchange_ = frames_between_exchanges;
};

}  // namespace

Tally tally_of(Search& search, Clock::time_point began) {
  Tally tally{.seconds = std::chrono::duration<double>(Clock::now() - began).count(),
              .tries = search.tries,
              .instructions = search.code.instruction_count()};
  for (std::size_t work = 0; work < search.frames.size(); ++work)
    tally.frames += Work(work) != Work::Checking ? search.frames[work].load() : 0;
  return tally;
}

std::optional<Finished> run_jobs(Search& search, Goal& goal, const HuntOptions& options,
                                 Clock::time_point began, std::vector<std::string>& notes) {
  std::optional<Corpus> corpus;
  if (!options.corpus.empty()) corpus.emplace(options.corpus, search);
  CancelSource stop;
  // A job that finds something, or fails, ends the others.
  const auto work = [&](unsigned number) -> std::optional<Finished> {
    try {
      Corpus* given = number == 0 && corpus ? &*corpus : nullptr;
      auto finished = Job(search, goal, options, number, given, CancelToken(stop)).run();
      if (finished) stop.request();
      return finished;
    } catch (const Interrupted&) {
      return std::nullopt;
    } catch (...) {
      stop.request();
      throw;
    }
  };
  std::vector<std::future<std::optional<Finished>>> jobs;
  try {
    for (unsigned number = 0; number < options.jobs; ++number)
      jobs.push_back(std::async(std::launch::async, work, number));
    for (const auto& job : jobs) {
      while (job.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        if (options.cancel.requested() || Clock::now() >= began + options.time) stop.request();
        if (options.listener) options.listener(tally_of(search, began));
      }
    }
  } catch (...) {
    stop.request();
    throw;
  }

  std::optional<Finished> best;
  for (auto& job : jobs) {
    std::optional<Finished> finished = job.get();
    if (finished && (!best || finished->find.frame < best->find.frame)) best = std::move(finished);
  }
  if (corpus) {
    corpus->share(scripts_at_the_end);
    if (const std::vector<std::string>& complaints = corpus->complaints(); !complaints.empty()) {
      notes.push_back(fmt::format("passed over {} of the corpus's files, first {}",
                                  complaints.size(), complaints.front()));
    }
  }
  if (!search.first_refusal.empty())
    notes.push_back("some tries were given up, the first because " + search.first_refusal);
  return best;
}

}  // namespace latchtrace::hunt
