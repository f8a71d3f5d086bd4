#include "analysis/latch_history.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace latchtrace {

namespace {

// A wait for the Blitter reads DMACONR too, but looks at none of the latch's bits.
bool looks_at(const isa::Instruction& instruction, std::uint32_t bits_on_the_bus) {
  if (instruction.action == isa::Action::TestBit &&
      instruction.source.kind == isa::Operand::Kind::Immediate) {
    return ((bits_on_the_bus >> (instruction.source.value % 8)) & 1U) != 0;
  }
  return instruction.action != isa::Action::Test &&
         (instruction.destination.kind != isa::Operand::Kind::Memory ||
          instruction.action == isa::Action::Move);
}

}  // namespace

unsigned lane_of(const Machine& machine, Access access) {
  const bool upper_byte = machine.chip_register_size == 2 && access.address() % 2 == 0;
  return !access.is_word() && upper_byte ? 8 : 0;
}

std::string_view name_of(LatchEvent::Kind kind) {
  constexpr std::string_view names[] = {"set", "read", "cleared"};
  return names[static_cast<std::size_t>(kind)];
}

LatchHistory::LatchHistory(const Header& header, Writes writes)
    : machine_(*header.machine),
      knows_chips_(header.coverage.chips),
      knows_code_(header.coverage.code),
      writes_(writes),
      instructions_(machine_.cpu.id),
      values_(machine_.latches.size()) {}

std::vector<LatchEvent> LatchHistory::events_of(const Frame& frame) {
  if (frame.number == 0 && knows_chips_) std::ranges::fill(values_, 0);
  std::vector<LatchEvent> unordered;
  for (const LatchSet& set : frame.latch_sets) {
    const Latch* latch = machine_.latch_at(set.address);
    if (latch == nullptr) continue;
    unordered.push_back({.offset = set.offset, .latch = latch, .bits = set.bits, .collision = set});
  }
  for (const Latch& latch : machine_.latches) {
    if (latch.clears != Clears::OnNextBlit) continue;
    for (const Blit& blit : frame.blits) {
      const auto kind = blit.zero != 0 ? LatchEvent::Kind::Set : LatchEvent::Kind::Cleared;
      unordered.push_back({kind, blit.offset, &latch, latch.bits});
    }
  }
  add_accesses(frame, unordered);  // last, as a read sees what is set in its own cycle
  std::ranges::stable_sort(unordered, {}, &LatchEvent::offset);

  std::vector<LatchEvent> events;
  for (const LatchEvent& event : unordered) apply(event, events);
  return events;
}

void LatchHistory::add_accesses(const Frame& frame, std::vector<LatchEvent>& events) {
  // Nearly all accesses to chips are polls, so what came of the last of them is remembered.
  std::array<Address, 4> no_latches{};
  std::optional<std::tuple<Address, std::uint32_t, Address>> looks_away;  // pc, code and operand
  std::size_t index = 0;
  for (std::size_t number = 0; number < frame.accesses.size(); ++number) {
    const Access access = frame.accesses[number];
    if (!access.is_chip()) continue;
    Address& no_latch = no_latches[access.address() / 2 % no_latches.size()];
    if (no_latch == access.address()) continue;
    const Latch* latch = machine_.latch_at(access.address());
    if (latch == nullptr) {
      no_latch = access.address();
      continue;
    }
    while (frame.steps[index].first_access + frame.steps[index].access_count <= number) ++index;
    const Step& step = frame.steps[index];
    if (looks_away == std::tuple(step.pc, step.code, access.address())) continue;
    const unsigned lane = lane_of(machine_, access);
    const std::uint32_t visible = (latch->bits >> lane) & (access.is_word() ? 0xffffU : 0xffU);
    LatchEvent event{.kind = access.is_write() ? LatchEvent::Kind::Cleared : LatchEvent::Kind::Read,
                     .offset = step.offset + access.offset(),
                     .latch = latch,
                     .bits = (access.value() & visible) << lane,
                     .step = index};
    if (access.is_write()) {
      if (latch->clears != Clears::OnWritingOne) continue;
    } else if (latch->shares_register) {
      if (visible == 0 || access.kind() != AccessKind::Read) continue;
      if (knows_code_ && !looks_at(instructions_.of(frame, step), visible)) {
        looks_away = {step.pc, step.code, access.address()};
        continue;
      }
    }
    events.push_back(event);
  }
}

void LatchHistory::apply(LatchEvent event, std::vector<LatchEvent>& events) {
  const Latch& latch = *event.latch;
  std::optional<std::uint32_t>& value = values_[&latch - machine_.latches.data()];
  const std::optional<std::uint32_t> before = value;
  if (event.kind == LatchEvent::Kind::Cleared && event.step) {
    event.named = event.bits;
    event.bits &= before.value_or(~0U);
    if (event.bits == 0 && writes_ == Writes::ThatClear) return;
  }

  if (event.kind == LatchEvent::Kind::Read) {
    value = event.bits;
  } else if (before || event.bits == latch.bits) {
    const bool sets = event.kind == LatchEvent::Kind::Set;
    value = sets ? before.value_or(0) | event.bits : before.value_or(0) & ~event.bits;
  }
  event.value = value;
  events.push_back(event);

  if (event.kind == LatchEvent::Kind::Read && latch.clears == Clears::OnRead && event.bits != 0) {
    value = 0;
    events.push_back({LatchEvent::Kind::Cleared, event.offset, &latch, event.bits, 0, event.step});
  }
  for (const CollisionInterrupt& raised : vic_collision_interrupts) {
    if (event.kind != LatchEvent::Kind::Set || latch.address != raised.latch || before != 0U)
      continue;
    apply({.offset = event.offset,
           .latch = machine_.latch_at(vic_interrupt_flags),
           .bits = raised.bit,
           .collision = event.collision},
          events);
  }
}

}  // namespace latchtrace
