#pragma once

// Programs whose answers to input are known from their text.

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/c64_media/images.hpp"
#include "tests/cli/tool_fixture.hpp"

namespace latchtrace::test {

class SmallGames : public ToolTest {
 protected:
  // `each_frame` runs with joystick 2's closed switches in `stick` and in A, and ends at `next`.
  // `start` runs once, with `count`, `column` and `row` at 0.
  void c64(const std::string& name, const std::string& each_frame,
           const std::string& start = "") const {
    assemble_c64(path(""), name, R"(
stick = $fb
count = $fc
column = $fd
row = $fe
 * = $0801
 !byte $0b, $08, 0, 0, $9e, "2", "0", "6", "1", 0, 0, 0
 sei
 lda #0
 sta $dc02
 sta $dc03
 sta count
 sta column
 sta row
)" + start + R"(
next
- lda $d012
 cmp #251
 beq -
- lda $d012
 cmp #251
 bne -
 lda $dc00
 eor #$ff
 and #$1f
 sta stick
)" + each_frame + "\n jmp next\n");
  }

  void a500(const std::string& name, const std::string& each_frame) const {
    assemble_a500(path(""), name, R"(
 .text
start:
 move.w #0x7fff,0xdff09a
next:
 move.w #0x0020,0xdff09c
1: btst #5,0xdff01f
 beq.s 1b
)" + each_frame + "\n bra next\n");
  }

  // It loads a byte to $c000 when fire is pressed, and comes to `second` if that is a 2, as it is
  // on two.d64 and not on one.d64.
  void game_with_disks() const {
    c64("game", R"(
 and #16
 beq next
 lda #1
 ldx #8
 tay
 jsr $ffba
 ldx #<name
 ldy #>name
 lda #1
 jsr $ffbd
 lda #0
 jsr $ffd5
 sei
 lda $c000
 cmp #2
 bne next
second jmp next
name !text "L")",
        " sta $c000");
    write_file(path("one.d64"), as_text(d64_of({{"L", {0x00, 0xc0, 1}}})));
    write_file(path("two.d64"), as_text(d64_of({{"L", {0x00, 0xc0, 2}}})));
  }

  // Runs `code` once up, down and fire have come in that order, with nothing else between.
  static std::string after_secret(const std::string& code) {
    return R"(
 beq next
 ldx count
 cmp secret+1,x
 beq +
 cmp secret,x
 beq next
 ldx #$ff
+ inx
 stx count
 cpx #3
 bne next
 lda #0
 sta count
unlocked
)" + code + R"(
 jmp next
secret !byte 0, 1, 2, 16)";
  }

  nlohmann::json json_from(std::vector<std::string> arguments, int status) const {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(output(std::move(arguments), status));
  }
  std::string text_of(const std::string& name) const { return read_text(path(name)); }
};

}  // namespace latchtrace::test
