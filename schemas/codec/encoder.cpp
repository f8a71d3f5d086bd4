#include "schemas/codec/encoder.hpp"

#include <cstring>
#include <utility>

#include "schemas/codec/activity.hpp"
#include "schemas/codec/frame_transfer.hpp"
#include "schemas/codec/learner.hpp"
#include "schemas/codec/predictor.hpp"
#include "schemas/error.hpp"

namespace latchtrace::codec {

namespace {

template <Cpu cpu>
class EncoderFor;

// The encoder's side of run_formulas(): the slots already hold the truth.
template <Cpu cpu>
struct Writing {
  EncoderFor<cpu>& encoder;
  ActivityWriter& activity;
  std::uint64_t value_run;
  const Access* accesses = nullptr;

  std::uint32_t settle(const Formula& formula, const std::uint32_t* values,
                       std::uint32_t predicted) {
    if (values[formula.target] == predicted) [[likely]] {
      ++value_run;
    } else {
      encoder.write_miss(formula, predicted, std::exchange(value_run, 0));
    }
    return values[formula.target];
  }
  std::uint8_t literal(std::uint32_t value, unsigned shift) {
    return encoder.write_literal(value >> shift);
  }
  [[nodiscard]] Access access(std::size_t index) const { return accesses[index]; }
  Access finish(std::size_t index, Address /*address*/, std::uint64_t /*value*/) {
    return accesses[index];
  }
  void wrote(Access access) {
    activity.add_write(access.address());
    if (Slots{cpu}.is_wide()) activity.add_write(access.range().last);
  }
  void set_code(std::uint32_t /*code*/) {}
};

template <Cpu cpu>
class EncoderFor final : public Encoder, Predictor<cpu, Writing<cpu>> {
  using Base = Predictor<cpu, Writing<cpu>>;
  using Base::book_, Base::memory_, Base::site_, Base::slots, Base::waits_;

 public:
  explicit EncoderFor(const Machine& machine)
      : Base(machine), learner_(machine), activity_(slots.address_mask()) {
    begin_chunk();
  }

  void encode(const Frame& frame, Address next_pc) override {
    if (book_.size() > max_recipes) forget_shapes();
    FrameOutline outline{.timing = frame.timing,
                         .end_offset = frame.end_offset,
                         .steps = static_cast<std::uint32_t>(frame.steps.size()),
                         .first_offset = frame.steps.empty() ? 0 : frame.steps.front().offset};
    outline.registers.assign(frame.before(0).begin(), frame.before(0).end());
    for (const std::uint32_t value : outline.registers) check_fits(value, slots.register_mask());
    transfer_outline(columns_, previous_, outline);
    transfer_tables(columns_, frame);
    activity_.add_chip_writes(frame);

    this->begin_frame(frame);
    encode_steps(frame, next_pc & slots.pc_mask());
    std::ranges::copy(frame.before(frame.steps.size()), outline.registers.begin());
    previous_ = std::move(outline);
  }

  EncodedChunk finish_chunk() override {
    begin_chunk();
    return {columns_.take_parts(), activity_.take_parts()};
  }

  [[gnu::noinline]] void write_miss(const Formula& formula, std::uint32_t predicted,
                                    std::uint64_t run) {
    columns_.number(Column::ValueRuns, run);
    missed_.push_back(formula.target);
    std::uint32_t value = values_[formula.target];
    Base::transfer_value(columns_, formula, predicted, value);
  }

  [[gnu::noinline]] std::uint8_t write_literal(std::uint8_t byte) {
    columns_.byte(Column::Literals, byte);
    return byte;
  }

 private:
  // The bits of a step that its shape fixes.
  struct Guard {
    std::uint64_t executions = 0;
    std::uint64_t next_sample = 0;  // at this many executions
    std::uint32_t code = 0;
    std::uint32_t code_mask = 0;
    std::uint8_t stride = 0;
    bool is_outdated = false;  // the lore has a better recipe
    std::span<std::uint64_t> accesses;
    std::array<std::uint32_t, slots.registers()> registers{};
    Lore* lore = nullptr;
    std::uint64_t earlier_executions = 0;  // of the lore, before this shape was made
  };

