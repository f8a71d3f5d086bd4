#include <gmock/gmock.h>

#include "tests/c64_media/images.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(C64Tape, AT64FileReachesToTheNextWhateverItsEndAddressSays) {
  const Bytes program = sys_program(" lda last : sta $c000 : rts\n !fill 20\nlast !byte 42");
  Bytes image = t64_of({{"A", program}, {"B", program}});
  image[0x44] -= 5;
  image[0x64] += 2;
  for (const char* name : {"a", "b"})
    EXPECT_THAT(C64Run(c64_request("a.t64", image, {{"file", name}})).memory(0xc000, 1),
                ElementsAre(42));
}

TEST(C64Tape, ATapsFileStartsFromEitherCopy) {
  Bytes image = tap_of("GAME", sys_program(" lda $0341 : sta $c000 : rts"));
  EXPECT_THAT(C64Run(c64_request("a", image)).memory(0xc000, 1), ElementsAre('G'));
  EXPECT_THAT(c64_error(c64_request("a", image, {{"file", "other"}})), HasSubstr("\"GAME\""));
  std::fill_n(image.end() - 800, 30, 0x10);  // in the first copy
  EXPECT_THAT(C64Run(c64_request("a", image)).memory(0xc000, 1), ElementsAre('G'));
  image.resize(image.size() - 300);
  EXPECT_THAT(c64_error(c64_request("a", image)), HasSubstr("damaged"));
}

// The program keeps the upper byte of a timer at each edge. The two pulses that end a block come
// first.
TEST(C64Tape, PulsesComeAtTheFlagPinWhileTheMotorIsOn) {
  const auto pulses_with_port = [](int port) {
    const Bytes program = sys_program(fmt::format(R"(
      sei : lda 1 : and #$10 : sta $c000 : lda #$7f : sta $dc0d : bit $dc0d
      lda #$ff : sta $dc06 : sta $dc07 : lda #{} : sta 1 : ldx #0 : stx $c003
-     lda #$10
--    bit $dc0d : beq --
      lda $dc07 : eor #$ff : sta $c001,x : lda #$11 : sta $dc0f : inx : bne -)",
                                                  port));
    const Bytes image = tap_of("A", program, {0x50, 0xb0, 0, 0x80, 0x20, 0, 0x30});
    return C64Run(c64_request("a.tap", image), 1).memory(0xc000, 7);
  };
  using testing::_;
  EXPECT_THAT(pulses_with_port(0x07), ElementsAre(0, _, _, 2, 5, 0x20, 1));
  EXPECT_THAT(pulses_with_port(0x27), ElementsAre(0, _, _, 0, _, _, _));
}

TEST(C64Tape, OneThatStartsItselfNeedsCommodoresRoms) {
  const Bytes image = tap_of("A", assembled("*=$02f0\n jmp *\n *=$0302\n !word $02f0"));
  EXPECT_THAT(c64_error(c64_request("a.tap", image)), HasSubstr("--rom"));
}

}  // namespace
}  // namespace latchtrace::test
