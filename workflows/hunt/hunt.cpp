#include "workflows/hunt/hunt.hpp"

#include "base/text.hpp"
#include "recorder/lack.hpp"
#include "workflows/hunt/cover.hpp"
#include "workflows/hunt/finish.hpp"
#include "workflows/hunt/jobs.hpp"
#include "workflows/hunt/unreached.hpp"

namespace latchtrace::hunt {

namespace {

// For each second that a hunt is given, trimming a script may run the machine for so many clocks.
// That takes a tenth to a third of it.
constexpr std::uint64_t shortening_clocks = 40'000'000;
constexpr std::chrono::seconds most_time_counted{600};
// For a find that comes at the last moment.
constexpr std::chrono::seconds least_time_to_shorten{2};
// Or as long as the search took. Nobody should wait for hours once the find is made.
constexpr std::chrono::seconds most_time_to_shorten{60};

// As `record` and `diff` take their first program.
Source as_first_run(Source program) {
  program.options.is_first_run = true;
  return program;
}

// What a hunt keeps when it starts over.
struct Course {
  Clock::time_point began = Clock::now();
  std::uint64_t lost_tries = 0;
};

// Starts over, in the time that is left, whenever a program turns out to need more than it has.
template <class Hunt>
auto hunt_in(std::initializer_list<Source> programs, const HuntOptions& options, Hunt hunt) {
  const Interruptible until_reported(options.cancel);
  Course course;
  std::vector<OpeningPlan> plans;
  for (const Source& program : programs) {
    if (kind_of_source(program.path) != SourceKind::Program)
      fail("{}: a hunt takes programs; give a trace to start from with --input",
           program.path.string());
    plans.push_back(plan_opening(program.path, program.options, ""));
  }
  std::vector<LaunchRequest*> requests;
  requests.reserve(plans.size());
  for (OpeningPlan& plan : plans) requests.push_back(&plan.request);
  for (;;) {
    try {
      std::vector<Build> builds;
      for (const Source& program : programs)
        builds.emplace_back(program, plans[builds.size()], options.cancel);
      return hunt(std::span(builds), course);
    } catch (const Error&) {
      make_up_for_lack(requests);
    }
  }
}

void finish(Finished& found, Search& search, Goal& goal, const HuntOptions& options,
            Clock::time_point began, std::vector<std::string>& notes) {
  Tally tally = tally_of(search, began);
  tally.has_found = true;
  if (options.listener) options.listener(tally);
  const Clock::time_point now = Clock::now();
  const FinishingLimits limits{
      .frames = std::min(options.time, most_time_counted).count() * shortening_clocks /
                search.build.machine().frame_clocks(),
      .deadline = std::clamp(began + options.time, now + least_time_to_shorten,
                             now + std::max<Clock::duration>(most_time_to_shorten, now - began)),
      .cancel = options.cancel};
  if (!shorten_script(found, search, *goal.new_lookout(), *search.build.new_run(), limits))
    notes.emplace_back("the time was up before each line of the script was known to be needed");
  try {
    goal.explain(found, options.cancel);
  } catch (const Interrupted&) {  // the find stands without its causes
  }
}

std::vector<Unreached> never_ran_in(Search& search, Goal& goal) {
  if (std::optional<std::vector<Unreached>> places = goal.never_ran()) return std::move(*places);
  if (!search.build.start()) return {};
  const std::unique_ptr<LiveRun> run = search.build.new_run();
  run->restore(search.tree.latest_with_code()->state);
  return unreached_code(search.code, search.build.names(), *run);
}

HuntResult pursue(Search& search, Goal& goal, bool can_search, const HuntOptions& options,
                  Course& course) try {
  const Clock::time_point began = course.began;
  HuntResult result;
  std::optional<Finished> found = goal.prepare(options.cancel);
  if (!found && can_search) found = run_jobs(search, goal, options, began, result.notes);
  if (!found && !can_search)
    result.notes.emplace_back("the run ends within the input that it starts with");
  if (!found && course.lost_tries != 0) {
    result.notes.push_back(
        fmt::format("it started over at try {}, when the program turned out to need firmware, "
                    "files or memory; the report is of the tries since",
                    course.lost_tries));
  }
  if (!found && !search.first_crash.empty()) {
    result.notes.push_back(fmt::format(
        "some tries ended in a crash, for which `hunt {}` writes a script: {}",
        printable(search.build.source().path.filename().string()), printable(search.first_crash)));
  }
  result.tally = tally_of(search, began);
  if (found) finish(*found, search, goal, options, began, result.notes);
  if (!found) found = goal.last_resort();
  if (found) {
    result.script = search.build.script_of(found->moves);
    result.find = std::move(found->find);
  }
  result.controls = search.repertoire.heeded_names();
  result.never_ran = never_ran_in(search, goal);
  return result;
} catch (const Error&) {
  course.lost_tries += search.tries;
  throw;
}

}  // namespace

std::string_view name_of(Find::Kind kind) {
  constexpr std::string_view names[] = {"divergence", "crash", "hang", "lint", "reached"};
  return names[static_cast<std::size_t>(kind)];
}

HuntResult hunt_divergence(const Both<Source>& sources, const DiffOptions& comparing,
                           const HuntOptions& options) {
  if (sources.a.options.input != sources.b.options.input)
    fail("both builds are given one script, so they must start with the same --input");
  return hunt_in({as_first_run(sources.a), sources.b}, options,
                 [&](std::span<Build> builds, Course& course) {
                   Build& first = builds[0];
                   const Build& second = builds[1];
                   if (sources.a.options.pokes != sources.b.options.pokes)
                     first.keep_pokes_out_of_scripts();
                   Search search(first);
                   return pursue(search, *divergence_goal(search, second, comparing),
                                 first.start() && second.start(), options, course);
                 });
}

HuntResult hunt_trouble(const Source& program, const TroubleOptions& trouble,
                        const HuntOptions& options) {
  return hunt_in({program}, options, [&](std::span<Build> builds, Course& course) {
    Build& build = builds[0];
    const std::string remark = build.keep_memory_in_checks();
    Search search(build);
    HuntResult result =
        pursue(search, *trouble_goal(search, trouble), build.start() != nullptr, options, course);
    if (!remark.empty()) result.notes.emplace_back(trimmed(remark));
    return result;
  });
}

HuntResult hunt_event(Source program, const std::string& event, const HuntOptions& options) {
  program.options.until = event;
  return hunt_in({as_first_run(program)}, options, [&](std::span<Build> builds, Course& course) {
    const Build& build = builds[0];
    Search search(build);
    return pursue(search, *arrival_goal(search), build.start() != nullptr, options, course);
  });
}

Cover hunt_cover(const Source& program, const HuntOptions& options) {
  return hunt_in({as_first_run(program)}, options, [&](std::span<Build> builds, Course& course) {
    const Build& build = builds[0];
    if (!build.start()) return Cover{};
    Search search(build);
    std::vector<std::string> notes;
    run_jobs(search, *no_goal(search), options, course.began, notes);
    return choose_cover(search, options.cancel);
  });
}

}  // namespace latchtrace::hunt
