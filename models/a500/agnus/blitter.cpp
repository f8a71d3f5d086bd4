#include "models/a500/agnus/blitter.hpp"

#include "models/a500/video.hpp"

namespace latchtrace::a500 {
namespace {

namespace bltcon0 {
enum : std::uint16_t { UseD = 0x0100, UseC = 0x0200, UseB = 0x0400, UseA = 0x0800 };
}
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
// each product of A, B and C that it has.
constexpr auto xor_forms = [] {
  std::array<std::array<std::uint16_t, 8>, 256> forms{};
  for (unsigned table = 0; table < forms.size(); ++table) {
    unsigned products = table;
    products ^= (products & 0x55U) << 1U;
    products ^= (products & 0x33U) << 2U;
    products ^= (products & 0x0fU) << 4U;
    for (unsigned i = 0; i < 8; ++i) forms[table][i] = ((products >> i) & 1U) * 0xffff;
  }
  return forms;
}();

constexpr std::uint32_t pair_of(std::uint16_t high, std::uint16_t low) {
  return (std::uint32_t{high} << 16U) | low;
}

}  // namespace

void Blitter::write(Register target, std::uint16_t value, Slot now) {
  if (target >= reg::BLTCPTH && target <= reg::BLTDPTL) {
    write_pointer(pointers_[(target - reg::BLTCPTH) / 4], target, value);
  } else if (target >= reg::BLTCMOD && target <= reg::BLTDMOD) {
    modulos_[(target - reg::BLTCMOD) / 2] = modulo_of(value);
  }
  switch (target) {
    case reg::BLTCON0:
      control0_ = value;
      break;
    case reg::BLTCON1:
      control1_ = value;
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
  turns_ = {};
  turn_count_ = start_up_turns;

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

[[gnu::noinline]] void Blitter::plan_turns() {
  const auto uses = [&](std::uint16_t channel) { return (control0_ & channel) != 0; };
  const auto add = [&](Turn turn) { turns_[turn_count_++] = turn; };
  turns_ = {};
  turn_count_ = 0;
  if ((control1_ & bltcon1::Line) != 0) {
    add(Turn::Pause);
    if (uses(bltcon0::UseB)) add(Turn::ReadTexture);
    add(uses(bltcon0::UseC) ? Turn::ReadLine : Turn::Pause);
    add(Turn::Pause);
    if (uses(bltcon0::UseB)) add(Turn::HoldBus);
    add(Turn::WriteLine);
    return;
  }
  add(uses(bltcon0::UseA) ? Turn::ReadA : Turn::Pause);
  if (uses(bltcon0::UseB)) add(Turn::ReadB);
  if (uses(bltcon0::UseC)) add(Turn::ReadC);
  if (uses(bltcon0::UseD)) add(Turn::WriteD);
  const bool fills = (control1_ & bltcon1::Fill) != 0;
  if (!uses(bltcon0::UseC) && (fills || !uses(bltcon0::UseD))) add(Turn::Pause);
}

[[gnu::flatten]] bool Blitter::run(Slot& slot, Slot end, Slot cpu_wish) {
  const Slot gives_way = has_priority_ ? never : cpu_wish + cpu_patience;
  const Owner* owner = &bus_.slots.owners[bus_.slots.column(slot)];
  for (Slot now = slot; now < end; ++now) {
    if (*owner++ != Owner::Free) continue;
    const bool used = now < gives_way && take_turn(now, end);
    if (!used && now >= cpu_wish) {
      slot = now;
      return true;
    }
  }
  slot = end;
  return false;
}

// Returns whether it used the bus. Having posted a signal, it moves `end` up to the next slot.
bool Blitter::take_turn(Slot slot, Slot& end) {
  const Turn turn = turns_[turn_++ % turns_.size()];
  const bool used = perform(turn, slot);
  if (turn_ == turn_count_) {
    end_round(turn, slot);
    if (!is_moving()) end = slot + 1;
  }
  return used;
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

void Blitter::end_round(Turn last, Slot slot) {
  turn_ = 0;
  if (phase_ == Phase::Working) [[likely]] {
    if (last != Turn::WriteLine) combine_area();
    if (++column_ >= width_) end_row(slot);
  } else if (phase_ == Phase::Starting) {
    phase_ = Phase::Working;
    plan_turns();
  } else {
    finish(slot);
  }
}

void Blitter::end_row(Slot slot) {
  column_ = 0;
  fill_carry_ = (control1_ & bltcon1::FillCarry) != 0;
  if (--rows_left_ > 0) return;
  phase_ = Phase::Flushing;
  turns_ = {Turn::WriteD};
  turn_count_ = 1;
  post_end(slot);
}

[[gnu::noinline]] void Blitter::post_end(Slot slot) {
  agenda_.post(slot + drain_delay, Agenda::Kind::BlitterDrain);
  agenda_.interrupt(slot + drain_delay + 1, interrupt::Blitter);
}

void Blitter::drain() {
  if (phase_ == Phase::Flushing) phase_ = Phase::Draining;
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
  const std::int32_t step = 2 + (ends_row ? modulos_[channel] : 0);
  pointers_[channel] += (control1_ & bltcon1::Descending) != 0 ? -step : step;
}

// B is shifted as it arrives, from memory or from the CPU; A each time that it is used.
void Blitter::load_b(std::uint16_t value) {
  shifted_b_ = shift(previous_b_, value, control1_ >> shift_position);
  data_[B] = previous_b_ = value;
}

void Blitter::combine_area() {
  std::uint16_t a = data_[A];
  if (column_ == 0) a &= first_mask_;
  if (column_ == width_ - 1) a &= last_mask_;
  const std::uint16_t shifted_a = shift(previous_a_, a, control0_ >> shift_position);
  previous_a_ = a;
  std::uint16_t result = minterm(shifted_a, shifted_b_, data_[C]);
  if ((control1_ & bltcon1::Fill) != 0) result = fill(result);
  zero_ = zero_ && result == 0;
  data_[D] = result;
  has_result_ = (control0_ & bltcon0::UseD) != 0;
}

std::uint16_t Blitter::shift(std::uint16_t previous, std::uint16_t next, unsigned by) const {
  if ((control1_ & bltcon1::Descending) != 0) return pair_of(next, previous) >> (16 - by);
  return pair_of(previous, next) >> by;
}

// The low byte of BLTCON0 is a truth table, indexed by A, B and C.
std::uint16_t Blitter::minterm(std::uint16_t a, std::uint16_t b, std::uint16_t c) const {
  const auto& [none, of_c, of_b, of_bc, of_a, of_ac, of_ab, of_abc] = xor_forms[control0_ & 0xffU];
  return none ^ (c & of_c) ^ (b & (of_b ^ (c & of_bc))) ^
         (a & (of_a ^ (c & of_ac) ^ (b & (of_ab ^ (c & of_abc)))));
}

// Each set bit toggles the fill for itself and the bits to its left.
std::uint16_t Blitter::fill(std::uint16_t word) {
  std::uint16_t inside = word;
  for (const unsigned distance : {1U, 2U, 4U, 8U}) inside ^= inside << distance;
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
  const bool has_bus = (control0_ & bltcon0::UseC) != 0;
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
  if ((control0_ & bltcon0::UseA) != 0) pointers_[A] += modulos_[negative ? B : A];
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
}

}  // namespace latchtrace::a500
