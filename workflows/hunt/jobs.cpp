#include "workflows/hunt/jobs.hpp"

#include <future>

#include "workflows/hunt/corpus.hpp"
#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

namespace {

// What each kind of work may take, for each frame of playing and roaming.
constexpr double share_of_probing_all = 0.1;
constexpr double share_of_probing_heeded = 0.05;
constexpr double share_of_probing_a_grid = 1;
constexpr double share_of_importing = 2;
constexpr double share_of_checking = 0.6;
// Roaming finds most of a game's code quickly, and after that little.
constexpr double share_of_early_roaming = 0.65;
constexpr double share_of_late_roaming = 0.3;
constexpr std::uint64_t frames_of_early_roaming = 100'000;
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
        explorer_(search, *run_, *lookout_, mixed(options.seed, number), stop) {}

  std::optional<Finished> run() {
    while (!stop_.requested()) {
      const bool has_tries = search_.tries < options_.tries.value_or(UINT64_MAX);
      if (const std::optional<Suspect> suspect = next_suspect()) {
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
    return search_.frames_of(Work::Playing) + search_.frames_of(Work::Roaming);
  }

  bool has_time_to_step() {
    const std::lock_guard lock(search_.mutex);
    return has_time_for(Work::ProbingHeeded, search_.tree.keeps_up_with_spots()
                                                 ? share_of_probing_a_grid
                                                 : share_of_probing_heeded);
  }

  std::optional<Suspect> next_suspect() {
    const std::lock_guard lock(search_.mutex);
    return search_.suspects.take(
        has_time_for(Work::Checking, share_of_checking, frames_checked_at_once));
  }

  std::optional<Finished> check(const Suspect& suspect) {
    std::unique_lock lock(search_.mutex);
    Moves moves = joined(search_.tree.moves_to(suspect.node), suspect.moves);
    lock.unlock();
    add_move(moves, {.frames = frames_of_aftermath});
    moves = first_frames_of(moves, search_.build.most_frames());
    search_.frames_of(Work::Checking) += frames_to_check(search_.build, *lookout_, moves);
    std::optional<Find> find;
    unless_refused(search_, [&] {
      find = lookout_->check(moves, suspect.node, *run_, stop_);
      // Runs that are cut off in the middle of a set-up may differ only in how far they have come.
      if (find && find->kind == Find::Kind::Divergence &&
          !lookout_->check(joined(moves, Moves{{.frames = frames_to_end_a_set_up}}), suspect.node,
                           *run_, stop_))
        find.reset();
    });
    if (!find) return std::nullopt;
    return Finished{std::move(moves), std::move(*find)};
  }

  void explore() {
    if (options_.blind) return explorer_.play_blindly();
    if (const std::optional<Moves> moves = exchange()) {
      explorer_.replay(*moves);
    } else if (has_time_to_step()) {
      explorer_.probe(false);
    } else if (has_time_for(Work::ProbingAll, share_of_probing_all)) {
      explorer_.probe(true);
    } else if (has_time_for(Work::Roaming,
                            search_.frames_of(Work::Roaming) < frames_of_early_roaming
                                ? share_of_early_roaming
                                : share_of_late_roaming)) {
      explorer_.roam();
    } else {
      explorer_.play_at_random();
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
  Explorer explorer_;
  std::uint64_t next_exchange_ = frames_between_exchanges;
};

}  // namespace

Tally tally_of(Search& search, Clock::time_point began) {
  Tally tally{.seconds = std::chrono::duration<double>(Clock::now() - began).count(),
              .tries = search.tries,
              .instructions = search.code.instruction_count()};
  for (const Work work :
       {Work::Playing, Work::Roaming, Work::ProbingAll, Work::ProbingHeeded, Work::Importing})
    tally.frames += search.frames_of(work);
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
