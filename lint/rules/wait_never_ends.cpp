// The run ends in a loop that waits for something that cannot come. A wait for the player, or for a
// handler that may yet have its say, is no mistake however long it lasts.

#include <fmt/core.h>

#include "analysis/latch_history.hpp"
#include "diff/explain/hangs.hpp"
#include "diff/explain/wording.hpp"
#include "lint/rules/flag_writers.hpp"
#include "lint/rules/loop_study.hpp"
#include "models/cia/cia.hpp"

namespace latchtrace {

namespace {

// In this time each line has passed often, each timer has run out and any blit has ended.
constexpr std::uint64_t frames_studied = 24;
constexpr std::uint64_t fewest_frames_studied = 6;  // of a short run
constexpr std::uint64_t frames_that_show_work = 2;

// Of both CIAs on either machine.
constexpr Address timer_b_controls[] = {0xdc0f, 0xdd0f, 0xbfef01, 0xbfdf00};
// The requests that come without the player: the raster's; VERTB, COPER and BLIT.
constexpr std::uint32_t sure_vic_requests = 0x01;
constexpr std::uint32_t sure_amiga_requests = 0x70;

class WaitNeverEnds : public Watcher {
 public:
  explicit WaitNeverEnds(LintContext& context)
      : context_(context), machine_(context.machine()), loop_(machine_) {
    const std::uint64_t frames = context.trace.summary().frames;
    first_studied_ = frames - std::min(frames_studied, frames / 2);
    is_wait_ = frames - first_studied_ >= fewest_frames_studied;
  }

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    for (const ChipWrite& write : index.chip_writes()) note(write);
    for (const StepSpan& span : index.spans()) {
      if (span.depth != 0) continue;
      for (std::size_t step = span.begin; step < span.end; ++step) {
        const Address pc = frame.steps[step].pc;
        in_main_[pc % in_main_.size()] = {pc, static_cast<std::uint32_t>(frame.number)};
      }
    }
    if (frame.number >= first_studied_ && is_wait_) study(index);
    // Most small loops are main loops, and show it at once.
    if (frame.number + 1 == first_studied_ + frames_that_show_work)
      is_wait_ = is_wait_ && !loop_.works_in_step(frames_that_show_work);
  }

  void finish() override {
    if (!is_wait_ || loop_.works_in_step(context_.trace.summary().frames - first_studied_)) return;
    std::uint32_t reads = 0;
    for (const auto& [at, sources] : loop_.exits()) {
      if (sources.counts) return;
      reads |= sources.reads;
    }
    if (reads == 0) return;
    std::vector<Reader> awaited;
    for (std::uint32_t left : {reads, loop_.dispatch().reads & ~reads}) {
      for (; left != 0; left &= left - 1)
        awaited.push_back(loop_.readers().at(std::countr_zero(left)));
    }
    const auto reads_chip = [](const Reader& reader) { return reader.access.is_chip(); };
    // A variable that is compared with the beam is a number, and not what the loop waits for.
    const auto chip = std::ranges::find_if(awaited, reads_chip);
    if (!std::ranges::all_of(awaited, [&](const Reader& reader) {
          return reads_chip(reader) ? is_hopeless(reader) : stands_still(reader);
        })) {
      return;
    }

    if (std::ranges::all_of(awaited, reads_chip)) return complain(*chip, std::nullopt);
    const FlagWriters writers(context_, activity_, registers_, [this](Address pc) {
      return in_main_[pc % in_main_.size()].pc == pc;
    });
    const auto flag_of = [&](const Reader& reader) {
      return FlagWriters::Flag{reader.access.range(), reader.operand,
                               context_.is_firmware(reader.at.pc())};
    };
    // A key that quits may be left to a program whose game is never run.
    for (const Reader& reader : awaited) {
      if (chip != awaited.end()) break;
      if (const std::optional<Address> store = writers.dormant_writer(flag_of(reader)))
        return complain(reader, store);
    }
    const auto may_change = [&](const Reader& reader) {
      return !reads_chip(reader) && writers.may_be_written(flag_of(reader));
    };
    if (std::ranges::none_of(awaited, may_change))
      complain(chip != awaited.end() ? *chip : awaited.front(), std::nullopt);
  }

 private:
  using Reader = LoopStudy::Reader;

  struct Visit {
    Address pc = ~Address{0};
    std::uint32_t frame = 0;
  };

