#include "models/a500/agnus/blitter.hpp"

#include "models/a500/video.hpp"

namespace latchtrace::a500 {
namespace {

namespace bltcon0 {
// Its bits from the ninth on.
enum : unsigned { UseD = 1, UseC = 2, UseB = 4, UseA = 8 };
constexpr unsigned channels(std::uint16_t value) { return (value >> 8U) & 15U; }
}  // namespace bltcon0
namespace bltcon1 {
enum : std::uint16_t {
  Line = 0x01,
  // In area mode:
  Descending = 0x02,
  FillCarry = 0x04,
  InclusiveFill = 0x08,
  ExclusiveFill = 0x10,
  Fill = InclusiveFill | ExclusiveFill,
  // In line mode:
  SingleDot = 0x02,
  AlwaysBackwards = 0x04,
  SometimesBackwards = 0x08,
  SometimesVertical = 0x10,
  Sign = 0x40,
};
}

// Both control registers have a shift in their top four bits.
constexpr unsigned shift_position = 12;
constexpr std::uint16_t one_shift = 1U << shift_position;

constexpr int start_up_turns = 2;
// From the last word's last turn to the one in which it can be written.
constexpr Slot drain_delay = 2;
// Without priority, the Blitter gives way to a CPU that has waited for this many slots.
constexpr Slot cpu_patience = 3;

// Each truth table as an exclusive or of products, which is quicker to work out: a word of ones for
// each product that it has. From the lowest word up they are 1, C, B and BC; and then those with A.
constexpr auto xor_forms = [] {
  std::array<std::array<std::uint64_t, 2>, 256> forms{};
  for (unsigned table = 0; table < forms.size(); ++table) {
    std::uint64_t products = table;
    products ^= (products & 0x55U) << 1U;
    products ^= (products & 0x33U) << 2U;
    products ^= (products & 0x0fU) << 4U;
    for (unsigned i = 0; i < 8; ++i) {
      forms[table][i / 4] |= ((products >> i) & 1U) * 0xffff << (16 * (i % 4));
    }
  }
  return forms;
}();

constexpr std::uint32_t pair_of(std::uint16_t high, std::uint16_t low) {
  return (std::uint32_t{high} << 16U) | low;
}

// To the right, or if `by` is negative to the left. Bits come in from the previous word.
constexpr std::uint16_t shifted(std::uint16_t previous, std::uint16_t next, int by) {
  return std::rotr(pair_of(previous, next), by & 31);
}

}  // namespace

struct Blitter::Round {
  std::array<Turn, 8> turns{};
  std::uint8_t count = 0;

  constexpr void add(Turn turn) { turns[count++] = turn; }
};

// The slots of one call of run().
struct Blitter::Stretch {
  Stretch(const Blitter& blitter, Slot first, Slot last, Slot wish)
      : owners(blitter.bus_.slots.owners.data() + (first - blitter.bus_.slots.line_start)),
        now(first),
        end(last),
        cpu_wish(wish),
        gives_way(blitter.has_priority_ ? never : wish + cpu_patience) {}

  bool close(Slot& slot) const {
    slot = std::min(now, end);
    return now < end;
  }

