#include "models/c64/system/plan.hpp"

#include "models/c64/system/kernal.hpp"
#include "models/c64/system/start_up.hpp"

namespace latchtrace::c64 {
namespace {

[[noreturn]] void require_commodores_roms(std::string_view reason) {
  fail("{}: give Commodore's KERNAL and BASIC with --rom", reason);
}

// Open ROMs keeps another depth of stack, and its BASIC does not use its vectors.
Plan plan_for_autostart(const Medium& medium, Autostart autostart, bool has_users_kernal) {
  using enum Plan::Command;
  const auto [hook, target] = autostart;
  if (hook == Autostart::Hook::StopKey) {
    if (kernal::is_under_rom(target) && !medium.disk)
      fail("it takes over in the middle of its LOAD, so it runs only from a disk image");
    if (kernal::is_under_rom(target) && !has_users_kernal)
      require_commodores_roms("it starts itself by way of the KERNAL's own code");
    return {medium.disk ? SlowLoad : Hook, {}, false, autostart};
  }
  if (has_users_kernal) return {hook == Autostart::Hook::RunCommand ? Run : Load};
  if (hook == Autostart::Hook::Kernal) return {Load};
  const bool needs_basic =
      hook == Autostart::Hook::CloseFiles || hook == Autostart::Hook::RunCommand;
  if (needs_basic || kernal::is_under_rom(target))
    require_commodores_roms("it starts itself in a way that Open ROMs does not have");
  return {Hook, {}, false, autostart};
}

// Open ROMs rejects many SYS lines that Commodore's BASIC takes, and reads a sum as its first
// number. So there the SYS is typed anew, unless more BASIC follows that Open ROMs can read.
Plan plan_for_basic(const BasicStart& basic, bool has_users_kernal) {
  using enum Plan::Command;
  if (has_users_kernal || (basic.goes_on && basic.is_plain_basic))
    return {Run, basic.sys, basic.goes_on};
  if (!basic.sys)
    require_commodores_roms("Open ROMs cannot work out what follows its SYS or PRINT");
  return {Sys, basic.sys, basic.goes_on};
}

}  // namespace

Plan plan_for(const Medium& medium, std::optional<Address> entry, bool has_users_kernal) {
  using enum Plan::Command;
  if (!medium.program) return {Reset, entry ? entry : cartridge_entry(*medium.cartridge)};
  if (entry) return {Sys, entry};
  const Program& program = *medium.program;
  const std::optional<Autostart> autostart = find_autostart(program);
  if (medium.cassette && (autostart || program.contains(kernal::irq_handler_during_tape + 1))) {
    if (!has_users_kernal) require_commodores_roms("it takes over from the KERNAL's tape routines");
    return {SlowLoad};
  }
  if (autostart) return plan_for_autostart(medium, *autostart, has_users_kernal);
  if (const std::optional<BasicStart> basic = find_basic_start(program))
    return plan_for_basic(*basic, has_users_kernal);
  fail(
      "it loads at ${0:04x} and has no BASIC line that starts it. If it is a C64 program, say "
      "where it starts, such as with --entry {0:#06x}",
      program.address);
}

}  // namespace latchtrace::c64
