#pragma once

#include <array>

#include "models/a500/agenda.hpp"
#include "models/a500/digest.hpp"

namespace latchtrace::a500 {

class Video;

class Blitter {
 public:
  Blitter(ChipBus& bus, Agenda& agenda, Video& video) : bus_(bus), agenda_(agenda), video_(video) {}

  void write(Register target, std::uint16_t value, Slot now);
  // DMACON's bits, with those that its master switch turns off cleared.
  void set_dma(std::uint16_t control);
  // Agenda::Kind::BlitterDrain has arrived.
  void drain();
  // Takes all its remaining turns in this slot, if its DMA is on.
  void finish_at_once(Slot now);

  // Whether it wants slots.
  [[nodiscard]] bool is_moving() const { return enabled_ && phase_ >= Phase::Starting; }
  // Runs the slots from `slot` on, while the CPU waits for `cpu_wish` or a later one. Returns true,
  // with `slot` on it, at the one that the CPU gets. Otherwise it stops at `end`, or sooner when it
  // has posted a signal.
  bool run(Slot& slot, Slot end, Slot cpu_wish) { return runner_(*this, slot, end, cpu_wish); }
  // It posts no signal in fewer slots than this.
  [[nodiscard]] Slot slots_left() const { return Slot{rows_left_} * width_ - column_ - 1; }

  // The Copper waits for the last word to be written, which is after BBUSY has cleared.
  [[nodiscard]] bool is_running() const { return phase_ != Phase::Idle; }
  // BBUSY and BZERO.
  [[nodiscard]] std::uint16_t status() const {
    const bool busy =
        phase_ == Phase::Starting || phase_ == Phase::Working || phase_ == Phase::Frozen;
    return (busy ? dmacon::BlitterBusy : 0) | (zero_ ? dmacon::BlitterZero : 0);
  }
  [[nodiscard]] Address pointer(Register high_half) const;

  void transfer(StateArchive& archive);

 private:
  // In the order of their registers.
  enum Channel : std::uint8_t { C, B, A, D };
  enum class Phase : std::uint8_t { Idle, Frozen, Flushing, Starting, Working, Draining };
  // What a slot is spent on. Even a pause needs one that no other DMA has, but leaves it to the
  // CPU.
  enum class Turn : std::uint8_t {
    Pause,
    ReadA,
    ReadB,
    ReadC,
    WriteD,
    ReadTexture,
    ReadLine,
    HoldBus,
    WriteLine,
  };

  struct Round;
  struct Stretch;
  using Runner = bool (*)(Blitter& blitter, Slot& slot, Slot end, Slot cpu_wish);

  static constexpr Round area_round(unsigned channels, bool fills);
  static constexpr Round line_round(unsigned channels);
  static bool run_turns(Blitter& blitter, Slot& slot, Slot end, Slot cpu_wish);
  template <unsigned Channels, bool Fills>
  static bool run_area(Blitter& blitter, Slot& slot, Slot end, Slot cpu_wish);
  template <std::size_t... Index>
  static constexpr auto area_runners(std::index_sequence<Index...> indices);

  void start(std::uint16_t size, Slot now);
  void decode_controls();
  void follow_fill_mode();
  void begin_rounds(const Round& round, Runner runner = run_turns);
  void plan_turns();
  bool take_turn(Stretch& stretch, Turn turn, bool ends_round);
  bool perform(Turn turn, Slot slot);
  bool end_round(Turn last, Slot slot);
  bool end_row(Slot slot);
  void post_end(Slot slot);
  void finish(Slot slot);
  void log_blit(Slot end);

  std::uint16_t read_area(Channel channel, std::string_view name, Slot slot);
  bool write_result(Slot slot);
  void store(std::uint16_t value, Slot slot);
  void load_b(std::uint16_t value);
  void combine_area();

  [[nodiscard]] std::uint16_t minterm(std::uint16_t a, std::uint16_t b, std::uint16_t c) const;
  std::uint16_t fill(std::uint16_t word);
  void advance(Channel channel, bool ends_row);

  bool plot(Slot slot);
  void step_line();
  void step_across(bool backwards);
  void step_down(bool backwards);

  ChipBus& bus_;
  Agenda& agenda_;
  Video& video_;

  std::array<Address, 4> pointers_{};
  std::array<std::int32_t, 4> modulos_{};
  std::array<std::uint16_t, 4> data_{};  // D's is the result that waits to be written
  std::uint16_t control0_ = 0;
  std::uint16_t control1_ = 0;
  std::uint16_t first_mask_ = 0;
  std::uint16_t last_mask_ = 0;

  std::uint16_t previous_a_ = 0;
  std::uint16_t previous_b_ = 0;
  std::uint16_t shifted_b_ = 0;
  std::int32_t width_ = 0;
  std::int32_t column_ = 0;
  std::int32_t rows_left_ = 0;
  std::array<Turn, 8> turns_{};  // a round: the start-up, a word, or the last write
  std::uint8_t turn_count_ = 0;
  std::uint8_t turn_ = 0;
  Phase phase_ = Phase::Idle;
  bool enabled_ = false;
  bool has_priority_ = false;
  bool zero_ = true;
  bool has_result_ = false;
  bool fill_carry_ = false;
  bool row_has_dot_ = false;

  // These follow from the rest.
  Runner runner_ = run_turns;
  std::array<std::uint64_t, 2> xor_form_{};
  int a_rotation_ = 0;
  int b_rotation_ = 0;
  bool uses_d_ = false;
  std::int32_t word_step_ = 2;
  std::array<std::int32_t, 4> row_steps_{2, 2, 2, 2};  // after a row's last word

  Slot started_ = 0;
  Blit event_{};
  Digest digest_;
};

}  // namespace latchtrace::a500