  const Owner* owners;  // from `now` on
  Slot now;
  Slot end;
  Slot cpu_wish;
  Slot gives_way;
};

void Blitter::write(Register target, std::uint16_t value, Slot now) {
  if (target >= reg::BLTCPTH && target <= reg::BLTDPTL) {
    write_pointer(pointers_[(target - reg::BLTCPTH) / 4], target, value);
  } else if (target >= reg::BLTCMOD && target <= reg::BLTDMOD) {
    modulos_[(target - reg::BLTCMOD) / 2] = modulo_of(value);
    decode_controls();
  }
  switch (target) {
    case reg::BLTCON0:
      control0_ = value;
      decode_controls();
      break;
    case reg::BLTCON1:
      control1_ = value;
      decode_controls();
      follow_fill_mode();
      break;
    case reg::BLTAFWM:
      first_mask_ = value;
      break;
    case reg::BLTALWM:
      last_mask_ = value;
      break;
    case reg::BLTADAT:
      data_[A] = value;
      break;
    case reg::BLTBDAT:
      decode_controls();
      load_b(value);
      break;
    case reg::BLTCDAT:
      data_[C] = value;
      break;
    case reg::BLTSIZE:
      start(value, now);
      break;
    default:
      break;
  }
}

// A line changes both shifts as it goes, so this also comes before each later use of them.
void Blitter::decode_controls() {
  const int direction = (control1_ & bltcon1::Descending) != 0 ? -1 : 1;
  xor_form_ = xor_forms[control0_ & 0xffU];
  a_rotation_ = (control0_ >> shift_position) * direction;
  b_rotation_ = (control1_ >> shift_position) * direction;
  uses_d_ = (bltcon0::channels(control0_) & bltcon0::UseD) != 0;
  word_step_ = 2 * direction;
  std::ranges::transform(modulos_, row_steps_.begin(),
                         [&](std::int32_t modulo) { return (2 + modulo) * direction; });
}

// A fill that writes D and does not read C has an extra turn. Without fill mode the sequencer has
// no way on from that turn, and waits until the mode is back or another blit starts.
void Blitter::follow_fill_mode() {
  const bool has_extra_turn = turn_count_ >= 2 && turns_[turn_count_ - 2] == Turn::WriteD &&
                              turns_[turn_count_ - 1] == Turn::Pause;
  if (!has_extra_turn || (phase_ != Phase::Working && phase_ != Phase::Frozen)) return;
  phase_ = (control1_ & bltcon1::Fill) != 0 ? Phase::Working : Phase::Frozen;
}

void Blitter::set_dma(std::uint16_t control) {
  enabled_ = (control & dmacon::Blitter) != 0;
  has_priority_ = (control & dmacon::BlitterPriority) != 0;
}

Address Blitter::pointer(Register high_half) const {
  return bus_.wrap(pointers_[(high_half - reg::BLTCPTH) / 4]);
}

// A size of 0 stands for the largest.
void Blitter::start(std::uint16_t size, Slot now) {
  if (is_running()) log_blit(now);
  const bool is_line = (control1_ & bltcon1::Line) != 0;
  width_ = is_line ? 1 : ((size - 1) & 0x3f) + 1;
  rows_left_ = (((size >> 6U) - 1) & 0x3ff) + 1;
  column_ = 0;
  turn_ = 0;
  phase_ = Phase::Starting;
  previous_a_ = previous_b_ = 0;
  has_result_ = row_has_dot_ = false;
  fill_carry_ = (control1_ & bltcon1::FillCarry) != 0;
  zero_ = true;
  begin_rounds({.count = start_up_turns});

  started_ = now;
  digest_ = {};
  event_ = {.control = pair_of(control0_, control1_),
            .masks = pair_of(first_mask_, last_mask_),
            .size = size,
            .a = is_line ? pointers_[A] & 0xffffU : bus_.wrap(pointers_[A]),
            .b = bus_.wrap(pointers_[B]),
            .c = bus_.wrap(pointers_[C]),
            .d = bus_.wrap(pointers_[D]),
            .modulos_ab = pair_of(modulos_[A], modulos_[B]),
            .modulos_cd = pair_of(modulos_[C], modulos_[D]),
            .data_ab = pair_of(data_[A], data_[B]),
            .data_c = data_[C]};
}

constexpr Blitter::Round Blitter::area_round(unsigned channels, bool fills) {
  const auto uses = [&](unsigned channel) { return (channels & channel) != 0; };
  Round round;
  round.add(uses(bltcon0::UseA) ? Turn::ReadA : Turn::Pause);
  if (uses(bltcon0::UseB)) round.add(Turn::ReadB);
  if (uses(bltcon0::UseC)) round.add(Turn::ReadC);
  if (uses(bltcon0::UseD)) round.add(Turn::WriteD);
  if (!uses(bltcon0::UseC) && (fills || !uses(bltcon0::UseD))) round.add(Turn::Pause);
  return round;
}

constexpr Blitter::Round Blitter::line_round(unsigned channels) {
  const auto uses = [&](unsigned channel) { return (channels & channel) != 0; };
  Round round;
  round.add(Turn::Pause);
  if (uses(bltcon0::UseB)) round.add(Turn::ReadTexture);
  round.add(uses(bltcon0::UseC) ? Turn::ReadLine : Turn::Pause);
  round.add(Turn::Pause);
  if (uses(bltcon0::UseB)) round.add(Turn::HoldBus);
  round.add(Turn::WriteLine);
  return round;
}

void Blitter::begin_rounds(const Round& round, Runner runner) {
  turns_ = round.turns;
  turn_count_ = round.count;
  runner_ = runner;
}

[[gnu::flatten]] bool Blitter::run_turns(Blitter& blitter, Slot& slot, Slot end, Slot cpu_wish) {
  Stretch stretch(blitter, slot, end, cpu_wish);
  while (blitter.take_turn(stretch, blitter.turns_[blitter.turn_ % blitter.turns_.size()],
                           blitter.turn_ + 1 == blitter.turn_count_)) {
  }
  return stretch.close(slot);
}

// run_turns(), compiled for one area_round().
template <unsigned Channels, bool Fills>
[[gnu::flatten]] bool Blitter::run_area(Blitter& blitter, Slot& slot, Slot end, Slot cpu_wish) {
  constexpr Round round = area_round(Channels, Fills);
  Stretch stretch(blitter, slot, end, cpu_wish);
  for (unsigned first = blitter.turn_;; first = 0) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < round.count; ++i) {
      if (i >= first && !blitter.take_turn(stretch, round.turns[i], i + 1 == round.count)) {
        return stretch.close(slot);
      }
    }
  }
}

