#include "models/launch.hpp"

#include "base/files.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/system/firmware.hpp"
#include "models/c64/system/first_model.hpp"
#include "models/c64/system/kernal.hpp"
#include "models/c64/system/peripherals.hpp"
#include "models/c64/system/plan.hpp"
#include "models/c64/system/start_up.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {
namespace c64 {
namespace {

// Numbers between commas, any of which may be left out.
template <std::size_t Count>
std::array<std::optional<std::uint32_t>, Count> numbers_of(const LaunchRequest& request,
                                                           const std::string& name,
                                                           std::uint32_t limit) {
  std::array<std::optional<std::uint32_t>, Count> numbers;
  std::string_view text = setting_of(request.settings, name);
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

RomSet choose_roms(const LaunchRequest& request, const Plan& plan) {
  const std::string_view choice = setting_of(request.settings, "firmware");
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
               const RomSet& firmware, Peripherals& peripherals) {
  using enum Plan::Command;
  if (plan.command == Reset) return start_cartridge(machine, plan.entry);
  const Program& program = *medium.program;
  if (firmware.roms.absent) return start_without_firmware(machine, kind, program, *plan.entry);
  if (plan.command == Sys) return start_with_sys(machine, program, *plan.entry);
  const LoadMessages messages =
      medium.disk && peripherals.has_1541() ? LoadMessages::Printed : LoadMessages::None;
  if (plan.command == Load) return start_with_load(machine, program, messages);
  if (plan.command == Hook) return start_at_hook(machine, program, *plan.autostart);
  if (plan.command == Run) return start_with_run(machine, program, plan.entry, messages);
  return start_during_load(machine, medium, firmware.is_open_roms(),
                           [&] { peripherals.plug_in_before_load(machine); });
}

// A tape does not wait for the beam.
void enter(C64& machine, const LaunchRequest& request, const CpuRegisters& registers,
           bool tape_runs) {
  const Machine& kind = *request.machine;
  if (!tape_runs) return enter_program(machine, kind, registers, entry_beam(request));
  const auto offset = static_cast<std::uint32_t>(machine.now() % (kind.lines * kind.columns));
  machine.enter(registers, {offset / kind.columns, offset % kind.columns});
}

void install_traps(C64& machine, Medium medium, const Plan& plan, const RomSet& firmware,
                   Start start, SerialDevice* serial_device) {
  KernalTraps::Surroundings surroundings{.serial_device = serial_device,
                                         .tape = std::move(medium.tape)};
  KernalTraps::Places& places = start.places;
  if (medium.program) surroundings.program_end = medium.program->end();
  if (medium.program && plan.entry)
    places.loose_ends = find_loose_ends(*medium.program, *plan.entry);
  if (firmware.is_open_roms()) {
    surroundings.open_roms.emplace(start.memory_at_prompt, places.caller);
    places.vector_uses = OpenRomsGuard::find_vector_uses(firmware.roms.kernal);
    for (const Address jump : {kernal::listen, kernal::talk})
      places.device_calls.push_back(word_at(firmware.roms.kernal, jump + 1 - kernal::rom_start));
    places.caller_needs_basic = plan.basic_goes_on && plan.command == Plan::Command::Sys;
  }
  if (plan.basic_goes_on && !places.caller_needs_basic) places.caller.reset();
  KernalTraps::install(machine, std::move(surroundings), std::move(places));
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
  Medium medium = read_medium(request.program, setting_of(request.settings, "file"));
  const Plan plan =
      plan_for(medium, numbers_of<1>(request, "entry", memory_size)[0], has_kernal(request.roms));
  RomSet firmware = choose_roms(request, plan);
  Peripherals peripherals(*request.machine, medium, request.disks, firmware);
  if (!peripherals.has_1541())
    std::erase_if(firmware.names, [](const Firmware& rom) { return rom.role == drive_rom_role; });
  // A fast loader reads blocks that are in no file.
  if (peripherals.has_1541() && medium.disk) medium.hash += hash_of(request.program.bytes);
  for (const NamedFile& disk : request.disks) medium.hash = 3 * medium.hash + hash_of(disk.bytes);
  Launch launch{.model_name = std::string(model_name),
                .loaded_hash = medium.hash,
                .firmware = std::move(firmware.names),
                .symbols = {segments_of(medium), {}, {}}};
  std::unique_ptr<Cartridge> cartridge;
  if (medium.cartridge) cartridge = std::make_unique<Cartridge>(std::move(*medium.cartridge));
  std::unique_ptr<C64> machine = make_c64(*request.machine, firmware.roms, std::move(cartridge));

  Start start = start_up(*machine, *request.machine, medium, plan, firmware, peripherals);
  if (firmware.is_open_roms() && !request.settings.contains(plain_open_roms)) {
    if (medium.program) set_up_as_commodore(*machine, *medium.program);
    start.places.mends = find_mends(firmware.roms.kernal);
  }
  adopt_registers(*machine, request, start);
  const bool loads_slowly = plan.command == Plan::Command::SlowLoad;
  enter(*machine, request, start.registers, loads_slowly && medium.cassette);
  if (!loads_slowly) peripherals.plug_in_after_load(*machine);
  install_traps(*machine, std::move(medium), plan, firmware, std::move(start),
                peripherals.serial_device());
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
