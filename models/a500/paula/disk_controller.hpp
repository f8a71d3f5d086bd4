#pragma once

#include <array>

#include "models/a500/agenda.hpp"
#include "models/a500/digest.hpp"
#include "models/a500/io/drive.hpp"

namespace latchtrace::a500 {

class Video;

// Paula's disk port and its DMA channel. Most bytes change nothing but what it holds, so it looks a
// line ahead for those that do more, and takes the rest when somebody asks.
class DiskController {
 public:
  DiskController(ChipBus& bus, Agenda& agenda, Video& video, Drive& drive)
      : bus_(bus), agenda_(agenda), video_(video), drive_(drive) {}

  // Takes the bytes that have passed the head by the end of this slot. It must come before a change
  // to the drive, and before each call down to acknowledge_byte().
  void catch_up(Slot now) {
    if (next_byte_ <= now) take_bytes(now);
  }
  void write(Register target, std::uint16_t value, Slot now);
  void enable(bool enabled) { enabled_ = enabled; }
  void set_adkcon(std::uint16_t value) { adkcon_ = value; }
  // DSKBYTR.
  [[nodiscard]] std::uint16_t peek_byte() const;
  void acknowledge_byte() { has_byte_ = false; }

  // Call it whenever the drive may have started, stopped or been selected.
  void follow_drive(Slot now);
  void begin_line(Slot now);
  [[nodiscard]] Slot due() const { return std::min(notable_byte_, next_slot_); }
  // Returns whether the index hole passed.
  bool run(Slot now);

  void transfer(StateArchive& archive, Slot now);

 private:
  enum class Phase : std::uint8_t { Off, AwaitingSync, Reading, Writing };

  void write_length(std::uint16_t value, Slot now);
  [[nodiscard]] bool is_clocked() const { return drive_.is_turning() || phase_ >= Phase::Reading; }
  void look_ahead();
  void take_bytes(Slot last);
  void receive(Slot now);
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

  // What look_ahead() saw, with the next byte topmost.
  std::uint64_t bits_ahead_ = 0;
  std::uint64_t syncs_ahead_ = 0;  // the bits that complete a sync word
  Slot notable_byte_ = never;

  std::uint32_t bytes_read_ = 0;
  Digest digest_;
};

}  // namespace latchtrace::a500