  static void check_fits(std::uint32_t value, std::uint32_t mask) {
    if (value > mask) fail("cannot store ${:x} where the CPU has at most ${:x}", value, mask);
  }

  void begin_chunk() {
    forget_shapes();
    previous_ = {.registers = std::vector<std::uint32_t>(slots.registers())};
    turn_run_ = value_run_ = wait_run_ = 0;
  }

  void forget_shapes() {
    for (const Guard& guard : guards_) {
      guard.lore->executions = guard.earlier_executions + guard.executions;
      const Recipe& recipe = guard.lore->recipe;
      if (recipe.kind == StepKind::Instruction)
        activity_.add_executions(recipe.pc, guard.executions);
    }
    guards_.clear();
    this->forget();
    if (learner_.size() > max_recipes) learner_.clear();
  }

  void encode_steps(const Frame& frame, Address last_next_pc) {
    Writing<cpu> side{*this, activity_, value_run_};
    const std::uint32_t* rows = frame.registers.data();
    const Step* const end = frame.steps.data() + frame.steps.size();
    for (const Step* step = frame.steps.data(); step != end; ++step, rows += slots.registers()) {
      const bool is_last = step + 1 == end;
      const Address next_pc = is_last ? last_next_pc : step[1].pc;
      const Observation seen{*step, frame.accesses_of(*step), values_.data(), frame.timing,
                             (is_last ? frame.end_offset : step[1].offset) - step->offset};
      std::memcpy(values_.data(), rows, 2 * slots.registers() * sizeof *rows);
      values_[slots.code()] = step->code;
      values_[slots.next_pc()] = next_pc;

      Shape* shape = site_->expected_shape(rows);
      std::uint64_t differences =
          shape != nullptr ? compare(*shape, seen, rows) : ~std::uint64_t{0};
      if ((differences & ~offset_bits) != 0) [[unlikely]] {
        shape = &write_turn(seen);
        differences = compare(*shape, seen, rows);
      } else {
        ++turn_run_;
      }
      const bool on_time = differences == 0 && seen.length == shape->length && step->stall == 0;
      if (on_time && waits_.is_quiet(*shape, step->offset)) {
        ++wait_run_;
      } else {
        write_timing(*shape, seen);
      }
      side.accesses = seen.accesses.data();
      this->run_formulas(side, *shape, values_.data(), step->offset);

      Guard& guard = guards_[shape->number];
      if (++guard.executions >= guard.next_sample || !missed_.empty() || site_->pc != next_pc)
          [[unlikely]] {
        learn(guard, seen);
      }
    }
    value_run_ = side.value_run;
  }

  // Between two rows of registers, under a row of masks, folded into one word.
  static std::uint64_t changed_bits(const std::uint32_t* rows, const std::uint32_t* masks) {
    constexpr std::size_t count = slots.registers();
    const auto pair_at = [](const std::uint32_t* words) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, words, sizeof pair);
      return pair;
    };
    std::uint64_t changed = 0;
#pragma GCC unroll 9
    for (std::size_t i = 0; i < count; i += 2) {
      const std::size_t at = std::min(i, count - 2);
      changed |= (pair_at(rows + at) ^ pair_at(rows + count + at)) & pair_at(masks + at);
    }
    return changed;
  }

