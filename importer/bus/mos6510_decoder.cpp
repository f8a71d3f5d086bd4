// Every cycle of a 6510 is an access, so an opcode says what the next cycles are for, and they say
// where the next opcode is.

#include <algorithm>
#include <array>
#include <utility>

#include "importer/bus/decoder.hpp"
#include "importer/steps/bus_plan.hpp"
#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::logs {

namespace {

constexpr std::size_t longest_plan = 8;
// Both count for less than plain cycles, or a capture at twice the rate would fit as well.
constexpr double belief_in_a_wait = 0.7;
constexpr double belief_in_an_irregular_step = 0.8;

struct Mos6510Step {
  struct Use {
    BusRole role;
    std::size_t cycle;  // the last, if it was repeated
  };

  Address pc = 0;
  Code code;
  bool is_interrupt = false;
  bool skips_branch = false;
  std::array<Use, longest_plan> uses{};
  std::size_t use_count = 0;  // 0 if the cycles follow no plan
  std::size_t end = 0;
};

class Mos6510Decoder : public BusDecoder {
 public:
  using BusDecoder::BusDecoder;

 private:
  std::size_t decode(std::size_t at) override {
    // Chance makes one instruction of any bytes, but hardly three.
    constexpr unsigned to_be_sure = 3;
    const bool may_begin =
        options_.uses_sync ? cycles_[at].is_sync : last_end_ || waits_in(at, to_be_sure);
    std::optional<Mos6510Step> step = may_begin ? best_step(at) : std::nullopt;
    if (!step && may_begin) step = irregular_step(at);
    if (!step) {
      gap_is_due_ |= last_end_.has_value();
      last_end_.reset();
      return at + 1;
    }

    const auto cycles = static_cast<double>(step->end - at);
    const auto planned = static_cast<double>(step->use_count);
    explained_ += step->use_count != 0
                      ? planned + belief_in_a_wait * (cycles - planned)
                      : (goes_on_plausibly(*step) ? belief_in_an_irregular_step * cycles : 0);
    if (options_.run != nullptr) report(*step, at);
    last_end_ = cycles_[step->end - 1].time + 1;
    return step->end;
  }

  [[nodiscard]] std::size_t past_repeats(std::size_t at) const {
    const BusCycle& first = cycles_[at];
    while (++at < cycles_.size() && !first.is_write && !cycles_[at].is_write &&
           cycles_[at].address == first.address && cycles_[at].is_sync == first.is_sync) {
    }
    return at;
  }

  [[nodiscard]] Address successor(const Mos6510Step& step) const {
    const auto word_before = [&](std::size_t uses) {
      return cycles_[step.uses[uses - 2].cycle].data |
             (cycles_[step.uses[uses - 1].cycle].data << 8U);
    };
    const mos6510::Opcode opcode = mos6510::opcodes[step.code.bytes[0]];
    const mos6510::Operation operation = opcode.operation;
    if (step.is_interrupt || operation == mos6510::Operation::Brk ||
        operation == mos6510::Operation::Rti || opcode.mode == mos6510::Mode::Ind) {
      return word_before(step.use_count);
    }
    if (operation == mos6510::Operation::Rts) return word_before(step.use_count - 1) + 1;
    if (operation == mos6510::Operation::Jmp || operation == mos6510::Operation::Jsr) {
      return step.code.bytes[1] | (step.code.bytes[2] << 8U);
    }
    const bool is_taken = opcode.mode == mos6510::Mode::Rel && step.use_count > 2;
    return step.pc + length_of(opcode.mode) +
           (is_taken ? static_cast<std::int8_t>(step.code.bytes[1]) : 0);
  }

  [[nodiscard]] bool may_be(BusRole role, const Mos6510Step& step, const BusCycle& cycle) const {
    const bool is_first = step.use_count == 0;
    if (options_.uses_sync && cycle.is_sync != is_first) return false;
    if (cycle.is_write != (kind_of(role) >= AccessKind::Write)) return false;
    if (!is_first) {
      const Mos6510Step::Use before = step.uses[step.use_count - 1];
      const bool was_fixup =
          before.role == BusRole::Fixup || before.role == BusRole::FixupIfCrossed;
      if (was_fixup && ((cycles_[before.cycle].address ^ cycle.address) & 0xffU) != 0) return false;
    }
    return may_address(role, step.pc, step.code, cycle.address);
  }

  // A read that waits for the bus is repeated, and so are some that do not; both are tried.
  bool follow(std::span<const BusRole> plan, std::size_t at, Mos6510Step& step) const {
    if (plan.empty()) {
      step.end = at;
      if (at == cycles_.size()) return at_end_;
      const BusCycle& next = cycles_[at];
      return !next.is_write && next.is_sync == options_.uses_sync &&
             next.address == (successor(step) & 0xffffU);
    }
    const BusRole role = plan.front();
    const bool is_skipped = role == BusRole::IdleIfTaken && step.skips_branch;
    if (at < cycles_.size() && !is_skipped && may_be(role, step, cycles_[at])) {
      for (std::size_t end = past_repeats(at);; end = at + 1) {
        if (role == BusRole::OperandLow) step.code.bytes[1] = cycles_[end - 1].data;
        if (role == BusRole::OperandHigh) step.code.bytes[2] = cycles_[end - 1].data;
        step.uses[step.use_count++] = {role, end - 1};
        if (follow(plan.subspan(1), end, step)) return true;
        --step.use_count;
        if (end == at + 1) break;
      }
    }
    return is_optional(role) &&
           follow(role == BusRole::IdleIfTaken ? plan.last(0) : plan.subspan(1), at, step);
  }

