// Times each stage on the programs named on the command line, or on ../shared/cases/busy.
// An input script of the same stem as a program, NAME.input, is played to it.

#include <benchmark/benchmark.h>

#include "base/error.hpp"
#include "diff/diff.hpp"
#include "latchtrace.h"
#include "recorder/record.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

namespace fs = std::filesystem;

Trace record_for_benchmark(const fs::path& program, std::uint64_t frames = 1000) {
  const fs::path script = fs::path(program).replace_extension(".input");
  return record_on_the_spot(program, {.frames = frames, .input = fs::exists(script) ? script : ""});
}

benchmark::Counter per_second(double amount) {
  return {amount, benchmark::Counter::kIsIterationInvariantRate};
}

void count_instructions(benchmark::State& state, const Trace& trace) {
  state.counters["instructions"] = per_second(static_cast<double>(trace.summary().instructions));
}

void time_recording(benchmark::State& state, const fs::path& program) {
  while (state.KeepRunning()) record_for_benchmark(program);
  const Trace trace = record_for_benchmark(program);
  const Summary& summary = trace.summary();
  const auto bits_each = [&](std::uint64_t bytes) {
    return 8.0 * static_cast<double>(bytes) / static_cast<double>(summary.instructions);
  };
  state.counters["machine_seconds"] =
      per_second(static_cast<double>(summary.cycles) / trace.machine().clock_hz);
  state.counters["file_bits"] = bits_each(summary.file_size);
  state.counters["event_bits"] = bits_each(summary.event_size);
  state.counters["keyframe_bits"] = bits_each(summary.keyframe_size);
}

void time_decoding(benchmark::State& state, const fs::path& program) {
  const Trace trace = record_for_benchmark(program);
  Frame frame;
  while (state.KeepRunning()) {
    FrameReader reader(trace);
    while (reader.next(frame)) benchmark::DoNotOptimize(frame.steps.data());
  }
  count_instructions(state, trace);
}

// Reports a minute to the C API as another emulator would, with cycles, code and registers. So many
// frames would fill a gigabyte, so fewer are reported several times.
void time_c_api(benchmark::State& state, const fs::path& program) {
  constexpr int passes = 10;
  const Trace trace = record_for_benchmark(program, 300);
  const Machine& machine = trace.machine();
  const std::size_t code_size = machine.cpu.id == Cpu::Mos6510 ? 3 : sizeof(InstructionBytes);
  std::vector<Frame> frames;
  std::vector<InstructionBytes> codes;  // which an emulator has at hand
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame); frames.push_back(frame)) {
    for (const Step& step : frame.steps)
      codes.push_back(instruction_bytes(step, frame.accesses_of(step)));
  }
  const auto report_from = [&](latchtrace_writer* writer, Cycle start) {
    auto code = codes.begin();
    for (const Frame& frame : frames) {
      for (std::size_t i = 0; i < frame.steps.size(); ++i, ++code) {
        const Step& step = frame.steps[i];
        if (step.kind != StepKind::Instruction) continue;
        latchtrace_instruction(writer, start + frame.cycle_of(step.offset), step.pc, code->data(),
                               code_size, frame.before(i).data());
      }
    }
  };
  const ScratchFolder folder;
  const fs::path path = folder.path() / "api.ltr";
  while (state.KeepRunning()) {
    fs::remove(path);
    latchtrace_writer* writer =
        latchtrace_open(path.c_str(), std::string(machine.name).c_str(), "a benchmark");
    for (int pass = 0; pass < passes; ++pass) report_from(writer, pass * trace.summary().cycles);
    if (latchtrace_close(writer) != 0) state.SkipWithError(latchtrace_error());
  }
  state.counters["instructions"] =
      per_second(static_cast<double>(passes * trace.summary().instructions));
}

// The runs differ only in their last chunk.
void time_exact_diff(benchmark::State& state, const fs::path& program) {
  const Trace a = record_for_benchmark(program);
  const Trace b = record_for_benchmark(program, 999);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(diff_traces(a, b, {.mode = DiffMode::Exact}));
}

// Another build of a busy program, in which the routine `random` and all after it have moved.
fs::path moved_build(const fs::path& program, const fs::path& folder) {
  const bool is_c64 = program.extension() == ".prg";
  std::string source = test::read_text(fs::path(program).replace_extension(is_c64 ? ".a" : ".s"));
  source.insert(source.find("\nrandom"), is_c64 ? "\n !fill 256" : "\n .space 256");
  if (!is_c64) return test::assemble_a500(folder, "moved", source);
  source.insert(source.find("../c64/setup.inc"), program.parent_path().string() + "/");
  return test::assemble_c64(folder, "moved", source);
}

void time_aligned_diff(benchmark::State& state, const fs::path& program) {
  const ScratchFolder folder;
  const Trace a = record_for_benchmark(program);
  const Trace b = record_for_benchmark(moved_build(program, folder.path()));
  while (state.KeepRunning()) {
    if (diff_traces(a, b).verdict != Verdict::Equivalent) state.SkipWithError("not equivalent");
  }
  count_instructions(state, b);
}

void add_benchmark(std::string_view stage, void (*timer)(benchmark::State&, const fs::path&),
                   const fs::path& program) {
  const std::string name = fmt::format("{}/{}", stage, program.filename().string());
  benchmark::RegisterBenchmark(name.c_str(), timer, program)
      ->Unit(benchmark::kMillisecond)
      ->MeasureProcessCPUTime()
      ->UseRealTime();
}

}  // namespace
}  // namespace latchtrace

int main(int argc, char** argv) try {
  using namespace latchtrace;
  benchmark::Initialize(&argc, argv);
  std::vector<fs::path> programs(argv + 1, argv + argc);
  if (programs.empty()) {
    programs = {test::shared_path("cases/busy/c64.prg"), test::shared_path("cases/busy/a500.exe")};
    for (const fs::path& program : programs)
      add_benchmark("diff_aligned", time_aligned_diff, program);
  }
  for (const fs::path& program : programs) {
    add_benchmark("record", time_recording, program);
    add_benchmark("decode", time_decoding, program);
    add_benchmark("diff_exact", time_exact_diff, program);
    add_benchmark("c_api", time_c_api, program);
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
