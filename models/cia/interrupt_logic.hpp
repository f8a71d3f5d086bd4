#pragma once

#include <limits>

#include "models/state_archive.hpp"

namespace latchtrace::cia {

inline constexpr Cycle never = std::numeric_limits<Cycle>::max();

// The latest period in which the interrupt pin was low, both ends included.
struct Request {
  Cycle from = never;
  Cycle until = never;  // `never` while it lasts

  [[nodiscard]] bool active() const { return from != never && until == never; }
};

enum Source : std::uint8_t {
  TimerASource = 0x01,
  TimerBSource = 0x02,
  AlarmSource = 0x04,
  SerialSource = 0x08,
  FlagSource = 0x10,
};

// The interrupt flags, their mask, and the pin, which follows a flag one cycle later.
class InterruptLogic {
 public:
  // In a `prompt` chip the pin follows in the same cycle, and a read clears the flags a cycle late.
  explicit InterruptLogic(bool prompt) : prompt_(prompt) {}

  // Begins cycle `now`. Cycles in which it is not busy() may be left out.
  void tick(Cycle now);
  void signal(Source source, Cycle now);
  std::uint8_t read(Cycle now);
  void write(std::uint8_t value);

  [[nodiscard]] bool busy() const { return stages_ != 0; }
  [[nodiscard]] bool was_just_read() const { return has(Read1); }
  [[nodiscard]] bool enables(Source source) const { return (mask_ & source) != 0; }
  // Whether a signal from `source` would change anything.
  [[nodiscard]] bool listens_to(Source source) const {
    return (flags_ & source) == 0 || (enables(source) && !request_.active());
  }
  void forget(Source source) { flags_ &= ~source; }
  [[nodiscard]] std::uint8_t mask() const { return mask_; }
  [[nodiscard]] const Request& request() const { return request_; }

  void transfer(StateArchive& archive) {
    archive(request_, flags_, mask_, stages_);
    if (prompt_) archive(flags_last_read_);
  }

 private:
  // Each moves one bit up with every cycle. ReadN: the flags were read N cycles ago. RaiseN: the
  // request comes in N cycles.
  enum Stage : std::uint8_t {
    Read0 = 0x01,
    Read1 = 0x02,
    Read2 = 0x04,
    Raise2 = 0x10,
    Raise1 = 0x20,
    Raise0 = 0x40,
  };

  [[nodiscard]] bool has(Stage stage) const { return (stages_ & stage) != 0; }
  void raise(Cycle now);

  bool prompt_;
  Request request_;
  std::uint8_t flags_ = 0;
  std::uint8_t mask_ = 0;
  std::uint8_t stages_ = 0;
  std::uint8_t flags_last_read_ = 0;
};

}  // namespace latchtrace::cia
