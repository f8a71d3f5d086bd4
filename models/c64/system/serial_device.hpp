#pragma once

#include <string>

#include "models/c64/system/drive.hpp"

namespace latchtrace::c64 {

// A drive's end of Commodore's serial bus, so that any KERNAL's OPEN and CHRIN reach it. It moves
// only when the C64 looks at the lines or changes them, and so never outruns it.
class SerialDevice final : public DiskDrive {
 public:
  explicit SerialDevice(Drive drive) : drive_(std::move(drive)) {}

  void host_pulls(SerialLines lines, Cycle now) override;
  SerialLines held(Cycle now) override;
  void insert(std::size_t number, Cycle /*now*/) override { drive_.insert(number); }
  void transfer(StateArchive& archive, Cycle now) override;

  // What the program has asked the KERNAL to send. It counts for more than what then arrives:
  // Debian 12's Open ROMs sends a file's logical number for its channel, and zeros for its data.
  void expect_byte(std::uint8_t byte);
  void expect_channel(std::uint8_t channel) { expected_channel_ = channel; }
  // Open ROMs finds a device missing only if nothing at all answers its attention.
  void expect_device(unsigned number) { is_called_ = number == device_number; }
  [[nodiscard]] Drive& drive() { return drive_; }

 private:
  enum class Role : std::uint8_t { None, Listener, Talker };
  enum class Phase : std::uint8_t {
    Idle,
    // Listening.
    AwaitTalker,
    AwaitReadyToSend,
    AwaitFirstBit,
    AcknowledgeLast,
    AwaitBit,
    AwaitBitEnd,
    // Another device is called: the byte is acknowledged, and then the bus is let go.
    AcknowledgeOther,
    LeaveToOther,
    // Talking.
    AwaitTurn,
    Pause,
    AwaitReadyForData,
    SignalLast,
    AwaitLastAcknowledged,
    BeginByte,
    SetUpBit,
    HoldBit,
    AwaitAcknowledge,
  };

  void enter(Phase phase, Cycle now);
  void step_listening(Cycle now);
  void step_talking(Cycle now);
  void receive(std::uint8_t byte, Cycle now);
  void obey(std::uint8_t command, Cycle now);
  void release_attention(Cycle now);
  [[nodiscard]] bool next_bit() const;

  Drive drive_;
  SerialLines host_;
  Phase phase_ = Phase::Idle;
  Cycle phase_start_ = 0;
  Role role_ = Role::None;
  std::uint8_t channel_ = 0;
  std::optional<std::uint8_t> expected_channel_;
  bool is_called_ = true;
  bool opening_ = false;
  bool last_acknowledged_ = false;
  std::uint8_t byte_ = 0;
  std::uint8_t bits_done_ = 0;
  std::string received_;
  std::string expected_bytes_;
};

}  // namespace latchtrace::c64
