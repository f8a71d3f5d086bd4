#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/write_log.hpp"
#include "replayer/trace_run.hpp"

namespace latchtrace {

// Tells what a trace leaves out, at any time and in any order, by running its program again: what
// memory and the chips held, and what DMA fetched and wrote. It runs nothing until it must, and
// throws then if the trace cannot be run. The trace and `writes` must outlive it.
class Inspector {
 public:
  // The machine before a frame's first step.
  struct State {
    MachineSnapshot snapshot;
    std::vector<ChipValue> chips;
  };

  // A frame as it was shown. If the run ended in it, the next whole one without the CPU.
  struct View {
    Picture picture;
    FrameTiming timing;
    std::vector<DmaAccess> dma;  // in order of time, on the trace's clock
  };

  Inspector(const Trace& trace, WriteLog& writes, std::vector<std::string> roms);

  View view_of(std::uint64_t frame);
  // Valid until the next call of anything here.
  const State& state_before(std::uint64_t frame);

  // As WriteLog::last(), but exact for a line, and for a blit that is under way or that another
  // write overlaps. Those come with the time and value of their word.
  std::optional<Write> last_write(Location where, Cycle before);

  // Zero where there is no RAM.
  Bytes bytes(AddressRange range, Cycle before);
  std::uint8_t byte(Address address, Cycle before) { return bytes({address, address}, before)[0]; }
  // By its name in Model::chip_state(), at the start of the frame that `cycle` lies in.
  std::optional<std::uint32_t> chip_value(std::string_view name, Cycle cycle);

 private:
  [[nodiscard]] const TraceRun& run() const { return *run_; }
  void go_to(std::uint64_t frame);

  void keep_state();

  void put_on_trace_clock(std::vector<DmaAccess>& accesses) const;
  const std::vector<DmaAccess>& dma_writes_of(std::uint64_t frame);
  std::optional<Write> word_written(const TimedBlit& blit, AddressRange range, Cycle before);

  const Trace& trace_;
  WriteLog& writes_;
  std::vector<std::string> roms_;
  std::unique_ptr<TraceRun> run_;
  bool is_on_course_ = false;  // whether run_ is at the start of one of the trace's frames
  std::map<std::uint64_t, State> states_;
  std::map<std::uint64_t, std::vector<DmaAccess>> dma_writes_;
  Frame events_;
};

}  // namespace latchtrace
