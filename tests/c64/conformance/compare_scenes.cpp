// Plays random scenes on our C64 and on x64sc, and compares what they log and their last pictures.

#include "tests/c64/oracle/scenes.hpp"
#include "tests/c64/oracle/screenshot.hpp"
#include "tests/c64/oracle/verdict.hpp"
#include "tests/c64/oracle/x64sc.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {

namespace {

struct SceneTally {
  unsigned programs = 0;
  unsigned equal_pictures = 0;
  unsigned equal_scenes = 0;
};

unsigned count_equal_scenes(Model& model, const Bytes& expected) {
  unsigned equal = 0;
  for (unsigned scene = 0; scene < SceneProgram::scenes; ++scene) {
    const unsigned first = scene * SceneProgram::log_bytes_per_scene;
    std::string differences;
    for (unsigned at = first; at < first + SceneProgram::log_bytes_per_scene; ++at) {
      const Address address = SceneProgram::log.first + at;
      if (model.peek(address) == expected.at(at)) continue;
      differences +=
          fmt::format(" ${:04x}: {:02x} for {:02x};", address, model.peek(address), expected[at]);
    }
    if (differences.empty()) ++equal;
    if (!differences.empty()) fmt::print("  scene {}:{:.100}\n", scene, differences);
  }
  return equal;
}

// The line that it prints is one of those in tests/c64/scene_answers.txt.
void compare_program(const X64sc& x64sc, const Machine& machine, std::uint32_t seed,
                     SceneTally& tally) {
  const ScratchFolder folder;
  const auto program = assemble_c64(folder.path(), "scenes", scene_source(machine, seed));
  const X64sc::Answer answer =
      x64sc.ask({.machine = &machine,
                 .program = program,
                 .cycle_limit = SceneProgram::cycle_limit,
                 .wants_screenshot = true,
                 .wants_memory = X64sc::Dump{SceneProgram::finish, SceneProgram::log}});
  fmt::print("{} {} {:016x}\n", machine.name, seed, hash_of(answer.memory));

  const Launch launch =
      launch_c64({.machine = &machine, .program = {"scenes.prg", read_file(program, 0x10002)}});
  launch.model->start_drawing();
  if (!run_to_verdict(*launch.model, SceneProgram::cycle_limit)) fmt::print("  never finishes\n");
  const std::string fault = difference(read_screenshot(answer.screenshot), launch.model->picture());
  if (!fault.empty()) fmt::print("  picture: {}\n", fault);
  ++tally.programs;
  tally.equal_pictures += fault.empty() ? 1 : 0;
  tally.equal_scenes += count_equal_scenes(*launch.model, answer.memory);
}

}  // namespace

}  // namespace latchtrace::test

int main(int argc, char** argv) try {
  using namespace latchtrace;
  using namespace latchtrace::test;
  if (argc != 7) fail("usage: {} X64SC VICE_DATA CACHE MACHINE FIRST_SEED PROGRAMS", argv[0]);
  const X64sc x64sc(argv[1], argv[2], argv[3]);
  const std::uint32_t first_seed = std::stoul(argv[5]);
  SceneTally tally;
  while (tally.programs < std::stoul(argv[6])) {
    compare_program(x64sc, machine_named(argv[4]), first_seed + tally.programs, tally);
  }
  const unsigned scenes = tally.programs * SceneProgram::scenes;
  fmt::print("{} of {} scenes and {} of {} pictures are equal\n", tally.equal_scenes, scenes,
             tally.equal_pictures, tally.programs);
  return tally.equal_scenes == scenes && tally.equal_pictures == tally.programs ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
