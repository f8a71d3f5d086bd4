#pragma once

#include <array>

#include "models/a500/agenda.hpp"
#include "models/a500/paula/sound_log.hpp"

namespace latchtrace::a500 {

// The four audio channels, as far as a program can tell: their DMA slots and interrupts. What they
// are given to play goes to the log.
class Audio {
 public:
  Audio(ChipBus& bus, Agenda& agenda) : bus_(bus), agenda_(agenda), log_(bus) {}

  // `requested` is INTREQ.
  void write(Register target, std::uint16_t value, std::uint16_t requested, Slot now);
  // DMACON's bits, with those that its master switch turns off cleared.
  void set_dma(std::uint16_t control, Slot now);
  void set_modulation(std::uint16_t adkcon, Slot now) {
    modulation_ = adkcon;
    log_.modulation(adkcon, now);
  }
  void set_filter(bool on, Slot now) { log_.filter(on, now); }
  // Agnus learns once a line which channels want a word.
  void begin_line(Slot now);

  [[nodiscard]] Slot due() const { return due_; }
  void run(std::uint16_t requested, Slot now);

  void transfer(StateArchive& archive) { archive(channels_, modulation_, due_); }

 private:
  // The manual's states 000, 001, 101, 010 and 011.
  enum class Phase : std::uint8_t { Idle, Priming, Starting, HighByte, LowByte };

  struct Channel {
    Slot byte_end = 0;
    Slot fetch_at = never;
    Address location = 0;
    Address pointer = 0;
    std::uint16_t length = 0;
    std::uint16_t words_left = 0;
    std::uint16_t period = 0;
    Phase phase = Phase::Idle;
    bool by_dma = false;
    bool wants_word = false;
    bool owes_interrupt = false;

    [[nodiscard]] Slot byte_time() const { return period == 0 ? 0x10000 : period; }
    [[nodiscard]] bool is_playing() const { return phase >= Phase::HighByte; }
    // The next end of a word that does more than ask for another.
    [[nodiscard]] Slot next_notable_end() const;
    void play_before(Slot slot);
    void begin_word(Slot now);
    void transfer(StateArchive& archive) {
      archive(byte_end, fetch_at, location, pointer, length, words_left, period, phase, by_dma,
              wants_word, owes_interrupt);
    }
  };

  void fetch(unsigned number, Slot now);
  void end_word(unsigned number, std::uint16_t requested, Slot now);
  void request_interrupt(unsigned number, Slot now);
  void schedule();

  ChipBus& bus_;
  Agenda& agenda_;
  SoundLog log_;
  std::array<Channel, 4> channels_;
  std::uint16_t modulation_ = 0;
  Slot due_ = never;
};

}  // namespace latchtrace::a500
