#pragma once

#include <array>

#include "models/a500/agenda.hpp"
#include "models/a500/digest.hpp"
#include "models/a500/io/drive.hpp"

namespace latchtrace::a500 {

class Video;

// Paula's disk port and its DMA channel.
class DiskController {
 public:
  DiskController(ChipBus& bus, Agenda& agenda, Video& video, Drive& drive)
      : bus_(bus), agenda_(agenda), video_(video), drive_(drive) {}

  void write(Register target, std::uint16_t value, Slot now);
  void enable(bool enabled) { enabled_ = enabled; }
  void set_adkcon(std::uint16_t value) { adkcon_ = value; }
  // DSKBYTR.
  [[nodiscard]] std::uint16_t peek_byte() const;
  void acknowledge_byte() { has_byte_ = false; }

  // Call it whenever the drive may have started, stopped or been selected.
  void follow_drive(Slot now);
  void begin_line(Slot now);
  [[nodiscard]] Slot due() const { return std::min(next_byte_, next_slot_); }
  // Returns whether the index hole passed.
  bool run(Slot now);

  void transfer(StateArchive& archive);

 private:
  enum class Phase : std::uint8_t { Off, AwaitingSync, Reading, Writing };

  void write_length(std::uint16_t value, Slot now);
  void receive(std::uint8_t byte, Slot now);
  void send(Slot now);
  void use_slot(Slot now);
  void push(std::uint16_t word);
  std::uint16_t pop();
  void stop(Slot now);
  void finish(Slot now);

  ChipBus& bus_;
  Agenda& agenda_;
  Video& video_;
  Drive& drive_;

  Slot next_byte_ = never;
  Slot next_slot_ = never;
  Address pointer_ = 0;
  std::uint16_t length_ = 0;  // DSKLEN as it was written
  std::uint16_t words_left_ = 0;
  std::uint16_t sync_ = 0x4489;
  std::uint16_t adkcon_ = 0;
  std::uint16_t shifter_ = 0;
  std::uint8_t bits_ = 0;  // of the current word that have passed the head
  std::uint8_t byte_ = 0;
  std::array<std::uint16_t, 3> fifo_{};
  std::uint8_t fifo_size_ = 0;
  Phase phase_ = Phase::Off;
  bool enabled_ = false;
  bool has_byte_ = false;
  bool at_sync_ = false;

  std::uint32_t bytes_read_ = 0;
  Digest digest_;
};

}  // namespace latchtrace::a500
