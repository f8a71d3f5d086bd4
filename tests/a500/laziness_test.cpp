// The chips catch up whenever something asks, and none of it may show.

#include <random>

#include "tests/a500/rig.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::a500 {
namespace {

constexpr int frames_to_run = 50;

Bytes scenes_rom() {
  const auto script = test::source_path("tests/a500/scenes/scenes.py");
  const ScratchFolder folder;
  const test::Outcome made = test::run({"python3", "-B", script, "30", folder.path()});
  EXPECT_EQ(made.status, 0) << made.err;
  return read_file(folder.path() / "scenes.rom", 512 * kilobyte);
}

// Writes random words to random chip registers from the Blitter's on, a few in each line.
Bytes register_noise_rom(unsigned seed) {
  std::mt19937 random(seed);
  // The vectors; lea $dff000,a5; then out with the overlay.
  Words code{8, 0, 0xf8, 8, 0x4bf9, 0xdf, 0xf000, 0x13fc, 3, 0xbf, 0xe201};
  while (code.size() < 0x8000) {
    const Register target = random() % 8 == 0 ? Register{reg::DMACON} : 0x40 + random() % 0xc0 * 2;
    std::uint16_t value = random();
    if (target == reg::BLTSIZE) value &= 0x03cf;
    if (target == reg::DMACON && random() % 4 != 0) value |= set_bits;
    if (target == reg::BPLCON0) value &= ~bplcon0::ExternalSync;
    // move.w #value,target(a5); move.w CLXDAT(a5),d1; moveq #n,d0; dbra d0,*
    code.insert(code.end(), {0x3b7c, value, target, 0x322d, reg::CLXDAT});
    code.insert(code.end(), {static_cast<std::uint16_t>(0x7000 + random() % 32), 0x51c8, 0xfffe});
  }
  code.insert(code.end(), {0x4ef9, 0xf8, 8});
  Bytes rom(128 * kilobyte);
  for (std::size_t i = 0; i < 2 * code.size(); ++i) rom[i] = code[i / 2] >> (i % 2 == 0 ? 8U : 0U);
  return rom;
}

std::unique_ptr<A500> power_on(std::string_view machine, const Bytes& rom) {
  auto amiga = A500::create({.machine = &machine_named(machine), .rom = rom});
  std::mt19937 random(1);
  const auto noise = amiga->ram()[0].bytes.subspan(0x48000);
  for (std::size_t i = 0; i < noise.size(); i += 3) noise[i] = random();
  return amiga;
}

Frame next_frame(A500& amiga) {
  Frame frame;
  EXPECT_EQ(amiga.run({}), Halt::FrameEnd);
  amiga.take_frame(frame);
  return frame;
}

Bytes state_of(A500& amiga) {
  Bytes state;
  StateArchive archive = StateArchive::saving(state);
  amiga.transfer(archive);
  return state;
}

void copy_machine(A500& from, A500& to) {
  const auto regions = from.ram();
  for (std::size_t i = 0; i < regions.size(); ++i) {
    std::ranges::copy(regions[i].bytes, to.ram()[i].bytes.begin());
  }
  const Bytes state = state_of(from);
  StateArchive archive = StateArchive::restoring(state);
  to.transfer(archive);
}

void expect_that_watching_changes_nothing(std::string_view machine, const Bytes& rom) {
  const auto plain = power_on(machine, rom);
  const auto watched = power_on(machine, rom);
  std::mt19937 random(2);
  std::vector<DmaAccess> accesses;
  for (int number = 0; number < frames_to_run; ++number) {
    if (number == frames_to_run / 2) watched->start_drawing();
    while (watched->run({.cycle = watched->now() + Cycle(random() % 700)}) == Halt::CycleLimit) {
      accesses.clear();
      if (random() % 2 == 0) watched->report_dma(random() % 2 == 0 ? &accesses : nullptr);
      if (random() % 2 == 0) watched->peek(custom_base + reg::CLXDAT);
    }
    Frame frame;
    watched->take_frame(frame);
    ASSERT_TRUE(frame == next_frame(*plain)) << "frame " << number;
    ASSERT_TRUE(state_of(*watched) == state_of(*plain)) << "frame " << number;
  }
}

TEST(A500Laziness, CuttingPeekingDrawingAndReportingChangeNothing) {
  expect_that_watching_changes_nothing("a500", scenes_rom());
  expect_that_watching_changes_nothing("a500", register_noise_rom(1));
  expect_that_watching_changes_nothing("a500-ntsc", register_noise_rom(2));
}

TEST(A500Laziness, ACopyMadeInMidBlitOrAmongTheSpriteFetchesGoesOnTheSame) {
  const Bytes rom = scenes_rom();
  const auto original = power_on("a500", rom);
  const auto copy = power_on("a500", rom);
  int in_blits = 0;
  for (int number = 0; number < frames_to_run; ++number) {
    const Cycle among_sprites = 2 * (227 * (30 + number % 8) + 0x15 + number % 0x20);
    original->run({.cycle = original->log().frame().timing.origin + among_sprites});
    if ((original->peek(custom_base + reg::DMACONR) << 8U & dmacon::BlitterBusy) != 0) ++in_blits;
    Frame dropped;
    original->take_frame(dropped);
    copy_machine(*original, *copy);
    ASSERT_EQ(copy->chip_state(), original->chip_state());
    ASSERT_TRUE(next_frame(*copy) == next_frame(*original)) << "frame " << number;
    ASSERT_TRUE(state_of(*copy) == state_of(*original)) << "frame " << number;
  }
  EXPECT_GT(in_blits, 0);
}

TEST(A500Laziness, EverySlotHasOneUser) {
  const auto amiga = power_on("a500", scenes_rom());
  std::vector<DmaAccess> accesses;
  amiga->report_dma(&accesses);
  for (int number = 0; number < 12; ++number) {
    const Frame frame = next_frame(*amiga);
    for (const Step& step : frame.steps) {
      for (const Access access : frame.accesses_of(step)) {
        if (number == 0 || access.address() >= fast_ram_base) continue;
        accesses.push_back({frame.cycle_of(step.offset) + access.offset() + 2, "CPU"});
      }
    }
  }
  std::ranges::sort(accesses, {}, &DmaAccess::at);
  EXPECT_EQ(std::ranges::adjacent_find(accesses, {}, &DmaAccess::at), accesses.end());
  for (const std::string_view channel : {"CPU", "copper", "sprite", "bitplane", "blitter D"}) {
    EXPECT_THAT(accesses, testing::Contains(testing::Field(&DmaAccess::channel, channel)));
  }
}

}  // namespace
}  // namespace latchtrace::a500
