#include "recorder/record.hpp"

#include <malloc.h>

#include "models/c64/c64.hpp"
#include "recorder/input_script.hpp"
#include "recorder/request.hpp"
#include "recorder/run.hpp"
#include "recorder/sources.hpp"
#include "schemas/trace_writer.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

std::uint64_t frame_limit_of(const RecordOptions& options) {
  const std::uint64_t frames = options.frames.value_or(RecordOptions::default_frames);
  if (frames == 0 || frames > RecordOptions::max_frames) {
    fail("cannot record {} frames: a run has from 1 to {}", frames, RecordOptions::max_frames);
  }
  return frames;
}

std::vector<InputEvent> read_input(const std::string& path, Family family) {
  if (path.empty()) return {};
  if (kind_of_source(path) != SourceKind::Trace) {
    return parse_input_script(read_file(path, max_input_script_size), path, family);
  }
  const Trace trace(path);
  if (trace.machine().family != family)
    fail("{}: its input is for the {}", path, trace.machine().family_name);
  return trace.header().input;
}

// Everything that can be refused is refused by the constructor, before any output exists.
class Recording {
 public:
  Recording(const fs::path& program, const RecordOptions& options)
      : request_(make_request(program, options)),
        input_(read_input(options.input, request_.machine->family)),
        until_(options.until),
        frame_limit_(frame_limit_of(options)) {
    start();
  }

  // Leaves the trace in `file`, not yet committed. A C64 program runs without firmware until it
  // turns out to read a ROM, and then starts over.
  Stop write(const fs::path& path, std::unique_ptr<OutputFile>& file, const Progress& progress) {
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

  [[nodiscard]] std::uint64_t frames_run() const { return run_->frame(); }

 private:
  void start() {
    Launch launched = launch(request_);
    header_ = {.machine = request_.machine,
               .producer = std::string(this_producer()),
               .model = std::move(launched.model_name),
               .program_name = fs::path(request_.program.name).filename(),
               .program = request_.program.bytes,
               .loaded_hash = launched.loaded_hash,
               .entry = launched.model->pc(),
               .firmware = std::move(launched.firmware),
               .input = input_,
               .settings = request_.settings,
               .symbols = std::move(launched.symbols)};
    run_ = std::make_unique<Run>(std::move(launched.model), input_);
    if (until_.empty()) return;
    header_.settings["until"] = until_;
    stop_at(parse_event(until_, header_));
  }

  Stop write_to(OutputFile& file, const Progress& progress) {
    TraceWriter writer(file, *header_.machine);
    Frame frame;
    std::optional<Stop> stop;
    while (!stop) {
      if (writer.at_chunk_start()) writer.add_keyframe(run_->keyframe());
      const Halt halt = run_frame(frame);
      writer.add_frame(frame);
      progress.report(run_->frame(), frame_limit_);
      stop = stop_after(halt, progress.cancel);
    }
    writer.finish(header_, *stop);
    return *stop;
  }

  void stop_at(Position event) {
    if (event.kind == Position::Kind::Write) {
      run_->model().log().watch_writes_to(event.value);
    } else {
      limits_.pc = event.value;
    }
  }

  Halt run_frame(Frame& frame) {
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

  std::optional<Stop> stop_after(Halt halt, CancelToken cancel) {
    Model& model = run_->model();
    const auto because = [&](StopReason reason) {
      return Stop{.reason = reason,
                  .value = model.log().watched_value(),
                  .pc = model.pc(),
                  .detail = reason == StopReason::Crash ? model.crash_reason() : ""};
    };
    if (halt == Halt::Exit) return because(StopReason::Exit);
    if (halt == Halt::Crash) return because(StopReason::Crash);
    if (halt != Halt::FrameEnd || model.log().watched_value()) return because(StopReason::Until);
    if (run_->frame() == frame_limit_) return because(StopReason::Frames);
    if (cancel.requested()) return because(StopReason::Interrupted);
    return std::nullopt;
  }

  LaunchRequest request_;
  std::vector<InputEvent> input_;
  std::string until_;
  std::uint64_t frame_limit_;
  Header header_;
  RunLimits limits_;
  std::unique_ptr<Run> run_;
};

}  // namespace

Stop record_to_file(const fs::path& program, const RecordOptions& options, const fs::path& output,
                    const Progress& progress) {
  Recording recording(program, options);
  const Interruptible until_saved(progress.cancel);
  std::unique_ptr<OutputFile> file;
  Stop stop = recording.write(output, file, progress);
  if (stop.reason != StopReason::Interrupted) {
    file->commit();
    return stop;
  }
  fs::path partial = output.extension() == ".ltr" ? fs::path(output).replace_extension() : output;
  partial += ".partial.ltr";
  file->commit_as(partial);
  throw Interrupted(fmt::format("interrupted; the first {} frames are in {}",
                                recording.frames_run(), partial.string()));
}

Trace record_on_the_spot(const fs::path& program, const RecordOptions& options,
                         const Progress& progress) {
  Recording recording(program, options);
  return scratch_trace(
      program,
      [&](const fs::path& path) {
        std::unique_ptr<OutputFile> file;
        recording.write(path, file, progress);
        file->commit();
      },
      progress.cancel);
}

Trace scratch_trace(const std::string& name, const std::function<void(const fs::path&)>& write,
                    CancelToken cancel) {
  const Interruptible until_removed(cancel);
  const ScratchFolder folder;
  const fs::path path = folder.path() / "run.ltr";
  write(path);
  malloc_trim(0);  // the encoder's thread has gone, and no other would use its heap
  cancel.throw_if_requested();
  return Trace(path, name);
}

}  // namespace latchtrace