  [[nodiscard]] Mos6510Step step_from_opcode(std::size_t at) const {
    Mos6510Step step{.pc = cycles_[at].address};
    step.code.bytes[0] = cycles_[past_repeats(at) - 1].data;
    step.code.size = length_of(mos6510::opcodes[step.code.bytes[0]].mode);
    return step;
  }

  [[nodiscard]] std::optional<Mos6510Step> regular_step(std::size_t at,
                                                        bool skips_branch = false) const {
    Mos6510Step step = step_from_opcode(at);
    step.skips_branch = skips_branch;
    if (follow(bus_plan(step.code.bytes[0]), at, step)) return step;
    step = {.pc = step.pc, .is_interrupt = true};
    return follow(interrupt_bus_plan(), at, step) ? std::optional(step) : std::nullopt;
  }

  // How many repeated reads it takes to explain so many steps; nothing if they cannot be.
  [[nodiscard]] std::optional<std::size_t> waits_in(std::size_t at, unsigned steps) const {
    std::size_t waits = 0;
    for (; steps > 0 && at < cycles_.size(); --steps) {
      const std::optional<Mos6510Step> step = regular_step(at);
      if (!step) return std::nullopt;
      waits += step->end - at - step->use_count;
      at = step->end;
    }
    return waits;
  }

  // A branch over one byte reads the same addresses whether it is taken or not.
  [[nodiscard]] std::optional<Mos6510Step> best_step(std::size_t at) const {
    const std::optional<Mos6510Step> step = regular_step(at);
    if (!step || step->is_interrupt || step->code.bytes[1] != 1 ||
        mos6510::opcodes[step->code.bytes[0]].mode != mos6510::Mode::Rel) {
      return step;
    }
    const std::optional<Mos6510Step> passed = regular_step(at, true);
    if (!passed) return step;
    const auto cost = [&](const Mos6510Step& each, unsigned steps) {
      return waits_in(each.end, steps).value_or(cycles_.size());
    };
    return cost(*passed, 3) < cost(*step, 2) ? passed : step;
  }

  // A core with a fault, or with dummy cycles of its own, is the very thing to be compared.
  [[nodiscard]] std::optional<Mos6510Step> irregular_step(std::size_t at) const {
    constexpr unsigned most_accesses = 10;
    Mos6510Step step = step_from_opcode(at);
    unsigned bytes = 1;
    unsigned pushes = 0;
    std::uint32_t pushed = 0;
    std::size_t end = past_repeats(at);
    for (unsigned i = 0; i < most_accesses && end < cycles_.size(); ++i, end = past_repeats(end)) {
      const BusCycle& cycle = cycles_[past_repeats(end) - 1];
      step.is_interrupt =
          pushes == interrupt_entry(Cpu::Mos6510).frame_size && (pushed & mos6510::BreakBit) == 0;
      step.end = end;
      if (options_.uses_sync && cycle.is_sync) {
        return step.is_interrupt || bytes == step.code.size ? std::optional(step) : std::nullopt;
      }
      if (!options_.uses_sync && bytes == step.code.size && goes_on_plausibly(step) &&
          waits_in(end, 2)) {
        return step;
      }
      if (bytes < step.code.size && !cycle.is_write &&
          cycle.address == ((step.pc + bytes) & 0xffffU)) {
        step.code.bytes[bytes++] = cycle.data;
      }
      if (cycle.is_write && cycle.address >> 8U == 1) {
        ++pushes;
        pushed = cycle.data;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool goes_on_plausibly(const Mos6510Step& step) const {
    return step.is_interrupt ||
           InstructionFacts(Cpu::Mos6510, step.pc, step.code).leads_to(cycles_[step.end].address) !=
               false;
  }

  void report(const Mos6510Step& step, std::size_t at) {
    RunBuilder& run = *options_.run;
    if (std::exchange(gap_is_due_, false)) run.gap(0);
    const std::size_t opcode = step.use_count != 0 ? step.uses[0].cycle : at;
    const bool is_late = !options_.shows_waits && opcode != at;
    stamps_late_ |= is_late;
    const Cycle start =
        is_late ? cycles_[opcode].time
                : last_end_.value_or(at == 0 ? cycles_[0].time : cycles_[at - 1].time + 1);
    const Observation seen{.pc = step.pc,
                           .code = step.code,
                           .cycle = options_.has_clock ? std::optional(start) : std::nullopt};
    step.is_interrupt ? run.interrupt(seen) : run.instruction(seen);

    const auto report_access = [&](AccessKind kind, const BusCycle& cycle) {
      // The port at $00 and $01 is inside the chip, and its values never reach the pins.
      if (cycle.address <= 1 && kind != AccessKind::Fetch) return;
      run.access({kind, cycle.address, cycle.data, 1, cycle.time});
    };
    for (const auto& [role, cycle] : std::span(step.uses).first(step.use_count)) {
      report_access(kind_of(role), cycles_[cycle]);
    }
    for (std::size_t i = at; step.use_count == 0 && i < step.end; ++i) {
      report_access(cycles_[i].is_write ? AccessKind::Write : AccessKind::Read, cycles_[i]);
    }
  }

  std::optional<Cycle> last_end_;  // if the cycle in hand follows a step
  bool gap_is_due_ = false;
};

}  // namespace

std::unique_ptr<BusDecoder> make_mos6510_decoder(const BusDecoder::Options& options) {
  return std::make_unique<Mos6510Decoder>(options);
}

}  // namespace latchtrace::logs
