#include "diff/explain/circumstances.hpp"

#include <fmt/core.h>

#include <map>

#include "analysis/effects.hpp"
#include "analysis/slicer.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/leads/blits.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

// What holds in one run, by a name under which the other run's can be found. The sides are unset.
using Circumstances = std::map<std::string, std::vector<Cause>>;

Cause hardware_cause(std::string what, std::optional<Point> at) {
  return {Side::A, std::move(what), std::move(at), Cause::Kind::Hardware};
}

class CircumstanceFinder {
 public:
  CircumstanceFinder(History& history, const Finding& finding, const Point& point)
      : history_(history), machine_(history.machine()), finding_(finding), point_(point) {}

  Circumstances find() {
    const Frame& frame = history_.frame(point_.frame);
    if (point_.step >= frame.steps.size()) return {};
    if (point_.by_copper) {
      if (point_.address && point_.value) check_pointer(*point_.address, *point_.value);
      return std::move(found_);
    }
    if (frame.steps[point_.step].kind != StepKind::Instruction) return {};
    const std::span<const Access> own = frame.accesses_of(frame.steps[point_.step]);
    for (const Access access : std::vector(own.begin(), own.end())) {
      if (!access.is_chip() || !machine_.has_blitter) continue;
      if (access.kind() == AccessKind::Write) check_pointer(access.address(), access.value());
      check_blitter(access);
    }
    if (machine_.cpu.decimal_bit != 0) check_decimal_flag();
    if (machine_.cpu.id == Cpu::Mos6510) check_pages();
    return std::move(found_);
  }

 private:
  void check_pointer(Address address, std::uint32_t value) {
    const std::optional<std::size_t> chip_ram = history_.chip_ram_size();
    const Address reached = machine_.chip_register(address);
    if (machine_.role_of(reached) != ChipRole::Pointer || reached % 4 != 0 || !chip_ram) return;
    if (!amiga::lies_outside_chip_ram(value, *chip_ram)) return;
    found_["pointer"] = {hardware_cause(
        fmt::format("{} is {}, which points outside chip RAM: DMA reaches only the first {} KB",
                    register_text(machine_, reached), hex_of(value, 2), *chip_ram / 1024),
        point_)};
  }

  void check_blitter(Access access) {
    const bool reads_zero = finding_.latch != nullptr && !access.is_write() &&
                            machine_.latch_at(access.address()) == finding_.latch &&
                            finding_.latch->clears == Clears::OnNextBlit;
    const bool sets_up =
        access.is_write() && machine_.facts_of(access.address()).use == ChipUse::Blit;
    if (!(reads_zero || sets_up) || !history_.header().coverage.chips) return;
    WriteLog& writes = history_.writes();
    const Cycle now = history_.time_of(point_.moment()) + access.offset();

    // A blit that a restart cuts short is followed by one with a mixture of both their registers.
    constexpr std::size_t blits_looked_at = 2;
    std::vector<TimedBlit> blits = writes.blits(now - machine_.frame_clocks(), now);
    if (const auto unfinished = writes.blit_under_way(now)) blits.push_back(*unfinished);
    for (const TimedBlit& blit : std::span(blits).last(std::min(blits.size(), blits_looked_at))) {
      const std::optional<Write> spoiler = write_that_spoils(writes, blit);
      if (!spoiler || spoiler->at > point_.moment()) continue;
      found_["spoiled"] = {
          hardware_cause(spoiling_text(machine_, *spoiler), history_.point(*spoiler, Space::Chip))};
      break;
    }
    const std::uint32_t busy = collision_hardware(machine_).blitter_busy.bits;
    if (reads_zero && (register_value(machine_, access) & busy) != 0)
      found_["busy"] = {hardware_cause("BZERO is read while the Blitter is still busy", point_)};
  }

