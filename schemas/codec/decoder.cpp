#include "schemas/codec/decoder.hpp"

#include <cstring>
#include <optional>

#include "schemas/codec/frame_transfer.hpp"
#include "schemas/codec/predictor.hpp"

namespace latchtrace::codec {

namespace {

template <Cpu cpu>
class DecoderFor;

// The decoder's side of run_formulas(). It lives in a local, so that its counter can stay in a
// register.
template <Cpu cpu>
struct Reading {
  DecoderFor<cpu>& decoder;
  std::uint64_t value_run;
  Step* step;
  Access* accesses;

  std::uint32_t settle(const Formula& formula, std::uint32_t* values, std::uint32_t value) {
    if (value_run-- == 0) [[unlikely]]
      std::tie(value, value_run) = decoder.read_miss(formula, value);
    return values[formula.target] = value;
  }
  std::uint8_t literal(const std::uint32_t& /*value*/, unsigned /*shift*/) {
    return decoder.read_literal();
  }
  [[nodiscard]] Access access(std::size_t index) const { return accesses[index]; }
  Access finish(std::size_t index, Address address, std::uint64_t value) {
    return accesses[index] =
               Access(accesses[index].bits() | address | value << Access::value_shift);
  }
  void wrote(Access /*access*/) {}
  void set_code(std::uint32_t code) { step->code = code; }
};

template <Cpu cpu>
class DecoderFor final : public Decoder, Predictor<cpu, Reading<cpu>> {
  using Base = Predictor<cpu, Reading<cpu>>;
  using Base::book_, Base::memory_, Base::site_, Base::slots, Base::waits_;

 public:
  explicit DecoderFor(const Machine& machine) : Base(machine) {}

  void begin_chunk(ByteView columns) override {
    columns_.emplace(columns);
    this->forget();
    previous_ = {.registers = std::vector<std::uint32_t>(slots.registers())};
    turn_run_ = columns_->run(Column::TurnRuns);
    value_run_ = columns_->run(Column::ValueRuns);
    wait_run_ = columns_->run(Column::WaitRuns);
  }

  std::size_t decode(Frame& frame) override {
    if (book_.size() > max_recipes) this->forget();
    FrameOutline outline;
    transfer_outline(*columns_, previous_, outline);
    transfer_tables(*columns_, frame);
    frame.timing = outline.timing;
    frame.end_offset = outline.end_offset;
    this->begin_frame(frame);

    // The slots of a step reach past its rows, and its accesses are copied in whole blocks.
    const std::size_t row_words = (outline.steps + std::size_t{1}) * slots.registers();
    frame.register_count = slots.registers();
    frame.steps.resize(outline.steps);
    frame.registers.resize(row_words + max_slots);
    frame.accesses.resize(Frame::max_accesses + Step::max_accesses + Shape::block);
    for (std::size_t i = 0; i < slots.registers(); ++i) {
      frame.registers[i] = outline.registers[i] & slots.register_mask();
    }
    const std::size_t others = decode_steps(frame, outline.first_offset);
    frame.registers.resize(row_words);
    std::ranges::copy(frame.before(outline.steps), outline.registers.begin());
    previous_ = std::move(outline);
    return frame.steps.size() - others;
  }

  // Gives the true value, and the run of right predictions after it.
  [[gnu::noinline]] std::pair<std::uint32_t, std::uint64_t> read_miss(const Formula& formula,
                                                                      std::uint32_t predicted) {
    std::uint32_t value = 0;
    Base::transfer_value(*columns_, formula, predicted, value);
    if (slots.is_access(formula.target)) {
      value &= slots.is_value(formula.target) ? formula.mask : slots.address_mask();
    }
    return {value, columns_->run(Column::ValueRuns)};
  }

  [[gnu::noinline]] std::uint8_t read_literal() {
    std::uint8_t byte = 0;
    columns_->byte(Column::Literals, byte);
    return byte;
  }

