// A write-only register is read. The SID then gives the last byte that any of its registers got.
// An Amiga's chips give noise, and take the read for a write of it.

#include <fmt/core.h>

#include "analysis/bit_tracker.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"
#include "isa/traits.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

namespace {

constexpr AddressRange sid_written{0xd400, 0xd418};
// Those above are not in the original chips, and programs read DENISEID to find which they have.
constexpr AddressRange custom_written{0xdff020, 0xdff1be};
constexpr Address denise_id = 0xdff07c;

struct ReadableTwin {
  Address written;
  Address read;
};
constexpr ReadableTwin readable_twins[] = {{amiga::dmacon, amiga::dmaconr},
                                           {amiga::intena, 0xdff01c},
                                           {0xdff09c, amiga::intreqr},
                                           {amiga::adkcon, 0xdff010}};

class WriteOnlyRead : public Watcher {
 public:
  explicit WriteOnlyRead(LintContext& context) : context_(context), machine_(context.machine()) {}

  void watch(const FrameIndex& index) override {
    for (const StepAccess& made : index.chip_accesses()) {
      const Address target = index.facts(made.access.address()).chip_register;
      if (sid_written.contains(target)) {
        on_sid(index, made, target);
      } else if (custom_written.contains(target) && !made.access.is_write()) {
        on_custom_read(index, made, target);
      }
    }
  }

 private:
  void on_sid(const FrameIndex& index, StepAccess made, Address target) {
    std::optional<std::uint8_t>& held = sid_.at(target - sid_written.first);
    if (made.access.kind() == AccessKind::Write) held = made.access.value();
    if (made.access.kind() != AccessKind::Read) return;
    const std::uint32_t wrong = made.access.value() ^ held.value_or(0);
    if (wrong == 0 || !uses_bits_read(machine_, index.frame(), made.step, wrong)) return;
    if (Complaint* complaint = complain(index, made, target)) {
      complaint->say(
          fmt::format("{} is write-only: it holds {}, and the read gives {}, which is what was "
                      "left on the SID's bus",
                      context_.register_name(target), hex_of(held.value_or(0), 1),
                      hex_of(made.access.value(), 1)),
          "keep a copy of the register in RAM, change that, and store it");
    }
  }

  // The 68000's CLR and Scc read first, and then overwrite the noise. That mends all but the
  // registers in which a write sets or clears bits, or starts a blit.
  void on_custom_read(const FrameIndex& index, StepAccess made, Address target) {
    const ChipRole role = index.facts(target).range.role;
    if (role == ChipRole::Strobe || target == denise_id) return;
    const isa::Instruction instruction = instruction_at(machine_.cpu.id, index.frame(), made.step);
    const bool overwrites = only_stores(instruction);
    const auto* twin = std::ranges::find(readable_twins, target, &ReadableTwin::written);
    const bool has_twin = twin != std::end(readable_twins);
    if (overwrites && !has_twin && role != ChipRole::StartsBlit) return;
    // A long word or a MOVEM may reach past INTREQR, into a pointer that is set before each use.
    const bool is_overshoot = target < amiga::bltcon0 && !overwrites &&
                              !uses_bits_read(machine_, index.frame(), made.step, ~0U);
    if (is_overshoot || (made.access.kind() != AccessKind::Read && !overwrites)) return;

    Complaint* complaint = complain(index, made, target);
    if (complaint == nullptr) return;
    const std::string name = context_.register_name(target);
    if (overwrites) {
      complaint->say(fmt::format("{} is write-only, and a 68000's `{}` reads it first: the chips "
                                 "take that for a write of noise",
                                 name, instruction.mnemonic),
                     "store a constant with `move`");
    } else {
      complaint->say(
          fmt::format("{} is write-only: the read gives noise ({}), and also writes noise to it",
                      name, hex_of(made.access.value(), made.access.range().size())),
          has_twin
              ? fmt::format("read {}, and change bits by writing them with bit 15 set or clear",
                            context_.register_name(twin->read))
              : "keep a copy of the register in RAM, change that, and store it with `move`");
    }
  }

  Complaint* complain(const FrameIndex& index, StepAccess made, Address target) {
    const Moment at = index.moment(made.step);
    if (context_.is_firmware(at.pc())) return nullptr;
    Complaint* complaint = context_.complaints.add(LintRule::WriteOnlyRead, at);
    if (complaint != nullptr)
      complaint->finding.chip_register = machine_.chip_register_name(target);
    return complaint;
  }

  LintContext& context_;
  const Machine& machine_;
  std::array<std::optional<std::uint8_t>, sid_written.size()> sid_;
};

}  // namespace

std::unique_ptr<Watcher> watch_write_only_read(LintContext& context) {
  return std::make_unique<WriteOnlyRead>(context);
}

}  // namespace latchtrace
