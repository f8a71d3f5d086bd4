#include "models/c64/system/autostart.hpp"

#include "models/c64/system/kernal.hpp"

namespace latchtrace::c64 {
namespace {

struct HookPlace {
  Autostart::Hook hook;
  Address address;
  Address usual;  // under Commodore's ROMs
};

using Hook = Autostart::Hook;
constexpr HookPlace hook_places[] = {
    {Hook::StopKey, kernal::stop_handler, 0xf6ed},
    {Hook::Stack, kernal::return_from_load, 0xe177},
    {Hook::Kernal, kernal::irq_handler, 0xea31},
    {Hook::Kernal, kernal::print_handler, 0xf1ca},
    {Hook::CloseFiles, 0x032c, 0xf32f},
    {Hook::MainLoop, 0x0302, 0xa483},
    {Hook::Kernal, 0x0324, 0xf157},      // CHRIN
    {Hook::RunCommand, 0x0304, 0xa57c},  // tokenising
    {Hook::RunCommand, 0x0308, 0xa7e4},  // the next statement
    {Hook::RunCommand, 0x0300, 0xe38b},  // an error, and the end of a program
};

// A KERNAL vector that leads elsewhere into ROM only turns a key off. But LOAD goes through the
// STOP key's while only half of it is loaded, so that one must stay near its own routine.
bool is_harmless(Hook hook, Address value) {
  constexpr AddressRange around_stop_routine{0xf6dd, 0xf6ff};
  if (hook == Hook::StopKey) return around_stop_routine.contains(value);
  return hook == Hook::Kernal && kernal::is_under_rom(value);
}

}  // namespace

std::optional<Autostart> find_autostart(const Program& program) {
  for (const auto& [hook, address, usual] : hook_places) {
    const auto byte = [&](Address at, Address otherwise) {
      return program.contains(at) ? program.from(at)[0] : otherwise & 0xffU;
    };
    const Address value = byte(address, usual) | (byte(address + 1, usual >> 8U) << 8U);
    if (value == usual || is_harmless(hook, value)) continue;
    return Autostart{hook, hook == Hook::Stack ? (value + 1) % memory_size : value};
  }
  return std::nullopt;
}

}  // namespace latchtrace::c64
