#include "recorder/recording.hpp"

#include "models/a500/system/shortfalls.hpp"
#include "recorder/lack.hpp"
#include "recorder/latch_readers.hpp"
#include "recorder/record.hpp"
#include "recorder/request.hpp"
#include "recorder/stored_script.hpp"
#include "schemas/trace_writer.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

RunLimits limits_for(Position event, Model& model) {
  if (event.kind != Position::Kind::Write) return {.pc = static_cast<Address>(event.value)};
  model.log().watch_writes_to(event.value);
  return {};
}

std::optional<StopReason> reason_for(Halt halt) {
  if (halt == Halt::FrameEnd) return std::nullopt;
  return halt == Halt::Exit    ? StopReason::Exit
         : halt == Halt::Crash ? StopReason::Crash
                               : StopReason::Until;
}

Stop stop_of(Model& model, StopReason reason) {
  return {.reason = reason,
          .value = model.log().watched_value(),
          .pc = model.pc(),
          .detail = reason == StopReason::Crash ? model.crash_reason() : "",
          .console = model.console()};
}

Recording::Recording(LaunchRequest request, RecordingPlan plan)
    : request_(std::move(request)), plan_(std::move(plan)) {
  if (plan_.frame_limit == 0 || plan_.frame_limit > RecordOptions::max_frames) {
    fail("cannot record {} frames: a run has from 1 to {}", plan_.frame_limit,
         RecordOptions::max_frames);
  }
  require_disks(plan_.script, request_.disks.size());
  start();
}

Stop Recording::write(const fs::path& path, std::unique_ptr<OutputFile>& file,
                      const Progress& progress) {
  for (;; start()) {
    try {
      file = std::make_unique<OutputFile>(path);
      return write_to(*file, progress);
    } catch (const Error&) {
      make_up_for_lack(request_, {path, plan_.is_first_run});
    }
  }
}

Trace Recording::write_scratch(const std::string& name, const Progress& progress) {
  const auto write_whole = [&](const fs::path& path) {
    std::unique_ptr<OutputFile> file;
    write(path, file, progress);
    file->commit();
  };
  return scratch_trace(name, write_whole, progress.cancel);
}

Launch Recording::launch_with_all_it_needs() {
  for (;;) {
    try {
      return launch(request_);
    } catch (const Error&) {
      make_up_for_lack(request_, {.may_refit_memory = plan_.is_first_run});
    }
  }
}

void Recording::start() {
  Launch launched = launch_with_all_it_needs();
  if (plan_.is_first_run && request_.machine->family == Family::A500)
    watch_.emplace(request_, launched);
  header_ = {.machine = request_.machine,
             .producer = std::string(this_producer()),
             .model = std::move(launched.model_name),
             .program_name = fs::path(request_.program.name).filename(),
             .program = request_.program.bytes,
             .disks = request_.disks,
             .files = request_.files,
             .loaded_hash = launched.loaded_hash,
             .entry = launched.model->pc(),
             .firmware = std::move(launched.firmware),
             .input = plan_.input.value_or(std::vector<InputEvent>()),
             .settings = request_.settings,
             .symbols = plan_.symbols.value_or(std::move(launched.symbols)),
             .loans = plan_.loans,
             .frame_limit = plan_.frame_limit};
  for (NamedFile& disk : header_.disks) disk.name = fs::path(disk.name).filename();
  store_script(header_, plan_.script, plan_.input.has_value());
  player_ = std::make_unique<ScriptPlayer>(plan_.script, header_);
  run_ = std::make_unique<Run>(std::move(launched.model), header_);
  run_->draw(Drawing::Digests);
  run_->model().log().keep_repeats(true);
  if (plan_.until.empty()) return;
  header_.settings["until"] = plan_.until;
  limits_ = limits_for(parse_event(plan_.until, header_), run_->model());
}

Stop Recording::write_to(OutputFile& file, const Progress& progress) {
  TraceWriter writer(file, *header_.machine);
  Frame frame;
  LatchReaders latch_readers(*header_.machine);
  std::optional<Stop> stop;
  while (!stop) {
    if (writer.at_chunk_start()) writer.add_keyframe(run_->keyframe());
    // Handing the painting over costs CPU time, which two recordings side by side cannot spare.
    // After this many frames, one that was started with this one has opened its writer.
    constexpr std::uint64_t frames_until_alone = 16;
    if (run_->frame() == frames_until_alone && TraceWriter::is_alone()) run_->paint_later();
    const Halt halt = run_frame(frame);
    latch_readers.follow(frame);
    progress.report(run_->frame(), plan_.frame_limit);
    stop = stop_after(halt, progress.cancel);
    FrameOutputs outputs{.sound = run_->sound()};
    if (stop && !ends_with_a_whole_frame(*stop)) run_->idle_through_whole_frame();
    writer.add_frame(frame, std::move(outputs), run_->picture_digest_later());
  }
  if (!plan_.input) std::ranges::copy(player_->all_remaining(), std::back_inserter(header_.input));
  if (const ScriptSection* awaited = player_->awaited())
    store_missed_event(header_, plan_.script, *awaited);
  latch_readers.store(header_);
  writer.finish(header_, *stop);
  return *stop;
}

Halt Recording::run_frame(Frame& frame) {
  try {
    if (!plan_.input) {
      for (const InputEvent& event : player_->due(run_->frame())) {
        run_->model().apply(event);
        header_.input.push_back(event);
      }
    }
    const Halt halt = run_->advance(limits_);
    run_->take_frame(frame);
    player_->watch(frame);
    if (watch_ && halt == Halt::FrameEnd) {
      watch_->watch(frame);
      if (run_->frame() == plan_.frame_limit) watch_->check_end();
    } else if (watch_) {
      watch_->check_halt(halt, frame, request_);
    }
    return halt;
  } catch (const a500::MemoryNeeded& need) {
    throw a500::MemoryNeeded(in_this_frame(need), need.need());
  } catch (const Error& error) {
    if (is_lack(error)) throw;
    throw Error(in_this_frame(error));
  }
}

std::string Recording::in_this_frame(const Error& error) const {
  const std::string prefix = request_.program.name + ": ";
  std::string_view cause = error.what();
  if (cause.starts_with(prefix)) cause.remove_prefix(prefix.size());
  return fmt::format("{}in frame {}: {}", prefix, run_->frame(), cause);
}

std::optional<Stop> Recording::stop_after(Halt halt, CancelToken cancel) {
  Model& model = run_->model();
  if (const auto reason = reason_for(halt)) return stop_of(model, *reason);
  if (model.log().watched_value()) return stop_of(model, StopReason::Until);
  if (run_->frame() == plan_.frame_limit) return stop_of(model, StopReason::Frames);
  if (cancel.requested()) return stop_of(model, StopReason::Interrupted);
  return std::nullopt;
}

}  // namespace latchtrace
