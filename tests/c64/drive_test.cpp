// The 1541, with small programs in place of its ROM. Expected values are from the 6522's data
// sheet, the drive's circuit diagram and the table of GCR codes.

#include <gmock/gmock.h>

#include <random>

#include "models/c64/drive/drive_1541.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using c64::Via;
using testing::ElementsAre;

TEST(C64Via, Timer1CountsItsLatchAndTwoCyclesMore) {
  Via via;
  via.write(Via::AuxiliaryControl, 0x40, 1);
  via.write(Via::Enables, 0xc0, 2);
  via.write(Via::Timer1Low, 3, 9);
  via.write(Via::Timer1High, 0, 10);
  EXPECT_EQ(via.next_event(), 15);
  std::vector<int> counts;
  for (Cycle now = 11; now <= 17; ++now) counts.push_back(via.read(Via::Timer1Low, {}, now));
  EXPECT_THAT(counts, ElementsAre(3, 2, 1, 0, 0xff, 3, 2));
  EXPECT_EQ(via.read(Via::Flags, {}, 19), 0);
  EXPECT_EQ(via.read(Via::Flags, {}, 20), 0xc0);
  EXPECT_EQ(via.read(Via::Timer1Low, {}, 11 + 5 * 1000), 3);
}

TEST(C64Via, Timer2InterruptsOnceAndRunsOn) {
  Via via;
  via.write(Via::Timer2Low, 0, 1);
  via.write(Via::Timer2High, 1, 10);
  EXPECT_EQ(via.read(Via::Flags, {}, 11 + 256), 0);
  EXPECT_EQ(via.read(Via::Flags, {}, 11 + 257), 0x20);
  EXPECT_EQ(via.read(Via::Timer2Low, {}, 11 + 258), 0xfe);
  EXPECT_EQ(via.read(Via::Flags, {}, 200'000), 0);
}

// `send` gives the byte in A a bit at a time: one on the data line for each change of the clock.
constexpr std::string_view drive_runtime = R"(
        *= $c000
send    ldx #8
-       asl : pha : lda #0 : rol : asl : sta $1800
        lda 0 : eor #4 : sta 0
--      lda $1800 : and #4 : cmp 0 : bne --
        pla : dex : bne -
        rts
sync    bit $1c00 : bmi sync
        clv : rts
next    bvc next
        clv : lda $1c01 : rts
spin    lda #$6f : sta $1c02 : lda #$46 : sta $1c00 : lda #$ee : sta $1c0c : rts
; Waits for the header of sector 0, whose number is the third byte: 01010 01010.
header  jsr sync : jsr next : cmp #$52 : bne header
        jsr next : jsr next : and #$0f : cmp #$05 : bne header
        jsr next : and #$fc : cmp #$28 : bne header
        rts
reset   ldx #$ff : txs : lda #0 : sta 0 : sta 1 : sta $1800 : lda #$1a : sta $1802
)";

class DriveBench {
 public:
  // The disk is blank, but for a first byte of $ab in track 18, sector 0. The other has $cd.
  explicit DriveBench(std::string_view code) {
    const ScratchFolder folder;
    const std::string source =
        fmt::format("{}\n {}\n *= $fffc\n !word reset, irq\n", drive_runtime, code);
    std::ranges::copy(
        ByteView(read_file(assemble_c64(folder.path(), "rom", source), 0x4002)).subspan(2),
        rom_.begin());
    drive_ = make_drive();
  }

  c64::DiskDrive* operator->() { return drive_.get(); }

  std::uint8_t receive(Cycle pause = 200) {
    unsigned byte = 0;
    for (int bit = 0; bit < 8; ++bit) {
      now += bit == 0 ? pause : 200;
      byte = (byte << 1U) | (drive_->held(now).data ? 1U : 0U);
      drive_->host_pulls({.clock = clock_ = !clock_}, now += 4);
    }
    return byte;
  }

  Bytes state() {
    Bytes bytes;
    StateArchive archive = StateArchive::saving(bytes);
    drive_->transfer(archive, now);
    return bytes;
  }

  void go_through_keyframe() {
    const Bytes bytes = state();
    drive_ = make_drive();
    StateArchive archive = StateArchive::restoring(bytes);
    drive_->transfer(archive, now);
  }

  Cycle now = 10;

 private:
  [[nodiscard]] std::unique_ptr<c64::DiskDrive> make_drive() const {
    std::vector<std::optional<c64::GcrDisk>> disks;
    for (const std::uint8_t mark : {0xab, 0xcd}) {
      Bytes image(174848);
      image[0x16500] = mark;
      disks.emplace_back(c64::encode_gcr(c64::Disk(image)));
    }
    return std::make_unique<c64::Drive1541>(rom_, 1'000'000,
                                            c64::Mechanism(c64::DiskStack(disks), 0));
  }

  c64::Drive1541::Rom rom_{};
  std::unique_ptr<c64::DiskDrive> drive_;
  bool clock_ = false;
};

constexpr Cycle two_turns = 400'000;
constexpr std::string_view send_start_of_block = R"(
look    jsr header : jsr sync
        jsr next : sta 2 : jsr next : sta 3 : jsr next : sta 4
        lda 2 : jsr send : lda 3 : jsr send : lda 4 : jsr send : jmp look
irq)";