 private:
  // Gives the number of steps that are not instructions.
  std::size_t decode_steps(Frame& frame, std::uint32_t offset) {
    Reading<cpu> side{*this, value_run_, frame.steps.data(), frame.accesses.data()};
    std::uint32_t* values = frame.registers.data();
    std::uint32_t first_access = 0;
    std::size_t others = 0;
    for (const Step* end = side.step + frame.steps.size(); side.step != end; ++side.step) {
      Shape* shape = site_->expected_shape(values);
      if (turn_run_-- == 0) [[unlikely]] {
        shape = read_turn(values);
        others += shape->step.kind != StepKind::Instruction ? 1 : 0;
      }
      if (shape == nullptr || first_access > Frame::max_accesses) malformed("a step is missing");
      const std::uint32_t count = shape->step.access_count;
      claim_ahead<slots.registers()>(side.step, side.accesses, values);
      *side.step = shape->step;
      side.step->offset = offset;
      side.step->first_access = first_access;
      std::memcpy(side.accesses, shape->accesses.data(), Shape::block * sizeof(Access));
      for (std::size_t i = Shape::block; i < count; i += Shape::block) {
        std::memcpy(side.accesses + i, &shape->accesses[i], Shape::block * sizeof(Access));
      }
      std::uint32_t length = shape->length;
      if (wait_run_-- == 0) [[unlikely]] {
        length += read_delays(*shape, *side.step, side.accesses);
      } else if (!waits_.is_quiet(*shape, offset)) {
        length += predict_delays(*shape, *side.step, side.accesses);
      }
      std::memcpy(values + slots.registers(), values, slots.registers() * sizeof *values);
      values[slots.zero()] = 0;
      this->run_formulas(side, *shape, values, offset);

      offset += length;
      values += slots.registers();
      side.accesses += count;
      first_access += count;
    }
    value_run_ = side.value_run;
    frame.accesses.resize(first_access);
    return others;
  }

  [[gnu::noinline]] Shape* read_turn(const std::uint32_t* registers) {
    unsigned parts = 0;
    columns_->byte(Column::Turns, parts);
    if ((parts & OtherPc) != 0) {
      Address pc = 0;
      columns_->near(Column::Turns, pc, site_->pc);
      site_ = &book_.site_at(pc & slots.pc_mask());
    }
    Site& site = *site_;
    Shape* const was_expected = site.expected_shape(registers);
    Shape* shape = was_expected;
    if ((parts & NewSelector) != 0) Base::transfer_selector(*columns_, site.selector);
    if ((parts & OtherShape) != 0) {
      std::size_t index = 0;
      columns_->number(Column::Turns, index);
      if (index == site.shapes.size() && (parts & NewRecipe) != 0) book_.add_shape(site);
      shape = index < site.shapes.size() ? site.shapes[index] : nullptr;
    }
    if (shape == nullptr) malformed("a turn names no shape");
    if ((parts & NewRecipe) != 0) {
      const bool is_new = shape->accesses.empty();
      recipe_.pc = site.pc;
      transfer_recipe(*columns_, memory_, slots, recipe_);
      if (!is_new && recipe_.kind != shape->step.kind) malformed("a shape changes its kind");
      book_.prepare(*shape, recipe_);
    }
    Base::expect_again(site, *shape, was_expected, (parts & NewSelector) != 0, registers);
    turn_run_ = columns_->run(Column::TurnRuns);
    return shape;
  }

  static void put_off(Access& access, std::uint64_t clocks) {
    const std::uint64_t moved = access.bits() + (clocks << Access::offset_shift);
    access = Access((access.bits() & ~offset_bits) | (moved & offset_bits));
  }

  // These two move the accesses to their true times, and give the clocks that the step gained.
  [[gnu::noinline]] std::uint32_t predict_delays(const Shape& shape, Step& step, Access* accesses) {
    std::uint32_t total = 0;
    step.stall = waits_.predict(shape, step.offset, [&](std::size_t i, std::uint32_t wait) {
      put_off(accesses[i], total += wait);
    });
    return total;
  }

  [[gnu::noinline]] std::uint32_t read_delays(const Shape& shape, Step& step, Access* accesses) {
    Delays delays;
    Base::transfer_delays(*columns_, step.access_count, delays);
    waits_.learn(shape, step.offset, delays, waits_.progress());
    wait_run_ = columns_->run(Column::WaitRuns);
    step.stall = delays.stall;
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < step.access_count; ++i) {
      put_off(accesses[i], total += delays.before_access[i]);
    }
    return total + delays.tail;
  }

  std::optional<ColumnReader> columns_;
  FrameOutline previous_;
  Recipe recipe_;
  std::uint64_t turn_run_ = 0;
  std::uint64_t value_run_ = 0;
  std::uint64_t wait_run_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> Decoder::create(const Machine& machine) {
  if (machine.cpu.id == Cpu::M68000) return std::make_unique<DecoderFor<Cpu::M68000>>(machine);
  return std::make_unique<DecoderFor<Cpu::Mos6510>>(machine);
}

}  // namespace latchtrace::codec
