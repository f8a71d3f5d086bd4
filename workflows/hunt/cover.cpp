#include "workflows/hunt/cover.hpp"

#include <set>

namespace latchtrace::hunt {

namespace {

constexpr std::size_t cover_candidates = 8;
constexpr std::size_t most_cover_scripts = 4;
// A further script must add a hundredth to be worth its place in a suite.
constexpr std::size_t least_gain_in = 100;

std::vector<Address> instructions_of(const Build& build, LiveRun& run, const Moves& moves,
                                     CancelToken cancel) {
  CodeMap code(build.names());
  CodeNews news;
  run.restore(build.start());
  play_moves(run, moves, [&](Halt) {
    cancel.throw_if_requested();
    code.note(run, news);
    return true;
  });
  return code.instructions();
}

}  // namespace

// The tree knows only where an instruction was first found, so the likeliest scripts are run again.
Cover choose_cover(Search& search, CancelToken cancel) {
  const Build& build = search.build;
  const std::unique_ptr<LiveRun> run = build.new_run();
  std::vector<std::pair<Moves, std::vector<Address>>> candidates;
  std::vector<bool> counted;
  std::uint32_t longest = 0;
  for (Moves& moves : search.tree.richest(cover_candidates, counted)) {
    longest = std::max<std::uint32_t>(longest, length_of(moves));
    std::vector<Address> instructions = instructions_of(build, *run, moves, cancel);
    candidates.emplace_back(std::move(moves), std::move(instructions));
  }
  std::vector<Address> idle;
  unless_refused(search,
                 [&] { idle = instructions_of(build, *run, {{.frames = longest}}, cancel); });

  Cover cover{.without_input = idle.size()};
  std::set<Address> covered;
  const auto gain_of = [&](const auto& candidate) -> std::size_t {
    return std::ranges::count_if(candidate.second,
                                 [&](Address pc) { return !covered.contains(pc); });
  };
  while (!candidates.empty() && cover.scripts.size() < most_cover_scripts) {
    const auto& best = *std::ranges::max_element(candidates, {}, gain_of);
    if (gain_of(best) * least_gain_in <= covered.size()) break;
    covered.insert(best.second.begin(), best.second.end());
    cover.scripts.push_back(build.script_of(best.first));
  }
  cover.instructions = covered.size();
  const auto is_idle = [&](Address pc) { return std::ranges::binary_search(idle, pc); };
  if (search.repertoire.heeded_names().empty() && std::ranges::all_of(covered, is_idle))
    cover.scripts.clear();
  return cover;
}

}  // namespace latchtrace::hunt
