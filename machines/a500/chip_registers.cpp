#include "machines/a500/chip_registers.hpp"

#include <fmt/core.h>

namespace latchtrace {

namespace {

constexpr Address custom_base = 0xdff000;
constexpr Address cia_a_base = 0xbfe001;
constexpr Address cia_b_base = 0xbfd000;

void add_run(RegisterNames& names, Address first, Address stride, std::string_view prefix,
             std::initializer_list<std::string_view> suffixes) {
  for (const std::string_view suffix : suffixes) {
    if (!suffix.empty()) names[first] = fmt::format("{}{}", prefix, suffix);
    first += stride;
  }
}

RegisterNames list_amiga_registers() {
  RegisterNames names;
  const auto custom = [&](Address offset, std::string_view prefix,
                          std::initializer_list<std::string_view> suffixes) {
    add_run(names, custom_base + offset, 2, prefix, suffixes);
  };
  custom(0, "",
         {"BLTDDAT", "DMACONR", "VPOSR",   "VHPOSR",  "DSKDATR", "JOY0DAT", "JOY1DAT", "CLXDAT",
          "ADKCONR", "POT0DAT", "POT1DAT", "POTGOR",  "SERDATR", "DSKBYTR", "INTENAR", "INTREQR",
          "DSKPTH",  "DSKPTL",  "DSKLEN",  "DSKDAT",  "REFPTR",  "VPOSW",   "VHPOSW",  "COPCON",
          "SERDAT",  "SERPER",  "POTGO",   "JOYTEST", "STREQU",  "STRVBL",  "STRHOR",  "STRLONG",
          "BLTCON0", "BLTCON1", "BLTAFWM", "BLTALWM", "BLTCPTH", "BLTCPTL", "BLTBPTH", "BLTBPTL",
          "BLTAPTH", "BLTAPTL", "BLTDPTH", "BLTDPTL", "BLTSIZE", "",        "",        "",
          "BLTCMOD", "BLTBMOD", "BLTAMOD", "BLTDMOD", "",        "",        "",        "",
          "BLTCDAT", "BLTBDAT", "BLTADAT", "",        "",        "",        "",        "DSKSYNC",
          "COP1LCH", "COP1LCL", "COP2LCH", "COP2LCL", "COPJMP1", "COPJMP2", "COPINS",  "DIWSTRT",
          "DIWSTOP", "DDFSTRT", "DDFSTOP", "DMACON",  "CLXCON",  "INTENA",  "INTREQ",  "ADKCON"});
  custom(0x100, "BPL", {"CON0", "CON1", "CON2", "", "1MOD", "2MOD"});
  for (unsigned n = 0; n < 4; ++n) {
    custom(0xa0 + 16 * n, fmt::format("AUD{}", n), {"LCH", "LCL", "LEN", "PER", "VOL", "DAT"});
  }
  for (unsigned n = 0; n < 6; ++n) {
    custom(0xe0 + 4 * n, fmt::format("BPL{}", n + 1), {"PTH", "PTL"});
    custom(0x110 + 2 * n, fmt::format("BPL{}", n + 1), {"DAT"});
  }
  for (unsigned n = 0; n < 8; ++n) {
    custom(0x120 + 4 * n, fmt::format("SPR{}", n), {"PTH", "PTL"});
    custom(0x140 + 8 * n, fmt::format("SPR{}", n), {"POS", "CTL", "DATA", "DATB"});
  }
  for (unsigned n = 0; n < 32; ++n) custom(0x180 + 2 * n, "COLOR", {fmt::format("{:02}", n)});
  for (const Address base : {cia_a_base, cia_b_base}) {
    add_run(names, base, 0x100, base == cia_a_base ? "CIAA" : "CIAB",
            {"PRA", "PRB", "DDRA", "DDRB", "TALO", "TAHI", "TBLO", "TBHI", "TODLO", "TODMID",
             "TODHI", "", "SDR", "ICR", "CRA", "CRB"});
  }
  return names;
}

}  // namespace

const RegisterNames& amiga_register_names() {
  static const RegisterNames names = list_amiga_registers();
  return names;
}

Address unmirror_amiga_register(Address address) {
  // A12 low selects CIA A, and A13 low CIA B.
  if (AddressRange{0xa00000, 0xbfffff}.contains(address)) {
    if ((address & 0x1000U) == 0) return cia_a_base | (address & 0xf00U);
    if ((address & 0x2000U) == 0) return cia_b_base | (address & 0xf00U);
  }
  // The custom chips also answer wherever slow RAM is not fitted; $DC0000 is the clock's.
  const bool custom = AddressRange{0xc00000, 0xdfffff}.contains(address) && address >> 16U != 0xdc;
  return custom ? custom_base | (address & 0x1feU) : address;
}

}  // namespace latchtrace