template <std::size_t... Index>
constexpr auto Blitter::area_runners(std::index_sequence<Index...> /*indices*/) {
  return std::array{run_area<Index / 2, Index % 2 != 0>...};
}

[[gnu::noinline]] void Blitter::plan_turns() {
  static constexpr auto runners = area_runners(std::make_index_sequence<32>());
  decode_controls();
  const unsigned channels = bltcon0::channels(control0_);
  if ((control1_ & bltcon1::Line) != 0) return begin_rounds(line_round(channels));
  const bool fills = (control1_ & bltcon1::Fill) != 0;
  begin_rounds(area_round(channels, fills), runners[2 * channels + (fills ? 1 : 0)]);
}

// Takes the next free slot. Returns false if the CPU gets it, or if the stretch has none left.
// Having posted a signal, it ends the stretch with that slot.
bool Blitter::take_turn(Stretch& stretch, Turn turn, bool ends_round) {
  Slot& now = stretch.now;
  for (; now < stretch.end && *stretch.owners != Owner::Free; ++now) ++stretch.owners;
  if (now >= stretch.end || now >= stretch.gives_way) return false;
  const bool used = perform(turn, now);
  ++turn_;
  if (ends_round && !end_round(turn, now)) stretch.end = now + 1;
  if (!used && now >= stretch.cpu_wish) return false;
  ++now;
  ++stretch.owners;
  return true;
}

bool Blitter::perform(Turn turn, Slot slot) {
  switch (turn) {
    case Turn::ReadA:
      data_[A] = read_area(A, "blitter A", slot);
      return true;
    case Turn::ReadB:
      load_b(read_area(B, "blitter B", slot));
      return true;
    case Turn::ReadC:
      data_[C] = read_area(C, "blitter C", slot);
      return true;
    case Turn::WriteD:
      return write_result(slot);
    case Turn::ReadTexture:
      data_[B] = bus_.read("blitter B", pointers_[B], slot);
      pointers_[B] += modulos_[B];
      return true;
    case Turn::ReadLine:
      data_[C] = bus_.read("blitter C", pointers_[C], slot);
      return true;
    case Turn::HoldBus:
      bus_.read("blitter B", pointers_[B], slot);
      return true;
    case Turn::WriteLine:
      return plot(slot);
    default:
      return false;
  }
}

