// With Commodore's ROMs, which are in the folder ../shared/roms/c64 or in that which C64_ROMS
// names: the KERNAL, BASIC and a 1541's.

#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/c64_media/images.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;

class C64WithCommodoresRoms : public testing::Test {
 protected:
  void SetUp() override {
    const char* named = std::getenv("C64_ROMS");
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(
             named != nullptr ? named : shared_path("roms/c64"), absent)) {
      roms_.push_back({file.path(), read_file(file.path(), 0x4000)});
    }
    const auto is_drives = [](const NamedFile& rom) { return rom.bytes.size() == 0x4000; };
    if (std::ranges::none_of(roms_, is_drives)) GTEST_SKIP() << "needs ../shared/roms/c64";
  }

  [[nodiscard]] LaunchRequest request_for(Bytes file) const {
    LaunchRequest request = c64_request("a", std::move(file));
    request.roms = roms_;
    return request;
  }

 private:
  std::vector<NamedFile> roms_;
};

TEST_F(C64WithCommodoresRoms, TheDriveRunsCodeThatItIsSent) {
  const C64Run run(request_for(d64_of({{"A", sys_program(R"(
      ldx #0
-     lda #8 : jsr $ffb1 : lda #$6f : jsr $ff93
--    lda commands,x : inx : cmp #$ff : beq + : jsr $ffa8 : jmp --
+     jsr $ffae : lda commands,x : bne -
      lda #8 : jsr $ffb4 : lda #$6f : jsr $ff96 : jsr $ffa5 : sta $c000 : jmp $ffab
commands
      !text "M-W", 0, 5, 6, $a5, $22, $8d, $10, 5, $60, $ff ; stores the track that the head is on
      !text "M-E", 0, 5, $ff, "M-R", $10, 5, $ff, 0)")}})));
  EXPECT_THAT(run.memory(0xc000, 1), ElementsAre(1));
  EXPECT_EQ(run.launch.firmware.front().role, "1541");
}

TEST_F(C64WithCommodoresRoms, WhatIsSavedCanBeLoaded) {
  const Bytes program = sys_program(R"(
      lda #1 : ldx #8 : ldy #0 : jsr $ffba : lda #4 : ldx #<name : ldy #>name : jsr $ffbd
      lda #<name : sta 2 : lda #>name : sta 3 : lda #2 : ldx #<end : ldy #>end : jsr $ffd8
      lda #1 : ldx #8 : ldy #0 : jsr $ffba : lda #0 : ldx #0 : ldy #$c0 : jmp $ffd5
name  !text "KEPT"
end)");
  Bytes disk = d64_of({{"A", program}});
  std::ranges::copy(Bytes{18, 1, 'A'}, disk.begin() + 0x16500);
  std::ranges::copy(Bytes{8, 0xff, 0, 0}, disk.begin() + 0x16500 + 4 * 17);
  EXPECT_EQ(C64Run(request_for(disk), 1000).memory(0xc000, 4), bytes_of("KEPT"));
}

TEST_F(C64WithCommodoresRoms, WithADriveTheScreenShowsTheLoad) {
  const C64Run run(request_for(d64_of({{"A", sys_program(" rts")}})));
  EXPECT_THAT(run.memory(0x400 + 9 * 40, 4), ElementsAre(12, 15, 1, 4));  // LOAD of LOADING
}

// LOAD jumps to $F616 when it has stored the vector's first byte. There it meets a BRK.
TEST_F(C64WithCommodoresRoms, ALoadThatTakesNoTimePrintsItsMessagesIfTheyAreOn) {
  const auto screen_after = [&](std::string_view messages) {
    const Bytes loader = sys_program(fmt::format(R"(
      jsr $e544 : lda #{} : jsr $ff90 : lda #1 : ldx #8 : ldy #1 : jsr $ffba
      lda #1 : ldx #<name : ldy #>name : jsr $ffbd : lda #0 : jsr $ffd5 : jmp *
name  !text "B")",
                                                 messages));
    LaunchRequest request = request_for(d64_of({{"A", loader}, {"B", {0x50, 0x04, 42}}}));
    std::erase_if(request.roms, [](const NamedFile& rom) { return rom.bytes.size() == 0x4000; });
    return C64Run(request, 5).memory(0x400 + 2 * 40, 3);
  };
  EXPECT_THAT(screen_after("$80"), ElementsAre(42, 15, 1));  // the file, over the L of LOADING
  EXPECT_THAT(screen_after("0"), ElementsAre(42, ' ', ' '));
}

TEST_F(C64WithCommodoresRoms, HalfOfTheStopVectorCanStartAFile) {
  const Bytes program = assembled(R"(*=$0316
      !word start
start lda #42 : sta $c000 : jmp *
      *=$0326
      !word 0, $ee16)");
  EXPECT_THAT(C64Run(request_for(d64_of({{"A", program}})), 1).memory(0xc000, 1), ElementsAre(42));
  EXPECT_THAT(c64_error(request_for(program)), testing::HasSubstr("only from a disk image"));
  EXPECT_THAT(c64_error(c64_request("a", d64_of({{"A", program}}))), testing::HasSubstr("--rom"));
}

TEST_F(C64WithCommodoresRoms, EachVectorThatLoadOrRunUsesStartsAFile) {
  for (const int vector : {0x302, 0x304, 0x308, 0x324, 0x326, 0x32c}) {
    const Bytes program = assembled(fmt::format("*={}\n !word $c100", vector));
    const Launch launch = launch_c64(request_for(program));
    Frame frame;
    for (int frames = 0; frames < 10 && launch.model->run({.pc = 0xc100}) == Halt::FrameEnd;
         ++frames)
      launch.model->take_frame(frame);
    EXPECT_EQ(launch.model->pc(), 0xc100) << vector;
  }
}

TEST_F(C64WithCommodoresRoms, ATapeStartsItself) {
  const Bytes program =
      assembled("*=$02f0\n lda $0341 : sta $c000 : jmp *\n *=$0300\n !word $e38b, $02f0");
  const C64Run run(request_for(tap_of("Z", program, Bytes(200, 0x30))), 1);
  EXPECT_THAT(run.memory(0xc000, 1), ElementsAre('Z'));
}

}  // namespace
}  // namespace latchtrace::test
