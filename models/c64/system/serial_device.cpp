#include "models/c64/system/serial_device.hpp"

#include <utility>

namespace latchtrace::c64 {
namespace {

// In cycles, which are about the microseconds of the bus's specification.
constexpr Cycle serial_hold_time = 70;
constexpr std::size_t max_received = 256;

}  // namespace

void SerialDevice::host_pulls(SerialLines lines, Cycle now) {
  const bool had_attention = std::exchange(host_, lines).attention;
  if (lines.attention && !had_attention) enter(is_called_ ? Phase::AwaitTalker : Phase::Idle, now);
  if (!lines.attention && had_attention) release_attention(now);
  step_listening(now);
  // The byte waits until the C64 has seen both lines high.
  if (phase_ != Phase::AwaitReadyForData) step_talking(now);
}

SerialLines SerialDevice::held(Cycle now) {
  if (phase_ == Phase::AcknowledgeOther) enter(Phase::LeaveToOther, now);
  step_listening(now);
  step_talking(now);
  switch (phase_) {
    case Phase::AwaitTalker:
    case Phase::AwaitReadyToSend:
    case Phase::AcknowledgeLast:
    case Phase::LeaveToOther:
    case Phase::AwaitTurn:
      return {.data = true};
    case Phase::Pause:
    case Phase::AwaitLastAcknowledged:
    case Phase::AwaitAcknowledge:
      return {.clock = true};
    case Phase::SetUpBit:
      return {.clock = true, .data = !next_bit()};
    case Phase::HoldBit:
      return {.data = !next_bit()};
    default:
      return {};
  }
}

void SerialDevice::enter(Phase phase, Cycle now) {
  phase_ = phase;
  phase_start_ = now;
}

void SerialDevice::release_attention(Cycle now) {
  if (role_ == Role::Listener) enter(Phase::AwaitTalker, now);
  if (role_ == Role::Talker) enter(Phase::AwaitTurn, now);
  if (role_ == Role::None) enter(Phase::Idle, now);
}

void SerialDevice::step_listening(Cycle now) {
  switch (phase_) {
    case Phase::AwaitTalker:
      if (host_.clock) enter(Phase::AwaitReadyToSend, now);
      break;
    case Phase::AwaitReadyToSend:
      bits_done_ = 0;
      last_acknowledged_ = false;
      if (!host_.clock) enter(Phase::AwaitFirstBit, now);
      break;
    case Phase::AwaitFirstBit:
      if (host_.clock) {
        enter(Phase::AwaitBit, now);
      } else if (!last_acknowledged_ && now - phase_start_ >= serial::last_byte_pause) {
        enter(Phase::AcknowledgeLast, now);
      }
      break;
    case Phase::AcknowledgeLast:
      last_acknowledged_ = true;
      if (now - phase_start_ >= serial_hold_time) enter(Phase::AwaitFirstBit, now);
      if (host_.clock) enter(Phase::AwaitBit, now);
      break;
    case Phase::AwaitBit:
      if (host_.clock) break;
      byte_ = (byte_ >> 1U) | (host_.data ? 0 : 0x80U);
      enter(Phase::AwaitBitEnd, now);
      break;
    case Phase::AwaitBitEnd:
      if (!host_.clock) break;
      enter(++bits_done_ < 8 ? Phase::AwaitBit : Phase::AwaitReadyToSend, now);
      if (bits_done_ == 8) receive(byte_, now);
      break;
    case Phase::LeaveToOther:
      if (now - phase_start_ >= serial_hold_time) enter(Phase::Idle, now);
      break;
    default:
      break;
  }
}

void SerialDevice::step_talking(Cycle now) {
  const bool has_held = now - phase_start_ >= serial_hold_time;
  const std::size_t bytes_left = drive_.unread(channel_).size();
  switch (phase_) {
    case Phase::AwaitTurn:
      if (!host_.clock) enter(Phase::Pause, now);
      break;
    case Phase::Pause:
      bits_done_ = 0;
      if (has_held) enter(bytes_left == 0 ? Phase::Idle : Phase::AwaitReadyForData, now);
      break;
    case Phase::AwaitReadyForData:
      if (!host_.data) enter(bytes_left == 1 ? Phase::SignalLast : Phase::BeginByte, now);
      break;
    case Phase::SignalLast:
      if (host_.data) enter(Phase::AwaitLastAcknowledged, now);
      break;
    case Phase::AwaitLastAcknowledged:
      if (!host_.data) enter(Phase::SetUpBit, now);
      break;
    case Phase::BeginByte:
      if (has_held) enter(Phase::SetUpBit, now);
      break;
    case Phase::SetUpBit:
      if (has_held) enter(Phase::HoldBit, now);
      break;
    case Phase::HoldBit:
      if (has_held) enter(++bits_done_ < 8 ? Phase::SetUpBit : Phase::AwaitAcknowledge, now);
      break;
    case Phase::AwaitAcknowledge:
      if (!host_.data) break;
      drive_.take_byte(channel_);
      enter(Phase::Pause, now);
      break;
    default:
      break;
  }
}

bool SerialDevice::next_bit() const {
  const ByteView bytes = drive_.unread(channel_);
  return bytes.empty() || ((bytes[0] >> (bits_done_ % 8U)) & 1U) != 0;
}

void SerialDevice::receive(std::uint8_t byte, Cycle now) {
  if (host_.attention) {
    obey(byte, now);
  } else if (received_.size() < max_received) {
    received_.push_back(static_cast<char>(byte));
  }
}

void SerialDevice::expect_byte(std::uint8_t byte) {
  if (expected_bytes_.size() < max_received) expected_bytes_.push_back(static_cast<char>(byte));
}

void SerialDevice::obey(std::uint8_t command, Cycle now) {
  if (command < serial::use_channel) {
    const std::string bytes =
        expected_bytes_.size() == received_.size() ? expected_bytes_ : received_;
    received_.clear();
    expected_bytes_.clear();
    if (role_ == Role::Listener)
      opening_ ? drive_.open(channel_, bytes) : drive_.write(channel_, bytes);
    opening_ = false;
    role_ = Role::None;
    if (command == serial::listen + device_number) role_ = Role::Listener;
    if (command == serial::talk + device_number) role_ = Role::Talker;
    if (role_ == Role::None && command != serial::unlisten && command != serial::untalk)
      enter(Phase::AcknowledgeOther, now);
  } else if (role_ != Role::None) {
    if (const auto expected = std::exchange(expected_channel_, {}))
      command = serial::use_channel | *expected;
    channel_ = command & 0x0fU;
    opening_ = command - channel_ == serial::open_channel;
    if (command - channel_ == serial::close_channel && channel_ != serial::command_channel)
      drive_.close(channel_);
  }
}

void SerialDevice::transfer(StateArchive& archive, Cycle /*now*/) {
  archive(drive_, host_, phase_, phase_start_, role_, channel_, expected_channel_, is_called_,
          opening_, last_acknowledged_, byte_, bits_done_, received_, expected_bytes_);
  channel_ &= 0x0fU;
}

}  // namespace latchtrace::c64
