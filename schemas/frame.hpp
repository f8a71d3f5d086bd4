#pragma once

#include <array>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "base/buffer.hpp"
#include "machines/machine.hpp"
#include "schemas/events.hpp"

namespace latchtrace {

using Registers = std::span<const std::uint32_t>;

// Further turns of a loop that waits. Each is the turn that was last run, but for its waits and for
// the beam's column. See schemas/repeats.hpp.
struct Repeat {
  static constexpr std::size_t most_steps = 8;
  static constexpr std::size_t most_accesses = 32;
  static constexpr std::uint32_t column_clocks = 2;

  std::uint32_t position = 0;  // how many of Frame::steps come before it
  std::uint32_t offset = 0;
  std::uint32_t first_wait = 0;  // in Frame::turn_waits
  std::uint32_t wait_count = 0;
  std::uint32_t turns = 0;
  std::uint8_t step_count = 0;  // of a turn
  // If so, an access of the first step reads an A500's column, and a register has it after that
  // step.
  bool counts_columns = false;
  std::uint8_t column_access = 0;
  std::uint8_t column_register = 0;

  bool operator==(const Repeat&) const = default;
};

// An access of a Repeat comes late, and with it all that follows.
struct TurnWait {
  std::uint16_t turn = 0;  // from 1; 0 is the turn that was run
  std::uint8_t step = 0;   // both within the turn
  std::uint8_t access = 0;
  std::uint16_t clocks = 0;
  std::uint16_t is_stall = 0;  // or else it is a wait for the E clock

  bool operator==(const TurnWait&) const = default;
};

// The steps that began during one video frame, and what the chips did until the last of them ended.
// It is the unit in which events travel between models, files and the differ.
struct Frame {
  static constexpr std::size_t max_steps = 1U << 16U;
  static constexpr std::size_t max_accesses = 1U << 17U;
  static constexpr std::size_t max_table_rows = 1U << 17U;

  std::uint64_t number = 0;
  std::uint64_t first_instruction = 0;  // instructions before this frame; interrupts do not count
  FrameTiming timing;
  std::uint32_t end_offset = 0;  // when the last step ended, or the CPU's idling was cut

  Buffer<Step> steps;
  Buffer<Access> accesses;
  std::size_t register_count = 0;
  Buffer<std::uint32_t> registers;  // a row before the first step, then a row after each
  // Steps that the above leave out. There are none unless EventLog::keep_repeats() asks for them.
  Buffer<Repeat> repeats;
  Buffer<TurnWait> turn_waits;

  // Each in order of time.
  std::vector<CopperWrite> copper_writes;
  std::vector<LatchSet> latch_sets;
  std::vector<InterruptRequest> interrupt_requests;
  std::vector<Blit> blits;
  std::vector<Displayed> displayed;
  std::vector<Transfer> transfers;

  [[nodiscard]] std::span<const Access> accesses_of(const Step& step) const {
    return {accesses.data() + step.first_access, step.access_count};
  }
  [[nodiscard]] Registers before(std::size_t step) const {
    return {registers.data() + step * register_count, register_count};
  }
  [[nodiscard]] Registers after(std::size_t step) const { return before(step + 1); }
  [[nodiscard]] Cycle cycle_of(std::uint32_t offset) const { return timing.origin + offset; }
  [[nodiscard]] std::uint64_t instruction_count() const {
    return std::ranges::count(steps, StepKind::Instruction, &Step::kind) + repeated_steps();
  }
  [[nodiscard]] std::size_t repeated_steps() const {
    std::size_t count = 0;
    for (const Repeat& repeat : repeats) count += std::size_t{repeat.turns} * repeat.step_count;
    return count;
  }

  [[nodiscard]] auto tables() {
    return std::tie(copper_writes, latch_sets, interrupt_requests, blits, displayed, transfers);
  }
  [[nodiscard]] auto tables() const {
    return std::tie(copper_writes, latch_sets, interrupt_requests, blits, displayed, transfers);
  }

  bool operator==(const Frame&) const = default;
};

// For whoever fills a frame, once a step. Another core read the buffers last, and taking a cache
// line back from it can take as long as a dozen steps, so that is begun well before it is written.
template <std::size_t RegisterCount>
[[gnu::always_inline]] inline void claim_ahead(const Step* step, const Access* access,
                                               const std::uint32_t* registers) {
  constexpr std::uintptr_t distance = 2048;
  constexpr std::uintptr_t cache_line = 64;
  const auto claim = [](const void* next, std::uintptr_t bytes) __attribute__((always_inline)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the buffer, where no pointer may
    __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(next) + bytes), 1);
  };
  claim(step, distance);
  claim(access, distance);
  claim(registers, distance);
  if (RegisterCount * sizeof *registers > cache_line) claim(registers, distance + cache_line);
}

using InstructionBytes = std::array<std::uint8_t, 10>;

// A 68000 fetches an instruction's third and later words while it executes it. Bytes past the
// instruction's end mean nothing.
inline InstructionBytes instruction_bytes(const Step& step, std::span<const Access> accesses) {
  InstructionBytes bytes{};
  for (unsigned i = 0; i < 4; ++i) bytes[i] = step.code >> (24 - 8 * i);
  Address next = 4;
  for (const Access access : accesses) {
    if (access.kind() != AccessKind::Fetch || !access.is_word()) continue;
    if (access.address() != step.pc + next || next == bytes.size()) continue;
    bytes[next++] = access.value() >> 8U;
    bytes[next++] = access.value();
  }
  return bytes;
}

}  // namespace latchtrace
