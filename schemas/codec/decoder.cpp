#include "schemas/codec/decoder.hpp"

#include <cstring>
#include <optional>

#include "schemas/codec/frame_transfer.hpp"
#include "schemas/codec/predictor.hpp"
#include "schemas/repeats.hpp"

namespace latchtrace::codec {

namespace {

// The decoder's side of each prediction.
template <Cpu cpu>
struct DecoderSide : Evaluator<cpu, DecoderSide<cpu>> {
  static constexpr Slots slots{cpu};

  DecoderSide(const Machine& machine, std::optional<ColumnReader>& source)
      : Evaluator<cpu, DecoderSide>(machine), columns(source) {}

  bool count(unsigned predictions) {
    if (value_run < predictions) return false;
    value_run -= predictions;
    return true;
  }
  void uncount(unsigned predictions) { value_run += predictions; }
  static bool accept(const Formula& formula, std::uint32_t* values, std::uint32_t value) {
    values[formula.target] = value;
    return true;
  }
  std::uint32_t settle(const Formula& formula, std::uint32_t* values, std::uint32_t value) {
    return values[formula.target] = count(1) ? value : read_miss(formula, value);
  }
  std::uint8_t literal(const std::uint32_t& /*value*/, unsigned /*shift*/) {
    std::uint8_t byte = 0;
    columns->byte(Column::Literals, byte);
    return byte;
  }
  [[nodiscard]] Access access(std::size_t index) const { return accesses[index]; }
  Access finish(std::size_t index, Address address, std::uint64_t value) {
    return accesses[index] =
               Access(accesses[index].bits() | address | value << Access::value_shift);
  }
  static void wrote(Address /*address*/, unsigned /*size*/) {}
  void set_code(std::uint32_t code) { step->code = code; }

  [[gnu::noinline]] std::uint32_t read_miss(const Formula& formula, std::uint32_t predicted) {
    std::uint32_t value = 0;
    transfer_value(*columns, slots, formula, predicted, value);
    value_run = columns->run(Column::ValueRuns);
    if (!slots.is_access(formula.target)) return value;
    return value & (slots.is_value(formula.target) ? formula.mask : slots.address_mask());
  }

  std::optional<ColumnReader>& columns;
  std::uint64_t value_run = 0;
  Step* step = nullptr;
  Access* accesses = nullptr;  // the step's
};

template <Cpu cpu>
class DecoderFor final : public Decoder, Predictor<cpu, DecoderSide<cpu>> {
  using Base = Predictor<cpu, DecoderSide<cpu>>;
  using Base::book_, Base::patterns_, Base::side_, Base::site_, Base::slots, Base::waits_;

 public:
  explicit DecoderFor(const Machine& machine) : Base(machine, columns_) {}

  void begin_chunk(ByteView columns) override {
    columns_.emplace(columns);
    this->forget();
    previous_ = {.registers = std::vector<std::uint32_t>(slots.registers())};
    turn_run_ = columns_->run(Column::TurnRuns);
    side_.value_run = columns_->run(Column::ValueRuns);
    wait_run_ = columns_->run(Column::WaitRuns);
  }

  std::size_t decode(Frame& frame) override {
    if (book_.size() > max_recipes) this->forget();
    FrameOutline outline;
    transfer_outline(*columns_, previous_, outline);
    transfer_tables(*columns_, frame);
    frame.repeats.clear();
    frame.turn_waits.clear();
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
    others_ = 0;
    decode_steps(frame, outline.first_offset);
    frame.registers.resize(row_words);
    std::ranges::copy(frame.before(outline.steps), outline.registers.begin());
    previous_ = std::move(outline);
    return frame.steps.size() - others_;
  }

 private:
  // Where the next step goes, and what is expected of it.
  struct Cursor {
    Step* step;
    std::uint32_t* values;
    ShapeSite* site;
    std::uint32_t offset;
  };

  [[gnu::noinline]] void decode_steps(Frame& frame, std::uint32_t offset) {
    Cursor at{frame.steps.data(), frame.registers.data(), site_, offset};
    side_.accesses = frame.accesses.data();
    first_access_ = 0;
    for (const Step* const end = frame.steps.end(); at.step != end;) {
      if (first_access_ > Frame::max_accesses) malformed("a frame has too many accesses");
      if (turn_run_-- != 0) [[likely]] {
        decode_step(at, at.site->expected_shape(at.values), wait_run_-- == 0);
      } else {
        at = decode_turn(frame, at);
      }
    }
    site_ = at.site;
    frame.accesses.resize(first_access_);
  }

