#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "models/a500/media/hunk_symbols.hpp"
#include "models/a500/media/make_disk.hpp"
#include "models/a500/system/boot.hpp"
#include "models/launch.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {
namespace a500 {
namespace {

// Changes whenever the machine or the built-in system behaves, or saves its state, differently.
constexpr std::string_view model_name = "a500/1";

std::string_view text_setting(const LaunchRequest& request, const std::string& name) {
  const auto found = request.settings.find(name);
  return found == request.settings.end() ? std::string_view{} : found->second;
}

// Numbers between commas, any of which may be left out.
std::vector<std::optional<std::uint32_t>> list_setting(const LaunchRequest& request,
                                                       const std::string& name) {
  std::vector<std::optional<std::uint32_t>> numbers;
  for (std::string_view rest = text_setting(request, name); !rest.empty();) {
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

Bytes disk_that_starts(const NamedFile& executable) try {
  const ByteView script = as_bytes("program\n");
  const DiskFile files[] = {{"s/startup-sequence", {script.begin(), script.end()}},
                            {"program", executable.bytes}};
  return make_disk(files);
} catch (const Error& error) {
  fail("{}: a ROM boots from a floppy, but {}", executable.name, error.what());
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
}  // namespace a500

bool is_a500_program(const NamedFile& file) {
  return a500::is_hunk_file(file.bytes) || a500::is_disk_image(file.bytes);
}

Launch launch_a500(const LaunchRequest& request) {
  using namespace a500;
  const Program program = find_program(request.program, text_setting(request, "file"));
  const std::vector<Hunk> hunks = hunks_to_describe(program);

  Launch launch{.model_name = std::string(model_name)};
  Config config = config_of(request);
  if (program.disk) config.disk = *program.disk;
  if (!request.roms.empty()) {
    launch.firmware = install_roms(config, request.roms);
    if (!program.disk) config.disk = disk_that_starts(request.program);
    if (request.for_keyframe) {
      launch.model = machine_for_keyframe(std::move(config), program);
      return launch;
    }
  }
  const auto boot = request.roms.empty() ? start_without_firmware : boot_from_rom;
  Booted booted = boot(std::move(config), program, entry_of(request));
  launch.model = std::move(booted.machine);
  launch.loaded_hash = hash_as_loaded(hunks, booted.addresses);
  launch.symbols = symbols_of(hunks, booted.addresses);
  launch.hunk_addresses = std::move(booted.addresses);
  return launch;
}

}  // namespace latchtrace
