#include "tests/c64/oracle/scenes.hpp"

#include <fmt/format.h>

#include <random>

namespace latchtrace::test {

namespace {

// Banks 1 and 3 have no character ROM. The second is filled from the first, at an offset.
constexpr std::string_view scene_runtime = R"(
        !macro pause .cycles {
          !if .cycles % 2 { bit $ea : !fill (.cycles - 3) / 2, $ea } else { !fill .cycles / 2, $ea }
        }
from = $10 : to = $12 : sum = $14
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        jmp start
        nop : lda #0 : sta $d7ff : jmp *

; Each read of $D012 falls a cycle earlier in its line, until two fall in the same line. The last
; loop takes exactly a line, so the routine returns at one beam position however it was entered.
synchronise
        lda #0 : sta $d015 : sta $d011 : sta $d017 : sta $d01a
        lda #$ff : sta $dc01
        jsr next_frame
        ldx #100
-       cpx $d012 : bne -
        +pause COLUMNS - 9
-       +pause COLUMNS - 10
        inx : cpx $d012 : beq -
        ldx #130
-       +pause COLUMNS - 7
        cpx $d012 : bne -
        !if >* != >synchronise { !error "a branch crosses a page" }
        lda #$11 : sta $dc0e
        rts

next_frame
-       bit $d011 : bpl -
-       bit $d011 : bmi -
        rts

; A and X point at the registers' values.
begin_scene
        sta from : stx from+1
        jsr synchronise
        ldy #$2e
-       lda (from),y : sta $d000,y : dey : bpl -
        lda $d01e : lda $d01f : lda #$0f : sta $d019
        lda #0 : sta sum : sta sum+1
        rts

irq     pha : lda $dc04 : adc sum : sta sum
        lda $d019 : sta $d019 : adc sum+1 : sta sum+1 : pla : rti

start   sei : lda #$35 : sta 1
        lda #$7f : sta $dc0d : sta $dd0d : bit $dc0d : bit $dd0d
        ldx #$ff : txs : stx $dc04 : stx $dc05 : stx $dc00 : stx $dc01 : stx $dc03
        inx
-       !for page, 0, 3 { lda pool+page*256,x : sta $d800+page*256,x }
        inx : bne -
        dec 1
        lda #$40 : sta from+1 : lda #$c0 : sta to+1 : stx to : lda #7 : sta from : ldy #0
-       lda (from),y : sta (to),y : iny : bne -
        inc from+1 : inc to+1 : bne -
        inc 1
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #3 : sta $dd02
        jmp scenes
)";

constexpr unsigned pool_size = 0x400;
constexpr unsigned turns = 20;
constexpr unsigned logged_per_turn = 6;
constexpr Address graphics_address = 0x4000;
constexpr Address graphics_size = 0x4000;
constexpr Address later_scenes_address = SceneProgram::log.last + 1;
static_assert(turns * logged_per_turn + 8 == SceneProgram::log_bytes_per_scene);

// Each random number is drawn in a statement of its own, as compilers order arguments differently.
class SceneWriter {
 public:
  SceneWriter(const Machine& machine, std::uint32_t seed) : machine_(machine), random_(seed) {}

  std::string write() {
    emit("COLUMNS = {}", machine_.columns);
    source_ += scene_runtime;
    source_ += "pool\n";
    for (unsigned i = 0; i < pool_size; ++i) emit("!byte {}", below(0x100));
    source_ += "scenes\n";
    for (unsigned scene = 0; scene < SceneProgram::scenes; ++scene) {
      if (scene == SceneProgram::scenes / 2) {
        emit("jmp later_scenes");
        write_graphics();
        emit("!fill {}", SceneProgram::log.size());
        emit("*= {}\nlater_scenes", later_scenes_address);
      }
      write_scene(SceneProgram::log.first + scene * SceneProgram::log_bytes_per_scene);
    }
    emit("jsr next_frame : ldx #14\n- cpx $d012 : bne -");
    emit("jmp {}", SceneProgram::finish);
    return source_;
  }

 private:
  template <class... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    source_ += ' ' + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  unsigned below(unsigned limit) { return random_() % limit; }
  bool one_in(unsigned odds) { return below(odds) == 0; }
  // Each bit is set with a chance of one in 2 to the power of `thinning`.
  unsigned sparse_byte(unsigned thinning) {
    unsigned byte = 0xff;
    while (thinning-- > 0) byte &= below(0x100);
    return byte;
  }

  // Mostly thin, so that single pixels decide. The last bytes of a screen point at the sprites.
  void write_graphics() {
    emit("*= {}", graphics_address);
    for (Address block = 0; block < graphics_size; block += 0x200) {
      const unsigned thinning = 1 + below(5);
      for (Address at = block; at < block + 0x200; ++at) {
        emit("!byte {}", sparse_byte(at % 0x400 >= 0x3f8 ? 1 : thinning));
      }
    }
  }

