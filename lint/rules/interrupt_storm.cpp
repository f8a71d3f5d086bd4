// An interrupt is not acknowledged, so its handler is entered again as soon as the CPU allows it.

#include <fmt/core.h>

#include "analysis/operands.hpp"
#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"
#include "lint/written_registers.hpp"

namespace latchtrace {

namespace {

// One stray entry as a program sets up does no harm. In this many frames, it is the handler's
// habit.
constexpr std::uint64_t frames_of_a_habit = 4;
// An Amiga's handler may well come back at once: it serves one of the sources of its level at a
// time, or clears INTREQ before the CIA has let go. This many times in a row, it serves none.
constexpr unsigned repeats_of_a_storm = 3;
constexpr Address intreq = 0xdff09c;
// A handler that waits for the beam itself sets its own pace, and is entered this often at most.
constexpr std::uint64_t paced_entries_a_frame = 8;

std::string way_to_acknowledge(const Machine& machine, unsigned source) {
  constexpr unsigned first_c64_cia = 4;
  constexpr unsigned ports = 3;
  constexpr unsigned external = 13;
  switch (machine.family) {
    case Family::C64:
      if (source < first_c64_cia)
        return fmt::format("write {} to $D019 in the handler", hex_of(1U << source, 1));
      return fmt::format(
          "read {0} in the handler, or write $7f to {0} and read it once at the start",
          source == first_c64_cia ? "$DC0D" : "$DD0D");
    case Family::A500:
      return fmt::format("{}write {} to INTREQ in the handler",
                         source == ports      ? "read CIAAICR, then "
                         : source == external ? "read CIABICR, then "
                                              : "",
                         hex_of(1U << source, 2));
  }
  std::abort();
}

class InterruptStorm : public Watcher {
 public:
  explicit InterruptStorm(LintContext& context) : context_(context), machine_(context.machine()) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    auto request = frame.interrupt_requests.begin();
    const auto request_until = [&](std::uint32_t offset) {
      for (; request != frame.interrupt_requests.end() && request->offset <= offset; ++request) {
        const std::uint32_t dropped =
            std::exchange(requesting_, request->sources) & ~request->sources;
        for (auto& [vector, entry] : entries_)
          entry.is_served |= (dropped & sources_of(vector)) != 0;
      }
    };
    auto write = index.chip_writes().begin();
    const auto write_until = [&](Cycle cycle) {
      for (; write != index.chip_writes().end() && write->cycle <= cycle; ++write) {
        if (write->chip_register != intreq || (write->value & amiga::set_bits) != 0) continue;
        for (auto& [vector, entry] : entries_)
          entry.has_tried |= (write->value & sources_of(vector)) != 0;
      }
    };
    for (const StepSpan& span : index.spans()) {
      if (span.depth == 0) note_main_program(frame, span.end - 1);
      if (frame.steps[span.begin].kind != StepKind::Interrupt) continue;
      request_until(frame.steps[span.begin].offset);
      write_until(span.handler->cycle);
      enter(frame, *span.handler);
    }
    write_until(std::numeric_limits<Cycle>::max());
    request_until(~0U);
  }

  void finish() override {
    for (const auto& [pc, storm] : storms_) {
      const bool starves = storm.time >= machine_.frame_clocks();
      if (!starves && storm.frames < frames_of_a_habit) continue;
      const bool is_paced = starves && !storm.main_has_work &&
                            storm.entries <= (storm.frames + 1) * paced_entries_a_frame &&
                            waits_for_beam(storm.at);
      if (!is_paced) complain(storm, starves);
    }
  }

 private:
  // The last one through a vector.
  struct Entry {
    std::uint32_t sources = 0;
    bool is_served = false;  // a source of that vector has stopped asking since
    bool has_tried = false;  // to acknowledge one, in INTREQ
    Moment handler;
    Cycle began = 0;
    Address storm = 0;     // the handler that began it
    unsigned repeats = 0;  // in a row
  };
  struct Storm {
    Moment at;
    std::uint32_t sources = 0;
    bool main_has_work = false;
    std::uint64_t entries = 0;
    std::uint64_t frames = 0;
    std::uint64_t last_frame = ~0ULL;
    Cycle time = 0;  // from one repeat to the next
  };

  void note_main_program(const Frame& frame, std::size_t step) {
    const isa::Instruction last = instruction_at(machine_.cpu.id, frame, step);
    main_idles_ = last.flow == isa::Flow::Jump && last.destination.value == frame.steps[step].pc;
  }

  // Those that share a vector. An NMI that is not acknowledged never comes again.
  [[nodiscard]] std::uint32_t sources_of(Address vector) const {
    constexpr Address nmi_vector = 0xfffa;
    constexpr std::uint32_t irq_sources = 0x1f;
    switch (machine_.family) {
      case Family::C64:
        return vector == nmi_vector ? 0 : irq_sources;
      case Family::A500:
        return amiga_interrupts_by_level[vector / 4 % std::size(amiga_interrupts_by_level)];
    }
    std::abort();
  }

  void enter(const Frame& frame, const HandlerEntry& handler) {
    Entry& last = entries_[handler.vector];
    Entry now{.sources = handler.sources & requesting_ & sources_of(handler.vector),
              .handler = context_.start_of_handler(frame, handler.at.step()),
              .began = handler.cycle};
    if (last.sources != 0 && !last.is_served) {
      now.repeats = std::min(last.repeats + 1, repeats_of_a_storm);
      now.storm = last.repeats != 0 ? last.storm : last.handler.pc();
      Storm& storm = storms_.try_emplace(now.storm, Storm{last.handler, last.sources, !main_idles_})
                         .first->second;
      ++storm.entries;
      if (now.repeats == repeats_of_a_storm) storm.time += now.began - last.began;
      if (now.repeats == repeats_of_a_storm || !last.has_tried)
        storm.frames += std::exchange(storm.last_frame, frame.number) != frame.number ? 1 : 0;
    }
    last = now;
  }

  bool waits_for_beam(Moment from) {
    constexpr std::size_t reads_of_a_wait = 16;
    const std::uint64_t next = std::min(from.frame() + 1, context_.trace.summary().frames - 1);
    const auto reads_beam = [&](Access access) {
      return access.is_chip() && access.kind() == AccessKind::Read &&
             machine_.signal_at(access.address()) == Signal::Beam;
    };
    return std::cmp_greater_equal(
        std::ranges::count_if(context_.history.frame(next).accesses, reads_beam), reads_of_a_wait);
  }

  void complain(const Storm& storm, bool starves) {
    Complaint* complaint = context_.complaints.add(LintRule::InterruptStorm, storm.at);
    if (complaint == nullptr) return;
    const auto source = static_cast<unsigned>(std::countr_zero(storm.sources));
    const std::string effect =
        starves
            ? fmt::format("the handler is entered {} times in {} frames, and starves the program",
                          storm.entries, storm.frames)
            : fmt::format("it comes again as soon as the handler ends, in {} frames", storm.frames);
    complaint->say(fmt::format("the {} interrupt is not acknowledged: {}",
                               machine_.interrupt_sources[source], effect),
                   way_to_acknowledge(machine_, source));
  }

  LintContext& context_;
  const Machine& machine_;
  std::map<Address, Entry> entries_;  // by vector
  std::map<Address, Storm> storms_;   // by the first handler that failed to acknowledge
  std::uint32_t requesting_ = 0;
  bool main_idles_ = false;  // in a jump to itself
};

}  // namespace

std::unique_ptr<Watcher> watch_interrupt_storm(LintContext& context) {
  return std::make_unique<InterruptStorm>(context);
}

}  // namespace latchtrace
