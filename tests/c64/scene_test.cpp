#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "models/c64/c64.hpp"
#include "models/c64/cartridge.hpp"
#include "models/launch.hpp"
#include "tests/c64/oracle/scenes.hpp"
#include "tests/c64/oracle/verdict.hpp"
#include "tests/support/repeats.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using ModelMaker = std::function<std::unique_ptr<Model>()>;

ModelMaker scenes_on(const Machine& machine, std::uint32_t seed) {
  const ScratchFolder folder;
  const auto program = assemble_c64(folder.path(), "scenes", scene_source(machine, seed));
  const LaunchRequest request{&machine, {"scenes.prg", read_file(program, 0x10002)}};
  return [request] { return launch_c64(request).model; };
}

// A line holds a machine, a seed and the hash of x64sc's log. Then come the addresses in that log
// at which hardware contradicts x64sc, each with x64sc's byte: after a read of $D01E it hears four
// pixels that hardware loses.
TEST(C64Scenes, LogWhatX64scLogsButForItsListedDifference) {
  std::istringstream answers(read_text(source_path("tests/c64/scene_answers.txt")));
  int programs = 0;
  for (std::string line; std::getline(answers, line); ++programs) {
    SCOPED_TRACE(line);
    std::istringstream fields(line);
    std::string machine;
    std::uint32_t seed = 0;
    std::uint64_t expected = 0;
    fields >> machine >> seed >> std::hex >> expected;
    const auto model = scenes_on(machine_named(machine), seed)();
    ASSERT_TRUE(run_to_verdict(*model, SceneProgram::cycle_limit));
    const std::span<std::uint8_t> ram = model->ram().front().bytes;
    std::uint16_t address = 0;
    for (unsigned theirs = 0; fields >> address >> theirs; ram[address] = theirs)
      EXPECT_NE(ram[address], theirs);
    EXPECT_EQ(hash_of(ram.subspan(SceneProgram::log.first, SceneProgram::log.size())), expected);
  }
  EXPECT_GT(programs, 0);
}

void copy_state(Model& from, Model& to) {
  for (std::size_t i = 0; i < from.ram().size(); ++i) {
    std::ranges::copy(from.ram()[i].bytes, to.ram()[i].bytes.begin());
  }
  const Bytes state = state_of(from);
  StateArchive archive = StateArchive::restoring(state);
  to.transfer(archive);
}

// Runs to `cycle` or the end of the frame, and makes the chips catch up every few cycles.
void run_in_pieces(Model& model, Cycle cycle, std::mt19937& random) {
  while (model.now() < cycle) {
    const Cycle stop = std::min<Cycle>(cycle, model.now() + 1 + random() % 40);
    if (model.run({.cycle = stop}) != Halt::CycleLimit) return;
    model.peek(0xd01e);
  }
}

// One machine runs undisturbed. Another is peeked at, drawn, and now and then restored from the
// first at any point of a line.
void expect_same_however_watched(const ModelMaker& make, int pieces) {
  std::mt19937 random(1);
  const auto lazy = make();
  std::unique_ptr<Model> watched = make();
  std::vector<DmaAccess> accesses;
  Frame expected;
  Frame actual;
  for (int piece = 0; piece < pieces; ++piece) {
    const Cycle stop = lazy->now() + 1 + static_cast<Cycle>(random() % 12'000);
    if (lazy->run({.cycle = stop}) == Halt::Crash) return;
    if (piece % 16 == 0) watched->start_drawing();
    accesses.clear();
    watched->report_dma(&accesses);
    run_in_pieces(*watched, stop, random);
    lazy->take_frame(expected);
    watched->take_frame(actual);
    ASSERT_TRUE(actual == expected) << "piece " << piece;
    ASSERT_EQ(watched->chip_state(), lazy->chip_state()) << "piece " << piece;
    ASSERT_EQ(state_of(*watched), state_of(*lazy)) << "piece " << piece;
    if (piece % 4 != 3) continue;
    watched = make();
    copy_state(*lazy, *watched);
  }
}

class C64OfEachRevision : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, C64OfEachRevision,
                         testing::Values("c64", "c64-ntsc", "c64-ntsc-old", "c64c"));

TEST_P(C64OfEachRevision, ScenesRunTheSameHoweverTheyAreCutWatchedOrRestored) {
  expect_same_however_watched(scenes_on(machine_named(GetParam()), 1000), 300);
}

// Random instructions, most of them aimed at the chips. A jam would end the run early, and a jump
// could make a short loop of it.
Bytes random_code(std::size_t size, std::mt19937& random) {
  constexpr std::array<std::uint8_t, 10> opcodes{0x8d, 0x8d, 0x8e, 0x8c, 0xad,
                                                 0x6d, 0xee, 0x2e, 0xae, 0xac};
  constexpr std::array<std::uint8_t, 8> pages{0xd0, 0xd0, 0xd0, 0xd0, 0xdc, 0xdd, 0xd8, 0x38};
  Bytes code;
  while (code.size() < size) {
    code.push_back(opcodes[random() % opcodes.size()]);
    code.push_back(random());
    code.push_back(pages[random() % pages.size()]);
    if (random() % 4 == 0)
      code.insert(code.end(), {0x49, static_cast<std::uint8_t>(random()), 0x58});
  }
  return code;
}

TEST_P(C64OfEachRevision, RandomCodeRunsTheSameHoweverItIsCutWatchedOrRestored) {
  std::mt19937 random(2);
  c64::Roms roms;
  std::ranges::generate(roms.characters, std::ref(random));
  Bytes code = random_code(0x1f00, random);
  code.insert(code.end(), {0x4c, 0x00, 0xe0});
  std::ranges::copy(code, roms.kernal.begin());
  // dec $d019 : bit $dc0d : bit $dd0d : rti, at $FFF0, and the vectors.
  const Bytes handler{0xce, 0x19, 0xd0, 0x2c, 0x0d, 0xdc, 0x2c, 0x0d,
                      0xdd, 0x40, 0xf0, 0xff, 0x00, 0xe0, 0xf0, 0xff};
  std::ranges::copy_backward(handler, roms.kernal.end());
  expect_same_however_watched(
      [&] { return c64::make_c64(machine_named(GetParam()), roms, nullptr); }, 100);
}

}  // namespace
}  // namespace latchtrace::test