  void write_scene(Address log) {
    focus_x_ = one_in(3) ? 0x140 + below(0xc0) : below(0x160);
    const unsigned line = one_in(3) ? below(machine_.lines) : 44 + below(210);
    emit("jmp +\nregisters{}", log);
    write_registers(line);
    emit("\n+ lda #{} : sta $dd00", 2 * below(2));
    emit("lda #<registers{0} : ldx #>registers{0} : jsr begin_scene", log);
    emit("jsr next_frame");
    if (line > 0xff) emit("\n- bit $d011 : bpl -");
    // Sprites and a bad line together can hide a whole line from the CPU.
    emit("lda #{}\n- cmp $d012 : beq + : bcs -\n+", line & 0xffU);
    if (one_in(3)) emit("cli");
    write_race(log);
    const Address rest = log + turns * logged_per_turn;
    unsigned entry = 0;
    emit("sei");
    for (const char* read :
         {"$d01e", "$d01f", "$d019", "$dc04", "$dc05", "$d013", "sum", "sum+1"}) {
      emit("lda {} : sta {}", read, rest + entry++);
    }
  }

  void write_registers(unsigned line) {
    std::array<unsigned, 0x2f> values{};
    for (unsigned& value : values) value = below(0x100);
    values[0x10] = 0;
    for (unsigned sprite = 0; sprite < 8; ++sprite) {
      const unsigned x = one_in(6) ? below(0x200) : focus_x_ + below(48);
      values[2 * sprite] = x & 0xffU;
      values[0x10] |= ((x >> 8U) & 1U) << sprite;
      values[2 * sprite + 1] = (line + below(36) - 16) & 0xffU;
    }
    if (!one_in(8)) values[0x11] |= 0x10U;
    if (!one_in(3)) values[0x11] &= ~0x40U;
    values[0x11] = (values[0x11] & 0x7fU) | (line > 0xff ? 0x80 : 0);
    values[0x12] = (line + below(20)) & 0xffU;
    if (one_in(2)) values[0x15] |= below(0x100);
    emit("!byte {}", fmt::join(values, ","));
  }

  void write_race(Address log) {
    emit("ldx #{}\nrace{}", turns - 1, log);
    for (unsigned entry = 0; entry < logged_per_turn; ++entry) {
      if (!one_in(3)) write_disturbance();
      if (one_in(3)) emit("ldy #{}\n- dey : bne -", 1 + below(8));
      if (one_in(2)) emit("+pause {}", 2 + below(3));
      write_reading(entry);
      emit("sta {},x", log + entry * turns);
    }
    emit("dex : bmi + : jmp race{}\n+", log);
  }

  void write_reading(unsigned entry) {
    static constexpr std::array readings{
        "lda $d01e",  "lda $d01e", "lda $d01e", "lda $d01f", "lda $d01f",
        "lda $d01f",  "lda $d01f", "lda $de00", "lda $d012", "lda $d019 : sta $d019",
        "lda $d0ff,x"};
    emit("{}", entry == 0 ? "lda $dc04" : readings[below(readings.size())]);
  }

  // A varies from turn to turn in the bits of `varying`.
  void load_random(unsigned varying, unsigned base = 0) {
    const unsigned offset = below(pool_size - turns);
    emit("lda pool+{},x : and #{} : eor #{}", offset, varying, base & 0xffU);
  }
  void store_random(Address address, unsigned varying, unsigned base = 0) {
    load_random(varying, base);
    emit("sta {}", address);
  }
  void store_near_raster(Address address, unsigned mask, unsigned fixed) {
    emit("lda $d012 : adc #{} : and #{} : ora #{} : sta {}", below(2), mask, fixed, address);
  }

  void write_disturbance() {
    const unsigned sprite = below(8);
    const unsigned bits = below(0x100);
    switch (below(16)) {
      case 0:
        return store_random(0xd000 + 2 * sprite, 0x3f, focus_x_);
      case 1:
        return store_near_raster(0xd001 + 2 * sprite, 0xff, 0);
      case 2:
        return store_random(0xd010, bits, focus_x_ > 0xff ? 0xff : 0);
      case 3:
        return store_random(0xd011, bits & 0x7fU, 0x10);
      case 4:
        return store_near_raster(0xd011, 0x07, (bits & 0x68U) | 0x10U);
      case 5:
        return store_random(0xd015, bits, 0xff);
      case 6:
        return store_random(0xd016, 0x1f);
      case 7:
        return store_random(0xd017, 0xff);
      case 8:
        return store_random(0xd018, bits, below(0x100));
      case 9:
        return store_random(0xd01c, 0xff);
      case 10:
        return store_random(0xd01d, 0xff);
      case 11:
        return store_random(one_in(2) ? 0xd01b : 0xd020 + below(15), 0xff);
      case 12:
        return store_random(0xdd00, 0x02);
      case 13:
        return store_random(one_in(2) ? 0x7fff : 0x79ff, 0xff);
      case 14:
        return one_in(2) ? store_random(0xdc01, 0x10, 0xef) : store_near_raster(0xd012, 0xff, 0);
      default:
        return emit("{} {}", bits % 2 != 0 ? "inc" : "lsr", 0xd016 + below(3));
    }
  }

  const Machine& machine_;
  std::mt19937 random_;
  std::string source_;
  unsigned focus_x_ = 0;
};

}  // namespace

std::string scene_source(const Machine& machine, std::uint32_t seed) {
  return SceneWriter(machine, seed).write();
}

}  // namespace latchtrace::test
