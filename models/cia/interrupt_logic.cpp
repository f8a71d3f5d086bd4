#include "models/cia/interrupt_logic.hpp"

namespace latchtrace::cia {
namespace {

constexpr std::uint8_t requested_flag = 0x80;  // when read
constexpr std::uint8_t sets_mask_bits = 0x80;  // when written
constexpr std::uint8_t all_sources = 0x1f;

}  // namespace

// A read holds the pin high for the cycle after it, and clears bit 7 only a cycle after that.
void InterruptLogic::tick(Cycle now) {
  stages_ = (stages_ & (Read0 | Read1 | Raise2 | Raise1)) << 1U;
  if (has(Read2)) flags_ &= ~requested_flag;
  if (has(Raise0)) raise(now);
}

void InterruptLogic::raise(Cycle now) {
  flags_ |= requested_flag;
  if (!has(Read1) && !request_.active()) request_ = {.from = now};
}

void InterruptLogic::signal(Source source, Cycle now) {
  flags_ |= source;
  if (!enables(source)) return;
  if (prompt_) raise(now);
  if (!prompt_ || has(Read1)) stages_ |= Raise1;
}

std::uint8_t InterruptLogic::read(Cycle now) {
  const std::uint8_t lingering = prompt_ && has(Read1) ? flags_last_read_ : 0;
  const std::uint8_t value = flags_ | lingering;
  flags_last_read_ = flags_;
  flags_ &= requested_flag;
  stages_ |= Read0;
  if (request_.active()) request_.until = now;
  return value;
}

// Masking a source withdraws no request, except one that a read two cycles before still holds off.
void InterruptLogic::write(std::uint8_t value) {
  const std::uint8_t sources = value & all_sources;
  mask_ = (value & sets_mask_bits) != 0 ? mask_ | sources : mask_ & ~sources;
  if ((flags_ & mask_) != 0) {
    if (!request_.active()) stages_ |= prompt_ && !has(Read1) ? Raise1 : Raise2;
  } else if (has(Read2) && !prompt_) {
    stages_ &= ~Raise1;
  }
}

}  // namespace latchtrace::cia
