#include "models/a500/idle_loop.hpp"

#include "models/a500/chipset.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address cia_a_port_a = 0xbfe001;
constexpr unsigned column_bits = 0xff;
// Working out a repeat takes as long as running two turns, and storing it takes more bytes.
constexpr Slot fewest_turns = 3;

// A MOVE to a data register from (An), d16(An) or an absolute address.
struct Load {
  unsigned target;
  std::uint32_t bits;
};

std::optional<Load> load_in(const Step& step) {
  constexpr std::array<std::uint32_t, 4> bits_by_size{0, 0xff, 0xffffffff, 0xffff};
  const unsigned opcode = step.code >> 16U;
  const unsigned source = opcode & 077U;
  const bool is_plain = source >> 3U == 2 || source >> 3U == 5 || source == 071;
  if ((opcode & 0xc1c0U) != 0 || opcode >> 12U == 0 || !is_plain) return std::nullopt;
  return Load{m68000_register::D0 + (opcode >> 9U) % 8, bits_by_size[opcode >> 12U]};
}

// RESET does more than the log shows.
bool is_reset(const Step& step) { return step.code >> 16U == 0x4e70; }

}  // namespace

// But for what its first step overwrites.
bool IdleLoop::ends_as_it_began() const {
  using m68000_register::Status;
  const std::optional<Load> load = load_in(steps().front());
  constexpr std::uint32_t all_flags_but_extend = 0x0f;
  const Registers began = before(0);
  std::uint32_t any = (began[Status] ^ cpu_.status()) & (load ? ~all_flags_but_extend : ~0U);
#pragma GCC unroll 18
  for (unsigned i = 0; i < m68000_register::Count; ++i) {
    const std::uint32_t overwritten = load && i == load->target ? load->bits : 0;
    if (i != Status) any |= (began[i] ^ cpu_.registers[i]) & ~overwritten;
  }
  // An interrupt that is masked now must be so throughout.
  for (std::size_t i = 1; i < steps().size(); ++i)
    any |= (before(i)[Status] ^ cpu_.status()) & m68000::InterruptMask;
  return any == 0 && cpu_.code() == steps().front().code && std::ranges::none_of(steps(), is_reset);
}

// Of the column in the low byte of a data register, the bits that outlast the turn's second step.
// Nothing if that is not one of the usual ways to be rid of it.
std::optional<unsigned> IdleLoop::column_bits_kept(unsigned target) const {
  if (steps().size() < 2) return std::nullopt;
  const unsigned opcode = steps()[1].code >> 16U;
  const unsigned size = (opcode >> 6U) & 3U;
  const unsigned number = target - m68000_register::D0;
  if (size == 3) return std::nullopt;
  const unsigned sizeless = opcode & ~0xc0U;
  if (sizeless == (0x4200 | number)) return 0;  // CLR
  constexpr unsigned logical = 0x08;
  if ((sizeless & ~logical) == (0xe000 | number)) return 0x80;  // LSR or ASR by 8, into the carry
  // Under an AND, a bit that the mask has stays in the register.
  const bool is_and = (sizeless & ~077U) == (0xc000 | number << 9U);
  std::optional<std::uint32_t> mask;
  if (is_and && (opcode & 070U) == 0 && opcode % 8 != number) {
    mask = before(1)[m68000_register::D0 + opcode % 8];
  } else if ((is_and && (opcode & 077U) == 074) || sizeless == (0x0200 | number)) {
    const InstructionBytes bytes = instruction_bytes(
        steps()[1], accesses().subspan(steps()[0].access_count, steps()[1].access_count));
    mask = bytes[size == 2 ? 5 : 3];
  }
  return mask && (*mask & column_bits) == 0 ? std::optional(0U) : std::nullopt;
}

