#pragma once

// Looking back from a step of one run. A trace only decodes forwards, so a search takes one chunk
// at a time, the latest first.

#include <deque>
#include <functional>

#include "analysis/frame_cache.hpp"
#include "analysis/operands.hpp"
#include "analysis/point.hpp"
#include "analysis/write_log.hpp"

namespace latchtrace {

// Null if no image has that address.
auto* byte_in(auto& images, Address address) {
  const auto image = std::ranges::find_if(images, [&](const MemoryImage& candidate) {
    return address - candidate.address < candidate.bytes.size();
  });
  return image == images.end() ? nullptr : &image->bytes[address - image->address];
}

class History {
 public:
  using FrameVisitor = std::function<void(const Frame&)>;

  explicit History(const Trace& trace)
      : trace_(&trace), frames_(trace, frames_kept), writes_(trace) {}

  [[nodiscard]] const Trace& trace() const { return *trace_; }
  [[nodiscard]] const Header& header() const { return trace_->header(); }
  [[nodiscard]] const Machine& machine() const { return trace_->machine(); }

  // Valid until the next call. The few frames before the last one asked for cost nothing.
  const Frame& frame(std::uint64_t number);
  Point point(Moment at) { return point_at(header(), frame(at.frame()), at.step()); }
  // Of the instruction or the Copper's MOVE, with what it wrote and where.
  Point point(const Write& write, Space space);

  [[nodiscard]] WriteLog& writes() { return writes_; }
  // When a step begins, as writes() counts time.
  Cycle time_of(Moment at) { return writes_.time_of(frame(at.frame()), at.step()); }

  // At the program's entry. Nothing outside RAM, or if the trace has no keyframes.
  std::optional<std::uint8_t> byte_as_loaded(Address address);
  // How much RAM begins at address 0, which is all that DMA reaches; likewise.
  std::optional<std::size_t> chip_ram_size();

  [[nodiscard]] std::size_t chunk_of(std::uint64_t frame) const {
    return chunk_with_frame(*trace_, frame);
  }
  // Visits the frames of a chunk in order, up to `last_frame`.
  void scan(std::size_t chunk, std::uint64_t last_frame, const FrameVisitor& visit);
  // Whether so much has been decoded that searches should give up.
  [[nodiscard]] bool is_spent() const;

  // The last instruction before `at` that is `wanted`, within a few frames and leaving out the
  // interrupts that came and went in between.
  std::optional<Moment> last_instruction(
      Moment at, const std::function<bool(const isa::Instruction&, Registers after)>& wanted);
  // The interrupt in whose handler `at` lies, likewise.
  std::optional<Moment> handler_entry(Moment at);

 private:
  static constexpr std::size_t frames_kept = 3;
  static constexpr std::size_t visits_kept = 8;

  // The instruction that is wanted, or else the interrupt that entered the handler.
  struct EarlierStep {
    Moment at;
    bool is_entry;
  };
  const std::vector<MemoryImage>& memory_as_loaded();
  std::optional<EarlierStep> walk_back(
      Moment at, const std::function<bool(const isa::Instruction&, Registers)>& wanted);

  const Trace* trace_;
  FrameCache frames_;
  std::deque<SharedFrame> visited_;  // the last few that were asked for, however far apart
  WriteLog writes_;
  std::vector<MemoryImage> loaded_;
  std::uint64_t steps_decoded_ = 0;
};

}  // namespace latchtrace
