#include "recorder/recording.hpp"

#include "models/c64/c64.hpp"
#include "recorder/record.hpp"
#include "recorder/request.hpp"
#include "schemas/trace_writer.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

Recording::Recording(LaunchRequest request, RecordingPlan plan)
    : request_(std::move(request)), plan_(std::move(plan)) {
  if (plan_.frame_limit == 0 || plan_.frame_limit > RecordOptions::max_frames) {
    fail("cannot record {} frames: a run has from 1 to {}", plan_.frame_limit,
         RecordOptions::max_frames);
  }
  start();
}

Stop Recording::write(const fs::path& path, std::unique_ptr<OutputFile>& file,
                      const Progress& progress) {
  const auto attempt = [&] {
    file = std::make_unique<OutputFile>(path);
    return write_to(*file, progress);
  };
  try {
    return attempt();
  } catch (const c64::FirmwareNeeded& need) {
    if (request_.settings.contains("firmware") || fs::is_other(path)) {
      fail("{}: {}; give --firmware open-roms, or --rom", request_.program.name, need.what());
    }
  }
  request_.settings["firmware"] = "open-roms";
  start();
  return attempt();
}

Trace Recording::write_scratch(const std::string& name, const Progress& progress) {
  const auto write_whole = [&](const fs::path& path) {
    std::unique_ptr<OutputFile> file;
    write(path, file, progress);
    file->commit();
  };
  return scratch_trace(name, write_whole, progress.cancel);
}

void Recording::start() {
  Launch launched = launch(request_);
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
             .input = plan_.input,
             .settings = request_.settings,
             .symbols = plan_.symbols.value_or(std::move(launched.symbols)),
             .loans = plan_.loans,
             .frame_limit = plan_.frame_limit};
  for (NamedFile& disk : header_.disks) disk.name = fs::path(disk.name).filename();
  run_ = std::make_unique<Run>(std::move(launched.model), header_);
  run_->draw(Drawing::Digests);
  if (plan_.until.empty()) return;
  header_.settings["until"] = plan_.until;
  const Position event = parse_event(plan_.until, header_);
  if (event.kind == Position::Kind::Write) {
    run_->model().log().watch_writes_to(event.value);
  } else {
    limits_.pc = event.value;
  }
}

Stop Recording::write_to(OutputFile& file, const Progress& progress) {
  TraceWriter writer(file, *header_.machine);
  Frame frame;
  std::optional<Stop> stop;
  while (!stop) {
    if (writer.at_chunk_start()) writer.add_keyframe(run_->keyframe());
    const Halt halt = run_frame(frame);
    progress.report(run_->frame(), plan_.frame_limit);
    stop = stop_after(halt, progress.cancel);
    FrameOutputs outputs{.sound = run_->sound()};
    if (stop && !ends_with_a_whole_frame(*stop)) run_->idle_through_whole_frame();
    outputs.picture = run_->picture_digest();
    writer.add_frame(frame, std::move(outputs));
  }
  writer.finish(header_, *stop);
  return *stop;
}

Halt Recording::run_frame(Frame& frame) {
  try {
    const Halt halt = run_->advance(limits_);
    run_->take_frame(frame);
    return halt;
  } catch (const c64::FirmwareNeeded&) {
    throw;
  } catch (const Error& error) {
    fail("{}: in frame {}: {}", request_.program.name, run_->frame(), error.what());
  }
}

std::optional<Stop> Recording::stop_after(Halt halt, CancelToken cancel) {
  Model& model = run_->model();
  const auto because = [&](StopReason reason) {
    return Stop{.reason = reason,
                .value = model.log().watched_value(),
                .pc = model.pc(),
                .detail = reason == StopReason::Crash ? model.crash_reason() : "",
                .console = model.console()};
  };
  if (halt == Halt::Exit) return because(StopReason::Exit);
  if (halt == Halt::Crash) return because(StopReason::Crash);
  if (halt != Halt::FrameEnd || model.log().watched_value()) return because(StopReason::Until);
  if (run_->frame() == plan_.frame_limit) return because(StopReason::Frames);
  if (cancel.requested()) return because(StopReason::Interrupted);
  return std::nullopt;
}

}  // namespace latchtrace
