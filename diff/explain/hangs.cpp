// Why a loop never ends, from a few frames of watching it.

#include <fmt/core.h>

#include <map>
#include <set>

#include "analysis/decode_cache.hpp"
#include "analysis/handler_nesting.hpp"
#include "analysis/history.hpp"
#include "analysis/runtime.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/hangs.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

// Two whole frames, so that each line passes in one of them at least.
constexpr std::uint64_t frames_watched = 3;
// A loop that reads more is at work, and does not wait.
constexpr std::size_t most_flags = 4;

// A comparison in the loop, each time that it ran.
struct LineTest {
  struct Sample {
    OperandValues values;
    std::uint32_t line;  // in which the beam was last read
  };
  std::vector<Sample> samples;
};

// The line that a comparison waits for.
struct AwaitedLine {
  std::uint32_t number = 0;
  bool is_low_byte = false;  // so a line 256 further down does too
  bool was_seen = false;
};

// One operand follows the beam, maybe a byte further up, and the other stays the same.
std::optional<AwaitedLine> line_awaited_by(const LineTest& test) {
  using Field = std::uint32_t OperandValues::*;
  const std::pair<Field, Field> orders[] = {{&OperandValues::source, &OperandValues::destination},
                                            {&OperandValues::destination, &OperandValues::source}};
  for (const auto& order : orders) {
    const Field moving = order.first;
    const Field fixed = order.second;
    const std::uint32_t constant = test.samples.front().values.*fixed;
    for (const unsigned shift : {0, 8}) {
      AwaitedLine awaited{constant >> shift, true};
      std::size_t following = 0;
      for (const LineTest::Sample& sample : test.samples) {
        const std::uint32_t seen = sample.values.*moving >> shift;
        if (sample.values.*fixed == constant && (seen & 0xffU) == (sample.line & 0xffU))
          ++following;
        awaited.is_low_byte &= seen <= 0xff;
        awaited.was_seen |= seen == awaited.number;
      }
      // A read in the first cycles of a line may still give the line before.
      if (2 * following <= test.samples.size()) continue;
      awaited.is_low_byte &= awaited.number <= 0xff;
      return awaited;
    }
  }
  return std::nullopt;
}

class HangWatcher {
 public:
  HangWatcher(const Trace& trace, Side side)
      : history_(trace),
        machine_(trace.machine()),
        side_(side),
        nesting_(trace.header()),
        decoded_(machine_.cpu.id) {}

  // Near the end of the run it begins earlier, at the same instruction.
  void watch(Moment at) {
    const std::uint64_t frames = history_.trace().summary().frames;
    const std::uint64_t first = std::min(at.frame(), frames - std::min(frames, frames_watched));
    const Frame& own = history_.frame(at.frame());
    if (at.step() >= own.steps.size()) return;
    const Address pc = own.steps[at.step()].pc;
    for (std::uint64_t number = first; number < std::min(first + frames_watched, frames);
         ++number) {
      const Frame& frame = history_.frame(number);
      for (std::size_t step = number == at.frame() && !began_ ? at.step() : 0;
           step < frame.steps.size(); ++step) {
        const Step& now = frame.steps[step];
        if (!began_ && now.pc == pc && now.kind == StepKind::Instruction) began_ = {number, step};
        if (began_) follow(frame, step);
      }
    }
  }

  std::vector<Cause> reasons() {
    if (!began_) return {};
    std::erase_if(flags_, [&](Address address) { return own_stores_.contains(address); });
    if (signals_.contains(Signal::Job)) explain_job(signals_.at(Signal::Job));
    if (signals_.contains(Signal::Beam)) explain_beam();
    if (signals_.contains(Signal::Request)) explain_request(signals_.at(Signal::Request));
    for (const Signal signal : {Signal::Input, Signal::Timer, Signal::Latch}) {
      if (!reasons_.empty() || !signals_.contains(signal)) continue;
      say(signal == Signal::Input ? Cause::Kind::Input : Cause::Kind::Hardware,
          fmt::format("the loop waits for {} in {}", signal == Signal::Input ? "input" : "a change",
                      name(signals_.at(signal))));
    }
    if (reasons_.empty() && !flags_.empty() && flags_.size() <= most_flags) explain_flag();
    if (reasons_.empty() && flags_.empty() && signals_.empty() && own_stores_.empty() && !counts_) {
      say(Cause::Kind::Code, "the loop reads nothing that could end it");
      explain_interrupts();
    }
    return std::move(reasons_);
  }