  void note(const ChipWrite& write) {
    constexpr std::uint32_t counts_timer_a = 0x40;
    const Address target = write.chip_register;
    registers_.note(write);
    if (std::ranges::count(timer_b_controls, target) != 0) {
      timers_cascade_ |= ((write.value | write.value >> 8U) & counts_timer_a) != 0;
    }
  }

  void study(const FrameIndex& index) {
    const Frame& frame = index.frame();
    has_dma_ |= !frame.blits.empty() || !frame.transfers.empty();
    for (const StepSpan& span : index.spans()) {
      for (std::size_t step = span.begin; step < span.end && is_wait_; ++step) {
        const Step& at = frame.steps[step];
        if (at.kind == StepKind::Instruction)
          activity_.first_bytes.try_emplace(at.pc, at.code >> 24U);
        if (span.depth != 0) {
          study_handler(frame, step, *span.handler);
          continue;
        }
        is_wait_ = loop_.follow(frame, step);
        const std::uint32_t mask = machine_.cpu.interrupt_mask;
        activity_.is_masked &= (frame.after(step)[machine_.cpu.status] & mask) == mask;
      }
    }
  }

  void study_handler(const Frame& frame, std::size_t index, const HandlerEntry& handler) {
    const Step& step = frame.steps[index];
    activity_.vectors.insert(handler.vector);
    if (step.kind != StepKind::Instruction) return;
    activity_.code.insert(step.pc);
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write || access.is_chip()) continue;
      activity_.stores.insert({access.range().first, access.range().last});
    }
  }

  // Of a read of a chip.
  [[nodiscard]] bool is_hopeless(const Reader& reader) const {
    constexpr std::uint32_t blitter_busy = 0x4000;
    const Access access = reader.access;
    const Address target = machine_.chip_register(access.address());
    const auto uses_only = [&](std::uint32_t bits) {
      return reader.bits_used != 0 && (reader.bits_used & ~bits) == 0;
    };
    const ChipRange chip = machine_.facts_of(target);
    switch (chip.signal) {
      case Signal::Beam:
        return true;
      case Signal::Job:
        return target == amiga::dmaconr && uses_only(blitter_busy) && !has_dma_;
      case Signal::Request:
        return uses_only(machine_.family == Family::C64 ? sure_vic_requests : sure_amiga_requests);
      case Signal::Timer: {
        if (chip.use == ChipUse::Interrupt)
          return uses_only((timers_cascade_ ? 1U : 3U) << lane_of(machine_, access));
        const Address number = target >> (machine_.family == Family::C64 ? 0U : 8U) & 15U;
        const AddressRange counters{cia::TimerALow,
                                    timers_cascade_ ? cia::TimerAHigh : cia::TimerBHigh};
        return counters.contains(number) && !reader.changes;
      }
      default:
        return false;
    }
  }

  // Of a read of memory.
  [[nodiscard]] bool stands_still(const Reader& reader) const {
    const AddressRange flag = reader.access.range();
    const bool may_be_filled =
        has_dma_ && context_.header().symbols.segment_at(flag.first) == nullptr;
    return !reader.changes && !may_be_filled && !activity_.stores.contains(flag.first) &&
           !activity_.stores.contains(flag.last);
  }

  // The last frame in which the main program did anything else.
  [[nodiscard]] std::uint64_t first_frame() const {
    std::uint64_t frame = 0;
    for (const Visit& visit : in_main_) {
      if (!loop_.holds(visit.pc)) frame = std::max<std::uint64_t>(frame, visit.frame);
    }
    return frame;
  }

  // The same instruction, in the second whole frame of the wait.
  Moment soon_after_the_start(Moment late) {
    const Frame& frame = context_.history.frame(std::min(first_frame() + 2, late.frame()));
    const auto step = std::ranges::find_if(frame.steps, [&](const Step& each) {
      return each.pc == late.pc() && each.kind == StepKind::Instruction;
    });
    return step == frame.steps.end() ? late
                                     : Moment(frame.number, step - frame.steps.begin(), late.pc());
  }

  [[nodiscard]] std::string advice_for(Access access) const {
    if (!access.is_chip()) {
      return !activity_.vectors.empty()
                 ? "have a handler store to it, and see that this handler is installed and enabled"
                 : "enable the interrupt whose handler ends the wait, and unmask it in the CPU";
    }
    switch (machine_.signal_at(access.address())) {
      case Signal::Beam:
        return "wait for a line that every machine has and no handler covers, or accept any line "
               "from that one on";
      case Signal::Job:
        return "turn on the Blitter's DMA, with $8240 in DMACON, and leave a running blit alone";
      case Signal::Request:
        return "see that the request is made, and that no handler acknowledges it first";
      default:
        return "start the timer, and see that no handler reads the CIA's flags first";
    }
  }

  // What keeps the beam's interrupt away, if the registers show it.
  [[nodiscard]] std::string why_no_interrupt() const {
    switch (machine_.family) {
      case Family::C64: {
        const std::uint32_t line =
            registers_[WrittenRegisters::raster_line] | (registers_[vic::control1] & 0x80U) << 1U;
        if ((registers_[WrittenRegisters::vic_interrupt_mask] & machine_.beam_interrupts) == 0)
          return "; $D01A does not enable the raster interrupt";
        if (line < machine_.lines) return "";
        return fmt::format(
            "; $D012 and bit 7 of $D011 set the raster interrupt to line {}, which does not exist "
            "on the {}",
            line, machine_.name);
      }
      case Family::A500: {
        const std::uint32_t enabled = registers_[amiga::intena];
        if ((enabled & WrittenRegisters::interrupts_master) == 0)
          return "; the master switch, bit 14 of INTENA, is off";
        if ((enabled & machine_.beam_interrupts) == 0)
          return "; INTENA enables neither VERTB nor COPER";
        return fmt::format("; INTENA is {}", hex_of(enabled, 2));
      }
    }
    std::abort();
  }

  void complain(const Reader& reader, std::optional<Address> dormant_store) {
    const Moment at = soon_after_the_start(reader.at);
    Complaint* complaint = context_.complaints.add(LintRule::WaitNeverEnds, at);
    if (complaint == nullptr) return;
    const Access access = reader.access;
    const std::string what = access.is_chip()
                                 ? context_.register_name(access.address())
                                 : name_of_address(context_.header(), access.address());
    const bool is_masked = activity_.is_masked && activity_.vectors.empty();
    const std::string masked = is_masked ? "; interrupts are masked" : "";
    std::string why;
    if (dormant_store) {
      why = fmt::format(
          "the loop waits for {}, and the handler that stores to it, at {}, does not run{}", what,
          place_of_code(context_.header(), *dormant_store),
          is_masked ? masked : why_no_interrupt());
    } else if (!access.is_chip() && context_.is_firmware(reader.at.pc())) {
      why = "the loop waits for the firmware's interrupt handler, which does not run" + masked;
    } else if (access.is_chip() && machine_.facts_of(access.address()).use == ChipUse::Timer) {
      why = fmt::format("the loop waits for the timer at {}, which is stopped", what);
    } else {
      for (const Cause& cause : reason_for_hang(context_.trace, Side::A, at)) {
        why += (why.empty() ? "" : "; ") + cause.what;
        if (cause.at && !cause.at->by_copper && !complaint->related)
          complaint->relate("the store", cause.at->moment());
      }
      const bool awaits_blit =
          access.is_chip() && machine_.signal_at(access.address()) == Signal::Job;
      if (why.empty() && awaits_blit && (register_value(machine_, access) & amiga::master_dma) == 0)
        why = "the loop waits for the Blitter, and DMACONR shows that all DMA is off";
      if (why.empty()) why = fmt::format("what the loop waits for in {} never comes", what);
    }
    if (access.is_chip())
      complaint->finding.chip_register = machine_.chip_register_name(access.address());
    complaint->say(fmt::format("the program is stuck from frame {} on: {}", first_frame(), why),
                   dormant_store ? "enable that handler's interrupt, and unmask it in the CPU"
                                 : advice_for(access));
  }

  LintContext& context_;
  const Machine& machine_;
  std::uint64_t first_studied_ = 0;
  std::vector<Visit> in_main_{1U << 16U};  // the last of each instruction, by its low bits
  WrittenRegisters registers_;
  bool timers_cascade_ = false;  // so timer B may take minutes

  // Of the frames that are studied.
  LoopStudy loop_;
  bool is_wait_ = false;
  bool has_dma_ = false;  // that writes to memory
  InterruptActivity activity_;
};

}  // namespace

std::unique_ptr<Watcher> watch_wait_never_ends(LintContext& context) {
  return std::make_unique<WaitNeverEnds>(context);
}

}  // namespace latchtrace
