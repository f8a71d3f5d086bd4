#include "cli/search_options.hpp"

#include <sched.h>

#include "cli/signals.hpp"
#include "cli/wording.hpp"

namespace latchtrace::cli {

namespace {

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

hunt::HuntOptions hunt_options(const SearchOptions& typed, std::uint64_t usual_seconds,
                               ProgressBar& bar) {
  using hunt::HuntOptions;
  if (typed.jobs > HuntOptions::most_jobs) fail("--jobs: at most {}", HuntOptions::most_jobs);
  if (typed.seconds > HuntOptions::most_seconds)
    fail("--seconds: at most {}", grouped(HuntOptions::most_seconds));
  const std::uint64_t seconds = typed.seconds.value_or(usual_seconds);
  const auto show = [&bar, seconds, progress = bar.progress()](const hunt::Tally& tally) {
    constexpr double steps_a_second = 10;
    bar.relabel(tally.has_found ? "found; shortening the script"
                                : fmt::format("{} tries, {} instructions", grouped(tally.tries),
                                              grouped(tally.instructions)));
    progress.report(tally.seconds * steps_a_second, seconds * steps_a_second);
  };
  return {.time = std::chrono::seconds(seconds),
          .tries = typed.tries,
          .seed = typed.seed.value_or(HuntOptions().seed),
          .jobs = static_cast<unsigned>(
              typed.jobs.value_or(std::min(usable_cores(), HuntOptions::most_jobs))),
          .listener = show,
          .cancel = signal_token()};
}

}  // namespace latchtrace::cli
