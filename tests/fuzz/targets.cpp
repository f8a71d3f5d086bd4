#include "tests/fuzz/targets.hpp"

#include <stdexcept>

#include "models/c64/c64.hpp"
#include "recorder/a500/hunk_file.hpp"
#include "recorder/a500/listing.hpp"
#include "recorder/c64/symbol_files.hpp"
#include "recorder/import/import.hpp"
#include "recorder/input_script.hpp"
#include "recorder/request.hpp"
#include "schemas/codec/activity.hpp"
#include "schemas/codec/decoder.hpp"
#include "schemas/codec/encoder.hpp"
#include "schemas/container/messages.hpp"
#include "schemas/trace.hpp"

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
  const unsigned part = take_choice(input, 6);
  const Bytes aligned(input.begin(), input.end());
  if (part == 0) decode_columns(machine_named("c64"), input);
  if (part == 1) decode_columns(machine_named("a500-ntsc"), input);
  if (part == 2) container::contents_from(aligned);
  if (part == 3) container::keyframe_from(aligned);
  if (part == 4 && !codec::has_write(input, {0x8000, 0x8001}))
    codec::count_executions(input, 0x8000);
  if (part != 5) return;
  const std::filesystem::path& path = scratch_file();
  OutputFile file(path);
  file.write(input);
  file.commit();
  const Trace opened(path);
}

// Runs a frame, and checks that a trace would give it back.
void run_program(const LaunchRequest& request) {
  const Launch launched = launch(request);
  Frame frame;
  try {
    launched.model->run({});
  } catch (const c64::FirmwareNeeded&) {
    return;
  }
  launched.model->take_frame(frame);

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

// PRG, P00, T64, D64 and CRT.
void c64_media(ByteView input) {
  launch({.machine = &machine_named("c64"),
          .program = file_of(input),
          .settings = {{"firmware", "none"}}});
}

// Hunk files and ADF. A short disk image is filled up, as few mutations would keep the size.
void a500_media(ByteView input) {
  constexpr std::size_t disk_size = 901120;
  constexpr std::size_t root_block = disk_size / 2;
  NamedFile file = file_of(input);
  if (!input.empty() && input.front() == 'D' && input.size() < root_block && input.size() > 1024) {
    file.bytes.insert(file.bytes.begin() + 1024, root_block - 1024, 0);
    file.bytes.resize(disk_size);
  }
  launch({.machine = &machine_named("a500"), .program = std::move(file)});
}

void guest_code(ByteView input) {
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
  run_program(request);
}

void symbols(ByteView input) {
  if (take_choice(input, 4) != 0) {
    c64::read_symbol_files({file_of(input)});
    return;
  }
  std::vector<a500::Hunk> hunks(2);
  a500::add_listing(hunks, file_of(input));
}

void input_script(ByteView input) {
  const Family family = take_choice(input, 2) == 0 ? Family::C64 : Family::A500;
  for (const InputEvent& event : parse_input_script(input, "input", family))
    describe(event, family);
}

void log(ByteView input) {
  OutputFile nowhere("/dev/null");
  import_log({reinterpret_cast<const char*>(input.data()), input.size()}, "input", nowhere, {});
}

constexpr Target all_targets[] = {
    {"trace", trace},           {"c64_media", c64_media},       {"a500_media", a500_media},
    {"symbols", symbols},       {"input_script", input_script}, {"log", log},
    {"guest_code", guest_code},
};

}  // namespace

std::span<const Target> targets() { return all_targets; }

}  // namespace latchtrace::fuzz