  // Gives the bits, laid out as an access's, in which the step is not what the shape fixes. If the
  // count of accesses is right, it also puts them in their slots.
  [[gnu::always_inline]] std::uint64_t compare(const Shape& shape, const Observation& seen,
                                               const std::uint32_t* rows) {
    const Guard& guard = guards_[shape.number];
    const Step& step = seen.step;
    if (step.access_count != shape.step.access_count || step.kind != shape.step.kind ||
        step.pc != shape.step.pc || guard.is_outdated) {
      return type_bits;
    }
    std::uint64_t others = ((step.code ^ guard.code) & guard.code_mask) |
                           (stride_of(step.pc, values_[slots.next_pc()]) ^ guard.stride);
    others |= changed_bits(rows, guard.registers.data());
    std::uint64_t differences = others != 0 ? type_bits : 0;
    for (std::size_t i = 0; i < seen.accesses.size(); ++i) {
      differences |= (seen.accesses[i].bits() ^ shape.accesses[i].bits()) & guard.accesses[i];
      fill_slots(i, seen.accesses[i]);
    }
    return differences;
  }

  void fill_slots(std::size_t index, Access access) {
    std::uint32_t* const pair = &values_[slots.address(0) + 2 * index];
    pair[0] = access.address();
    pair[1] = access.value();
  }

  // Every prediction is in range, so a number that is not always comes by here.
  void check_ranges(const Observation& seen) const {
    check_fits(seen.step.pc, slots.pc_mask());
    for (unsigned i = 0; i < slots.registers(); ++i)
      check_fits(values_[slots.after(i)], slots.register_mask());
    for (const Access access : seen.accesses) {
      check_fits(access.address(), slots.address_mask());
      check_fits(access.value(), access.is_word() ? 0xffff : 0xff);
    }
  }

  [[gnu::noinline]] Shape& write_turn(const Observation& seen) {
    if (seen.accesses.size() > Step::max_accesses) {
      fail("cannot store a step with more than {} bus accesses", Step::max_accesses);
    }
    for (std::size_t i = 0; i < seen.accesses.size(); ++i) fill_slots(i, seen.accesses[i]);
    check_ranges(seen);
    const Address expected_pc = site_->pc;
    Site& site = book_.site_at(seen.step.pc);
    SiteLore& site_lore = learner_.site_at(site.pc);
    Lore& lore = learner_.lore_for(site_lore, seen);
    const auto known = std::ranges::find(
        site.shapes, &lore, [&](const Shape* shape) { return guards_[shape->number].lore; });
    const std::size_t index = known - site.shapes.begin();
    const bool is_new = known == site.shapes.end();
    Shape& shape = is_new ? book_.add_shape(site) : **known;
    Shape* const was_expected = site.expected_shape(seen.values);
    if (&shape != was_expected) learner_.missed_shape(site_lore, lore, seen);

    const bool new_selector =
        site.selector != site_lore.selector && seen.step.kind == StepKind::Instruction;
    const bool new_recipe = is_new || lore.revised;
    columns_.number(Column::TurnRuns, std::exchange(turn_run_, 0));
    columns_.byte(Column::Turns,
                  (site.pc != expected_pc ? OtherPc : 0) | (new_selector ? NewSelector : 0) |
                      (&shape != was_expected ? OtherShape : 0) | (new_recipe ? NewRecipe : 0));
    if (site.pc != expected_pc) columns_.near(Column::Turns, site.pc, expected_pc);
    if (new_selector) Base::transfer_selector(columns_, site.selector = site_lore.selector);
    if (&shape != was_expected) columns_.number(Column::Turns, index);
    if (new_recipe) write_recipe(shape, lore);
    Base::expect_again(site, shape, was_expected, new_selector, seen.values);
    return shape;
  }