// These two return whether it moves on.
bool Blitter::end_round(Turn last, Slot slot) {
  turn_ = 0;
  if (phase_ == Phase::Working) [[likely]] {
    if (last != Turn::WriteLine) combine_area();
    return ++column_ < width_ || end_row(slot);
  }
  if (phase_ == Phase::Starting) {
    phase_ = Phase::Working;
    plan_turns();
    return true;
  }
  finish(slot);
  return false;
}

bool Blitter::end_row(Slot slot) {
  column_ = 0;
  fill_carry_ = (control1_ & bltcon1::FillCarry) != 0;
  if (--rows_left_ > 0) return true;
  post_end(slot);
  return false;
}

[[gnu::noinline]] void Blitter::post_end(Slot slot) {
  phase_ = Phase::Flushing;
  begin_rounds({{Turn::WriteD}, 1});
  agenda_.post(slot + drain_delay, Agenda::Kind::BlitterDrain);
  agenda_.interrupt(slot + drain_delay + 1, interrupt::Blitter);
}

void Blitter::drain() {
  if (phase_ == Phase::Flushing) phase_ = Phase::Draining;
}

void Blitter::finish_at_once(Slot now) {
  while (enabled_ && is_running() && phase_ != Phase::Frozen) {
    drain();
    const Turn turn = turns_[turn_ % turns_.size()];
    perform(turn, now);
    if (++turn_ >= turn_count_) end_round(turn, now);
  }
}

[[gnu::noinline]] void Blitter::finish(Slot slot) {
  log_blit(slot);
  phase_ = Phase::Idle;
  agenda_.post(slot + 1, Agenda::Kind::BlitterDone);
}

void Blitter::log_blit(Slot end) {
  event_.offset = bus_.offset_of(end);
  event_.duration = (end - started_) * clocks_per_slot;
  event_.zero = zero_ ? 1 : 0;
  event_.digest = digest_.value();
  bus_.frame().blits.push_back(std::exchange(event_, {}));
}

std::uint16_t Blitter::read_area(Channel channel, std::string_view name, Slot slot) {
  const std::uint16_t value = bus_.read(name, pointers_[channel], slot);
  advance(channel, column_ == width_ - 1);
  return value;
}

// D runs a word behind the sources, so its first turn is a pause and its last comes after theirs.
bool Blitter::write_result(Slot slot) {
  if (!std::exchange(has_result_, false)) return false;
  store(data_[D], slot);
  advance(D, column_ == 0);
  return true;
}

void Blitter::store(std::uint16_t value, Slot slot) {
  if (bus_.is_watched(pointers_[D])) video_.catch_up(slot);
  bus_.write("blitter D", pointers_[D], value, slot);
  digest_.add(value);
}

void Blitter::advance(Channel channel, bool ends_row) {
  pointers_[channel] += ends_row ? row_steps_[channel] : word_step_;
}

// B is shifted as it arrives, from memory or from the CPU; A each time that it is used.
void Blitter::load_b(std::uint16_t value) {
  shifted_b_ = shifted(previous_b_, value, b_rotation_);
  data_[B] = previous_b_ = value;
}

void Blitter::combine_area() {
  std::uint16_t a = data_[A];
  if (column_ == 0) a &= first_mask_;
  if (column_ == width_ - 1) a &= last_mask_;
  const std::uint16_t shifted_a = shifted(previous_a_, a, a_rotation_);
  previous_a_ = a;
  std::uint16_t result = minterm(shifted_a, shifted_b_, data_[C]);
  if ((control1_ & bltcon1::Fill) != 0) result = fill(result);
  zero_ = zero_ && result == 0;
  data_[D] = result;
  has_result_ = uses_d_;
}

