#include "models/launch.hpp"

#include "models/c64/media/bytes.hpp"
#include "models/c64/system/firmware.hpp"
#include "models/c64/system/kernal.hpp"
#include "models/c64/system/start_up.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {
namespace c64 {
namespace {

std::string_view setting_of(const LaunchRequest& request, const std::string& name) {
  const auto found = request.settings.find(name);
  return found == request.settings.end() ? std::string_view() : found->second;
}

// Numbers between commas, any of which may be left out.
template <std::size_t Count>
std::array<std::optional<std::uint32_t>, Count> numbers_of(const LaunchRequest& request,
                                                           const std::string& name,
                                                           std::uint32_t limit) {
  std::array<std::optional<std::uint32_t>, Count> numbers;
  std::string_view text = setting_of(request, name);
  for (auto& number : numbers) {
    const std::string_view field = text.substr(0, text.find(','));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    if (field.empty()) continue;
    const std::optional<std::uint64_t> value = parse_number(field);
    if (!value || *value >= limit) fail("the {} is out of a C64's range", name);
    number = *value;
  }
  return numbers;
}

// How to get from power-on to the program.
struct Plan {
  enum class Command : std::uint8_t { Reset, Sys, Load, Run };
  Command command = Command::Reset;
  std::optional<Address> entry;  // nothing if only the firmware knows the way
  bool basic_goes_on = false;
};

// Such a file takes control by overwriting the stack or a vector while it is being loaded.
bool starts_itself(const Program& program) {
  constexpr AddressRange stack_top{0x01f0, 0x01ff};
  constexpr AddressRange vectors{0x0300, kernal::load_handler + 3};
  const AddressRange range{program.address, program.end() - 1};
  return range.overlaps(stack_top) || range.overlaps(vectors);
}

bool has_users_kernal(const LaunchRequest& request) {
  return std::ranges::any_of(
      request.roms, [](const NamedFile& rom) { return rom.bytes.size() >= sizeof(Roms::kernal); });
}

// Open ROMs rejects many SYS lines that Commodore's BASIC takes, so there the SYS is typed anew.
Plan plan_for(const Medium& medium, const LaunchRequest& request) {
  using enum Plan::Command;
  const std::optional<Address> entry = numbers_of<1>(request, "entry", memory_size)[0];
  if (!medium.program) return {Reset, entry ? entry : cartridge_entry(*medium.cartridge)};
  if (entry) return {Sys, entry};
  if (starts_itself(*medium.program)) return {Load};
  if (const std::optional<BasicStart> basic = find_basic_start(*medium.program)) {
    return {basic->goes_on || has_users_kernal(request) ? Run : Sys, basic->sys, basic->goes_on};
  }
  fail(
      "it loads at ${0:04x} and has no BASIC line that starts it. If it is a C64 program, say "
      "where it starts, such as with --entry {0:#06x}",
      medium.program->address);
}

RomSet choose_roms(const LaunchRequest& request, const Plan& plan) {
  const std::string_view choice = setting_of(request, "firmware");
  if (choice == "none") {
    if (!request.roms.empty()) fail("--firmware none and --rom exclude each other");
    if (!plan.entry) fail("only the firmware can start it, and --firmware is none");
    return no_firmware();
  }
  const bool needed = !choice.empty() || !request.roms.empty() || !plan.entry;
  return needed ? load_firmware(request.roms) : no_firmware();
}

// Another emulator's log may have entered the program with other registers.
void adopt_registers(C64& machine, const LaunchRequest& request, Start& start) {
  const auto values = numbers_of<mos6510_register::Count>(request, "entry-registers", 0x100);
  CpuRegisters& registers = start.registers;
  const std::array fields{&registers.a, &registers.x, &registers.y, &registers.sp,
                          &registers.status};
  const std::uint8_t usual_stack = registers.sp;
  for (std::size_t i = 0; i < fields.size(); ++i) *fields[i] = values[i].value_or(*fields[i]);
  if (start.places.caller && registers.sp != usual_stack && registers.sp < 0xfe) {
    machine.store(kernal::stack + registers.sp + 1, word_bytes(*start.places.caller - 1));
  }
}

Beam entry_beam(const LaunchRequest& request) {
  const auto [line, column] = numbers_of<2>(request, "entry-beam", request.machine->lines);
  if (column >= request.machine->columns) fail("the entry-beam is out of a C64's range");
  return {line.value_or(0), column.value_or(0)};
}

Start start_up(C64& machine, const Machine& kind, const Medium& medium, const Plan& plan,
               const Roms& roms) {
  using enum Plan::Command;
  if (plan.command == Reset) return start_cartridge(machine, plan.entry);
  if (roms.absent) return start_without_firmware(machine, kind, *medium.program, *plan.entry);
  if (plan.command == Sys) return start_with_sys(machine, *medium.program, *plan.entry);
  if (plan.command == Load) return start_with_load(machine, *medium.program);
  return start_with_run(machine, *medium.program, plan.entry);
}

std::vector<Segment> segments_of(const Medium& medium) {
  constexpr std::uint32_t window = Cartridge::window_size;
  if (medium.program) {
    return {{medium.program->address, static_cast<std::uint32_t>(medium.program->body.size())}};
  }
  // Code is copied from a cartridge to anywhere.
  return {{0x0200, 0xd000 - 0x0200}, {0xe000, window}};
}

Launch launch_medium(const LaunchRequest& request) {
  Medium medium = read_medium(request.program, setting_of(request, "file"));
  const Plan plan = plan_for(medium, request);
  RomSet firmware = choose_roms(request, plan);
  Launch launch{.model_name = std::string(model_name),
                .loaded_hash = medium.hash,
                .firmware = std::move(firmware.names),
                .symbols = {segments_of(medium), {}, {}}};
  std::unique_ptr<Cartridge> cartridge;
  if (medium.cartridge) cartridge = std::make_unique<Cartridge>(std::move(*medium.cartridge));
  std::unique_ptr<C64> machine = make_c64(*request.machine, firmware.roms, std::move(cartridge));

  Start start = start_up(*machine, *request.machine, medium, plan, firmware.roms);
  if (plan.command == Plan::Command::Sys && !has_users_kernal(request))
    colour_as_commodore(*machine);
  adopt_registers(*machine, request, start);
  if (plan.basic_goes_on) start.places.caller.reset();
  if (medium.program && plan.entry) {
    start.places.loose_ends = find_loose_ends(*medium.program, *plan.entry);
  }
  enter_program(*machine, *request.machine, start.registers, entry_beam(request));
  KernalTraps::install(*machine, std::move(medium), std::move(start.places));
  launch.model = std::move(machine);
  return launch;
}

}  // namespace
}  // namespace c64

Launch launch_c64(const LaunchRequest& request) {
  try {
    return c64::launch_medium(request);
  } catch (const Error& error) {
    fail("{}: {}", request.program.name, error.what());
  }
}

}  // namespace latchtrace
