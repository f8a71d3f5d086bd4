#include "diff/explain/causes.hpp"

#include <fmt/core.h>

#include "diff/explain/circumstances.hpp"
#include "diff/explain/latch_causes.hpp"
#include "diff/explain/run_pair.hpp"
#include "diff/explain/value_chain.hpp"

namespace latchtrace {

namespace {

// The branches that act on a comparison's flags, as far as the run took them.
struct Decision {
  std::string mnemonics;  // "beq; bhs"
  std::optional<Moment> first;
};

Decision decision_after(History& history, Moment comparison) {
  constexpr std::size_t most_steps = 8;
  const Frame& frame = history.frame(comparison.frame());
  const std::size_t end = std::min(comparison.step() + most_steps, frame.steps.size());
  Decision decision;
  for (std::size_t step = comparison.step() + 1; step < end; ++step) {
    if (frame.steps[step].kind == StepKind::Interrupt) break;
    const isa::Instruction instruction = instruction_at(history.machine().cpu.id, frame, step);
    if (instruction.flags_written != 0) break;
    if (instruction.flow != isa::Flow::Branch) continue;
    decision.mnemonics.append(decision.first ? "; " : "").append(instruction.mnemonic);
    if (!decision.first) decision.first = {frame.number, step};
  }
  return decision;
}

std::vector<Cause> causes_of_comparison(RunPair& runs, const Point& a, const Point& b) {
  std::vector<Cause> chain = chain_to_instruction(runs, {a.moment(), b.moment()});
  if (!chain.empty()) {
    const std::optional<Point>& last = chain.back().at;
    if (!last || last->moment() != b.moment()) chain.push_back({Side::B, "so an operand differs"});
    return chain;
  }
  if (a.operands != b.operands) return {{Side::B, "an operand differs, and was set long before"}};
  const Decision in_a = decision_after(runs.history.a, a.moment());
  const Decision in_b = decision_after(runs.history.b, b.moment());
  Cause cause{
      Side::B, "the code differs, as the same operands lead elsewhere", {}, Cause::Kind::Code};
  if (in_a.first && in_b.first && in_a.mnemonics != in_b.mnemonics) {
    cause.what = fmt::format("the code differs, as the same operands meet `{}`, not `{}`",
                             in_b.mnemonics, in_a.mnemonics);
  }
  if (in_b.first) cause.at = runs.history.b.point(*in_b.first);
  return {cause};
}

std::vector<Cause> causes_of_write(RunPair& runs, const Point& a, const Point& b) {
  const Both<Moment> steps{a.moment(), b.moment()};
  if (a.by_copper != b.by_copper) return {};
  if (!a.by_copper) return chain_to_instruction(runs, steps);
  const auto operand = [](const Point& move) {
    return copper_operand({.value = move.value.value_or(0), .source = move.pc});
  };
  return a.value == b.value ? std::vector<Cause>{}
                            : chain_to_memory(runs, {operand(a), operand(b)}, steps);
}

std::vector<Cause> causes_of(RunPair& runs, const Finding& finding) {
  if (!finding.a || !finding.b) return {};
  switch (finding.kind) {
    case Finding::Kind::Comparison:
      return causes_of_comparison(runs, *finding.a, *finding.b);
    case Finding::Kind::LatchRead:
      return causes_of_latch_read(runs, finding);
    case Finding::Kind::Write:
      return causes_of_write(runs, *finding.a, *finding.b);
    case Finding::Kind::Timing:
    case Finding::Kind::Flow:
    case Finding::Kind::Picture:
    case Finding::Kind::Sound:
      break;
  }
  return {};
}

// The branch that acts on a comparison belongs to it, and follows in the same frame.
bool comes_after(const Cause& cause, const Finding& finding) {
  const std::optional<Point>& effect = finding.at(cause.side);
  return cause.at && effect && cause.at->frame > effect->frame;
}

// The alignment blames one byte, `speed+1`, where a chain ends at the whole variable.
bool is_byte_of(const Cause& byte, const Cause& variable) {
  return byte.kind == Cause::Kind::Data && byte.at && byte.at->address && variable.loaded &&
         variable.loaded->contains(*byte.at->address);
}

// The search often comes to what the matcher has named.
void drop_repeated_causes(Finding& finding) {
  std::vector<Cause> causes;
  for (Cause& cause : finding.causes) {
    const auto repeats = [&](const Cause& known) {
      return known.kind == cause.kind && known.side == cause.side &&
             (known.what == cause.what || (known.at && cause.at && known.at->pc == cause.at->pc &&
                                           cause.kind != Cause::Kind::Hardware));
    };
    const auto known = std::ranges::find_if(causes, repeats);
    if (known == causes.end()) {
      causes.push_back(std::move(cause));
    } else if (finding.kind == Finding::Kind::LatchRead && cause.kind == Cause::Kind::Code &&
               cause.at && known->at && cause.at->frame >= known->at->frame) {
      *known = std::move(cause);  // what that code did to the latch says more than that it is new
    }
  }
  finding.causes = std::move(causes);
}

// Following a value takes whole instructions and every register, which a log may lack.
bool shows_values(const Trace& trace) {
  const Coverage& coverage = trace.header().coverage;
  const std::uint32_t general = (1U << trace.machine().cpu.stack_pointer) - 1;
  return coverage.code && (coverage.registers & general) == general;
}

}  // namespace

void explain(const Trace& a, const Trace& b, const Correspondence& maps,
             std::span<Finding* const> findings) {
  if (!shows_values(a) || !shows_values(b)) return;
  RunPair runs{{History(a), History(b)}, maps};
  Both<std::vector<Point*>> points;
  for (Finding* finding : findings) {
    std::vector<Cause> causes = circumstances_of(runs.history, *finding);
    causes.insert(causes.end(), finding->causes.begin(), finding->causes.end());
    for (Cause& cause : causes_of(runs, *finding)) {
      const auto known =
          std::ranges::find_if(causes, [&](const Cause& each) { return is_byte_of(each, cause); });
      if (known != causes.end()) {
        known->what = std::move(cause.what);
      } else if (!comes_after(cause, *finding)) {
        causes.push_back(std::move(cause));
      }
    }
    finding->causes = std::move(causes);
    drop_repeated_causes(*finding);
    for (Cause& cause : finding->causes) {
      if (cause.at && cause.at->occurrence == 0) points[cause.side].push_back(&*cause.at);
    }
  }
  count_occurrences(a, points.a);
  count_occurrences(b, points.b);
}

}  // namespace latchtrace
