// A 68000 begins an instruction with its first two words in the prefetch queue, and ends it with
// the next one's there. The bus does not show its idle cycles, and so not when that was.

#include <algorithm>
#include <array>
#include <utility>

#include "importer/bus/decoder.hpp"
#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

using isa::Flow;
using isa::Operand;

// The prefetch queue.
struct Queue {
  Address pc = 0;
  std::array<std::uint16_t, 2> words{};
};

struct M68000Step {
  Code code;
  bool is_interrupt = false;
  bool jumps = false;
  bool may_hide_one = false;
  std::size_t end = 0;
  Queue next;
};

struct Exception {
  bool is_interrupt = false;
  std::size_t end = 0;
  Queue handler;
};

// Those that can come after its last prefetch.
unsigned writes_of(const isa::Instruction& instruction) {
  if (!stores(instruction) || instruction.source.kind == Operand::Kind::RegisterList) return 0;
  return instruction.size == 4 ? 2 : 1;
}

// Those that must come before its last prefetch, though they be of the same address.
unsigned reads_of(const isa::Instruction& instruction) {
  const bool loads = instruction.source.kind == Operand::Kind::Memory &&
                     instruction.action != isa::Action::LoadAddress;
  return !loads ? 0 : instruction.size == 4 ? 2 : 1;
}

bool uses_memory(const isa::Instruction& instruction) {
  return reads_of(instruction) != 0 || instruction.destination.kind == Operand::Kind::Memory ||
         instruction.mnemonic == "link" || instruction.mnemonic == "unlk";
}

class M68000Decoder : public BusDecoder {
 public:
  using BusDecoder::BusDecoder;

 private:
  static constexpr std::size_t most_cycles = 48;  // MOVEM of sixteen longs, with room to spare

  std::size_t decode(std::size_t at) override {
    const std::optional<M68000Step> step = queue_ ? step_at(at, *queue_) : std::nullopt;
    if (!step) return find_footing(at);
    explained_ += static_cast<double>(step->end - at);
    if (is_sure_ && options_.run != nullptr) report(*step, at);
    is_sure_ |= step->jumps;
    queue_ = step->next;
    return step->end;
  }

  // An extension word can pass for an opcode, so nothing is reported before a jump, unless the
  // capture begins with a likely one.
  std::size_t find_footing(std::size_t at) {
    constexpr unsigned to_be_sure = 6;
    constexpr std::uint16_t least_likely_opcode = 0x100;  // below lie the upper halves of addresses
    gap_is_due_ |= queue_ && is_sure_;
    const bool is_start = std::exchange(is_at_start_, false);
    queue_ = queue_at(at);
    std::size_t end = at + 2;
    std::optional<Queue> queue = queue_;
    for (unsigned i = 0; queue && i < to_be_sure; ++i) {
      const std::optional<M68000Step> step = step_at(end, *queue);
      if (!step && i > 0 && at_end_ && end + 2 > cycles_.size()) break;
      queue = step ? std::optional(step->next) : std::nullopt;
      end = step ? step->end : end;
    }
    if (!queue) queue_.reset();
    is_sure_ = queue_ && is_start && queue_->words[0] >= least_likely_opcode;
    explained_ += queue_ ? 2 : 0;
    return at + (queue_ ? 2 : 1);
  }

  [[nodiscard]] bool is_word_read(std::size_t at) const {
    return at < cycles_.size() && !cycles_[at].is_write && cycles_[at].size == 2;
  }
  [[nodiscard]] bool reads(std::size_t at, Address address) const {
    return is_word_read(at) && cycles_[at].address == (address & m68000_layout.address_mask);
  }
  [[nodiscard]] bool is_write(std::size_t at) const {
    return at < cycles_.size() && cycles_[at].is_write;
  }
  [[nodiscard]] std::uint16_t word(std::size_t at) const { return cycles_[at].data; }

  [[nodiscard]] std::optional<Queue> queue_at(std::size_t at) const {
    if (!is_word_read(at) || !reads(at + 1, cycles_[at].address + 2)) return std::nullopt;
    return Queue{cycles_[at].address, {word(at), word(at + 1)}};
  }

  // Three words are pushed, with an interrupt's acknowledgement among them; then come the vector
  // and the handler's first words.
  [[nodiscard]] std::optional<Exception> exception_at(std::size_t at) const {
    constexpr AddressRange vectors{0x8, 0x3ff};
    constexpr AddressRange autovectors{0x60, 0x7f};
    if (!is_write(at)) return std::nullopt;
    const std::size_t second = at + (is_write(at + 1) ? 1 : 2);
    if (!is_write(second) || !is_write(second + 1)) return std::nullopt;
    const auto [low, high] =
        std::minmax({cycles_[at].address, cycles_[second].address, cycles_[second + 1].address});
    const std::optional<Queue> vector = queue_at(second + 2);
    const std::optional<Queue> handler = queue_at(second + 4);
    if (high - low != 4 || !vector || !handler || !vectors.contains(vector->pc) ||
        !reads(second + 4, (Address{vector->words[0]} << 16U) | vector->words[1])) {
      return std::nullopt;
    }
    return Exception{autovectors.contains(vector->pc), second + 6, *handler};
  }

