#include "workflows/hunt/build.hpp"

namespace latchtrace::hunt {

namespace {

// Five minutes of play. Each suspect is recorded and judged whole, which longer scripts make slow.
constexpr std::uint64_t usual_most_frames = 15'000;

}  // namespace

Build::Build(Source source, const OpeningPlan& plan, CancelToken cancel)
    : source_(std::move(source)), request_(plan.request) {
  LiveRun run(request_, source_.options.is_first_run ? Watching::Display : Watching::Nothing);
  names_ = run.names();
  if (plan.recording.symbols) names_.symbols = *plan.recording.symbols;
  if (!source_.options.until.empty()) end_ = parse_event(source_.options.until, names_);
  booted_ = run.booted();
  opening_ = play_opening(run, plan, {.cancel = cancel});
  if (opening_.halt == Halt::FrameEnd) start_ = run.save();

  const std::uint64_t limit = source_.options.frames.value_or(opening_.end + usual_most_frames);
  if (limit > RecordOptions::max_frames)
    fail("a run has from 1 to {} frames, not {}", RecordOptions::max_frames, limit);
  if (limit <= opening_.end && start_)
    fail("{}: it takes {} frames, so --frames {} leaves none to search in", source_.options.input,
         opening_.end, limit);
  most_frames_ = limit - std::min(limit, opening_.end);
}

std::unique_ptr<LiveRun> Build::new_run() const {
  auto run = std::make_unique<LiveRun>(request_, booted_);
  run->model().log().keep_repeats(true);  // a wait loop's further turns tell a search nothing
  if (end_) run->stop_at(*end_);
  return run;
}

Script Build::script_of(std::span<const Move> moves) const {
  return {opening_.script_with(moves), std::max<std::uint64_t>(opening_.end + length_of(moves), 1)};
}

ScriptFile::ScriptFile(const Script& script) : path_(folder_.path() / "script") {
  OutputFile file(path_);
  file.write(script.text);
  file.commit();
}

Source ScriptFile::given_to(const Build& build) const {
  Source source = build.source();
  source.options.input = path_;
  source.options.frames.reset();
  return source;
}

Trace record_moves(const Build& build, const Moves& moves, CancelToken cancel) {
  return open_run(ScriptFile(build.script_of(moves)).given_to(build), {.cancel = cancel});
}

}  // namespace latchtrace::hunt
