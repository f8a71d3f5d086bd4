// Displays that graphics.library and intuition.library make, against one that is set up with the
// Hardware Reference Manual's values.

#include "recorder/record.hpp"
#include "tests/a500_media/guest.hpp"

namespace latchtrace::test {
namespace {

auto picture_of(const std::string& body) {
  const ScratchFolder folder;
  write_file(folder.path() / "game", as_text(program_of(body)));
  const Trace trace = record_on_the_spot(folder.path() / "game", {.frames = 4}, {});
  EXPECT_EQ(trace.summary().stop.reason, StopReason::Frames);
  return trace.outputs(0).back().picture;
}

struct Mode {
  unsigned bits;
  unsigned width;
  unsigned fetch_start;
  unsigned fetch_stop;
};
constexpr Mode low{0, 320, 0x38, 0xd0};
constexpr Mode high{0x8000, 640, 0x3c, 0xd4};

// White on red, in a plane of 100 bytes a row: the corners of the part that is to be shown.
std::string corners(Mode mode, unsigned x, unsigned y) {
  std::string code;
  for (const unsigned row : {y, y + 255}) {
    for (const unsigned column : {x, x + mode.width - 1})
      code += fmt::format("bset #{},{}\n", 7 - column % 8, 0x40000 + 100 * row + column / 8);
  }
  return code;
}

auto by_hand(Mode mode, std::string_view more_moves = "", const std::string& first = "") {
  return picture_of(first + corners(mode, 0, 0) +
                    fmt::format(R"(
        lea     list(pc),a0
        lea     0x30000,a1
        move.l  a1,0xdff080
1:      move.l  (a0),(a1)+
        cmp.l   #-2,(a0)+
        bne     1b
2:      bra     2b
list:   .word   0x8e,0x2c81,0x90,0x2cc1,0x92,{},0x94,{},0x108,{},0x100,{}
        .word   0xe0,4,0xe2,0,0x180,0xf00,0x182,0xfff{},0xffff,0xfffe)",
                                mode.fetch_start, mode.fetch_stop, 100 - mode.width / 8,
                                0x1200 | mode.bits, more_moves));
}

constexpr std::string_view structures = R"(
        lea     colours(pc),a1
        moveq   #2,d0
        jsr     -192(a6)                | LoadRGB4
stay:   bra     stay
colours: .word  0xf00,0xfff
map:    .word   100,300,1
        .word   0
        .long   0x40000
raster: .long   0,map,0
view:   .space  18
port:   .space  40
user:   .space  12
)";

auto by_view(Mode mode, unsigned x, unsigned y, std::string_view before_merging = "") {
  return picture_of(corners(mode, x, y) + fmt::format(R"(
        open    graphics.library
        lea     view(pc),a1
        jsr     -360(a6)                | InitView
        lea     port(pc),a0
        jsr     -204(a6)                | InitVPort
        move.l  #port,view
        move.l  #{}*65536+256,port+24
        move.w  #{},port+32
        move.l  #raster,port+36
        lea     view(pc),a0
        lea     port(pc),a1
        jsr     -216(a6)                | MakeVPort
        {}
        lea     view(pc),a1
        jsr     -210(a6)                | MrgCop
        lea     view(pc),a1
        jsr     -222(a6)                | LoadView
        move.l  #{},raster+8
        lea     port(pc),a0
        jsr     -588(a6)                | ScrollVPort
        jsr     -402(a6)                | WaitBOVP
        lea     port(pc),a0
        {})",
                                                      mode.width, mode.bits, before_merging,
                                                      x << 16U | y, structures));
}

TEST(Views, ShowThePartOfTheBitmapThatTheyAreScrolledTo) {
  const auto low_by_hand = by_hand(low);
  const auto high_by_hand = by_hand(high);
  EXPECT_NE(low_by_hand, high_by_hand);
  EXPECT_EQ(by_view(low, 37, 9), low_by_hand);
  EXPECT_EQ(by_view(high, 22, 1), high_by_hand);
}

TEST(Views, TakeInAUserCopperListPastLine255) {
  EXPECT_EQ(by_view(low, 0, 0, R"(
        lea     user(pc),a1
        move.l  a1,port+20
        move.w  #230,d0
        moveq   #0,d1
        jsr     -378(a6)                | CWait
        jsr     -366(a6)                | CBump
        move.w  #0x182,d0
        moveq   #15,d1
        jsr     -372(a6)                | CMove
        jsr     -366(a6))"),
            by_hand(low, ",0xffdf,0xfffe,0x1201,0xfffe,0x182,15"));
}

TEST(Views, ThatAreInterlacedAreRefused) {
  EXPECT_REFUSED(by_view({4, 320, 0, 0}, 0, 0), "interlaced");
}

// The control words are those of the manual for line $2c + 20 and place $80 + 31.
TEST(Views, ShowASimpleSprite) {
  const std::string image = "move.l #-1,0x50004\n";
  EXPECT_EQ(by_view(low, 0, 0, image + R"(
        move.l  #0x50000,buffer
        move.w  #1,buffer+4
        lea     buffer,a0
        moveq   #2,d0
        jsr     -408(a6)                | GetSprite
        sub.l   a0,a0
        lea     buffer,a1
        moveq   #31,d0
        moveq   #20,d1
        jsr     -426(a6)                | MoveSprite)"),
            by_hand(low, ",0x128,5,0x12a,0,0x1ae,0x777", image + "move.l #0x404f4101,0x50000\n"));
}

TEST(Screens, ShowTheBufferThatTheyChangeTo) {
  EXPECT_EQ(picture_of(corners(low, 0, 0) + fmt::format(R"(
        open    intuition.library
        lea     wanted(pc),a0
        jsr     -198(a6)                | OpenScreen
        move.l  d0,a2
        move.l  a2,a0
        lea     map(pc),a1
        moveq   #0,d0
        jsr     -768(a6)                | AllocScreenBuffer
        move.l  a2,a0
        move.l  d0,a1
        jsr     -780(a6)                | ChangeScreenBuffer
        move.l  4.w,a6
        open    graphics.library
        lea     44(a2),a0
        {}
wanted: .word   0,0,320,-1,1,0,0,0x10f
        .long   0,0,0,0)",
                                                        structures)),
            by_hand(low));
}

TEST(Screens, ShowTheirBitmap) {
  EXPECT_EQ(picture_of(corners(low, 0, 0) + fmt::format(R"(
        open    intuition.library
        lea     wanted(pc),a0
        jsr     -198(a6)                | OpenScreen
        move.l  d0,a2
        move.l  4.w,a6
        open    graphics.library
        lea     44(a2),a0
        {}
wanted: .word   0,0,320,-1,1,0,0,0x14f
        .long   0,0,0,map)",
                                                        structures)),
            by_hand(low));
}

}  // namespace
}  // namespace latchtrace::test
