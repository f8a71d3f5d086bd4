#include "models/a500/media/hunk_file.hpp"
#include "models/a500/system/default_memory.hpp"
#include "tests/a500_media/helpers.hpp"

namespace latchtrace::test {
namespace {

// moveq #42,d7; rts; and a longword that is relocated.
const Bytes game = longwords({0x3f3, 0, 1, 0, 0,     2, 0x3e9,      2, 0x7e2a4e75, 0,    0x3ec,
                              1,     0, 4, 0, 0x3f0, 1, 0x676f0000, 0, 0,          0x3f2});

// Firmware that calls a copy of the game that is not relocated, and then the game itself.
Bytes small_rom() {
  static const Bytes code = a500::parse_hunks(assembled(R"(
        .word   0x1111,0x4ef9
        .long   0xfc0008
        move.b  #3,0xbfe201
        move.b  #2,0xbfe001
        lea     0x8000,sp
        move.l  #0xfc1000,0x10
        move.l  #0x7e2a4e75,0x2000
        jsr     0x2000
        moveq   #0,d7
        move.l  #0x7e2a4e75,0x3000
        move.l  #0x3000,0x3004
        jsr     0x3000
1:      bra     1b
)"),
                                              "rom")
                                .front()
                                .bytes;
  Bytes rom = code;
  rom.resize(256 * 1024);
  return rom;
}

Launch booted(std::vector<NamedFile> roms, bool for_keyframe = false) {
  return launch_a500({.machine = &machine_named("a500"),
                      .program = {"game", game},
                      .roms = std::move(roms),
                      .for_keyframe = for_keyframe});
}

TEST(RomBoot, StopsAtTheProgramAndEndsWhereItReturns) {
  const Launch launch = booted({{"roms/kick.rom", small_rom()}});
  EXPECT_EQ(launch.model->pc(), 0x3000);
  EXPECT_EQ(launch.symbols.find("go"), 0x3000);
  EXPECT_EQ(launch.firmware.at(0).name, "kick.rom");
  EXPECT_EQ(launch.model->run({}), Halt::Exit);
  Frame frame;
  launch.model->take_frame(frame);
  EXPECT_EQ(frame.steps.size(), 2);
}

TEST(RomBoot, AMachineRestoredFromAKeyframeStillSeesTheReturn) {
  const Launch first = booted({{"kick.rom", small_rom()}});
  const Launch second = booted({{"kick.rom", small_rom()}}, true);
  restore(*second.model, *first.model);
  EXPECT_EQ(second.model->run({}), Halt::Exit);
  EXPECT_EQ(second.model->registers()[7], 42);
}

TEST(RomBoot, AnExceptionThatGoesToTheRomIsACrash) {
  const Launch launch = booted({{"kick.rom", small_rom()}});
  // The processor has fetched the first two words, so the illegal one goes where the rts leads.
  const Address stack = launch.model->registers()[m68000_register::Sp];
  for (const auto& [at, value] : {std::pair{stack + 1, 0},
                                  {stack + 2, 0x40},
                                  {stack + 3, 0},
                                  {0x4000, 0x4a},
                                  {0x4001, 0xfc}}) {
    launch.model->apply(
        {.device = Device::Poke, .code = static_cast<std::int32_t>(at), .value = value});
  }
  EXPECT_EQ(launch.model->run({}), Halt::Crash);
  EXPECT_THAT(launch.model->crash_reason(), testing::HasSubstr("illegal instruction near $004000"));
}

TEST(RomBoot, OnlyArosGetsMoreMemoryAndOnlyWhereNoneWasChosen) {
  const auto settled = [](std::string_view rom, Settings settings) {
    LaunchRequest request{.program = {"game", game},
                          .roms = {{"rom", bytes_of(rom)}},
                          .settings = std::move(settings)};
    a500::settle_memory(request);
    request.settings.erase(a500::announced_ram);
    return request.settings;
  };
  EXPECT_EQ(settled("AROS", {{"chip-ram", "512"}}),
            (Settings{{"chip-ram", "512"}, {"slow-ram", "1536"}}));
  EXPECT_EQ(settled("AROS", {{a500::announced_ram, "no"}}), Settings{});
  EXPECT_EQ(settled("Kickstart", {}), Settings{});
}

TEST(RomBoot, NamesWhatIsWrongWithARom) {
  Bytes extension = small_rom();
  a500::put_longword(extension, 4, 0xf80002);
  EXPECT_REFUSED(booted({{"a.rom", Bytes(1000)}}), "a.rom: a Kickstart image has 256 or 512 KB");
  EXPECT_REFUSED(booted({{"a.rom", Bytes(256 * 1024)}}), "not a Kickstart image");
  EXPECT_REFUSED(booted({{"a.rom", bytes_of("AMIROMTYPE1...")}}), "encrypted");
  EXPECT_REFUSED(booted({{"a.rom", extension}}), "give the main one");
  EXPECT_REFUSED(booted({{"a.rom", small_rom()}, {"b.rom", small_rom()}}), "b.rom: another --rom");
}

}  // namespace
}  // namespace latchtrace::test
