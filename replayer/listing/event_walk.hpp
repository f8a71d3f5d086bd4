#pragma once

// A stretch of a trace as one sequence of events, for listings and exports.

#include <string>
#include <variant>
#include <vector>

#include "analysis/latch_history.hpp"
#include "models/model.hpp"
#include "replayer/known_steps.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

// Anything but a step.
struct ChipEvent {
  std::uint32_t offset = 0;
  std::variant<CopperWrite, LatchSet, InterruptRequest, Blit, Displayed, Transfer, InputEvent,
               LatchEvent, DmaAccess>
      what;
};

struct ListedStep {
  const Frame& frame;
  std::size_t index;
  std::uint64_t instruction;
  const KnownStep& known;
  std::span<const Access> accesses;  // those that are selected

  [[nodiscard]] const Step& step() const { return frame.steps[index]; }
};

// The events that match any of the four filters, or all of them if none is set.
struct Selection {
  std::vector<Address> registers;
  std::vector<AddressRange> addresses;  // that are executed, read or written
  bool latches = false;                 // as LatchEvents
  bool blits = false;                   // each with its accesses

  bool everything = false;        // fetches, dummy accesses and displayed memory too
  bool dma = false;               // every DMA slot too
  std::vector<std::string> roms;  // DMA is not in the trace, and comes from a replay

  [[nodiscard]] bool filters() const {
    return !registers.empty() || !addresses.empty() || latches || blits;
  }
};

class EventVisitor {
 public:
  virtual ~EventVisitor() = default;
  virtual void begin_frame(const FramePart& /*part*/) {}
  virtual void step(const ListedStep& step) = 0;
  // It comes after the step that was under way.
  virtual void chip_event(const Frame& frame, const ChipEvent& event) = 0;
  virtual void end_frame(const FramePart& /*part*/) {}
};

struct Walk {
  const Trace& trace;
  Stretch stretch;
  Selection selection;
  Progress progress;
};

void visit_events(const Walk& walk, EventVisitor& visitor);

}  // namespace latchtrace
