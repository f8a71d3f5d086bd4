#include "schemas/codec/bus_waits.hpp"

#include <cstring>

namespace latchtrace::codec {

namespace {

constexpr std::uint32_t positions = 1U << 17U;  // more than the columns of any frame
constexpr unsigned history_bits = 16;
constexpr std::uint32_t longest_wait = 255;
constexpr std::uint32_t quiet_search = 512;

}  // namespace

BusWaits::BusWaits(const Machine& machine)
    : machine_(machine), column_shift_(std::countr_zero(machine.clocks_per_column)) {}

void BusWaits::forget() {
  by_position_.assign(positions + quiet_search + longest_wait, 0);
  by_history_.assign(1U << history_bits, 0);
  by_e_clock_ = {};
}

void BusWaits::begin_frame(const Frame& frame) {
  frame_ = &frame;
  progress_ = {};
  quiet_for_ = 0;
}

inline const Blit* BusWaits::blit_at(std::uint32_t offset) {
  const std::vector<Blit>& blits = frame_->blits;
  while (progress_.blit < blits.size() && blits[progress_.blit].offset <= offset) ++progress_.blit;
  if (progress_.blit == blits.size()) return nullptr;
  const Blit& blit = blits[progress_.blit];
  return blit.offset - offset <= blit.duration ? &blit : nullptr;
}

inline std::uint8_t& BusWaits::by_history(const Blit& blit, std::uint32_t offset) {
  constexpr std::uint32_t channels_and_modes = 0x0f000019;
  const std::uint64_t context = std::uint64_t{progress_.history & 0xfffffU} << 40U |
                                std::uint64_t{(offset - progress_.last_access) & 31U} << 32U |
                                (blit.control & channels_and_modes) |
                                machine_.beam(frame_->timing, offset).column << 8U;
  return by_history_[(context * 0x9e3779b97f4a7c15U) >> (64 - history_bits)];
}

// Calls visit(index, when the access is due, its cell or null, whether that is a position's), which
// gives the access's wait.
template <class Visit>
void BusWaits::walk(const Shape& shape, std::uint32_t offset, Visit visit) {
  for (std::size_t i = 0; i < shape.waits.size(); ++i) {
    const std::uint32_t due = offset + shape.accesses[i].offset();
    if (shape.waits[i] == Waits::Never) {
      offset += visit(i, due, nullptr, false);
    } else if (shape.waits[i] == Waits::ForEClock) {
      const std::uint64_t clock = static_cast<std::uint64_t>(frame_->timing.origin) + due;
      offset += visit(i, due, &by_e_clock_[clock % by_e_clock_.size()], false);
    } else if (const Blit* blit = blit_at(due)) {
      const std::uint32_t wait = visit(i, due, &by_history(*blit, due), false);
      const std::uint32_t interval = (due + wait - progress_.last_access) >> 1U;
      progress_.history = progress_.history << 5U | (interval & 31U);
      progress_.last_access = due + wait;
      offset += wait;
    } else {
      offset += visit(i, due, &by_position_[(due >> column_shift_) % positions], true);
    }
  }
  find_quiet(offset + shape.length);
}

void BusWaits::predict(const Shape& shape, std::uint32_t offset, Delays& delays) {
  before_prediction_ = progress_;
  std::uint32_t stall = 0;
  walk(shape, offset, [&](std::size_t i, std::uint32_t, const std::uint8_t* cell, bool) {
    const std::uint32_t wait = cell != nullptr ? *cell : 0;
    if (shape.waits[i] == Waits::ForDma) stall += wait;
    return delays.before_access[i] = wait;
  });
  delays.tail = 0;
  delays.stall = stall;
}

void BusWaits::learn(const Shape& shape, std::uint32_t offset, const Delays& delays) {
  progress_ = before_prediction_;
  walk(shape, offset, [&](std::size_t i, std::uint32_t due, std::uint8_t* cell, bool positional) {
    const std::uint32_t wait = delays.before_access[i];
    // A multiplication's own time, say, is no lesson about the bus.
    const bool is_lesson = wait <= delays.stall || shape.waits[i] == Waits::ForEClock;
    if (cell == nullptr || !is_lesson || wait > longest_wait) return wait;
    if (positional) learn_position(due, wait);
    *cell = wait;
    return wait;
  });
}

// The bus is taken for the whole of a wait, and free at its end.
void BusWaits::learn_position(std::uint32_t offset, std::uint32_t wait) {
  std::uint8_t* cell = &by_position_[(offset >> column_shift_) % positions];
  std::fill_n(cell, *cell >> column_shift_, 0);
  for (std::uint32_t left = wait >> column_shift_; left > 0; --left)
    *cell++ = left << column_shift_;
  *cell = 0;
}

inline void BusWaits::find_quiet(std::uint32_t offset) {
  quiet_from_ = offset;
  quiet_for_ = 0;
  const std::uint32_t position = offset >> column_shift_;
  if (position >= positions - quiet_search || blit_at(offset) != nullptr) return;
  std::uint32_t free = 0;
  for (std::uint64_t cells = 0; free < quiet_search; free += sizeof cells) {
    std::memcpy(&cells, &by_position_[position + free], sizeof cells);
    if (cells == 0) continue;
    static_assert(std::endian::native == std::endian::little);
    free += std::countr_zero(cells) / 8;
    break;
  }
  quiet_from_ = position << column_shift_;
  quiet_for_ = free << column_shift_;
  if (progress_.blit == frame_->blits.size()) return;
  const Blit& next = frame_->blits[progress_.blit];
  quiet_for_ = std::min(quiet_for_, next.offset - next.duration - quiet_from_);
}

}  // namespace latchtrace::codec
