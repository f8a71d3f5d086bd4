// misc.resource and potgo.resource, whose hardware nobody else wants.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

namespace potgo_base {
enum : Address { Taken = 34, Cleared = 36 };  // the bits that are not as at rest
}
constexpr std::uint16_t potgo_at_rest = 0xff00;

// A pin's output bit goes with its data bit, which is the one below.
std::uint32_t allocate_pot_bits(System& os) {
  constexpr std::uint16_t data_and_start = 0x5501;
  const std::uint16_t taken = os.word(os.a(6) + potgo_base::Taken);
  const unsigned granted = os.d(0) & data_and_start & ~taken;
  os.put_word(os.a(6) + potgo_base::Taken, taken | granted);
  return granted | (os.d(0) & granted << 1U & potgo_at_rest);
}

void write_potgo(System& os) {
  const std::uint16_t old = potgo_at_rest & ~os.word(os.a(6) + potgo_base::Cleared);
  const std::uint16_t value = (old & ~os.d(1)) | (os.d(0) & os.d(1));
  os.put_word(os.a(6) + potgo_base::Cleared, ~value);
  os.machine().write_chip(chip_register::Potgo, value);
}

constexpr Function resource_table[] = {
    {"AllocMiscResource", [](System& os) { os.give(0); }},
    {"FreeMiscResource"},
    {"AllocPotBits", gives<allocate_pot_bits>},
    {"FreePotBits",
     [](System& os) {
       os.put_word(os.a(6) + potgo_base::Taken, os.word(os.a(6) + potgo_base::Taken) & ~os.d(0));
     }},
    {"WritePotgo", write_potgo},
};

}  // namespace

std::span<const Function> resource_functions() { return resource_table; }

}  // namespace latchtrace::a500
