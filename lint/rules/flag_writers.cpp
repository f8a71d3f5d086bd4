#include "lint/rules/flag_writers.hpp"

#include "analysis/effects.hpp"
#include "lint/rules/blank_memory.hpp"

namespace latchtrace {

namespace {

constexpr Address c64_irq_vector = 0xfffe;
constexpr Address c64_nmi_vector = 0xfffa;
constexpr Address kernal_irq_vector = 0x0314;
constexpr Address kernal_nmi_vector = 0x0318;
constexpr Address jiffy_clock = 0xa2;
constexpr Address first_autovector = 0x60;

// Those that may stay away for long: all but the raster's; all but SOFT, COPER, VERTB and BLIT.
constexpr std::uint32_t rare_vic_interrupts = 0x0e;
constexpr std::uint32_t rare_amiga_interrupts = 0x3f8b;

bool is_kernal_variable(Address address) {
  return AddressRange{0x90, 0xf6}.contains(address) || AddressRange{0x200, 0x2a6}.contains(address);
}

std::uint32_t rare_interrupts_on(const Machine& machine, const WrittenRegisters& registers) {
  if (machine.family == Family::C64)
    return registers[WrittenRegisters::vic_interrupt_mask] & rare_vic_interrupts;
  const std::uint32_t enabled = registers[amiga::intena];
  return (enabled & WrittenRegisters::interrupts_master) != 0 ? enabled & rare_amiga_interrupts : 0;
}

}  // namespace

FlagWriters::FlagWriters(LintContext& context, const InterruptActivity& activity,
                         const WrittenRegisters& registers,
                         std::function<bool(Address)> ran_in_main)
    : context_(context),
      activity_(activity),
      ran_in_main_(std::move(ran_in_main)),
      memory_(memory_at_end(context.history)),
      may_be_interrupted_(
          !activity.vectors.empty() ||
          (!activity.is_masked && rare_interrupts_on(context.machine(), registers) != 0)) {
  // Code in a cartridge, or just loaded, is not in that memory.
  const auto is_there = [&](const auto& seen) {
    return context.is_firmware(seen.first) || memory_->number(seen.first, 1) == seen.second;
  };
  if (!memory_ || is_cartridge(context.header()) ||
      !std::ranges::all_of(activity.first_bytes, is_there))
    return;
  Reaches& reaches = reaches_.emplace(
      Reaches{{context, *memory_, activity.code}, {context, *memory_, activity.code}});
  for (const Address pc : activity.code) reaches.live.explore(pc);
  const auto install = [&](Address handler, bool is_live) {
    (is_live ? reaches.live : reaches.dormant).explore(handler);
  };
  const std::uint32_t rare =
      activity.is_masked ? 0 : rare_interrupts_on(context.machine(), registers);
  switch (context.machine().family) {
    case Family::C64:
      for (const Address vector :
           {c64_irq_vector, kernal_irq_vector, c64_nmi_vector, kernal_nmi_vector}) {
        const Bytes bytes = memory_->read(vector, 2);
        const Address handler = bytes[0] | Address{bytes[1]} << 8U;
        // The RESTORE key cannot be masked.
        const bool is_nmi = vector == c64_nmi_vector || vector == kernal_nmi_vector;
        if (!context.is_firmware(vector) && !context.is_firmware(handler))
          install(handler, is_nmi || rare != 0 || activity.vectors.contains(c64_irq_vector));
      }
      break;
    case Family::A500:
      for (unsigned level = 1; level < std::size(amiga_interrupts_by_level) - 1; ++level) {
        const Address vector = first_autovector + 4 * level;
        install(memory_->number(vector, 4), (rare & amiga_interrupts_by_level[level]) != 0 ||
                                                activity.vectors.contains(vector));
      }
      break;
  }
}

bool FlagWriters::may_be_written(const Flag& flag) const {
  if (!reaches_ || !memory_) return may_be_interrupted_;
  const CodeReach& live = reaches_->live;
  const bool is_named = is_fixed(flag.operand);
  if (live.writer_of(flag.bytes, flag.operand) || firmware_may_write(flag)) return true;
  // An Amiga's system hands pointers to the handlers that it calls, and calls some only for input.
  const bool has_system = context_.machine().family == Family::A500 && live.enters_firmware();
  if (live.stores_through_pointer() && (!is_named || live.may_point_to(flag.bytes.first)))
    return true;
  if (!live.is_open() && !has_system) return false;
  return !is_named || is_named_elsewhere(*memory_, flag.bytes);
}

std::optional<Address> FlagWriters::dormant_writer(const Flag& flag) const {
  if (!reaches_ || reaches_->live.writer_of(flag.bytes, flag.operand)) return std::nullopt;
  return reaches_->dormant.writer_of(flag.bytes, flag.operand);
}

bool FlagWriters::firmware_may_write(const Flag& flag) const {
  if (!may_be_interrupted_ || !reaches_ || !reaches_->live.enters_firmware()) return false;
  const Address address = flag.bytes.first;
  switch (context_.machine().family) {
    case Family::C64: {
      // The KERNAL's handler counts the clock whenever it reads the keys. The stand-in does both
      // unseen.
      const bool is_passed_over = !context_.header().firmware.empty() &&
                                  !activity_.stores.contains(jiffy_clock) &&
                                  !reaches_->live.has_new_way_into_firmware();
      return is_kernal_variable(address) && address != jiffy_clock && !is_passed_over;
    }
    case Family::A500:
      return flag.is_read_by_firmware || context_.header().symbols.segment_at(address) == nullptr;
  }
  std::abort();
}

// Whether anything in RAM that has not run could be an instruction that stores to these bytes, or
// anything at all hands out their address.
bool FlagWriters::is_named_elsewhere(const KeyframeMemory& memory, AddressRange bytes) const {
  constexpr Address size_of_a_table = 256;
  constexpr Address size_of_a_record = 16;
  const CpuLayout& cpu = context_.machine().cpu;
  const auto names = [&](Address pc) {
    const isa::Instruction instruction = instruction_in(memory, cpu.id, pc);
    const auto is_near = [&](std::optional<Address> base, Address size) {
      return base && bytes.first - *base < size && !has_run(*base);
    };
    if (has_run(pc)) return is_near(address_taken(instruction), size_of_a_record);
    const std::optional<AddressRange> stored = named_store(instruction);
    // In 64 KB, something always looks like an indexed store that comes near.
    const Address reach = cpu.id == Cpu::Mos6510 ? size_of_a_record : size_of_a_table;
    if (stored && stored->overlaps(bytes) && bytes.last - stored->first < reach)
      return !follows_wait(memory, cpu, pc, bytes);
    if (cpu.id == Cpu::Mos6510) return false;
    const bool is_operand = has_run(pc - 2) || has_run(pc - 4);
    return is_near(address_taken(instruction), size_of_a_table) ||
           (!is_operand && is_near(memory.number(pc, 4), size_of_a_record));
  };
  std::vector<Segment> places{{.address = 0, .size = cpu.address_mask}};
  if (context_.machine().relocates_programs) {
    if (context_.header().symbols.segment_at(bytes.first) == nullptr) return true;
    places = context_.header().symbols.segments();
  }
  return std::ranges::any_of(places, [&](const Segment& place) {
    const std::size_t size = memory.view(place.address, place.size).size();
    for (Address offset = 0; offset < size; offset += cpu.opcode_size) {
      if (names(place.address + offset)) return true;
    }
    return false;
  });
}

}  // namespace latchtrace