// The low byte of BLTCON0 is a truth table, indexed by A, B and C.
std::uint16_t Blitter::minterm(std::uint16_t a, std::uint16_t b, std::uint16_t c) const {
  const auto& [without_a, with_a] = xor_form_;
  const std::uint64_t of_b_and_c = without_a ^ (with_a & (a * 0x0001000100010001U));
  const std::uint32_t of_c = of_b_and_c ^ ((of_b_and_c >> 32U) & (b * 0x00010001U));
  return of_c ^ ((of_c >> 16U) & c);
}

// Each set bit toggles the fill for itself and the bits to its left.
std::uint16_t Blitter::fill(std::uint16_t word) {
  std::uint16_t inside = word;

#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) inside ^= inside << (1U << i);
  if (fill_carry_) inside = ~inside;
  fill_carry_ = (inside & 0x8000U) != 0;
  return (control1_ & bltcon1::ExclusiveFill) != 0 ? inside : inside | word;
}

// It is C's enable bit that lets a line be written, and a dot that is not still counts for BZERO.
[[gnu::noinline]] bool Blitter::plot(Slot slot) {
  const std::uint16_t dot = (data_[A] & first_mask_) >> (control0_ >> shift_position);
  const bool textured = ((data_[B] >> (control1_ >> shift_position)) & 1U) != 0;
  control1_ -= one_shift;
  const std::uint16_t result = minterm(dot, textured ? 0xffff : 0, data_[C]);
  zero_ = zero_ && result == 0;
  const bool has_bus = (bltcon0::channels(control0_) & bltcon0::UseC) != 0;
  const bool is_dropped = row_has_dot_ && (control1_ & bltcon1::SingleDot) != 0;
  if (has_bus && !is_dropped) store(result, slot);
  if (has_bus && is_dropped) bus_.read("blitter D", pointers_[D], slot);
  row_has_dot_ = true;
  step_line();
  return has_bus;
}

// Bresenham's algorithm, with the error in A's pointer. Only the first dot goes where D points.
void Blitter::step_line() {
  const bool negative = (control1_ & bltcon1::Sign) != 0;
  const bool shallow = (control1_ & bltcon1::SometimesVertical) != 0;
  const bool always_back = (control1_ & bltcon1::AlwaysBackwards) != 0;
  const bool sometimes_back = (control1_ & bltcon1::SometimesBackwards) != 0;
  if (shallow || !negative) step_across(shallow ? always_back : sometimes_back);
  if (!shallow || !negative) step_down(shallow ? sometimes_back : always_back);
  if ((bltcon0::channels(control0_) & bltcon0::UseA) != 0)
    pointers_[A] += modulos_[negative ? B : A];
  control1_ &= ~bltcon1::Sign;
  if (static_cast<std::int16_t>(pointers_[A]) < 0) control1_ |= bltcon1::Sign;
  pointers_[D] = pointers_[C];
}

void Blitter::step_across(bool backwards) {
  const unsigned edge = backwards ? 0 : 15;
  if (control0_ >> shift_position == edge) pointers_[C] += backwards ? -2 : 2;
  control0_ += backwards ? -one_shift : one_shift;
}

void Blitter::step_down(bool backwards) {
  pointers_[C] += backwards ? -modulos_[C] : modulos_[C];
  row_has_dot_ = false;
}

void Blitter::transfer(StateArchive& archive) {
  archive(pointers_, modulos_, data_, control0_, control1_, first_mask_, last_mask_, previous_a_,
          previous_b_, shifted_b_, width_, column_, rows_left_, turns_, turn_count_, turn_, phase_,
          enabled_, has_priority_, zero_, has_result_, fill_carry_, row_has_dot_, started_, event_,
          digest_);
  archive.require_within(0, 1024, width_, column_, rows_left_);
  for (const std::int32_t modulo : modulos_) archive.require_within(INT16_MIN, INT16_MAX, modulo);
  archive.require(started_ <= StateArchive::longest_run && turn_count_ <= turns_.size());
  if (archive.is_restoring()) runner_ = run_turns;
  decode_controls();
}

}  // namespace latchtrace::a500
