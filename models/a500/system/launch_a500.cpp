#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_symbols.hpp"
#include "models/a500/system/boot.hpp"
#include "models/a500/system/boot_media.hpp"
#include "models/a500/system/default_memory.hpp"
#include "models/launch.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {
namespace a500 {
namespace {

// Changes whenever the machine or the built-in system behaves, or saves its state, differently.
constexpr std::string_view model_name = "a500/4";

// Numbers between commas, any of which may be left out.
std::vector<std::optional<std::uint32_t>> list_setting(const LaunchRequest& request,
                                                       const std::string& name) {
  std::vector<std::optional<std::uint32_t>> numbers;
  for (std::string_view rest = setting_of(request.settings, name); !rest.empty();) {
    const std::string_view field = rest.substr(0, rest.find(','));
    const auto number = parse_number(field);
    if (!field.empty() && (!number || *number > UINT32_MAX)) {
      fail("{}: \"{}\" is not a number of 32 bits", name, printable(field));
    }
    numbers.emplace_back(number);
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  }
  return numbers;
}

std::optional<std::uint32_t> number_setting(const LaunchRequest& request, const std::string& name) {
  const auto numbers = list_setting(request, name);
  if (numbers.size() > 1) fail("{} takes one number", name);
  return numbers.empty() ? std::nullopt : numbers.front();
}

Config config_of(const LaunchRequest& request) {
  constexpr std::uint32_t beyond_any_size = 1U << 20U;
  Config config{.machine = request.machine};
  for (const auto& [name, size] : {std::pair{"chip-ram", &config.chip_ram},
                                   {"slow-ram", &config.slow_ram},
                                   {"fast-ram", &config.fast_ram}}) {
    if (const auto given = number_setting(request, name))
      *size = std::min(*given, beyond_any_size) * kilobyte;
  }
  const std::string_view announced = setting_of(request.settings, announced_ram);
  config.announces_fast_ram = !request.roms.empty() && !announced.empty() && announced != "no";
  for (const NamedFile& disk : request.disks) {
    if (!is_disk_image(disk.bytes)) fail("{}: not an Amiga floppy image (ADF, DMS)", disk.name);
    config.further_disks.push_back(sectors_of(disk.bytes, disk.name));
  }
  return config;
}

Entry entry_of(const LaunchRequest& request) {
  auto beam = list_setting(request, "entry-beam");
  beam.resize(2);
  Entry entry{.address = number_setting(request, "entry"),
              .beam = {beam[0].value_or(0), beam[1].value_or(0)},
              .registers = list_setting(request, "entry-registers"),
              .hunk_addresses = list_setting(request, "hunk-addresses")};
  if (entry.beam.line >= request.machine->lines || entry.beam.column > request.machine->columns) {
    fail("entry-beam: a frame has no line {}, column {}", entry.beam.line, entry.beam.column);
  }
  if (entry.address.value_or(0) % 2 != 0) {
    fail("{}: the entry is at an odd address, where a 68000 cannot run", request.program.name);
  }
  return entry;
}

Chosen chosen_by(const LaunchRequest& request) {
  const bool has_folder = !request.files.empty() && !request.on_path;
  return {.files = has_folder || !is_executable(request.program.bytes),
          .folder = has_folder,
          .memory = has_chosen_memory(request.settings),
          .memory_remark = remark_on_memory(request.settings),
          .on_path = request.on_path};
}

// A command that the built-in system cannot run may be a helper all the same.
bool returns_soon_under_rom(Config config, const Program& program) try {
  if (returns_soon_without_firmware(program)) return true;
  config.disk = bootable(*program.disk);
  const Booted booted = boot_from_rom(config, program, {}, {});
  return run_for(helper_seconds, *booted.machine, *config.machine) == Halt::Exit;
} catch (const Error&) {
  return false;
}

Program program_of(const LaunchRequest& request, const Config& config) {
  constexpr std::size_t longest_arguments = 200;  // the shell of Kickstart 1.3 takes lines of 255
  HelperTest is_helper;
  if (!request.roms.empty())
    is_helper = [&](const Program& program) { return returns_soon_under_rom(config, program); };
  Program program = find_program(request.program, setting_of(request.settings, "file"), is_helper);
  const std::string_view arguments = setting_of(request.settings, "args");
  if (arguments.empty()) return program;
  if (arguments.size() > longest_arguments || arguments.find_first_of("\r\n") != arguments.npos) {
    fail("--args takes one line of up to {} characters", longest_arguments);
  }
  if (program.is_boot_block() || (program.is_started_by_disk && !request.roms.empty())) {
    fail("{}: --args cannot reach it, as {} starts it", program.name,
         program.is_boot_block() ? "no shell" : "the floppy's own startup-sequence");
  }
  program.arguments = arguments;
  return program;
}

std::uint64_t hash_as_loaded(std::span<const Hunk> hunks, std::span<const Address> addresses) {
  Bytes loaded(4 * hunks.size());
  for (std::size_t n = 0; n < hunks.size(); ++n) {
    put_longword(loaded, 4 * n, addresses[n]);
    const Bytes image = relocated(hunks, n, addresses);
    loaded.insert(loaded.end(), image.begin(), image.end());
  }
  return hash_of(loaded);
}

}  // namespace

void keep_entry_of(const Header& header, Settings& settings) {
  if (header.model == "a500/1")
    settings.emplace("entry-registers", std::string(m68000_register::A0 + 3, ',') + "0,0");
}

}  // namespace a500

bool is_a500_program(const NamedFile& file) {
  return a500::is_hunk_file(file.bytes) || a500::is_disk_image(file.bytes);
}

Launch launch_a500(const LaunchRequest& request) {
  using namespace a500;
  Launch launch{.model_name = std::string(model_name)};
  Config config = config_of(request);
  if (!request.roms.empty()) launch.firmware = install_roms(config, request.roms);
  Program program = program_of(request, config);
  const std::vector<Hunk> hunks = hunks_to_describe(program);

  if (program.disk) config.disk = *program.disk;
  if (!request.roms.empty()) {
    prepare_for_rom(config, program, request);
    if (request.for_keyframe) {
      launch.model = machine_for_keyframe(config, program, chosen_by(request));
      return launch;
    }
  } else if (!program.disk) {
    put_on_hard_disk(program, files_of_executable(request));
  }
  const Entry entry = entry_of(request);
  Booted booted = request.roms.empty() ? start_without_firmware(std::move(config), program, entry,
                                                                chosen_by(request))
                                       : boot_from_rom(config, program, entry, chosen_by(request));
  launch.model = std::move(booted.machine);
  launch.loaded_hash = hash_as_loaded(hunks, booted.addresses);
  launch.symbols = symbols_of(hunks, booted.addresses);
  launch.hunk_addresses = std::move(booted.addresses);
  return launch;
}

}  // namespace latchtrace