// No register that is polled changes before the horizon, but the beam's position and the drive's
// ready line.
bool IdleLoop::plan_poll(Access access, TurnWait place, Plan& plan) {
  Chipset& chips = bus_.chips();
  const Slot now = bus_.slot();
  if (access.address() == cia_a_port_a) {
    plan.end = std::min(plan.end, chips.drive().status_holds_until(now));
    return access.value() == chips.cia_a_port_a(now);
  }
  const Address source = (access.address() & ~1U) - custom_base;
  std::uint16_t lines = 0;
  if (!chips.read_polled(source, now, lines)) return false;
  if (source == reg::VPOSR || source == reg::VHPOSR)
    plan.end = std::min(plan.end, chips.beam().plain_until());
  if (source != reg::VHPOSR || (!access.is_word() && access.address() % 2 == 0))
    return access.value() == Bus::taken_from(lines, access);

  // The column changes with each turn, so it must come straight into a register and leave again.
  const std::optional<Load> load = load_in(steps().front());
  if (!load || !access.is_word() || place.step != 0) return false;
  const std::optional<unsigned> kept = column_bits_kept(load->target);
  const Slot read_at = bus_.log().frame().cycle_of(steps().front().offset + access.offset());
  const unsigned column = access.value() & column_bits;
  // A column of 0 may set the zero flag. A longword from here on has the column in its upper half.
  if (!kept || column == 0 || access.value() + now - (read_at / clocks_per_slot + 1) != lines ||
      (before(1)[load->target] & 0xffffU) != access.value() ||
      (load->bits > 0xffff && (place.access == 0 || !accesses()[place.access - 1].is_chip()))) {
    return false;
  }
  if (column < *kept) plan.end = std::min<Slot>(plan.end, now + *kept - (lines & column_bits));
  plan.column = {true, place.access, load->target};
  return true;
}

// While the CPU writes nothing, only the chips can change memory, and they do not run before the
// horizon. So once is enough to look at it.
inline bool IdleLoop::plan_access(Access access, std::uint32_t at, TurnWait place, Plan& plan) {
  if (access.is_write()) return false;
  if (access.is_chip() ? !plan_poll(access, place, plan) : !bus_.holds(access)) return false;
  const bool is_contended = bus_.is_contended(access.address());
  if (!is_contended && !access.is_chip()) return true;
  const unsigned slot = at / clocks_per_slot + (is_contended ? 1 : 0);
  (is_contended ? plan.bus_slots : plan.e_clock_slots) |= std::uint64_t{1} << slot;
  claims_[slot] = {.step = place.step, .access = place.access, .is_stall = is_contended};
  return true;
}

[[gnu::flatten]] bool IdleLoop::repeat(Cycle limit) {
  if (bus_.slot() >= bus_.steady_until()) begin_turn();
  if (!end_turn(bus_.now())) return false;
  Plan plan{.end = std::min(bus_.steady_until(), limit / clocks_per_slot)};
  const Slot slots = length() / clocks_per_slot;
  if (bus_.slot() + fewest_turns * slots > plan.end || cpu_.level != bus_.steady_level())
    return false;
  const bool reads_the_same = slots < TakenSlots::window &&
                              all_accesses([&](Access access, std::uint32_t at, TurnWait place) {
                                return plan_access(access, at, place, plan);
                              });
  if (reads_the_same && ends_as_it_began()) return make_turns(plan);
  reject();
  return false;
}

bool IdleLoop::make_turns(const Plan& plan) {
  Buffer<TurnWait>& waits = begin_repeat();
  const TakenSlots taken(bus_.chip_bus().slots);
  const Slot free_length = length() / clocks_per_slot;
  const Slot last_start = plan.end - free_length;
  const std::uint64_t bus_slots = plan.bus_slots;
  const std::uint64_t e_clock_slots = plan.e_clock_slots;
  Slot now = bus_.slot();
  Slot cia_read = 0;
  std::uint16_t turns = 0;
  // A wait is as if the turn had started that much later.
  for (Slot start = now; start <= last_start; start = now) {
    Slot read = cia_read;
    std::uint64_t waiting = (taken.from(start) & bus_slots) | e_clock_slots;
    while (waiting != 0) {
      const int slot = std::countr_zero(waiting);
      const TurnWait claim = claims_[slot];
      if (claim.is_stall == 0) read = start + slot + Bus::e_clock_wait(start + slot);
      const Slot wait = claim.is_stall != 0 ? taken.run_from(start + slot) : read - start - slot;
      start += wait;
      if (start > last_start) break;
      waits.push_back({static_cast<std::uint16_t>(turns + 1), claim.step, claim.access,
                       static_cast<std::uint16_t>(wait * clocks_per_slot), claim.is_stall});
      waiting = ((taken.from(start) & bus_slots) | e_clock_slots) & (~std::uint64_t{1} << slot);
    }
    if (start > last_start) break;
    now = start + free_length;
    cia_read = read;
    ++turns;
  }
  // A read leaves the CIA's timers run up to its time, which a keyframe shows.
  if (cia_read != 0) bus_.chips().read_cias(cia_a_port_a, 0, cia_read - 1);
  bus_.skip_to(now);
  return end_repeat(turns, plan.column);
}

}  // namespace latchtrace::a500