  void write_recipe(Shape& shape, Lore& lore) {
    const Recipe& recipe = lore.recipe;
    transfer_recipe(columns_, memory_, slots, lore.recipe);
    book_.prepare(shape, recipe);
    lore.revised = false;

    if (shape.number == guards_.size()) guards_.emplace_back();
    Guard& guard = guards_[shape.number];
    if (guard.lore == nullptr) guard = {.lore = &lore, .earlier_executions = lore.executions};
    guard.next_sample =
        std::bit_ceil(std::max<std::uint64_t>(lore.executions + 1, 2)) - guard.earlier_executions;
    guard.code = recipe.code;
    guard.code_mask = ~0U << (32 - slots.bus_bits());
    guard.stride = stride_of(recipe.pc, values_[slots.next_pc()]);
    guard.is_outdated = false;
    std::array<std::uint64_t, Step::max_accesses> masks;
    std::fill_n(masks.begin(), recipe.accesses.size(), type_bits | offset_bits);
    guard.accesses = book_.template keep<std::uint64_t>({masks.data(), recipe.accesses.size()});
    guard.registers = {};
    for (const Formula& formula : recipe.formulas) {
      if (!is_fixed(slots, formula)) continue;
      const Slot slot = formula.target;
      if (slot == slots.code()) guard.code_mask = ~0U;
      if (slots.is_register(slot)) guard.registers[formula.old] = ~0U;
      if (slots.is_access(slot)) {
        guard.accesses[slots.access_of(slot)] |= slots.is_value(slot) ? value_bits : address_bits;
      }
    }
  }

  [[gnu::noinline]] void write_timing(const Shape& shape, const Observation& seen) {
    const auto progress = waits_.progress();
    const auto lateness = [&](std::size_t i) {
      return seen.accesses[i].offset() - shape.accesses[i].offset();
    };
    std::uint32_t total = 0;
    std::uint32_t errors = 0;
    const std::uint32_t stall = waits_.predict(
        shape, seen.step.offset,
        [&](std::size_t i, std::uint32_t wait) { errors |= (total += wait) ^ lateness(i); });
    if (errors == 0 && stall == seen.step.stall && seen.length == shape.length + total) {
      ++wait_run_;
      return;
    }
    Delays delays;
    total = 0;
    for (std::size_t i = 0; i < seen.accesses.size(); ++i) {
      total += delays.before_access[i] = lateness(i) - total;
    }
    delays.tail = seen.length - shape.length - total;
    delays.stall = seen.step.stall;
    columns_.number(Column::WaitRuns, std::exchange(wait_run_, 0));
    Base::transfer_delays(columns_, seen.accesses.size(), delays);
    waits_.learn(shape, seen.step.offset, delays, progress);
    const auto is_early = [](std::uint32_t delay) { return static_cast<std::int32_t>(delay) < 0; };
    if (is_early(delays.tail) ||
        std::any_of(delays.before_access.begin(),
                    delays.before_access.begin() + seen.accesses.size(), is_early)) {
      Guard& guard = guards_[shape.number];
      Learner::missed_timing(*guard.lore, seen);
      guard.is_outdated = guard.lore->revised;
    }
  }

  [[gnu::noinline]] void learn(Guard& guard, const Observation& seen) {
    Lore& lore = *guard.lore;
    lore.executions = guard.earlier_executions + guard.executions;
    if (site_->pc != values_[slots.next_pc()]) missed_.push_back(slots.next_pc());
    if (missed_.empty()) {
      // Misses alone would be a skewed sample.
      learner_.add_sample(lore, seen);
      guard.next_sample = std::bit_ceil(lore.executions + 1) - guard.earlier_executions;
      return;
    }
    check_ranges(seen);
    learner_.missed_values(lore, seen, missed_);
    guard.is_outdated = lore.revised;
    missed_.clear();
  }

  Learner learner_;
  ColumnWriter columns_;
  ActivityWriter activity_;
  std::vector<Guard> guards_;  // by Shape::number
  FrameOutline previous_;
  SlotValues values_{};
  std::vector<Slot> missed_;  // in this step
  std::uint64_t turn_run_ = 0;
  std::uint64_t value_run_ = 0;
  std::uint64_t wait_run_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> Encoder::create(const Machine& machine) {
  if (machine.cpu.id == Cpu::M68000) return std::make_unique<EncoderFor<Cpu::M68000>>(machine);
  return std::make_unique<EncoderFor<Cpu::Mos6510>>(machine);
}

}  // namespace latchtrace::codec
