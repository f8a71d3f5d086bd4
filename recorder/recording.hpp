#pragma once

#include <filesystem>
#include <memory>

#include "base/files.hpp"
#include "base/progress.hpp"
#include "models/a500/system/run_watch.hpp"
#include "models/launch.hpp"
#include "recorder/run.hpp"
#include "recorder/script_player.hpp"

namespace latchtrace {

// What decides a recording, beside the machine that is launched for it.
struct RecordingPlan {
  InputScript script;
  std::optional<std::vector<InputEvent>> input;  // in place of what the script would give
  std::vector<Loan> loans;
  std::string until;  // an event, or empty
  std::uint64_t frame_limit = 0;
  std::optional<SymbolTable> symbols;  // in place of those that the launch finds
  bool is_first_run = false;           // as in RecordOptions
};

// Makes a run halt at `event`, if it is given these limits.
RunLimits limits_for(Position event, Model& model);

// Nothing for Halt::FrameEnd, after which a run goes on.
std::optional<StopReason> reason_for(Halt halt);
Stop stop_of(Model& model, StopReason reason);

// One run on its way into a trace. Everything that can be refused is refused by the constructor,
// before any output exists.
class Recording {
 public:
  Recording(LaunchRequest request, RecordingPlan plan);

  // Leaves the trace in `file`, not yet committed. It starts over if the program lacks something.
  Stop write(const std::filesystem::path& path, std::unique_ptr<OutputFile>& file,
             const Progress& progress);
  // Into a file that has no name and goes with the Trace.
  Trace write_scratch(const std::string& name, const Progress& progress);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] std::uint64_t frames_run() const { return run_->frame(); }

 private:
  Launch launch_with_all_it_needs();
  void start();
  Stop write_to(OutputFile& file, const Progress& progress);
  Halt run_frame(Frame& frame);
  [[nodiscard]] std::string in_this_frame(const Error& error) const;
  std::optional<Stop> stop_after(Halt halt, CancelToken cancel);

  LaunchRequest request_;
  RecordingPlan plan_;
  Header header_;
  RunLimits limits_;
  std::unique_ptr<ScriptPlayer> player_;
  std::unique_ptr<Run> run_;
  std::optional<a500::RunWatch> watch_;
};

}  // namespace latchtrace
