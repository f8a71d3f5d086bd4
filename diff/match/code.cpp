#include "diff/match/code.hpp"

#include "analysis/operands.hpp"
#include "isa/traits.hpp"

namespace latchtrace::match {

namespace {

using isa::Flow;

Site::Role role_of(const Site& site) {
  const isa::Instruction& instruction = site.instruction;
  bool control_only = false;
  switch (instruction.flow) {
    case Flow::Next:
      control_only = instruction.action == isa::Action::None;
      break;
    case Flow::Branch:
      control_only = instruction.registers_written == 0;  // DBcc counts as well as branches
      break;
    case Flow::Jump:
      control_only = !site.jumps_indirectly();
      break;
    case Flow::Return:
    case Flow::InterruptReturn:
      control_only = true;
      break;
    default:
      break;
  }
  return control_only ? Site::Role::ControlOnly : Site::Role::Work;
}

// A label that a tool has made up, such as `L0012`, names something else in each build.
bool is_numbered(std::string_view name) {
  return name.find_last_not_of("0123456789ABCDEF") + 2 < name.size();
}

std::uint32_t shape_of(const isa::Instruction& instruction) {
  const bool computes = does_arithmetic(instruction);
  std::uint32_t shape = 0;
  for (const unsigned part :
       {computes ? 1 : static_cast<unsigned>(instruction.flow) + 1,
        static_cast<unsigned>(instruction.action), computes ? unsigned{instruction.size} : 0,
        static_cast<unsigned>(instruction.source.kind),
        static_cast<unsigned>(instruction.destination.kind),
        unsigned{instruction.source.index != isa::Operand::no_register},
        unsigned{instruction.destination.index != isa::Operand::no_register}}) {
    shape = shape * 19 + part;
  }
  return shape;
}

std::uint32_t status_bits_of(Cpu cpu, std::uint8_t flags) {
  std::uint32_t bits = 0;
  for (std::uint32_t bit = 1; bit <= 0x80; bit <<= 1U) {
    if ((isa::flags_of(cpu, bit) & flags) != 0) bits |= bit;
  }
  return bits;
}

bool writes_destination_register(const isa::Instruction& instruction) {
  return is_register(instruction.destination) &&
         (instruction.registers_written >> instruction.destination.base & 1U) != 0;
}

void describe_pair(Link& link, Cpu cpu, const isa::Instruction& a, const isa::Instruction& b) {
  link.same_operation = plain_action(a) == plain_action(b) &&
                        (a.action != isa::Action::Other || a.mnemonic == b.mnemonic);
  link.reads_until_mapped = 1;
  link.status_mask = status_bits_of(cpu, a.flags_written & b.flags_written);
  if (!writes_destination_register(a) || !writes_destination_register(b)) return;
  // A multiplication, division or swap of words gives a long word.
  const bool widens = a.action == isa::Action::Other && a.size > 1;
  link.result_mask = widens ? ~0U : mask_of_size(a.size) & mask_of_size(b.size);
}

}  // namespace

bool Site::jumps_indirectly() const {
  return (instruction.flow == Flow::Jump || instruction.flow == Flow::Call) &&
         !isa::is_fixed(instruction.destination);
}

SiteTable::SiteTable(const Header& header, const SymbolTable& other_names,
                     const TaintedMemory& memory, std::vector<AddressRange> ignored)
    : header_(header),
      other_names_(other_names),
      memory_(memory),
      runtime_(header),
      ignored_(std::move(ignored)) {}

bool SiteTable::is_ignored(AddressRange range) const {
  return std::ranges::any_of(ignored_, [&](AddressRange each) { return each.overlaps(range); });
}

Site& SiteTable::site_for(Address pc, ByteView bytes) {
  const std::uint32_t opcode =
      (bytes[0] << 24U | bytes[1] << 16U) & header_.machine->cpu.opcode_mask;
  Site*& known = by_opcode_[std::uint64_t{opcode} << 32U | pc];
  if (known == nullptr) {
    known = &sites_.emplace_back(
        Site{.pc = pc, .ignored = is_ignored({pc, pc}), .in_runtime = runtime_.holds(pc)});
    if (const Symbol* symbol = header_.symbols.symbol_at(pc)) {
      known->routine = std::hash<std::string>()(symbol->name);
      const auto [shared, is_new] = shared_names_.try_emplace(symbol);
      if (is_new) shared->second = other_names_.find(symbol->name).has_value();
      known->routine_is_shared = shared->second && !is_numbered(symbol->name);
    }
  }
  Site& site = *known;
  // Of a log without code, nothing is known but that something ran here.
  site.instruction = header_.coverage.code ? isa::decode(header_.machine->cpu.id, pc, bytes)
                                           : isa::Instruction{.action = isa::Action::Other};
  isa::Instruction& instruction = site.instruction;
  site.target = instruction.destination.value;
  site.role = role_of(site);
  if (instruction.flow == Flow::Branch && site.role == Site::Role::Work) {
    instruction.action = isa::Action::Subtract;
    instruction.size = 2;
    instruction.destination =
        std::exchange(instruction.source, {.kind = isa::Operand::Kind::Immediate, .value = 1});
  }
  site.shape = shape_of(instruction);
  site.depth_change = instruction.flow == Flow::Call     ? 1
                      : instruction.flow == Flow::Return ? -1
                                                         : 0;
  site.touches_memory =
      instruction.flow == Flow::Next
          ? (is_memory(instruction.source) && instruction.action != isa::Action::LoadAddress) ||
                is_memory(instruction.destination)
          : instruction.destination.through_pointer;
  const bool tests =
      instruction.action == isa::Action::Compare || instruction.action == isa::Action::Test ||
      instruction.action == isa::Action::TestBit || instruction.action == isa::Action::TestMask;
  site.only_reads =
      site.touches_memory && !instruction.source.through_pointer &&
      (is_register(instruction.destination) || (tests && !is_memory(instruction.source)));
  current_[pc] = &site;
  return site;
}

Site& SiteTable::decode_step(const Frame& frame, const Step& step) {
  Site& site = site_for(step.pc, instruction_bytes(step, frame.accesses_of(step)));
  if (!site.executed()) {
    // RAM may lie under a ROM, and hold the code that runs there.
    const MemoryCell opcode = memory_.peek(step.pc);
    site.in_rom = header_.machine->is_rom_address(step.pc) && opcode.value != step.code >> 24U &&
                  !header_.model.empty();

    if (Site* loader = opcode.when && !site.in_rom ? find_executed(opcode.when.pc()) : nullptr)
      loader->loads_code = true;
  }
  site.patched = site.executed();
  site.code_mask = ~0U << (8 * (4 - std::clamp<unsigned>(site.instruction.length, 1, 4)));
  site.code = step.code & site.code_mask;
  return site;
}

Site* SiteTable::find_executed(Address pc) const {
  Site* const* site = current_.find(pc);
  return site != nullptr && *site != nullptr && (*site)->executed() ? *site : nullptr;
}

Site& SiteTable::lying_at(Address pc) {
  pc &= header_.machine->cpu.address_mask;
  if (find_executed(pc) != nullptr) return *current_[pc];
  return site_for(pc, memory_.bytes(pc, InstructionBytes().size()));
}

Site* SiteTable::callee_of(const Site& site) {
  return site.depth_change > 0 && !site.jumps_indirectly() ? &lying_at(site.target) : nullptr;
}

Link* Links::find(const Site& a, const Site& b) {
  const auto found = links_.find({&a, &b});
  return found == links_.end() ? nullptr : &found->second;
}

bool Links::are_paired(const Site& a, const Site& b) {
  if (a.partner == nullptr || b.partner == nullptr) return false;
  if (a.partner == &b || b.partner == &a) return true;
  const Link* link = find(a, b);
  return link != nullptr && link->action == Link::Action::Pair;
}

Link& Links::add(Site& a, Site& b, Link::Action action) {
  Link& link = links_[{&a, &b}] = Link{.b = &b, .action = action};
  if (action == Link::Action::Pair) {
    describe_pair(link, cpu_, a.instruction, b.instruction);
    if (a.partner == nullptr) a.partner = &b;
    if (b.partner == nullptr) b.partner = &a;
  }
  return link;
}

}  // namespace latchtrace::match