  void check_decimal_flag() {
    const std::optional<Execution> sum = computation_behind(history_, point_.moment());
    if (!sum || (sum->instruction.mnemonic != "adc" && sum->instruction.mnemonic != "sbc")) return;
    if ((sum->before[machine_.cpu.status] & machine_.cpu.decimal_bit) == 0) return;
    std::vector<Cause>& causes = found_["decimal"];
    const auto is_sed = [](const isa::Instruction& earlier, Registers) {
      return earlier.mnemonic == "sed";
    };
    std::optional<Moment> setter = history_.last_instruction(sum->at, is_sed);
    const std::optional<Moment> entry = setter ? std::nullopt : history_.handler_entry(sum->at);
    if (entry) setter = history_.last_instruction(*entry, is_sed);
    causes.push_back(hardware_cause(
        fmt::format("the decimal flag is set in `{}`{}", sum->point.text,
                    entry && setter
                        ? ": an interrupt leaves it as it was, and the handler has no `cld`"
                        : ""),
        sum->point));
    if (setter)
      causes.push_back(hardware_cause("the decimal flag was set here", history_.point(*setter)));
  }

  // A store comes late for what ran before it, and a loop for the branch that closes it.
  void check_pages() {
    constexpr std::size_t steps_before = 64;
    constexpr std::size_t steps_after = 2;
    const bool is_about_time =
        finding_.a && finding_.b &&
        (finding_.kind == Finding::Kind::Timing ||
         (finding_.kind == Finding::Kind::Write && finding_.a->value == finding_.b->value));
    if (!is_about_time) return;
    const Frame& frame = history_.frame(point_.frame);
    const std::size_t end = std::min(point_.step + steps_after + 1, frame.steps.size());
    for (std::size_t step = point_.step - std::min(point_.step, steps_before); step < end; ++step) {
      if (frame.steps[step].kind != StepKind::Instruction) continue;
      const isa::Instruction instruction = instruction_at(machine_.cpu.id, frame, step);
      const bool is_branch = instruction.flow == isa::Flow::Branch;
      if ((step > point_.step && !is_branch) || !crosses_page(instruction, frame, step)) continue;
      const Point at = point_at(history_.header(), frame, step);
      found_.try_emplace(
          fmt::format("page {}", instruction.mnemonic),
          std::vector{Cause{Side::A,
                            fmt::format("{}`{}` crosses a page, which takes a cycle more",
                                        is_branch ? "the branch " : "the operand of ", at.text),
                            at, Cause::Kind::Timing}});
    }
  }

  // A store always takes that cycle.
  [[nodiscard]] bool crosses_page(const isa::Instruction& instruction, const Frame& frame,
                                  std::size_t step) const {
    constexpr Address page = 0x100;
    const Registers before = frame.before(step);
    if (instruction.flow == isa::Flow::Branch) {
      const unsigned flags = isa::flags_of(machine_.cpu.id, before[machine_.cpu.status]);
      return (instruction.condition >> flags & 1U) != 0 &&
             (frame.steps[step].pc + instruction.length) / page !=
                 instruction.destination.value / page;
    }
    const isa::Operand& operand = instruction.source;
    const DataAccesses data = data_accesses(instruction, frame.accesses_of(frame.steps[step]));
    const bool has_long_base =
        operand.through_pointer ? operand.index == mos6510_register::Y : instruction.length == 3;
    return is_memory(operand) && operand.index != isa::Operand::no_register && has_long_base &&
           data.reads[0] && !data.write && data.reads[0].address % page < before[operand.index];
  }

  History& history_;
  const Machine& machine_;
  const Finding& finding_;
  const Point& point_;
  Circumstances found_;
};

}  // namespace

std::vector<Cause> circumstances_of(Both<History>& runs, const Finding& finding) {
  // These have the time at which data was used, and no instruction.
  if (finding.kind == Finding::Kind::Picture || finding.kind == Finding::Kind::Sound) return {};
  Both<Circumstances> found;
  for (const Side side : both_sides) {
    const std::optional<Point>& point = finding.at(side);
    if (point && point->frame < runs[side].trace().summary().frames)
      found[side] = CircumstanceFinder(runs[side], finding, *point).find();
  }
  std::vector<Cause> causes;
  for (const Side side : {Side::B, Side::A}) {
    for (auto& [name, said] : found[side]) {
      if (found[other(side)].contains(name)) continue;
      for (Cause& cause : said) causes.emplace_back(std::move(cause)).side = side;
    }
  }
  return causes;
}

}  // namespace latchtrace
