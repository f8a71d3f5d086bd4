#include "recorder/record.hpp"

#include <malloc.h>

#include <mutex>

#include "recorder/plan.hpp"
#include "recorder/recording.hpp"
#include "recorder/request.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

Recording recording_of(const fs::path& program, const RecordOptions& options) {
  LaunchRequest request = make_request(program, options);
  RecordingPlan plan = plan_for(request, options, trace_of_input(options));
  return {std::move(request), std::move(plan)};
}

}  // namespace

Stop record_to_file(const fs::path& program, const RecordOptions& options, const fs::path& output,
                    const Progress& progress) {
  Recording recording = recording_of(program, options);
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
  return recording_of(program, options).write_scratch(program, progress);
}

namespace {

// Under a sanitizer's allocator, the first call sets up glibc's, which two threads must not do at
// once.
void release_free_memory() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  malloc_trim(0);
}

}  // namespace

Trace scratch_trace(const std::string& name, const std::function<void(const fs::path&)>& write,
                    CancelToken cancel) {
  const Interruptible until_removed(cancel);
  const ScratchFolder folder;
  const fs::path path = folder.path() / "run.ltr";
  write(path);
  release_free_memory();  // the encoder's thread has gone, and no other would use its heap
  cancel.throw_if_requested();
  return Trace(path, name);
}

}  // namespace latchtrace
