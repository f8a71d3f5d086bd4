#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"
#include "recorder/progress.hpp"
#include "replayer/place.hpp"

namespace latchtrace {

class Run;

// Where the model first did something else than the trace says.
struct Mismatch {
  Place place;       // in the trace
  std::string what;  // "the registers", "the latches that were set"
};

struct ReplayOptions {
  std::vector<std::string> roms;  // files: the firmware that the user chose for the recording
  bool draws = false;             // whether picture() will be asked for
  Progress progress;
};

// Runs a trace's program again, and holds every event against the trace, which must outlive it.
// Throws for a trace that another emulator wrote.
class Replay {
 public:
  explicit Replay(const Trace& trace, ReplayOptions options = {});
  ~Replay();

  // Runs from the entry to the end of the trace.
  std::optional<Mismatch> verify();
  // Runs from the keyframe before `place`, or from the entry if another version of the model
  // recorded the trace, and stops there. Any number of seeks may follow, in any order.
  std::optional<Mismatch> seek(const Place& place);

  // The machine where the last of those calls stopped.
  [[nodiscard]] Model& model();
  Bytes peek(AddressRange range);
  // The frame up to the beam, over the previous one.
  const Picture& picture();

 private:
  const Trace& trace_;
  ReplayOptions options_;
  std::unique_ptr<Run> run_;
};

}  // namespace latchtrace
