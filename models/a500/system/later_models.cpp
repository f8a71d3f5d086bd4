#include "models/a500/system/later_models.hpp"

#include <algorithm>

#include "isa/m68000_opcode.hpp"
#include "models/a500/registers.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

struct LaterInstruction {
  std::uint16_t mask;
  std::uint16_t bits;
  std::string_view processor;
};

constexpr std::uint16_t movec = 0x4e7a;
constexpr std::string_view m68010 = "a 68010 or later";
constexpr std::string_view m68020 = "a 68020";
constexpr LaterInstruction later_instructions[] = {
    {0xfffe, movec, m68010},      //
    {0xffff, 0x4e74, m68010},     // rtd
    {0xffc0, 0x42c0, m68010},     // move from ccr
    {0xfff8, 0x49c0, m68020},     // extb.l
    {0xff80, 0x4c00, m68020},     // mul.l and div.l
    {0xfff8, 0x4808, m68020},     // link.l
    {0xf8c0, 0xe8c0, m68020},     // bit fields
    {0xff78, 0x4a48, m68020},     // tst.w of an address register
    {0xfff8, 0x4a88, m68020},     // tst.l of one
    {0xff3e, 0x4a3a, m68020},     // tst, relative to the PC
    {0xff3e, 0x0c3a, m68020},     // cmpi, likewise
    {0xfeff, 0x60ff, m68020},     // bra.l and bsr.l
    {0xfe00, 0xf200, "an FPU"},   //
    {0xff00, 0xf400, "a 68040"},  // its caches
    {0xffc0, 0xf600, "a 68040"},  // move16
};

// A program learns of the machine from these fields, or by asking Denise.
enum class Claim : std::uint8_t { Processor, Fpu, Aga, System };
struct NamedClaim {
  Claim claim;
  std::string_view name;
};
constexpr NamedClaim claims[] = {
    {Claim::Processor, "a 68020 or later, which an A500 does not have"},
    {Claim::Aga, "AGA, which an A500 does not have"},
    {Claim::Fpu, "an FPU, which an A500 does not have"},
    {Claim::System,
     "a later system than version 34; boot it with --rom and such a Kickstart or AROS"},
};

void make_claim(Guest& guest, const System& os, Claim claim) {
  // Without the bit of the 68010, by which start-up code decides to look for moved vectors.
  constexpr std::uint8_t up_to_68040 = 0x0e;
  constexpr std::uint8_t fpus = 0x30;
  constexpr std::uint8_t aga_chips = 0x1f;
  constexpr std::uint16_t kickstart_3_1 = 40;
  const Address processors = os.exec + exec_base::Processors;
  if (claim == Claim::Processor) guest.put_byte(processors, guest.byte(processors) | up_to_68040);
  if (claim == Claim::Fpu) guest.put_byte(processors, guest.byte(processors) | fpus);
  if (claim == Claim::Aga) guest.put_byte(os.graphics + graphics_base::Chips, aga_chips);
  if (claim != Claim::System) return;
  for (const Address base : guest.nodes(os.exec + exec_base::LibraryList))
    guest.put_word(base + library::Version, kickstart_3_1);
}

// Ordered by how far a program got.
enum class Fate : std::uint8_t {
  Crashes,
  Fails,
  QuitsInSilence,
  Quits,
  IsRefused,
  NeedsProcessor,
  GoesOn
};

Fate fate_with(const LaunchRequest& request, std::span<const NamedClaim> made, Cycle seconds) try {
  const Launch launched = launch_a500(request);
  Guest guest(dynamic_cast<A500&>(*launched.model));
  A500& machine = guest.machine();
  const auto& os = dynamic_cast<const System&>(machine.host());
  for (const NamedClaim& one : made) make_claim(guest, os, one.claim);
  const RunLimits limits{.cycle = machine.now() + seconds * request.machine->clock_hz};
  Frame frame;
  Halt halt = Halt::FrameEnd;
  while (halt == Halt::FrameEnd) {
    halt = machine.run(limits);
    machine.take_frame(frame);
    if (!frame.displayed.empty()) return Fate::GoesOn;
  }
  if (halt == Halt::CycleLimit) return Fate::GoesOn;
  if (halt == Halt::Exit && os.shortfalls.has_failed()) return Fate::Fails;
  if (halt == Halt::Exit) return machine.console().empty() ? Fate::QuitsInSilence : Fate::Quits;
  if (machine.crash_reason().starts_with("guru")) return Fate::Fails;
  const std::uint16_t last = frame.steps.empty() ? movec : frame.steps.back().code >> 16U;
  return processor_for(last) && last / 2 != movec / 2 ? Fate::NeedsProcessor : Fate::Crashes;
} catch (const GaveUp&) {
  return Fate::Quits;
} catch (const Error&) {
  return Fate::IsRefused;
}

