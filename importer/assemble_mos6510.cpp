#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "importer/assembler.hpp"
#include "importer/scanner.hpp"
#include "isa/instruction.hpp"
#include "isa/mos6510_opcodes.hpp"

namespace latchtrace::logs {

namespace {

using AddressingMode = mos6510::Mode;

// MAME prints Commodore's names for the zero page and for the KERNAL's jump table.
constexpr std::string_view zero_page_names =
    "d6510=00 r6510=01 adray1=03 adray2=05 charac=07 endchr=08 trmpos=09 count=0b dimflg=0c "
    "valtyp=0d intflg=0e garbfl=0f subflg=10 inpflg=11 tansgn=12 linnum=14 temppt=16 lastpt=17 "
    "tempst=19 index=22 resho=26 txttab=2b vartab=2d arytab=2f strend=31 fretop=33 frespc=35 "
    "memsiz=37 curlin=39 oldlin=3b oldtxt=3d datlin=3f datptr=41 inpptr=43 varnam=45 varpnt=47 "
    "forpnt=49 facexp=61 facho=62 facsgn=66 sgnflg=67 bits=68 argexp=69 argho=6a argsgn=6e "
    "arisgn=6f facov=70 fbufpt=71 chrget=73 chrgot=79 txtptr=7a rndx=8b status=90 stkey=91 "
    "svxt=92 verck=93 c3po=94 bsour=95 syno=96 ldtnd=98 dfltn=99 dflto=9a prty=9b dpsw=9c "
    "msgflg=9d ptr1=9e ptr2=9f time=a0 cntdn=a5 bufpnt=a6 inbit=a7 bitci=a8 rinone=a9 ridata=aa "
    "riprty=ab sal=ac eal=ae cmpo=b0 tape1=b2 bitts=b4 nxtbit=b5 rodata=b6 fnlen=b7 la=b8 sa=b9 "
    "fa=ba fnadr=bb roprty=bc fsblk=be mych=bf cas1=c0 stal=c1 memuss=c3 lstx=c5 ndx=c6 rvs=c7 "
    "indx=c8 lxsp=c9 sfdx=cb blnsw=cc blnct=cd gdbln=ce blnon=cf crsw=d0 pnt=d1 pntr=d3 qtsw=d4 "
    "lnmx=d5 tblx=d6 insrt=d8 ldtb1=d9 user=f3 keytab=f5 ribuf=f7 robuf=f9 frekzb=fb baszpt=ff ";
constexpr Address kernal_jump_table = 0xff81;
constexpr std::string_view kernal_call_names =
    "cint ioint ramtas restor vector setmsg second tksa memtop membot scnkey settmo acptr ciout "
    "untalk unlsn listen talk readst setlfs setnam open close chkin chkout clrchn chrin chrout "
    "load save settim rdtim stop getin clall udtim screen plot iobase ";

constexpr std::pair<std::string_view, std::string_view> undocumented_aliases[] = {
    {"isb", "isc"}, {"asr", "alr"}, {"shs", "tas"}, {"kil", "jam"}, {"axs", "sbx"}};

std::optional<Address> address_of_commodore_name(std::string_view name) {
  for (Scanner names(zero_page_names); !names.skip_blanks().at_end();) {
    const std::string_view candidate = names.name();
    names.take('=');
    const std::optional<std::uint32_t> address = names.hex_field(2);
    if (candidate == name) return address;
  }
  Address address = kernal_jump_table;
  for (Scanner names(kernal_call_names); !names.skip_blanks().at_end(); address += 3) {
    if (names.name() == name) return address;
  }
  return std::nullopt;
}

struct Mos6510Operand {
  AddressingMode mode = AddressingMode::Imp;
  std::uint32_t value = 0;
};

// `text` is in lower case, without blanks.
std::optional<Mos6510Operand> read_mos6510_operand(std::string_view text) {
  using enum mos6510::Mode;
  if (text.empty() || text == "a") return Mos6510Operand{};
  Scanner scanner(text);
  const bool immediate = scanner.take('#');
  const bool indirect = scanner.take('(');
  const std::size_t size_before = scanner.rest().size();
  std::optional<std::int64_t> value = scanner.signed_number(10);
  const bool padded = value && size_before - scanner.rest().size() == std::size("$0000") - 1;
  if (!value) value = address_of_commodore_name(scanner.name());
  if (!value || *value < 0 || *value > 0xffff) return std::nullopt;

  const bool wide = padded || *value > 0xff;
  const std::string_view tail = scanner.rest();
  const auto as = [&](AddressingMode mode) {
    return Mos6510Operand{mode, static_cast<std::uint32_t>(*value)};
  };
  if (tail.empty() && !indirect) return as(immediate ? Imm : wide ? Abs : Zpg);
  if (tail == ",x") return as(wide ? Abx : Zpx);
  if (tail == ",y") return as(wide ? Aby : Zpy);
  if (tail == ",x)") return as(Izx);
  if (tail == "),y") return as(Izy);
  if (tail == ")") return as(Ind);
  return std::nullopt;
}

std::optional<std::uint8_t> mos6510_opcode(std::string_view mnemonic, AddressingMode mode) {
  static const auto opcodes = [] {
    constexpr std::uint8_t documented_nop = 0xea;
    std::map<std::pair<std::string_view, AddressingMode>, std::uint8_t> found;
    found[{"nop", AddressingMode::Imp}] = documented_nop;
    for (unsigned code = 0; code < mos6510::opcodes.size(); ++code) {
      const std::uint8_t byte = code;
      const AddressingMode own = mos6510::opcodes[code].mode;
      found.emplace(std::pair(isa::decode(Cpu::Mos6510, 0, {&byte, 1}).mnemonic,
                              own == AddressingMode::Acc ? AddressingMode::Imp : own),
                    byte);
    }
    return found;
  }();
  const auto found = opcodes.find({mnemonic, mode});
  return found == opcodes.end() ? std::nullopt : std::optional(found->second);
}

std::string_view usual_name_of(std::string_view mnemonic) {
  for (const auto& [alias, meant] : undocumented_aliases) {
    if (mnemonic == alias) return meant;
  }
  return mnemonic;
}

}  // namespace

bool is_mos6510_mnemonic(std::string_view word) {
  using enum mos6510::Mode;
  return std::ranges::any_of(std::array{Imp, Imm, Rel, Abs, Abx, Aby}, [&](AddressingMode mode) {
    return mos6510_opcode(usual_name_of(word), mode).has_value();
  });
}

Code assemble_mos6510(Address pc, std::string_view text) {
  using enum mos6510::Mode;
  const std::string lowered = lower_case(text.substr(0, text.find(';')));
  Scanner scanner(lowered);
  const std::string_view mnemonic = usual_name_of(scanner.skip_blanks().name());
  std::string operand_text(scanner.rest());
  std::erase_if(operand_text, is_blank);
  std::optional<Mos6510Operand> operand = read_mos6510_operand(operand_text);
  if (!operand) return {};
  if (mos6510_opcode(mnemonic, Rel)) {
    // Some print the displacement, which is a byte, in place of the target.
    const bool is_displacement = operand->mode != Abs && pc > 0x180;
    operand = {Rel, operand->value - (is_displacement ? 0 : pc + 2)};
  }
  // MAME prints `stx NAME,y` with brackets that the instruction does not have.
  if (mnemonic == "stx" && operand->mode == Izy) operand->mode = Zpy;

  const std::optional<std::uint8_t> opcode = mos6510_opcode(mnemonic, operand->mode);
  if (!opcode) return {};
  Code code{.assembled = true};
  code.append(*opcode);
  for (unsigned i = 1; i < length_of(operand->mode); ++i)
    code.append(operand->value >> (8 * (i - 1)));
  return code;
}

}  // namespace latchtrace::logs
