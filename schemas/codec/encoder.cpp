#include "schemas/codec/encoder.hpp"

#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "schemas/codec/activity.hpp"
#include "schemas/codec/execution_counts.hpp"
#include "schemas/codec/frame_transfer.hpp"
#include "schemas/codec/step_guard.hpp"
#include "schemas/repeats.hpp"

namespace latchtrace::codec {

namespace {

// A recipe for each address predicts best, but costs microseconds and kilobytes, and unrolled code
// has too many. So past this many in a chunk, which is more than a game's loop has, new code that
// runs straight on goes by shared sites. Past twice as many, jumps do too.
constexpr std::size_t own_recipes = 8192;
// An address that runs this often in a chunk repays a recipe of its own. A chunk has steps for only
// a few thousand such.
constexpr std::uint32_t hot_executions = 256;

// The encoder's side of each prediction: the slots already hold the truth.
template <Cpu cpu>
struct EncoderSide : Evaluator<cpu, EncoderSide<cpu>> {
  static constexpr Slots slots{cpu};

  EncoderSide(const Machine& machine, ColumnWriter& sink)
      : Evaluator<cpu, EncoderSide>(machine), columns(sink) {}

  bool count(unsigned predictions) {
    value_run += predictions;
    return true;
  }
  void uncount(unsigned predictions) { value_run -= predictions; }
  static bool accept(const Formula& formula, const std::uint32_t* values, std::uint32_t predicted) {
    return values[formula.target] == predicted;
  }
  std::uint32_t settle(const Formula& formula, const std::uint32_t* values,
                       std::uint32_t predicted) {
    if (accept(formula, values, predicted)) {
      ++value_run;
    } else {
      write_miss(formula, predicted, values[formula.target]);
    }
    return values[formula.target];
  }
  std::uint8_t literal(std::uint32_t value, unsigned shift) {
    columns.byte(Column::Literals, value >> shift);
    return value >> shift;
  }
  [[nodiscard]] Access access(std::size_t index) const { return accesses[index]; }
  Access finish(std::size_t index, Address /*address*/, std::uint64_t /*value*/) {
    return accesses[index];
  }
  void wrote(Address address, unsigned size) { activity.add_write(address, size); }
  static void set_code(std::uint32_t /*code*/) {}

  [[gnu::noinline]] void write_miss(const Formula& formula, std::uint32_t predicted,
                                    std::uint32_t value) {
    columns.number(Column::ValueRuns, std::exchange(value_run, 0));
    missed.push_back(formula.target);
    transfer_value(columns, slots, formula, predicted, value);
  }

  ColumnWriter& columns;
  ActivityWriter activity{slots.address_mask()};
  std::uint64_t value_run = 0;
  const Step* step = nullptr;
  const Access* accesses = nullptr;  // the step's
  std::vector<Slot> missed;          // in this step
};

template <Cpu cpu>
class EncoderFor final : public Encoder, Predictor<cpu, EncoderSide<cpu>> {
  using Base = Predictor<cpu, EncoderSide<cpu>>;
  using Base::book_, Base::patterns_, Base::side_, Base::site_, Base::slots, Base::waits_;

 public:
  EncoderFor(const Machine& machine, bool is_wide)
      : Base(machine, columns_), is_wide_(is_wide), learner_(machine) {
    begin_chunk();
  }

  std::size_t encode(const Frame& frame, Address next_pc) override {
    if (book_.size() > max_recipes) forget_shapes();
    const std::size_t step_count = frame.steps.size() + frame.repeated_steps();
    FrameOutline outline{.timing = frame.timing,
                         .end_offset = frame.end_offset,
                         .steps = static_cast<std::uint32_t>(step_count),
                         .first_offset = frame.steps.empty() ? 0 : frame.steps.front().offset};
    outline.registers.assign(frame.before(0).begin(), frame.before(0).end());
    for (const std::uint32_t value : outline.registers) check_fits(value, slots.register_mask());
    transfer_outline(columns_, previous_, outline);
    transfer_tables(columns_, frame);
    side_.activity.add_chip_writes(frame);

    this->begin_frame(frame);
    others_ = 0;
    steps_ += step_count;
    timing_ = frame.timing;
    encode_steps(frame, next_pc & slots.pc_mask());
    std::ranges::copy(frame.before(frame.steps.size()), outline.registers.begin());
    previous_ = std::move(outline);
    return step_count - others_;
  }

  EncodedChunk finish_chunk() override {
    begin_chunk();
    return {columns_.take_parts(), side_.activity.take_parts()};
  }

 private:
  // What the encoder keeps beside a shape.
  struct ShapeState {
    StepGuard<cpu> guard;
    std::uint64_t executions = 0;
    std::uint64_t next_sample = 0;  // at this many executions; a shared shape comes by at each
    RecipeStats* stats = nullptr;
    std::uint64_t earlier_executions = 0;  // of the recipe, before this shape was made
    bool is_shared = false;
  };

