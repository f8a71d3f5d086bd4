#pragma once

#include "schemas/codec/shape.hpp"
#include "schemas/machine.hpp"

namespace latchtrace::codec {

// How a step's timing differs from its shape's. The numbers wrap, so they can be negative.
struct Delays {
  std::array<std::uint32_t, Step::max_accesses> before_access;
  std::uint32_t tail = 0;
  std::uint32_t stall = 0;
};

// Predicts how long accesses wait for the bus. Video DMA recurs where the beam met it in an earlier
// frame. While the Blitter runs, a wait follows from the column and the last few waits instead.
class BusWaits {
 public:
  explicit BusWaits(const Machine& machine);

  void forget();
  // The frame's timing and blits must stay in place until the next call.
  void begin_frame(const Frame& frame);

  // If so, predict() would give no delay and may be skipped.
  [[nodiscard]] bool is_quiet(const Shape& shape, std::uint32_t offset) const {
    return offset - quiet_from_ < quiet_for_ && offset - quiet_from_ + shape.length < quiet_for_ &&
           !shape.waits_for_e_clock;
  }

  // Called for each step that is not quiet or has a delay; learn() follows if it was wrong.
  void predict(const Shape& shape, std::uint32_t offset, Delays& delays);
  void learn(const Shape& shape, std::uint32_t offset, const Delays& delays);

 private:
  struct Progress {
    std::size_t blit = 0;       // the first that has not ended
    std::uint32_t history = 0;  // the last intervals between accesses during blits
    std::uint32_t last_access = 0;
  };

  template <class Visit>
  void walk(const Shape& shape, std::uint32_t offset, Visit visit);
  const Blit* blit_at(std::uint32_t offset);
  std::uint8_t& by_history(const Blit& blit, std::uint32_t offset);
  void learn_position(std::uint32_t offset, std::uint32_t wait);
  void find_quiet(std::uint32_t offset);

  const Machine& machine_;
  unsigned column_shift_;
  const Frame* frame_ = nullptr;
  std::vector<std::uint8_t> by_position_;
  std::vector<std::uint8_t> by_history_;
  std::array<std::uint8_t, 10> by_e_clock_{};
  Progress progress_;
  Progress before_prediction_;
  std::uint32_t quiet_from_ = 0;
  std::uint32_t quiet_for_ = 0;
};

}  // namespace latchtrace::codec
