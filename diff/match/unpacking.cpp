#include "diff/match/unpacking.hpp"

#include <set>

namespace latchtrace::match {

namespace {

struct Unpacking {
  Moment first;
  Moment last;
  std::set<Address> writers;  // the instructions that stored it

  // Bytes at its ends may have been overwritten since, so the loop may have run a little longer.
  [[nodiscard]] bool made(const Candidate& candidate) const {
    constexpr Address loop_size = 48;     // bytes
    constexpr std::size_t overrun = 512;  // steps
    if (candidate.order >= first && candidate.order <= last) return true;
    if (candidate.order.frame() + 1 < first.frame() || candidate.order.frame() > last.frame() + 1) {
      return false;
    }
    const Address pc = candidate.at.a.pc();
    if (candidate.kind != Finding::Kind::Comparison) return writers.contains(pc);
    if (!candidate.order.is_near(last, overrun)) return false;
    const auto writer = writers.lower_bound(pc - std::min(pc, loop_size));
    return writer != writers.end() && *writer <= pc + loop_size;
  }
};

// How the program wrote the stretch of memory around `pc`, if it wrote it all in one go.
std::optional<Unpacking> find_unpacking(const RunState& run, Address pc) {
  constexpr std::size_t between_bytes = 64;  // steps, if another instruction stored the next
  constexpr Address largest_hole = 64;       // variables among the code
  constexpr Address least_size = 8;
  const Moment written = run.memory.peek(pc).when;
  if (!written || run.was_unpacking(written)) return std::nullopt;
  Unpacking found{written, written, {written.pc()}};
  Address size = 0;
  for (const Address direction : {Address{1}, ~Address{0}}) {
    Moment previous = written;
    Address hole = 0;
    for (Address address = pc + direction;
         hole < largest_hole && address <= run.machine.cpu.address_mask; address += direction) {
      const Moment when = run.memory.peek(address).when;
      const bool same_loop = when && found.writers.contains(when.pc()) &&
                             when.frame() + 1 >= previous.frame() &&
                             when.frame() <= previous.frame() + 1;
      if (!same_loop && !(hole == 0 && when.is_near(previous, between_bytes))) {
        ++hole;
        continue;
      }
      found.first = std::min(found.first, when);
      found.last = std::max(found.last, when);
      found.writers.insert(when.pc());
      previous = when;
      hole = 0;
      ++size;
    }
  }
  return size >= least_size ? std::optional(std::move(found)) : std::nullopt;
}

void note_unpacking(Alignment& alignment, Side side, Address pc) {
  RunState& run = alignment.runs[side];
  const std::optional<Unpacking> found = find_unpacking(run, pc);
  if (!found) return;
  run.unpacking.emplace_back(found->first, found->last);
  // Bytes that were stored side by side need not be the same bytes of the program.
  run.memory.cells().for_each([&](Address address, const MemoryCell& cell) {
    if (cell.when >= found->first && cell.when <= found->last) alignment.data.forget(side, address);
  });
  if (side != Side::A) return;
  const auto is_void = [&](const Candidate& candidate) { return found->made(candidate); };
  for (const Taint taint : alignment.candidates.strike_if(is_void)) alignment.taints.dismiss(taint);
}

}  // namespace

void note_unpacked_code(Alignment& alignment, Both<Address> pc) {
  for (const Side side : both_sides) note_unpacking(alignment, side, pc[side]);
}

void note_unpaired_unpacked_code(Alignment& alignment) {
  // Looking for the place where the runs rejoin has decoded the rest of what ran.
  for (const Site& site : alignment.runs.a.code.sites()) {
    if (site.executed() && site.role == Site::Role::Work && site.partner == nullptr) {
      note_unpacking(alignment, Side::A, site.pc);
    }
  }
}

}  // namespace latchtrace::match