  static void check_fits(std::uint32_t value, std::uint32_t mask) {
    if (value > mask) fail("cannot store ${:x} where the CPU has at most ${:x}", value, mask);
  }

  void begin_chunk() {
    is_unrolled_ = 2 * std::exchange(shared_steps_, 0) > std::exchange(steps_, 0);
    forget_shapes();
    previous_ = {.registers = std::vector<std::uint32_t>(slots.registers())};
    turn_run_ = side_.value_run = wait_run_ = 0;
  }

  void forget_shapes() {
    for (const ShapeState& state : states_) {
      state.stats->executions = state.earlier_executions + state.executions;
      const Recipe& recipe = state.stats->recipe;
      if (recipe.kind == StepKind::Instruction && !state.is_shared)
        side_.activity.add_executions(recipe.pc, state.executions);
    }
    shared_executions_.move_to(side_.activity);
    states_.clear();
    this->forget();
    // A recipe's statistics take two kilobytes, and a demo leaves tens of thousands behind.
    constexpr std::size_t most_recipes_kept = own_recipes * 3 / 2;
    if (learner_.size() > most_recipes_kept) learner_.clear();
  }

  // encode_run() reads a step and a block of accesses too far, so the last steps go through a copy.
  void encode_steps(const Frame& frame, Address last_next_pc) {
    if (frame.steps.empty()) return;
    std::size_t split = frame.steps.size() - 1;
    const auto is_near_end = [&](const Step& step) {
      return step.first_access + step.access_count + Shape::block > frame.accesses.size();
    };
    while (split > 0 && is_near_end(frame.steps[split - 1])) --split;
    last_steps_.assign(frame.steps.begin() + split, frame.steps.end());
    last_accesses_.clear();
    for (Step& step : last_steps_) {
      const std::span<const Access> accesses = frame.accesses_of(step);
      step.first_access = last_accesses_.size();
      last_accesses_.insert(last_accesses_.end(), accesses.begin(), accesses.end());
    }
    last_accesses_.resize(last_accesses_.size() + Shape::block, Access(0));
    last_steps_.push_back({.offset = frame.end_offset, .pc = last_next_pc});

    const auto encode_between = [&](std::size_t first, std::size_t end) {
      const std::size_t middle = std::clamp(split, first, end);
      encode_padded({frame.steps.data() + first, middle - first}, frame.accesses.data(),
                    frame.before(first).data());
      if (middle == end) return;
      encode_padded({&last_steps_[middle - split], end - middle}, last_accesses_.data(),
                    frame.before(middle).data());
    };
    std::size_t done = 0;
    for (const Repeat& repeat : frame.repeats) {
      const std::size_t last = repeat.position - 1;
      encode_between(done, last);
      // The turn's last step leads to the repeat, not to the step that comes after that.
      const bool is_copied = last >= split;
      const std::array pair{
          is_copied ? last_steps_[last - split] : frame.steps[last],
          Step{.offset = repeat.offset, .pc = turn_before(frame, repeat).front().pc}};
      encode_padded({pair.data(), 1}, is_copied ? last_accesses_.data() : frame.accesses.data(),
                    frame.before(last).data());
      write_repeat(frame, repeat);
      done = repeat.position;
    }
    encode_between(done, frame.steps.size());
  }

  void write_repeat(const Frame& frame, const Repeat& repeat) {
    columns_.number(Column::TurnRuns, std::exchange(turn_run_, 0));
    columns_.byte(Column::Turns, Repeats);
    patterns_.write(columns_, {repeat, waits_of(frame, repeat)});
    for (const Step& step : turn_before(frame, repeat))
      shared_executions_.at(step.pc) += repeat.turns;
  }

  void encode_padded(std::span<const Step> steps, const Access* accesses,
                     const std::uint32_t* rows) {
    is_wide_ ? encode_wide(steps, accesses, rows) : encode_narrow(steps, accesses, rows);
  }

  LATCHTRACE_WIDE_VECTORS void encode_wide(std::span<const Step> steps, const Access* accesses,
                                           const std::uint32_t* rows) {
    encode_run<32>(steps, accesses, rows);
  }
  [[gnu::noinline]] void encode_narrow(std::span<const Step> steps, const Access* accesses,
                                       const std::uint32_t* rows) {
    encode_run<16>(steps, accesses, rows);
  }