  [[gnu::always_inline]] void decode_step(Cursor& at, Shape* shape, bool has_delays) {
    if (shape == nullptr) malformed("a step is missing");
    Access* const accesses = side_.accesses;
    claim_ahead<slots.registers()>(at.step, accesses, at.values);
    *at.step = shape->step;
    at.step->offset = at.offset;
    at.step->first_access = first_access_;
    copy_accesses(*shape, accesses);
    side_.step = at.step;
    if (has_delays) {
      at.offset += read_delays(*shape, *at.step, accesses);
    } else if (!waits_.is_quiet(*shape, at.offset)) {
      at.offset += predict_delays(*shape, *at.step, accesses);
    }
    at.offset += shape->length;
    std::memcpy(at.values + slots.registers(), at.values, slots.registers() * sizeof *at.values);
    at.values[slots.zero()] = 0;
    at.site = &this->run_formulas(*shape, at.values);
    side_.accesses += shape->step.access_count;
    first_access_ += shape->step.access_count;
    at.values += slots.registers();
    ++at.step;
  }

  [[gnu::always_inline]] static void copy_accesses(const Shape& shape, Access* to) {
    const Access* const from = shape.accesses.data();
    std::memcpy(to, from, Shape::block * sizeof(Access));
    if (shape.step.access_count <= Shape::block) [[likely]]
      return;
    for (std::size_t i = Shape::block; i < shape.accesses.size(); i += Shape::block) {
      std::memcpy(to + i, from + i, Shape::block * sizeof(Access));
    }
  }

  [[gnu::noinline]] Cursor decode_turn(Frame& frame, Cursor at) {
    unsigned parts = 0;
    columns_->byte(Column::Turns, parts);
    if (parts == Repeats) {
      read_repeat(frame, at);
    } else {
      decode_step(at, read_turn(parts, *at.site, at.values), wait_run_-- == 0);
    }
    turn_run_ = columns_->run(Column::TurnRuns);
    return at;
  }

  void read_repeat(Frame& frame, Cursor& at) {
    auto [repeat, waits] = patterns_.read(*columns_);
    repeat.position = at.step - frame.steps.data();
    repeat.offset = at.offset;
    if (!can_follow(frame, repeat, waits)) malformed("a repeat does not fit the steps before it");
    turn_.begin(frame, repeat, waits);
    const std::size_t steps = std::size_t{repeat.turns} * repeat.step_count;
    const std::size_t accesses = std::size_t{repeat.turns} * turn_.access_count();
    if (steps > frame.steps.size() - repeat.position ||
        accesses > Frame::max_accesses - first_access_) {
      malformed("a repeat is longer than its frame");
    }
    at.offset = turn_.write_all(frame, repeat.position, first_access_);
    at.step += steps;
    at.values += steps * slots.registers();
    side_.accesses += accesses;
    first_access_ += accesses;
  }

  Shape* read_turn(unsigned parts, ShapeSite& expected, const std::uint32_t* registers) {
    Address pc = expected.pc;
    if ((parts & OtherPc) != 0) columns_->near(Column::Turns, pc, expected.pc);
    ShapeSite& site = (parts & SharedSite) != 0 ? read_shared_site(pc & slots.pc_mask())
                                                : book_.site_at(pc & slots.pc_mask());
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
      const StepKind kind = shape->step.kind;
      recipe_.pc = site.pc;
      this->transfer_shape(*columns_, *shape, recipe_);
      if (!is_new && recipe_.kind != kind) malformed("a shape changes its kind");
    }
    shape->step.pc = site.pc;
    Base::expect_again(site, *shape, was_expected, (parts & NewSelector) != 0, registers);
    others_ += shape->step.kind != StepKind::Instruction ? 1 : 0;
    return shape;
  }

  ShapeSite& read_shared_site(Address pc) {
    std::uint32_t opcode = 0;
    columns_->number(Column::Turns, opcode);
    if (opcode > low_bits(slots.bus_bits())) malformed("a turn names no opcode");
    return book_.shared_site(opcode, pc);
  }

  // These two move the accesses to their true times, and give the clocks that the step gained.
  [[gnu::noinline]] std::uint32_t predict_delays(const Shape& shape, Step& step, Access* accesses) {
    return waits_.predict(shape, step, accesses);
  }

  [[gnu::noinline]] std::uint32_t read_delays(const Shape& shape, Step& step, Access* accesses) {
    Delays delays;
    Base::transfer_delays(*columns_, step.access_count, delays);
    waits_.learn(shape, step.offset, delays, waits_.blit_position());
    wait_run_ = columns_->run(Column::WaitRuns);
    step.stall = delays.stall;
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < step.access_count; ++i) {
      accesses[i] = put_off(accesses[i], total += delays.before_access[i]);
    }
    return total + delays.tail;
  }

  std::optional<ColumnReader> columns_;
  FrameOutline previous_;
  Recipe recipe_;
  RepeatedTurn turn_;
  std::uint64_t turn_run_ = 0;
  std::uint64_t wait_run_ = 0;
  // In this frame.
  std::uint32_t first_access_ = 0;
  std::size_t others_ = 0;  // steps that are not instructions
};

}  // namespace

std::unique_ptr<Decoder> Decoder::create(const Machine& machine) {
  return with_cpu(machine.cpu.id, [&](auto cpu) -> std::unique_ptr<Decoder> {
    return std::make_unique<DecoderFor<cpu.value>>(machine);
  });
}

}  // namespace latchtrace::codec
