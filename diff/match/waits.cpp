#include "diff/match/waits.hpp"

namespace latchtrace::match {

namespace {

constexpr std::size_t longest_turn = 256;
constexpr std::size_t longest_delay_turn = 1U << 17U;  // which may hold an inner delay

// One turn of what may be a wait loop.
struct Turn {
  std::vector<Site*> sites;
  std::size_t stores = 0;  // other than pushes
  bool reads_latch = false;
  // It stores nothing and carries nothing over to the next turn, so only the world can end it.
  bool polls = false;
  bool only_counts = false;  // it touches no memory, and counts registers in ones
};

bool only_counts(const isa::Instruction& instruction) {
  if (instruction.source.kind != isa::Operand::Kind::Immediate) return false;
  const bool steps =
      instruction.action == isa::Action::Add || instruction.action == isa::Action::Subtract;
  return steps ? instruction.source.value == 1
               : instruction.action == isa::Action::Move ||
                     instruction.action == isa::Action::Compare;
}

// The way from `from` back to `comparison`, if that is short.
std::optional<Turn> turn_from(const Cursor& from, const Site& comparison) {
  const Machine& machine = from.run().machine;
  Turn turn{.only_counts = true};
  std::uint32_t inputs = 0;  // registers read before the turn writes them
  std::uint32_t written = 0;
  std::uint32_t tested = 0;
  bool reads_memory = false;
  for (Cursor cursor = from.scout(); cursor.at_work(); cursor.advance()) {
    Site& site = cursor.site();
    const isa::Instruction& instruction = site.instruction;
    const DataAccesses data = cursor.data();
    if (data.write && data.write.chip && cursor.run().role_of(data.write) == ChipRole::StartsBlit)
      break;
    turn.sites.push_back(&site);
    turn.stores += data.write && instruction.destination.base != machine.cpu.stack_pointer ? 1 : 0;
    turn.only_counts = turn.only_counts && !site.touches_memory && only_counts(instruction);
    const Latch* latch = latch_read_by(machine, data.reads[0]);
    turn.reads_latch = turn.reads_latch || (latch != nullptr && !latch->shares_register);
    reads_memory = reads_memory || data.reads[0];
    // A push saves a register, whatever it holds.
    if (instruction.destination.base != machine.cpu.stack_pointer) {
      inputs |= instruction.registers_read & ~written;
    }
    written |= instruction.registers_written;
    const Site* next = from.run().code.find_executed(site.next_pc());
    if (&site == &comparison || instruction.flow == isa::Flow::Branch ||
        (next != nullptr && next->instruction.flow == isa::Flow::Branch)) {
      tested |= instruction.registers_read;
    }
    if (&site == &comparison) {
      const std::uint32_t carried = inputs & written & ~(1U << machine.cpu.stack_pointer);
      turn.polls = turn.stores == 0 && carried == 0 && reads_memory;
      // A counter that nothing tests is a result, and a branch forwards closes no loop.
      turn.only_counts = turn.only_counts && (carried & ~tested) == 0 && from.site().pc <= site.pc;
      return turn;
    }
    if (turn.sites.size() >= (turn.only_counts ? longest_delay_turn : longest_turn)) break;
  }
  return std::nullopt;
}

// The working instructions in a turn, if the latch read at the cursor is soon made again; or 0.
std::size_t latch_poll_length(const Cursor& at) {
  constexpr std::size_t longest = 8;
  Cursor next = at.scout();
  next.advance();
  const std::optional<Turn> turn = turn_from(next, at.site());
  return turn && turn->stores == 0 && turn->sites.size() <= longest ? turn->sites.size() : 0;
}

}  // namespace

std::optional<Wait> find_wait(const Context& context, const BranchDivergence& divergence) {
  constexpr std::size_t most_stores = 24;
  std::optional<Wait> wait;
  for (const Side side : both_sides) {
    if (divergence.comparison_site[side] == nullptr) continue;
    std::optional<Turn> turn = turn_from(context.at[side], *divergence.comparison_site[side]);
    if (!turn) continue;
    const bool waits = has(divergence.taint, Taint::Timing)
                           ? turn->stores <= most_stores
                           : (turn->polls && !turn->reads_latch) || turn->only_counts;
    // The run that has left may soon come back, but by a longer way.
    if (waits && (!wait || turn->sites.size() < wait->sites.size())) {
      wait = {side, std::move(turn->sites), turn->stores != 0, turn->only_counts};
    }
  }
  return wait;
}

void spin(const Wait& wait, Context& context, Values& values) {
  const Side side = wait.side;
  Cursor& at = context.at[side];
  const std::uint64_t mark = at.run().code.new_mark();
  for (Site* site : wait.sites) site->mark = mark;
  const Site* const head = &at.site();
  const Site* const tail = context.recent.last_of(side)->sites[side];
  // The last turn is entered in the history as the partner of the other run's last.
  const RecentRows::Row* theirs = context.recent.last_of(other(side));
  RecentRows::Row last_turn = theirs != nullptr ? *theirs : RecentRows::Row{};
  last_turn.taint = Taint::Timing;

  const std::size_t patience = 32 + 2 * wait.sites.size();  // with another way round the loop
  std::size_t period = 0;
  for (std::size_t steps = 0, outside = 0; at.at_work() && outside < patience; ++steps) {
    const Site& site = at.site();
    if (&site == head && steps == wait.sites.size()) period = poll_period(at);
    if (&site == head && period != 0) at.skip_turns(period);
    outside = site.mark == mark ? 0 : outside + 1;
    if (outside != 0 && !wait.stores && at.data().write) break;
    // Every turn labels the registers alike, so after the first only stores matter.
    if (steps < wait.sites.size() || outside != 0 || (wait.stores && site.touches_memory)) {
      values.alone(side, context, Taint::Timing);
    }
    last_turn.at[side] = at.moment();
    last_turn.sites[side] = &site;
    at.advance();
    if (&site == tail && &at.site() != head) break;
  }
  context.recent.add(last_turn);
  context.forget_equal_registers();
}

LatchWait find_latch_wait(const Context& context) {
  if (context.at.a.data().reads[0].value == context.at.b.data().reads[0].value) return {};
  const Both<bool> waits{latch_poll_length(context.at.a) != 0,
                         latch_poll_length(context.at.b) != 0};
  if (waits.a == waits.b) return {.both_wait = waits.a};
  LatchWait wait{.side = waits.a ? Side::A : Side::B};
  Cursor scout = context.at[wait.side].scout();
  // A collision that comes a frame later is another collision.
  const Cycle deadline = scout.cycle() + scout.run().machine.frame_clocks() * 3 / 4;
  while (const std::size_t length = latch_poll_length(scout)) {
    for (std::size_t count = 0; count < length; ++count, ++wait.steps) scout.advance();
    if (scout.cycle() > deadline) return {};
  }
  return wait;
}

std::uint8_t poll_period(const Cursor& head) {
  constexpr std::size_t longest = 24;  // steps
  const std::span<const Step> ahead = std::span(head.frame().steps).subspan(head.index() + 1);
  const std::span<const Step> near = ahead.first(std::min(ahead.size(), longest));
  const auto again = std::ranges::find(near, head.site().pc, &Step::pc);
  if (again == near.end()) return 0;
  const std::size_t period = again - near.begin() + 1;
  const Site* tail = &head.site();
  for (const Step& step : near.first(period)) {
    if (step.kind != StepKind::Instruction) return 0;
    const Site& site = head.run().code.executed_at(head.frame(), step);
    if (site.role == Site::Role::Work && &site != &head.site()) tail = &site;
  }
  const std::optional<Turn> turn = turn_from(head, *tail);
  return turn && turn->polls && !turn->reads_latch ? period : 0;
}

}  // namespace latchtrace::match
