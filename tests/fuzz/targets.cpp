#include "tests/fuzz/targets.hpp"

#include <functional>
#include <stdexcept>

#include "base/text.hpp"
#include "importer/import.hpp"
#include "models/a500/media/dms.hpp"
#include "models/a500/media/dms_unpacker.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "models/c64/c64.hpp"
#include "models/c64/drive/drive_1541.hpp"
#include "recorder/input_script.hpp"
#include "recorder/release.hpp"
#include "recorder/request.hpp"
#include "schemas/codec/activity.hpp"
#include "schemas/codec/decoder.hpp"
#include "schemas/codec/encoder.hpp"
#include "schemas/container/messages.hpp"
#include "schemas/container/outputs_block.hpp"
#include "schemas/trace.hpp"
#include "symbols/linked.hpp"
#include "symbols/listing.hpp"
#include "symbols/symbol_files.hpp"
#include "tests/support/scripts.hpp"
#include "workflows/golden/suite.hpp"

namespace latchtrace::fuzz {

namespace {

NamedFile file_of(ByteView bytes) { return {"input", {bytes.begin(), bytes.end()}}; }

// Several targets take their first byte as a choice.
unsigned take_choice(ByteView& input, unsigned count) {
  if (input.empty()) return 0;
  const unsigned choice = input.front() % count;
  input = input.subspan(1);
  return choice;
}

const std::filesystem::path& scratch_file() {
  static const ScratchFolder folder;
  static const std::filesystem::path path = folder.path() / "fuzz.ltr";
  std::filesystem::remove(path);
  return path;
}

void decode_columns(const Machine& machine, ByteView columns) {
  const auto decoder = codec::Decoder::create(machine);
  decoder->begin_chunk(columns);
  Frame frame;
  for (int i = 0; i < 3; ++i) decoder->decode(frame);
}

// A checksum stops nearly every mutation of a file, so what lies behind them is fed directly too.
void trace(ByteView input) {
  const unsigned part = take_choice(input, 7);
  const Bytes aligned(input.begin(), input.end());
  if (part == 0) decode_columns(machine_named("c64"), input);
  if (part == 1) decode_columns(machine_named("a500-ntsc"), input);
  if (part == 2) container::contents_from(aligned);
  if (part == 3) container::keyframe_from(aligned);
  if (part == 6) container::outputs_from(input, 2);
  if (part == 4 && !codec::has_write(input, {0x8000, 0x8001}))
    codec::count_executions(input, 0x8000);
  if (part != 5) return;
  const std::filesystem::path& path = scratch_file();
  OutputFile file(path);
  file.write(input);
  file.commit();
  const Trace opened(path);
}

// Returns false if it needs firmware.
bool run_frame(Model& model, Frame& frame) {
  try {
    model.run({});
  } catch (const c64::FirmwareNeeded&) {
    return false;
  }
  model.take_frame(frame);
  return true;
}

// Runs a frame, and checks that a trace would give it back.
void run_program(const LaunchRequest& request) {
  const Launch launched = launch(request);
  Frame frame;
  if (!run_frame(*launched.model, frame)) return;

  const auto encoder = codec::Encoder::create(*request.machine);
  encoder->encode(frame, launched.model->pc());
  Bytes columns;
  for (const Bytes& part : encoder->finish_chunk().events) {
    columns.insert(columns.end(), part.begin(), part.end());
  }
  const auto decoder = codec::Decoder::create(*request.machine);
  decoder->begin_chunk(columns);
  Frame decoded;
  decoder->decode(decoded);
  if (decoded != frame) throw std::logic_error("a frame did not survive encoding");
}

// PRG, P00, T64, TAP, G64, and cartridges with or without a header.
void c64_media(ByteView input) {
  launch({.machine = &machine_named("c64"),
          .program = file_of(input),
          .settings = {{"firmware", "none"}}});
}

// Few mutations would keep a disk image's size, so the input is only the part that is read first.
void d64(ByteView input) {
  // The size of a D64, a D71 and a D81, and where the directory's track begins.
  constexpr std::pair<std::size_t, std::size_t> layouts[] = {
      {174848, 0x16500}, {349696, 0x16500}, {819200, 0x61800}};
  const auto [image_size, directory_track] = layouts[take_choice(input, std::size(layouts))];
  Bytes image(directory_track);
  image.insert(image.end(), input.begin(), input.end());
  image.resize(image_size);
  static_cast<void>(c64::Disk(image).listing());
  c64_media(image);
}

void hunks(ByteView input) {
  launch({.machine = &machine_named("a500"), .program = file_of(input)});
}

// What lies behind the checksums of a DMS file: two tracks, as one may build on the other.
void dms_tracks(ByteView input) {
  constexpr unsigned methods = 7;
  constexpr unsigned flag_sets = 8;
  a500::DmsUnpacker unpacker;
  for (ByteView track : {input.first(input.size() / 2), input.subspan(input.size() / 2)}) {
    const unsigned method = take_choice(track, methods);
    const unsigned flags = take_choice(track, flag_sets);
    unpacker.unpack({track, method, flags, track.size(), track.size() / 2});
  }
}

// The input is the boot block, and then the blocks from the root on; or a DMS file; or, after "TR",
// its tracks.
void adf(ByteView input) {
  if (a500::is_dms(input)) return hunks(input);
  if (as_text(input).starts_with("TR")) return dms_tracks(input.subspan(2));
  constexpr std::size_t image_size = 901120;
  constexpr std::size_t boot_size = 1024;
  Bytes image(input.begin(), input.end());
  if (image.size() > boot_size) {
    image.insert(image.begin() + boot_size, image_size / 2 - boot_size, 0);
  }
  image.resize(image_size);
  hunks(image);
}

LaunchRequest request_for_code(ByteView input) {
  const Machine& machine = machines()[take_choice(input, machines().size())];
  LaunchRequest request{.machine = &machine, .program = {"input"}};
  Bytes& program = request.program.bytes;
  if (machine.family == Family::C64) {
    program = {0x00, 0x10};
    program.insert(program.end(), input.begin(), input.end());
    request.settings = {{"entry", "4096"}, {"firmware", "none"}};
  } else {
    const auto add = [&](std::initializer_list<std::uint32_t> longwords) {
      for (const std::uint32_t longword : longwords) {
        for (const unsigned shift : {24, 16, 8, 0}) program.push_back(longword >> shift);
      }
    };
    const std::uint32_t size = input.size() / 4;
    add({0x3f3, 0, 1, 0, 0, size, 0x3e9, size});  // HUNK_HEADER, HUNK_CODE
    program.insert(program.end(), input.begin(), input.begin() + 4 * std::ptrdiff_t{size});
    add({0x3f2});  // HUNK_END
  }
  return request;
}

void guest_code(ByteView input) { run_program(request_for_code(input)); }

constexpr std::size_t change_size = 3;

ByteView take_changes(ByteView& input) {
  const ByteView changes = input.first(std::min(input.size(), 8 * change_size));
  input = input.subspan(changes.size());
  return changes;
}

// Saves a state, and restores it as it is and then with the changes.
void restore_changed(const std::function<void(StateArchive&)>& transfer, ByteView changes) {
  Bytes state;
  StateArchive saving = StateArchive::saving(state);
  transfer(saving);

  const auto restore = [&] {
    StateArchive restoring = StateArchive::restoring(state);
    transfer(restoring);
  };
  try {
    restore();
  } catch (const Error&) {
    throw std::logic_error("a true state was refused");
  }
  for (std::size_t at = 0; at + change_size <= changes.size(); at += change_size) {
    state[(changes[at] << 8U | changes[at + 1]) % state.size()] ^= changes[at + 2];
  }
  restore();
}

// Guest code, after a list of changes to make to the state that its first frame leaves.
void keyframe(ByteView input) {
  const ByteView changes = take_changes(input);
  const Launch launched = launch(request_for_code(input));
  Model& model = *launched.model;
  Frame frame;
  if (!run_frame(model, frame)) return;
  restore_changed([&](StateArchive& archive) { model.transfer(archive); }, changes);
  model.chip_state();
  model.start_drawing();
  if (run_frame(model, frame)) model.picture();
}

// The same for a 1541, with the code at the start of its ROM.
void drive(ByteView input) {
  constexpr Cycle stretch = 20'000;
  const ByteView changes = take_changes(input);
  c64::Drive1541::Rom rom{};
  std::ranges::copy(input.first(std::min(input.size(), rom.size())), rom.begin());
  rom[rom.size() - 3] = 0xc0;
  static const c64::GcrDisk disk = c64::encode_gcr(c64::Disk(Bytes(174848)));
  c64::Drive1541 device(rom, machine_named("c64").clock_hz, {c64::DiskStack({disk}), 0});
  device.held(stretch);
  device.host_pulls({.attention = true}, stretch + 1);
  restore_changed([&](StateArchive& archive) { device.transfer(archive, stretch + 2); }, changes);
  device.insert(0, 2 * stretch);
  device.held(3 * stretch);
}

void symbols(ByteView input) {
  if (take_choice(input, 4) != 0) {
    c64::read_symbol_files({file_of(input)});
    return;
  }
  std::vector<a500::Hunk> program(2);
  if (const auto linked = read_linked(file_of(input))) add_linked(program, *linked);
  a500::add_listing(program, file_of(input));
}

void archive(ByteView input) { release_in(file_of(input), ""); }

void input_script(ByteView input) {
  const Family family = take_choice(input, 2) == 0 ? Family::C64 : Family::A500;
  for (const InputEvent& event : parse_input_script(input, "input", family))
    describe(event, family);
}

void log(ByteView input) {
  OutputFile nowhere("/dev/null");
  import_log(as_text(input), "input", nowhere, {});
}

void suite(ByteView input) { golden::parse_suite(as_text(input), "input"); }

constexpr Target all_targets[] = {
    {"trace", trace},
    {"c64_media", c64_media},
    {"d64", d64},
    {"hunks", hunks},
    {"adf", adf},
    {"symbols", symbols},
    {"archive", archive},
    {"input_script", input_script},
    {"log", log},
    {"suite", suite},
    {"guest_code", guest_code},
    {"keyframe", keyframe},
    {"drive", drive},
};

}  // namespace

std::span<const Target> targets() { return all_targets; }

}  // namespace latchtrace::fuzz