// One that has done its job may just do it by other means on a later machine.
bool gets_further(Fate plain, Fate claimed) {
  if (plain == Fate::Fails) return claimed > Fate::Fails;
  if (plain == Fate::QuitsInSilence) return claimed >= Fate::NeedsProcessor;
  return plain == Fate::Quits && claimed == Fate::GoesOn;
}

// BPLCON3 sends a write to another bank of colours, or to their low bits. A list for every chip set
// sets those first, as OCS takes each write for the colour itself.
bool leaves_other_colours(const Frame& frame) {
  constexpr Address bplcon3 = 0xdff106;
  constexpr std::uint16_t bank_and_low_bits = 0xe200;
  constexpr std::size_t colours = 32;
  std::array<std::optional<std::uint32_t>, colours> meant;
  std::array<bool, colours> is_other{};
  bool goes_elsewhere = false;
  for (const CopperWrite& write : frame.copper_writes) {
    if (write.offset >= frame.timing.length) break;
    if (write.address == bplcon3) goes_elsewhere = (write.value & bank_and_low_bits) != 0;
    const Address number = (write.address - chip_register::Color00) / 2;
    if (number >= colours) continue;
    if (!goes_elsewhere) meant[number] = write.value;
    is_other[number] = meant[number].value_or(write.value) != write.value;
  }
  return std::ranges::count(is_other, true) > 0;
}

}  // namespace

std::optional<std::string_view> processor_for(std::uint16_t opcode) {
  for (const LaterInstruction& later : later_instructions) {
    if ((opcode & later.mask) == later.bits) return later.processor;
  }
  return std::nullopt;
}

// Only where the index is in the instruction's second word.
bool scales_an_index(const Step& step) {
  using m68000::Mode;
  constexpr std::uint32_t scale_and_format = 0x700;
  const std::uint16_t word = step.code >> 16U;
  const bool may_index =
      (word & 0x38U) == 0x30 || (word & 0x3fU) == 0x3b || (word & 0x1c0U) == 0x180;
  if (!may_index || (step.code & scale_and_format) == 0 || step.kind != StepKind::Instruction)
    return false;
  const m68000::Opcode opcode = m68000::decode_opcode(word);
  const auto is_indexed = [](Mode mode) {
    return mode == Mode::Indexed || mode == Mode::PcIndexed;
  };
  const Mode first = opcode.source.mode;
  const bool has_no_word =
      first <= Mode::PreDecrement || first == Mode::Quick || first == Mode::None;
  if (opcode.operation == m68000::Operation::MoveMultiple) return false;
  return is_indexed(first) || (has_no_word && is_indexed(opcode.destination.mode));
}

// Programs for every chip set write zeros to these registers.
std::optional<std::string> later_chips_used(const Guest& guest, const Frame& frame) {
  enum : Address { Bltsizv = 0xdff05c, Bltsizh = 0xdff05e, Bpl7ptl = 0xdff0fa, Fmode = 0xdff1fc };
  constexpr std::uint16_t eighth_plane = 0x10;
  constexpr std::uint16_t wide_fetches = 3;
  const auto any_written = [&](Address target, auto is_later) {
    return is_later(guest.machine().last_written(target)) ||
           std::ranges::any_of(frame.copper_writes, [&](const CopperWrite& write) {
             return write.address == target && is_later(write.value);
           });
  };
  const auto is_set = [](unsigned value) { return value != 0; };
  const auto has_many_planes = [](unsigned value) {
    return (value & eighth_plane) != 0 || bplcon0::planes(value) == 7;
  };
  if (any_written(chip_register::Bplcon0, has_many_planes) &&
      (any_written(Bpl7ptl, is_set) || any_written(Bpl7ptl - 2, is_set)))
    return "AGA: it shows more than 6 bitplanes";
  if (!frame.displayed.empty() && any_written(Fmode, [](unsigned value) {
        return (value & wide_fetches) != 0 && value <= 0xc00f;
      }))
    return "AGA: it sets FMODE for wide fetches";
  if (leaves_other_colours(frame)) return "AGA: it sets colours through BPLCON3";
  if (any_written(Bltsizv, is_set) && any_written(Bltsizh, is_set))
    return "ECS or AGA: it starts the Blitter through BLTSIZH";
  return std::nullopt;
}

std::optional<std::string_view> claim_that_keeps_it_going(LaunchRequest request, Cycle seconds) {
  request.roms.clear();
  request.on_path = nullptr;
  const Fate with_all = fate_with(request, claims, seconds);
  if (with_all <= Fate::QuitsInSilence) return std::nullopt;
  const Fate plain = fate_with(request, {}, seconds);
  if (!gets_further(plain, with_all)) return std::nullopt;
  // Of several that it needs, the last is named.
  for (std::size_t count = 1; count < std::size(claims); ++count) {
    if (gets_further(plain, fate_with(request, std::span(claims).first(count), seconds)))
      return claims[count - 1].name;
  }
  return std::end(claims)[-1].name;
}

}  // namespace latchtrace::a500
