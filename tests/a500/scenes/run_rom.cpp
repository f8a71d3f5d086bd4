// Runs a ROM on the A500 model, with the options that compare.py gives to either side. The listings
// and pictures help to find where the two part.

#include <fmt/format.h>
#include <fmt/os.h>

#include <map>

#include "base/files.hpp"
#include "models/a500/a500.hpp"
#include "schemas/notation.hpp"

namespace latchtrace {
namespace {

struct Options {
  std::string rom;
  bool ntsc = false;
  int frames = 0;
  Address until_set = 0;
  std::string dump;
  std::string trace;
  std::string bus;
  std::string picture;
  int from = 0;
  int to = std::numeric_limits<int>::max();
};

void list_steps(fmt::ostream& out, const Machine& machine, const Frame& frame, int number) {
  for (const Step& step : frame.steps) {
    const Beam beam = machine.beam(frame.timing, step.offset);
    out.print("{} {} {} {:06x} {}\n", number, beam.line, beam.column, step.pc,
              frame.cycle_of(step.offset));
  }
  for (const CopperWrite& write : frame.copper_writes) {
    const Beam beam = machine.beam(frame.timing, write.offset);
    out.print("{} {} {} copper {}={:04x}\n", number, beam.line, beam.column,
              machine.chip_register_name(write.address), write.value);
  }
  for (const LatchSet& set : frame.latch_sets) {
    out.print("{} {} x={} {}|={:04x} objects {:03x}\n", number, set.line, set.x,
              machine.chip_register_name(set.address), set.bits, set.objects);
  }
}

// One letter for each slot: u for the CPU, else the channel's initial.
void list_slots(fmt::ostream& out, const Machine& machine, const Frame& frame, int number,
                const std::vector<DmaAccess>& dma) {
  std::map<std::uint32_t, std::string> lines;
  const auto mark = [&](Cycle offset, char letter) {
    if (offset < 0 || offset >= frame.timing.length) return;
    const Beam beam = machine.beam(frame.timing, offset);
    lines.try_emplace(beam.line, machine.columns + 1, '.').first->second[beam.column] = letter;
  };
  for (const DmaAccess& access : dma) {
    mark(access.at - frame.timing.origin, access.channel == "bitplane" ? 'p' : access.channel[0]);
  }
  for (const Step& step : frame.steps) {
    for (const Access access : frame.accesses_of(step)) {
      const Address at = access.address();
      if (at < a500::fast_ram_base ||
          (at >= a500::slow_ram_base && at < a500::extension_rom_base)) {
        mark(step.offset + access.offset() + machine.clocks_per_column, 'u');
      }
    }
  }
  for (const auto& [line, slots] : lines) out.print("{} {:3} {}\n", number, line, slots);
}

void write_ppm(const std::string& path, const Picture& picture) {
  std::string bytes = fmt::format("P6\n{} {}\n255\n", picture.width, picture.height);
  for (const std::uint32_t pixel : picture.pixels) {
    for (const unsigned shift : {16U, 8U, 0U}) bytes += static_cast<char>(pixel >> shift);
  }
  fmt::output_file(path).print("{}", bytes);
}

void run(const Options& options) {
  const Machine& machine = machine_named(options.ntsc ? "a500-ntsc" : "a500");
  const auto amiga = a500::A500::create(
      {.machine = &machine, .rom = read_file(options.rom, 512 * a500::kilobyte)});
  auto trace = fmt::output_file(options.trace.empty() ? "/dev/null" : options.trace);
  auto bus = fmt::output_file(options.bus.empty() ? "/dev/null" : options.bus);
  std::vector<DmaAccess> dma;
  if (!options.bus.empty()) amiga->report_dma(&dma);
  if (!options.picture.empty()) amiga->start_drawing();

  Frame frame;
  for (int number = 0; number < options.frames; ++number) {
    if (amiga->run({}) != Halt::FrameEnd) fail("{}", amiga->crash_reason());
    amiga->take_frame(frame);
    if (number >= options.from && number <= options.to) {
      if (!options.trace.empty()) list_steps(trace, machine, frame, number);
      if (!options.bus.empty()) list_slots(bus, machine, frame, number, dma);
      if (!options.picture.empty()) {
        write_ppm(fmt::format("{}.{}.ppm", options.picture, number + 1), amiga->picture());
      }
    }
    std::erase_if(dma, [&](const DmaAccess& access) {
      return access.at < frame.cycle_of(frame.timing.length);
    });
    if (options.until_set != 0 && amiga->peek(options.until_set + 1) != 0) break;
  }
  if (options.dump.empty()) return;
  const AddressRange range = parse_range(options.dump, {.machine = &machine});
  for (Address at = range.first; at <= range.last; ++at) fmt::print("{:02x}", amiga->peek(at));
  fmt::print("\n");
}

}  // namespace
}  // namespace latchtrace

int main(int argc, char** argv) try {
  latchtrace::Options options;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = arguments[i];
    const auto value = [&] { return arguments.at(++i); };
    if (name == "--ntsc")
      options.ntsc = true;
    else if (name == "--rom")
      options.rom = value();
    else if (name == "--frames")
      options.frames = std::stoi(value());
    else if (name == "--until-set")
      options.until_set = std::stoi(value());
    else if (name == "--dump")
      options.dump = value();
    else if (name == "--trace")
      options.trace = value();
    else if (name == "--bus")
      options.bus = value();
    else if (name == "--picture")
      options.picture = value();
    else if (name == "--from")
      options.from = std::stoi(value());
    else if (name == "--to")
      options.to = std::stoi(value());
    else
      latchtrace::fail("unknown option {}", name);
  }
  latchtrace::run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