  [[nodiscard]] std::optional<M68000Step> step_at(std::size_t at, const Queue& queue) const {
    const std::optional<Exception> exception = exception_at(at);
    if (exception && exception->is_interrupt) {
      return M68000Step{
          .is_interrupt = true, .jumps = true, .end = exception->end, .next = exception->handler};
    }
    M68000Step step;
    for (const std::uint16_t each : queue.words) step.code.append_word(each);
    const isa::Instruction instruction = isa::decode(Cpu::M68000, queue.pc, step.code.bytes);
    bool fits = false;
    if (instruction.flow == Flow::Stop && !exception) {
      for (step.end = at; is_word_read(step.end) && step.end < at + 2;) ++step.end;
      step.next.pc = queue.pc + instruction.length;
      fits = exception_at(step.end).has_value();
    } else if (instruction.flow == Flow::Branch) {
      const std::optional<Queue> target = queue_at(at);
      step.jumps = target && reads(at, instruction.destination.value);
      // A branch over one word fetches what the word and the next would.
      step.may_hide_one = step.jumps && instruction.length == 2 && target->pc == queue.pc + 4 &&
                          step_at(at + 1, {queue.pc + 2, {queue.words[1], word(at)}});
      step.end = at + 2;
      step.next = target.value_or(Queue{});
      fits = step.jumps || run_on(at, queue, instruction, step);
    } else if (instruction.flow == Flow::Next || instruction.flow == Flow::Trap || exception) {
      fits = run_on(at, queue, instruction, step);
    } else {
      fits = jump(at, queue, instruction, step);
    }
    step.code.size = std::min(step.code.size, instruction.length);
    std::fill(step.code.bytes.begin() + step.code.size, step.code.bytes.end(), 0);
    return fits ? std::optional(step) : std::nullopt;
  }

  // It fetches as many words as it has, unless it raises an exception.
  bool run_on(std::size_t at, const Queue& queue, const isa::Instruction& instruction,
              M68000Step& step) const {
    step.next = queue;
    unsigned writes = 0;
    unsigned others = 0;
    for (step.end = at; step.next.pc != queue.pc + instruction.length; ++step.end) {
      if (step.end == std::min(cycles_.size(), at + most_cycles)) return false;
      if (const std::optional<Exception> exception = exception_at(step.end)) {
        step = {
            .code = step.code, .jumps = true, .end = exception->end, .next = exception->handler};
        return !exception->is_interrupt;
      }
      const bool is_last = step.next.pc + 2 == queue.pc + instruction.length;
      if (reads(step.end, step.next.pc + 4) && (!is_last || others >= reads_of(instruction))) {
        step.code.append_word(word(step.end));
        step.next = {step.next.pc + 2, {step.next.words[1], word(step.end)}};
      } else {
        ++(is_write(step.end) ? writes : others);
      }
    }
    // TRAPV fetches first.
    const std::optional<Exception> late = exception_at(step.end);
    if (late && !late->is_interrupt && instruction.mnemonic == "trapv") {
      step = {.code = step.code, .jumps = true, .end = late->end, .next = late->handler};
      return true;
    }
    for (; writes < writes_of(instruction) && is_write(step.end); ++writes) ++step.end;
    if (instruction.flow == Flow::Trap || writes < writes_of(instruction)) return false;
    if (uses_memory(instruction) && instruction.flow == Flow::Next) return writes + others != 0;
    // A change of the status register, and a loop's end, fetch a word in vain.
    const bool may_refetch =
        instruction.flow == Flow::Branch || instruction.destination.base == m68000_register::Status;
    return writes == 0 && others <= (may_refetch ? 1U : 0U);
  }

  bool jump(std::size_t at, const Queue& queue, const isa::Instruction& instruction,
            M68000Step& step) const {
    if (instruction.length > 4) {
      if (!reads(at, queue.pc + 4)) return false;
      step.code.append_word(word(at++));
    }
    std::optional<Address> target;
    if (instruction.flow == Flow::Return || instruction.flow == Flow::InterruptReturn) {
      // The address lies above any status word.
      const std::size_t count = instruction.mnemonic == "rts" ? 2 : 3;
      if (!is_word_read(at + count)) return false;
      std::vector<BusCycle> pulled(&cycles_[at], &cycles_[at + count]);
      std::ranges::sort(pulled, {}, &BusCycle::address);
      target = (pulled[count - 2].data << 16U) | pulled[count - 1].data;
      at += count;
    }
    std::array<std::size_t, 2> fetches{};
    unsigned pushes = instruction.flow == Flow::Call ? 2 : 0;
    for (std::size_t& fetch : fetches) {
      for (; pushes > 0 && is_write(at); --pushes) ++at;
      fetch = at++;
    }
    if (pushes != 0 || !is_word_read(fetches[0])) return false;
    const Address pc = cycles_[fetches[0]].address;
    if (!reads(fetches[0], target.value_or(pc)) || !reads(fetches[1], pc + 2) ||
        InstructionFacts(Cpu::M68000, queue.pc, step.code).leads_to(pc) == false) {
      return false;
    }
    step.jumps = true;
    step.end = at;
    step.next = {pc, {word(fetches[0]), word(fetches[1])}};
    return true;
  }

  void report(const M68000Step& step, std::size_t at) {
    RunBuilder& run = *options_.run;
    if (std::exchange(gap_is_due_, step.may_hide_one)) run.gap(0);
    const Observation seen{.pc = queue_.value_or(Queue{}).pc, .code = step.code};
    step.is_interrupt ? run.interrupt(seen) : run.instruction(seen);
    for (const BusCycle& cycle : std::span(cycles_).subspan(at, step.end - at)) {
      run.access({cycle.is_write ? AccessKind::Write : AccessKind::Read, cycle.address, cycle.data,
                  cycle.size});
    }
  }

  std::optional<Queue> queue_;
  bool is_at_start_ = true;
  bool is_sure_ = false;
  bool gap_is_due_ = false;
};

}  // namespace

std::unique_ptr<BusDecoder> make_m68000_decoder(const BusDecoder::Options& options) {
  return std::make_unique<M68000Decoder>(options);
}

}  // namespace latchtrace::logs