Bytes start_of_block(DriveBench& bench) {
  return {bench.receive(two_turns), bench.receive(), bench.receive()};
}

// $07 $ab $00 is 01010 10111, 11010 11011, 0101...
TEST(C64Drive1541, ReadsABlockAndThenThatOfAnotherDisk) {
  DriveBench bench(fmt::format("jsr spin\n{}", send_start_of_block));
  EXPECT_THAT(start_of_block(bench), ElementsAre(0x55, 0xf5, 0xb5));
  bench->insert(1, bench.now);
  bench.now += 1'000'000;
  EXPECT_THAT(start_of_block(bench), ElementsAre(0x55, 0xdb, 0xd5));  // 01101 11101
  EXPECT_THROW(bench->insert(2, bench.now), Error);
}

TEST(C64Drive1541, WhatItWritesStaysAndIsInAKeyframe) {
  DriveBench bench(fmt::format(R"(jsr spin : jsr header
        ldy #14
-       jsr next : dey : bne -
        lda #$ff : sta $1c03 : sta $1c01 : lda #$ce : sta $1c0c
        ldy #0
-       lda written,y : sta $1c01 : bvc * : clv : iny : cpy #10 : bne -
        lda #$ee : sta $1c0c : lda #0 : sta $1c03 : jsr send : jmp look
written !byte $ff, $ff, $ff, $ff, $ff, $5a, $b6, $d9, $55, $55
{})",
                               send_start_of_block));
  bench.now += two_turns;
  bench.go_through_keyframe();
  bench.receive();
  EXPECT_THAT(start_of_block(bench), ElementsAre(0x5a, 0xb6, 0xd9));
}

// The fourth and fifth bytes of a header end in the track's number: 19 is 01011 10011.
TEST(C64Drive1541, TwoPhasesOfTheStepperAreOneTrack) {
  DriveBench bench(R"(jsr spin : lda #$47 : sta $1c00 : lda #$44 : sta $1c00
        jsr header : jsr next : jsr send : jmp *
irq)");
  EXPECT_EQ(bench.receive(two_turns), 0x73);
}

TEST(C64Drive1541, ASwapCoversTheLightTwice) {
  DriveBench bench("\n- lda $1c00 : and #$10 : eor #$10 : lsr : sta $1800 : jmp -\nirq");
  bench->insert(1, bench.now = 1000);
  std::vector<bool> covered{false};
  for (; bench.now < 2'000'000; bench.now += 10'000) {
    if (bench->held(bench.now).clock != covered.back()) covered.push_back(!covered.back());
  }
  EXPECT_THAT(covered, ElementsAre(false, true, false, true, false));
}

TEST(C64Drive1541, AGateAnswersAttentionUntilTheProgramDoes) {
  DriveBench bench(R"(lda #1 : sta $180c : lda #$82 : sta $180e : cli : jmp *
irq     lda #$10 : sta $1800 : jmp *)");
  EXPECT_FALSE(bench->held(1000).data);
  bench->host_pulls({.attention = true}, 1004);
  EXPECT_TRUE(bench->held(1008).data);
  EXPECT_FALSE(bench->held(1040).data);
}

// It counts an interrupt every 10,000 cycles, and sends the count when the clock line falls. Its
// handler calls an RTS at the address that is to be added.
constexpr std::string_view count_while_idle = R"(
        lda #$60 : sta $0300
        lda #$40 : sta $1c0b : lda #$c0 : sta $1c0e
        lda #<9998 : sta $1c04 : lda #>9998 : sta $1c05 : cli
-       ldy #9
--      sty 5 : dey : bne --
        lda $1800 : and #4 : beq -
--      lda $1800 : and #4 : bne --
        lda 1 : jsr send : jmp -
in_rom  rts
irq     inc 1 : bit $1c04 : jsr callee : rti
callee = )";

// After two seconds. Being watched meanwhile must not show in the drive's state.
std::uint8_t interrupts_counted(const char* callee) {
  const std::string code = std::string(count_while_idle) + callee;
  DriveBench left_alone(code);
  DriveBench watched(code);
  std::mt19937 random(1541);
  while (watched.now < 2'000'000) {
    watched->held(watched.now += 4 + random() % 3000);
    if (random() % 50 == 0) watched.go_through_keyframe();
  }
  left_alone.now = watched.now = 2'005'000;
  EXPECT_EQ(watched.state(), left_alone.state());
  left_alone->host_pulls({.clock = true}, left_alone.now += 10);
  left_alone->host_pulls({}, left_alone.now += 500);
  return left_alone.receive();
}

TEST(C64Drive1541, SleepLosesNoInterruptWhileCodeRunsFromRam) {
  EXPECT_EQ(interrupts_counted("$0300"), 200);
}

// The 17th is the one at which it stopped.
TEST(C64Drive1541, ItsClockStopsOnceOnlyItsRomHasRunForAWhile) {
  EXPECT_EQ(interrupts_counted("in_rom"), 17);
}

}  // namespace
}  // namespace latchtrace::test
