#include "recorder/record.hpp"

#include "recorder/input_script.hpp"
#include "recorder/request.hpp"
#include "recorder/run.hpp"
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
  return parse_input_script(read_file(path, max_input_script_size), path, family);
}

// Everything that can be refused is refused by the constructor, before any output exists.
class Recording {
 public:
  Recording(const fs::path& program, const RecordOptions& options)
      : name_(program), frame_limit_(frame_limit_of(options)) {
    LaunchRequest request = make_request(program, options);
    std::vector<InputEvent> input = read_input(options.input, request.machine->family);
    Launch launched = launch(request);
    header_ = {.machine = request.machine,
               .producer = std::string(this_producer()),
               .model = std::move(launched.model_name),
               .program_name = program.filename(),
               .program = std::move(request.program.bytes),
               .loaded_hash = launched.loaded_hash,
               .entry = launched.model->pc(),
               .firmware = std::move(launched.firmware),
               .input = std::move(input),
               .settings = std::move(request.settings),
               .symbols = std::move(launched.symbols)};
    run_ = std::make_unique<Run>(std::move(launched.model), header_.input);
    if (!options.until.empty()) stop_at(parse_event(options.until, header_));
  }

  Stop write_to(OutputFile& file, const Progress& progress) {
    TraceWriter writer(file, *header_.machine);
    Frame frame;
    std::optional<Stop> stop;
    while (!stop) {
      if (writer.at_chunk_start()) writer.add_keyframe(run_->keyframe());
      const Halt halt = run_frame(frame);
      writer.add_frame(frame);
      if (progress) progress(run_->frame(), frame_limit_);
      stop = stop_after(halt);
    }
    writer.finish(header_, *stop);
    return *stop;
  }

  [[nodiscard]] std::uint64_t frames_run() const { return run_->frame(); }

 private:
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
    } catch (const Error& error) {
      fail("{}: in frame {}: {}", name_, run_->frame(), error.what());
    }
  }

  std::optional<Stop> stop_after(Halt halt) {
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
    if (interrupt_requested()) return because(StopReason::Interrupted);
    return std::nullopt;
  }

  std::string name_;
  std::uint64_t frame_limit_;
  Header header_;
  RunLimits limits_;
  std::unique_ptr<Run> run_;
};

}  // namespace

Stop record_to_file(const fs::path& program, const RecordOptions& options, const fs::path& output,
                    const Progress& progress) {
  Recording recording(program, options);
  const Interruptible until_saved;
  OutputFile file(output);
  Stop stop = recording.write_to(file, progress);
  if (stop.reason != StopReason::Interrupted) {
    file.commit();
    return stop;
  }
  fs::path partial = output.extension() == ".ltr" ? fs::path(output).replace_extension() : output;
  partial += ".partial.ltr";
  file.commit_as(partial);
  throw Interrupted(fmt::format("interrupted; the first {} frames are in {}",
                                recording.frames_run(), partial.string()));
}

Trace record_on_the_spot(const fs::path& program, const RecordOptions& options,
                         const Progress& progress) {
  Recording recording(program, options);
  return scratch_trace(program, [&](OutputFile& file) { recording.write_to(file, progress); });
}

Trace scratch_trace(const std::string& name, const std::function<void(OutputFile&)>& write) {
  const Interruptible until_removed;
  const ScratchFolder folder;
  const fs::path path = folder.path() / "run.ltr";
  OutputFile file(path);
  write(file);
  throw_if_interrupted();
  file.commit();
  return Trace(path, name);
}

}  // namespace latchtrace
