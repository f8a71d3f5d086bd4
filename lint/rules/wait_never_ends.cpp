// The run ends in a loop that waits for something that cannot come. A wait for the player, or for a
// handler that may yet have its say, is no mistake however long it lasts.

#include <fmt/core.h>

#include <unordered_set>

#include "analysis/frame_cache.hpp"
#include "analysis/latch_history.hpp"
#include "diff/explain/circumstances.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/registers.hpp"

#include "lint/rules/loop_study.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

namespace {

// In this time each line has passed often, each timer has run out and any blit has ended.
constexpr std::uint64_t frames_studied = 24;
constexpr std::uint64_t fewest_frames_studied = 6;  // of a short run

constexpr Address vic_interrupt_mask = 0xd01a;
constexpr std::uint32_t intena_at_entry = 0x602c;
constexpr std::uint32_t intena_master = 0x4000;
// All but SOFT, COPER, VERTB and BLIT; all but the raster's.
constexpr std::uint32_t rare_amiga_interrupts = 0x3f8b;
constexpr std::uint32_t rare_vic_interrupts = 0x0e;

bool is_kernal_variable(Address address) {
  return AddressRange{0x90, 0xf6}.contains(address) || AddressRange{0x200, 0x2a6}.contains(address);
}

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
  }

  void finish() override {
    if (!is_wait_) return;
    std::uint32_t awaited = 0;
    for (const auto& [at, sources] : loop_.exits()) {
      if (sources.counts) return;
      awaited |= sources.reads;
    }
    // One that is compared with the beam is a number, and not what the loop waits for.
    const LoopStudy::Reader* chief = nullptr;
    for (; awaited != 0; awaited &= awaited - 1) {
      const LoopStudy::Reader& reader = loop_.readers().at(std::countr_zero(awaited));
      if (!is_hopeless(reader)) return;
      if (chief == nullptr || (reader.access.is_chip() && !chief->access.is_chip()))
        chief = &reader;
    }
    if (chief != nullptr) complain(*chief);
  }

 private:
  struct Visit {
    Address pc = ~Address{0};
    std::uint32_t frame = 0;
  };

  void note(const ChipWrite& write) {
    constexpr std::uint32_t counts_timer_a = 0x40;
    const Address target = write.chip_register;
    if (target == amiga::intena) {
      intena_ =
          (write.value & amiga::set_bits) != 0 ? intena_ | write.value : intena_ & ~write.value;
    } else if (target == vic_interrupt_mask) {
      vic_mask_ = write.value;
    } else if (target == 0xdc0f || target == 0xdd0f || target == 0xbfef01 || target == 0xbfdf00) {
      timers_cascade_ |= ((write.value | write.value >> 8U) & counts_timer_a) != 0;
    }
  }

  void study(const FrameIndex& index) {
    const Frame& frame = index.frame();
    has_dma_ |= !frame.blits.empty() || !frame.transfers.empty();
    for (const StepSpan& span : index.spans()) {
      for (std::size_t step = span.begin; step < span.end && is_wait_; ++step) {
        if (span.depth != 0) {
          study_handler(frame, step);
          continue;
        }
        is_wait_ = loop_.follow(frame, step);
        const std::uint32_t mask = machine_.cpu.interrupt_mask;
        is_masked_ &= (frame.after(step)[machine_.cpu.status] & mask) == mask;
      }
    }
  }

  void study_handler(const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    is_interrupted_ = true;
    if (step.kind != StepKind::Instruction) return;
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write || access.is_chip()) continue;
      handlers_stores_.insert({access.range().first, access.range().last});
    }
    const isa::Instruction& instruction = decoded_.of(frame, step);
    handlers_code_.insert(step.pc);
    if (instruction.flow == isa::Flow::Branch) {
      handlers_ways_.insert({step.pc + instruction.length, instruction.destination.value});
    }
  }

  bool is_hopeless(const LoopStudy::Reader& reader) {
    constexpr std::uint32_t blitter_busy = 0x4000;
    const Access access = reader.access;
    if (!access.is_chip()) return is_hopeless_flag(reader);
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
      case Signal::Request:  // the raster's; or VERTB, COPER and BLIT
        return uses_only(machine_.family == Family::C64 ? 0x01 : 0x70);
      case Signal::Timer: {
        const unsigned lane = lane_of(machine_, access);
        return chip.use == ChipUse::Interrupt && uses_only((timers_cascade_ ? 1U : 3U) << lane);
      }
      default:
        return false;
    }
  }

  bool is_hopeless_flag(const LoopStudy::Reader& reader) {
    const AddressRange flag = reader.access.range();
    if (reader.changes || handlers_stores_.contains(flag.first) ||
        handlers_stores_.contains(flag.last))
      return false;
    const bool is_c64 = machine_.family == Family::C64;
    const bool may_be_interrupted =
        !is_masked_ &&
        (is_c64 ? (vic_mask_ & rare_vic_interrupts) != 0
                : (intena_ & intena_master) != 0 && (intena_ & rare_amiga_interrupts) != 0);
    if (has_dma_ && context_.header().symbols.segment_at(flag.first) == nullptr) return false;
    if (!is_interrupted_ && !may_be_interrupted) return true;

    const bool is_systems = is_c64 ? is_kernal_variable(flag.first)
                                   : context_.header().symbols.segment_at(flag.first) == nullptr;
    if (is_systems && context_.is_firmware(reader.at.pc())) return false;
    const auto has_run = [&](Address pc) {
      return handlers_code_.contains(pc) || (is_c64 && !is_systems && context_.is_firmware(pc));
    };
    if (!may_be_interrupted && std::ranges::all_of(handlers_ways_, has_run)) return true;
    return !is_systems && reader.is_absolute && !has_other_writer(flag.first);
  }

  // Whether RAM holds an instruction that names the flag, and has not run in the main program.
  [[nodiscard]] bool has_other_writer(Address flag) const {
    const Trace& trace = context_.trace;
    const CpuLayout& cpu = machine_.cpu;
    constexpr Address reach = 3;  // of a long word that holds the flag, or a table's first entries
    const auto names_flag = [&](const isa::Operand& operand) {
      return operand.kind != isa::Operand::Kind::None &&
             operand.base == isa::Operand::no_register &&
             (flag - operand.value <=
              (cpu.id == Cpu::Mos6510 && operand.index == isa::Operand::no_register ? 0 : reach));
    };
    for (const MemoryImage& image : trace.keyframe(keyframe_before(trace, first_studied_)).memory) {
      const ByteView bytes = image.bytes;
      for (std::size_t offset = 0; offset + 1 < bytes.size(); offset += cpu.opcode_size) {
        const auto pc = static_cast<Address>(image.address + offset);
        if (in_main_[pc % in_main_.size()].pc == pc) continue;
        if (cpu.id == Cpu::M68000 && context_.header().symbols.segment_at(pc) == nullptr) continue;
        if (bytes[offset] == 0 && bytes[offset + 1] == 0) continue;
        const isa::Instruction instruction = isa::decode(cpu.id, pc, bytes.subspan(offset));
        const bool takes_address = instruction.action == isa::Action::LoadAddress;
        const bool stores = instruction.flow == isa::Flow::Next &&
                            instruction.action != isa::Action::Compare &&
                            instruction.action != isa::Action::Test &&
                            instruction.action != isa::Action::TestMask &&
                            instruction.action != isa::Action::TestBit;
        if (takes_address ? names_flag(instruction.source)
                          : stores && names_flag(instruction.destination))
          return true;
      }
    }
    return false;
  }

  // The last frame in which the main program did anything else.
  [[nodiscard]] std::uint64_t first_frame() const {
    std::uint64_t frame = 0;
    for (const Visit& visit : in_main_) {
      if (!loop_.holds(visit.pc)) frame = std::max<std::uint64_t>(frame, visit.frame);
    }
    return frame;
  }

  [[nodiscard]] std::string advice_for(Access access) const {
    if (!access.is_chip()) {
      return is_interrupted_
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

  void complain(const LoopStudy::Reader& reader) {
    Complaint* complaint = context_.complaints.add(LintRule::WaitNeverEnds, reader.at);
    if (complaint == nullptr) return;
    std::string message = fmt::format("the program is stuck from frame {} on", first_frame());
    const char* separator = ": ";
    for (const Cause& cause : reason_for_hang(context_.trace, Side::A, reader.at)) {
      message += std::exchange(separator, "; ") + cause.what;
      if (cause.at && !cause.at->by_copper && !complaint->related)
        complaint->relate("the store", cause.at->moment());
    }
    const Access access = reader.access;
    if (*separator == ':') {
      message +=
          fmt::format(": what the loop waits for in {} never comes",
                      access.is_chip() ? context_.register_name(access.address())
                                       : name_of_address(context_.header(), access.address()));
    }
    if (access.is_chip())
      complaint->finding.chip_register = machine_.chip_register_name(access.address());
    complaint->say(std::move(message), advice_for(access));
  }

  LintContext& context_;
  const Machine& machine_;
  std::uint64_t first_studied_ = 0;
  std::vector<Visit> in_main_{1U << 16U};  // the last of each instruction, by its low bits
  std::uint32_t intena_ = intena_at_entry;
  std::uint32_t vic_mask_ = 0;
  bool timers_cascade_ = false;  // so timer B may take minutes

  // Of the frames that are studied.
  LoopStudy loop_;
  bool is_wait_ = false;
  bool is_masked_ = true;
  bool is_interrupted_ = false;
  bool has_dma_ = false;  // that writes to memory
  DecodedInstructions decoded_{machine_.cpu.id};
  std::unordered_set<Address> handlers_code_;
  std::unordered_set<Address> handlers_ways_;  // where their branches can lead
  std::unordered_set<Address> handlers_stores_;
};

}  // namespace

std::unique_ptr<Watcher> watch_wait_never_ends(LintContext& context) {
  return std::make_unique<WaitNeverEnds>(context);
}

}  // namespace latchtrace
