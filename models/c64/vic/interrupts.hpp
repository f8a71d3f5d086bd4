#pragma once

#include "models/c64/interrupt_log.hpp"
#include "models/c64/vic/revision.hpp"

namespace latchtrace::c64 {

// $D019, $D01A and the IRQ pin.
class VicInterrupts {
 public:
  enum Source : std::uint8_t { Raster = 1, Foreground = 2, Sprites = 4, Pen = 8, All = 15 };

  explicit VicInterrupts(InterruptLog& log) : log_(log) {}

  // Sources may be raised out of order, as long as no write comes between them.
  void raise(Source source, Cycle at) {
    if (would_interrupt(source)) {
      low_from_ = requests() == 0 ? at : std::min(low_from_, at);
      low_until_ = never;
      log_.change(at, source, source);
    }
    flags_ |= source;
  }
  void acknowledge(std::uint8_t sources, Cycle at) { change(flags_ & ~sources, mask_, at); }
  void set_mask(std::uint8_t mask, Cycle at) { change(flags_, mask & All, at); }

  [[nodiscard]] bool would_interrupt(Source source) const {
    return (mask_ & ~flags_ & source) != 0;
  }
  [[nodiscard]] std::uint8_t requests() const { return flags_ & mask_; }
  [[nodiscard]] std::uint8_t flags() const { return flags_ | (requests() != 0 ? 0x80 : 0); }
  [[nodiscard]] std::uint8_t mask() const { return mask_; }
  // The latest period in which the pin was low, both ends included.
  [[nodiscard]] Cycle low_from() const { return low_from_; }
  [[nodiscard]] Cycle low_until() const { return low_until_; }

  void transfer(StateArchive& archive) { archive(flags_, mask_, low_from_, low_until_); }

 private:
  void change(std::uint8_t flags, std::uint8_t mask, Cycle at) {
    const std::uint8_t before = requests();
    flags_ = flags;
    mask_ = mask;
    if (requests() == before) return;
    log_.change(at, All, requests());
    if (before == 0) low_from_ = at;
    low_until_ = requests() == 0 ? at : never;
  }

  InterruptLog& log_;
  std::uint8_t flags_ = 0;
  std::uint8_t mask_ = 0;
  Cycle low_from_ = never;
  Cycle low_until_ = never;
};

}  // namespace latchtrace::c64