 private:
  void follow(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    if (step.kind == StepKind::Gap) return;
    if (step.kind == StepKind::Interrupt) {
      if (nesting_.depth() == 0) handler_.reset();
      nesting_.enter(frame, index);
      is_interrupted_ = true;
      return;
    }
    if (nesting_.depth() == 0) {
      follow_loop(frame, index);
    } else {
      // The firmware's dispatcher is named only if it leads to none of the program's code.
      if (!handler_ ||
          (is_in_rom(history_.trace(), *handler_) && !is_in_rom(history_.trace(), step.pc)))
        handler_ = step.pc;
      handler_in_line_[machine_.beam(frame.timing, step.offset).line] = *handler_;
      for (const Access access : frame.accesses_of(step)) {
        if (access.kind() != AccessKind::Write) continue;
        for (const Address byte : {access.range().first, access.range().last})
          handlers_stores_.try_emplace(byte, step.pc);
      }
    }
    nesting_.pass(frame, index);
  }

  void follow_loop(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    const isa::Instruction& instruction = decoded_.of(frame, step);
    counts_ |= instruction.registers_written != 0;
    lowest_mask_ = std::min(lowest_mask_,
                            frame.before(index)[machine_.cpu.status] & machine_.cpu.interrupt_mask);
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() == AccessKind::Write) own_stores_.insert(access.address());
      if (access.kind() != AccessKind::Read) continue;
      if (!access.is_chip()) {
        if (instruction.flow == isa::Flow::Next) flags_.insert(access.address());
        continue;
      }
      const Signal signal = machine_.signal_at(access.address());
      signals_.insert_or_assign(signal, access);
      if (signal != Signal::Beam) continue;
      line_read_ = machine_.beam(frame.timing, step.offset + access.offset()).line;
      reads_ninth_bit_ |= machine_.chip_register(access.address()) != machine_.raster_register;
    }
    if (instruction.action == isa::Action::Compare && line_read_) {
      const DataAccesses data = data_accesses(instruction, frame.accesses_of(step));
      tests_[step.pc].samples.push_back(
          {operand_values(instruction, data, frame.before(index)), *line_read_});
    }
  }

  void explain_beam() {
    for (const auto& [pc, test] : tests_) {
      std::optional<AwaitedLine> awaited = line_awaited_by(test);
      if (!awaited || (awaited->was_seen && !(awaited->is_low_byte && reads_ninth_bit_))) continue;
      // It tests the ninth bit apart: afterwards, or first, when the beam may just have wrapped.
      const auto is_low = [](const LineTest::Sample& sample) { return sample.line - 1 < 0xff; };
      if (awaited->was_seen || (awaited->is_low_byte && std::ranges::none_of(test.samples, is_low)))
        awaited = {awaited->number + 0x100};
      if (awaited->number >= machine_.lines) {
        return say(Cause::Kind::Hardware,
                   fmt::format(
                       "the loop waits for line {}, which does not exist on the {}: its last is {}",
                       awaited->number, machine_.name, machine_.lines - 1));
      }
      const bool has_two = awaited->is_low_byte && awaited->number + 0x100 < machine_.lines;
      const std::string lines =
          has_two ? fmt::format("line {} or {}", awaited->number, awaited->number + 0x100)
                  : fmt::format("line {}", awaited->number);
      auto handler = handler_in_line_.find(awaited->number);
      if (handler == handler_in_line_.end() && has_two)
        handler = handler_in_line_.find(awaited->number + 0x100);
      const std::string why =
          handler == handler_in_line_.end()
              ? "between two of its reads"
              : "inside the interrupt handler " + place_of_code(history_.header(), handler->second);
      return say(Cause::Kind::Timing,
                 fmt::format("the loop waits for {}, which always passes {}", lines, why));
    }
  }

  void explain_job(Access read) {
    if (!machine_.has_blitter || machine_.chip_register(read.address()) != amiga::dmaconr) return;
    const auto is_on = [&](std::uint16_t bit) {
      const auto has_bit = [&](const Write& write) { return (write.value.value_or(0) & bit) != 0; };
      const auto write = history_.writes().last(byte_at(amiga::dmacon, Space::Chip),
                                                history_.time_of(began_), has_bit);
      if (!write || (write->value.value_or(0) & amiga::set_bits) != 0) return true;
      say(Cause::Kind::Hardware,
          "the loop waits for the Blitter, which has no DMA since this store",
          history_.point(*write, Space::Chip));
      return false;
    };
    const std::uint32_t busy = collision_hardware(machine_).blitter_busy.bits;
    if ((register_value(machine_, read) & busy) != 0 && is_on(amiga::blitter_dma))
      is_on(amiga::master_dma);
  }

  void explain_request(Access read) {
    const auto acknowledges = [&](const auto& store) {
      return machine_.chip_addresses.contains(store.first) &&
             machine_.role_of(store.first) == ChipRole::Acknowledge;
    };
    const auto thief = std::ranges::find_if(handlers_stores_, acknowledges);
    say(Cause::Kind::Hardware,
        fmt::format("the loop waits for a request in {} that it never sees{}", name(read),
                    thief == handlers_stores_.end()
                        ? ""
                        : "; an interrupt handler acknowledges requests at " +
                              place_of_code(history_.header(), thief->second)));
  }

  void explain_flag() {
    const Header& header = history_.header();
    for (const Address flag : flags_) {
      const auto store = handlers_stores_.find(flag);
      if (store == handlers_stores_.end()) continue;
      return say(Cause::Kind::Value,
                 fmt::format("the loop waits for {}, and the interrupt handler's store at {} never "
                             "gives it a value that ends the wait",
                             name_of_address(header, flag), place_of_code(header, store->second)));
    }
    const Address flag = *flags_.begin();
    const auto last = history_.writes().last(byte_at(flag), history_.time_of(began_));
    const bool is_stored = last && last->by == Write::By::Cpu;
    say(Cause::Kind::Value,
        fmt::format("the loop waits for {}, which {}", name_of_address(header, flag),
                    is_stored ? "is not written again after this store"
                    : last    ? "nothing writes any more"
                              : "is never written"),
        is_stored ? std::optional(history_.point(*last, Space::Memory)) : std::nullopt);
    explain_interrupts();
  }

  void explain_interrupts() {
    if (is_interrupted_ || !history_.header().coverage.interrupts) return;
    const std::uint32_t mask = machine_.cpu.interrupt_mask;
    if (lowest_mask_ == 0) return say(Cause::Kind::Hardware, "no interrupt is requested");
    const std::uint32_t level = lowest_mask_ >> std::countr_zero(mask);
    say(Cause::Kind::Hardware,
        lowest_mask_ == mask
            ? "no interrupt is taken: they are masked"
            : fmt::format("no interrupt is taken: those up to level {} are masked", level));
  }

  [[nodiscard]] std::string name(Access access) const {
    return register_text(machine_, access.address());
  }

  void say(Cause::Kind kind, std::string what, std::optional<Point> at = {}) {
    reasons_.push_back({side_, std::move(what), std::move(at), kind});
  }

  History history_;
  const Machine& machine_;
  Side side_;
  HandlerNesting nesting_;
  DecodedInstructions decoded_;
  Moment began_;

  // Of the loop.
  std::map<Signal, Access> signals_;  // the last read of each
  std::set<Address> flags_;           // the memory that it reads
  std::set<Address> own_stores_;
  std::map<Address, LineTest> tests_;
  std::optional<std::uint32_t> line_read_;
  bool reads_ninth_bit_ = false;
  bool counts_ = false;  // it changes a register, which may end it
  std::uint32_t lowest_mask_ = ~0U;

  // Of the interrupts that break into it.
  bool is_interrupted_ = false;
  std::optional<Address> handler_;  // the outermost one under way
  std::map<std::uint32_t, Address> handler_in_line_;
  std::map<Address, Address> handlers_stores_;  // the first instruction to store to each byte

  std::vector<Cause> reasons_;
};

}  // namespace

std::vector<Cause> reason_for_hang(const Trace& trace, Side side, Moment in_the_loop) {
  const Coverage& coverage = trace.header().coverage;
  if (!in_the_loop || in_the_loop.frame() >= trace.summary().frames || !coverage.code ||
      !coverage.accesses || !coverage.beam) {
    return {};
  }
  HangWatcher watcher(trace, side);
  watcher.watch(in_the_loop);
  return watcher.reasons();
}

}  // namespace latchtrace
