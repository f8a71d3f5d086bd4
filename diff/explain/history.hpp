#pragma once

// Looking back from a step of one run. A trace only decodes forwards, so a search takes one chunk
// at a time, the latest first.

#include <deque>
#include <functional>

#include "diff/correspondence.hpp"
#include "diff/operands.hpp"

namespace latchtrace {

struct StepAt {
  std::uint64_t frame = 0;
  std::size_t step = 0;

  auto operator<=>(const StepAt&) const = default;
};

inline StepAt step_at(const Point& point) { return {point.frame, point.step}; }

// The step of `frame` that is under way at `offset`.
StepAt step_during(const Frame& frame, std::uint32_t offset);

// Null if no image has that address.
auto* byte_in(auto& images, Address address) {
  const auto image = std::ranges::find_if(images, [&](const MemoryImage& candidate) {
    return address - candidate.address < candidate.bytes.size();
  });
  return image == images.end() ? nullptr : &image->bytes[address - image->address];
}

// One of a thing for each run.
template <class T>
struct Both {
  T a;
  T b;

  T& operator[](Side side) { return side == Side::A ? a : b; }
  const T& operator[](Side side) const { return side == Side::A ? a : b; }
};

class History {
 public:
  using FrameVisitor = std::function<void(const Frame&)>;

  explicit History(const Trace& trace) : trace_(&trace) {}

  [[nodiscard]] const Trace& trace() const { return *trace_; }
  [[nodiscard]] const Header& header() const { return trace_->header(); }
  [[nodiscard]] const Machine& machine() const { return trace_->machine(); }

  // Valid until the next call. The few frames before the last one asked for cost nothing.
  const Frame& frame(std::uint64_t number);
  Point point(StepAt at) { return point_at(header(), frame(at.frame), at.step); }

  // At the program's entry. Nothing outside RAM, or if the trace has no keyframes.
  std::optional<std::uint8_t> byte_as_loaded(Address address);

  [[nodiscard]] std::size_t chunk_of(std::uint64_t frame) const {
    return trace_->chunk_for({Position::Kind::Frame, frame}).value_or(0);
  }
  // Visits the frames of a chunk in order, up to `last_frame`.
  void scan(std::size_t chunk, std::uint64_t last_frame, const FrameVisitor& visit);
  // Whether so much has been decoded that searches should give up.
  [[nodiscard]] bool is_spent() const;

  // The last instruction before `at` that is `wanted`, within a few frames and leaving out the
  // interrupts that came and went in between.
  std::optional<StepAt> last_instruction(
      StepAt at, const std::function<bool(const isa::Instruction&, Registers after)>& wanted);

 private:
  const Trace* trace_;
  std::deque<Frame> recent_;
  std::vector<MemoryImage> loaded_;
  std::uint64_t steps_decoded_ = 0;
};

// The CPU's stores to one byte of memory, or of a chip, before a step, the latest first.
class StoreHistory {
 public:
  struct Store {
    StepAt at;
    std::uint8_t value;
  };

  StoreHistory(History& history, Address address, Space space, StepAt before);

  std::optional<Store> previous();
  // After previous() gave nothing: whether that is because there is nothing.
  [[nodiscard]] bool reached_start() const { return chunks_left_ == 0; }

 private:
  void collect(const Frame& frame, std::size_t steps);

  History& history_;
  Address address_;
  Space space_;
  StepAt before_;
  std::size_t chunks_left_;
  std::vector<Store> stores_;
};

// The two runs whose difference is to be explained.
struct RunPair {
  Both<History> history;
  const Correspondence& maps;

  [[nodiscard]] const Machine& machine() const { return history.b.machine(); }
  [[nodiscard]] bool same_code(Address a, Address b) const {
    return maps.code_to_b.find(a) == b || maps.code_to_a.find(b) == a;
  }
};

}  // namespace latchtrace