  template <std::size_t VectorBytes>
  [[gnu::always_inline]] void encode_run(std::span<const Step> steps, const Access* accesses,
                                         const std::uint32_t* rows) {
    for (const Step& step : steps) {
      const Step& next = (&step)[1];
      side_.step = &step;
      side_.accesses = accesses + step.first_access;
      values_[slots.code()] = step.code;
      values_[slots.next_pc()] = next.pc;
      const auto compare = [&](const Shape& shape) __attribute__((always_inline)) {
        return states_[shape.number].guard.template compare<VectorBytes>(
            shape, step, side_.accesses, rows, values_.data());
      };

      Shape* shape = site_->expected_shape(rows);
      std::uint64_t differences = shape != nullptr ? compare(*shape) : type_bits;
      if ((differences & ~offset_bits) != 0) [[unlikely]] {
        shape = &write_turn(step, rows);
        differences = offset_bits;
      } else {
        ++turn_run_;
      }
      if (differences == 0 && next.offset - step.offset == shape->length && step.stall == 0 &&
          waits_.is_quiet(*shape, step.offset)) {
        ++wait_run_;
      } else {
        write_timing(*shape, step);
      }
      site_ = &this->run_formulas(*shape, values_.data());

      ShapeState& state = states_[shape->number];
      if (++state.executions >= state.next_sample || !side_.missed.empty() || site_->pc != next.pc)
          [[unlikely]] {
        learn(state, step);
      }
      rows += slots.registers();
    }
  }

  // For the step that encode_run() is at.
  [[nodiscard]] SeenStep observe(const Step& step) const {
    return {step,
            {side_.accesses, step.access_count},
            values_.data(),
            timing_,
            (&step)[1].offset - step.offset};
  }

  // Every prediction is in range, so a number that is not always comes by here.
  void check_ranges(const SeenStep& seen) const {
    check_fits(seen.step.pc, slots.pc_mask());
    for (unsigned i = 0; i < slots.registers(); ++i)
      check_fits(values_[slots.after(i)], slots.register_mask());
    for (const Access access : seen.accesses) {
      check_fits(access.address(), slots.address_mask());
      check_fits(access.value(), access.is_word() ? 0xffff : 0xff);
    }
  }

  bool should_share(const Step& step, Address next_pc) {
    const bool is_crowded = stride_of(step.pc, next_pc) != 0
                                ? is_unrolled_ || book_.size() > own_recipes
                                : book_.size() > 2 * own_recipes;
    return is_crowded && step.kind == StepKind::Instruction && step.pc <= slots.address_mask() &&
           !book_.has_own_shapes(step.pc) && shared_executions_.at(step.pc) < hot_executions;
  }

  [[gnu::noinline]] Shape& write_turn(const Step& step, const std::uint32_t* rows) {
    if (step.access_count > Step::max_accesses) {
      fail("cannot store a step with more than {} bus accesses", Step::max_accesses);
    }
    others_ += step.kind != StepKind::Instruction ? 1 : 0;
    const SeenStep seen = observe(step);
    std::copy_n(rows, 2 * slots.registers(), values_.begin());
    for (unsigned i = 0; i < seen.accesses.size(); ++i) {
      values_[slots.address(i)] = seen.accesses[i].address();
      values_[slots.value(i)] = seen.accesses[i].value();
    }
    check_ranges(seen);
    const Address expected_pc = site_->pc;
    const bool is_shared = should_share(step, values_[slots.next_pc()]);
    std::uint32_t opcode = step.code >> (32 - slots.bus_bits());
    ShapeSite& site = is_shared ? book_.shared_site(opcode, step.pc) : book_.site_at(step.pc);
    SiteStats& site_stats = is_shared ? learner_.shared_site(opcode) : learner_.site_at(step.pc);
    RecipeStats& stats = learner_.stats_for(site_stats, seen);
    const auto known = std::ranges::find(
        site.shapes, &stats, [&](const Shape* shape) { return states_[shape->number].stats; });
    const std::size_t index = known - site.shapes.begin();
    const bool is_new = known == site.shapes.end();
    Shape& shape = is_new ? book_.add_shape(site) : **known;
    Shape* const was_expected = site.expected_shape(seen.values);
    if (&shape != was_expected) learner_.missed_shape(site_stats, stats, seen);

    const bool new_selector =
        site.selector != site_stats.selector && seen.step.kind == StepKind::Instruction;
    const bool new_recipe = is_new || stats.revised;
    columns_.number(Column::TurnRuns, std::exchange(turn_run_, 0));
    columns_.byte(Column::Turns, (site.pc != expected_pc ? OtherPc : 0) |
                                     (new_selector ? NewSelector : 0) |
                                     (&shape != was_expected ? OtherShape : 0) |
                                     (new_recipe ? NewRecipe : 0) | (is_shared ? SharedSite : 0));
    if (site.pc != expected_pc) columns_.near(Column::Turns, site.pc, expected_pc);
    if (is_shared) columns_.number(Column::Turns, opcode);
    if (new_selector) Base::transfer_selector(columns_, site.selector = site_stats.selector);
    if (&shape != was_expected) columns_.number(Column::Turns, index);
    if (new_recipe) write_recipe(shape, stats);
    shape.step.pc = step.pc;
    Base::expect_again(site, shape, was_expected, new_selector, seen.values);
    return shape;
  }

  void write_recipe(Shape& shape, RecipeStats& stats) {
    this->transfer_shape(columns_, shape, stats.recipe);
    stats.revised = false;

    if (shape.number == states_.size()) states_.emplace_back();
    ShapeState& state = states_[shape.number];
    if (state.stats == nullptr)
      state = {.stats = &stats,
               .earlier_executions = stats.executions,
               .is_shared = stats.form->form->is_shared};
    if (!state.is_shared) {
      state.next_sample = std::bit_ceil(std::max<std::uint64_t>(stats.executions + 1, 2)) -
                          state.earlier_executions;
    }
    state.guard.set(book_, shape, stats.recipe, values_[slots.next_pc()]);
  }

  [[gnu::noinline]] void write_timing(const Shape& shape, const Step& step) {
    const auto blit_position = waits_.blit_position();
    if (waits_.foresees(shape, step, side_.accesses, (&step)[1].offset - step.offset)) {
      ++wait_run_;
    } else {
      write_delays(shape, observe(step), blit_position);
    }
  }

  [[gnu::noinline]] void write_delays(const Shape& shape, const SeenStep& seen,
                                      const typename BusWaits<cpu>::BlitPosition& blit_position) {
    Delays delays;
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < seen.accesses.size(); ++i) {
      const std::uint32_t lateness = seen.accesses[i].offset() - shape.accesses[i].offset();
      total += delays.before_access[i] = lateness - total;
    }
    delays.tail = seen.length - shape.length - total;
    delays.stall = seen.step.stall;
    columns_.number(Column::WaitRuns, std::exchange(wait_run_, 0));
    Base::transfer_delays(columns_, seen.accesses.size(), delays);
    waits_.learn(shape, seen.step.offset, delays, blit_position);
    const auto is_early = [](std::uint32_t delay) { return static_cast<std::int32_t>(delay) < 0; };
    if (is_early(delays.tail) ||
        std::any_of(delays.before_access.begin(),
                    delays.before_access.begin() + seen.accesses.size(), is_early)) {
      ShapeState& state = states_[shape.number];
      Learner::missed_timing(*state.stats, seen);
      if (state.stats->revised) state.guard.outdate();
    }
  }

  // Only a turn can give an address shapes of its own, so a hot one brings a turn about.
  void count_shared(ShapeState& state, Address pc) {
    ++shared_steps_;
    if (++shared_executions_.at(pc) < hot_executions) return;
    state.stats->revised = true;
    state.guard.outdate();
  }

  [[gnu::noinline]] void learn(ShapeState& state, const Step& step) {
    RecipeStats& stats = *state.stats;
    stats.executions = state.earlier_executions + state.executions;
    if (site_->pc != values_[slots.next_pc()]) side_.missed.push_back(slots.next_pc());
    if (state.is_shared) {
      count_shared(state, step.pc);
      if (side_.missed.empty() && !std::has_single_bit(stats.executions)) return;
    }
    const SeenStep seen = observe(step);
    if (side_.missed.empty()) {
      // Misses alone would be a skewed sample.
      learner_.add_sample(stats, seen);
      if (!state.is_shared)
        state.next_sample = std::bit_ceil(stats.executions + 1) - state.earlier_executions;
      return;
    }
    check_ranges(seen);
    learner_.missed_values(stats, seen, side_.missed);
    if (stats.revised) state.guard.outdate();
    side_.missed.clear();
  }

  bool is_wide_;
  Learner learner_;
  ColumnWriter columns_;
  std::vector<ShapeState> states_;  // by Shape::number
  ExecutionCounts shared_executions_{slots.address_mask()};
  std::uint64_t steps_ = 0;  // in this chunk, like the next
  std::uint64_t shared_steps_ = 0;
  bool is_unrolled_ =
      false;  // most of the last chunk was shared, so this one shares from its start
  FrameOutline previous_;
  FrameTiming timing_;
  std::vector<Step> last_steps_;
  std::vector<Access> last_accesses_;
  SlotValues values_{};
  std::uint64_t turn_run_ = 0;
  std::uint64_t wait_run_ = 0;
  std::size_t others_ = 0;  // steps of this frame that are not instructions; each is a turn
};

}  // namespace

std::unique_ptr<Encoder> Encoder::create(const Machine& machine, Vectors vectors) {
  const bool is_wide = vectors == Vectors::Widest && has_wide_vectors();
  return with_cpu(machine.cpu.id, [&](auto cpu) -> std::unique_ptr<Encoder> {
    return std::make_unique<EncoderFor<cpu.value>>(machine, is_wide);
  });
}

}  // namespace latchtrace::codec
