#pragma once

// Programs that write random values to the video chips and their memory at random times, and every
// few frames rest, so that some pictures repeat.

#include <random>
#include <string>

#include "base/error.hpp"

namespace latchtrace::test {

// For record_c64(). It leaves the vertical scroll alone, as a late bad line shows what the CPU
// reads.
inline std::string random_c64_scene(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  const auto rare_bits = [&] {
    const unsigned half = below(0x100);
    return half & below(0x100);
  };
  std::string code = R"(
        ldx #0
-       txa : sta $0400,x : sta $0600,x : sta $d800,x : eor #$5a : sta $d900,x : sta $0500,x
        sta $2000,x : sta $2100,x : sta $2800,x : asl : sta $0700,x : inx : bne -
main
)";
  for (int i = 0; i < 150; ++i) {
    const std::pair<unsigned, unsigned> stores[] = {{0xd000 + below(0x11), below(0x100)},
                                                    {0xd020 + below(15), below(0x100)},
                                                    {0xd020 + below(2), below(0x100)},
                                                    {0xd011, 0x13 | (rare_bits() & 0x68)},
                                                    {0xd016, below(0x20)},
                                                    {0xd018, 0x10 | below(0x10)},
                                                    {0xd015, below(0x100)},
                                                    {0xd01b + below(3), below(0x100)},
                                                    {0x0400 + below(0x400), below(0x100)},
                                                    {0xd800 + below(0x400), below(0x100)},
                                                    {0x2000 + below(0x200), below(0x100)},
                                                    {0xdd00, below(4) == 0 ? 2 : 3}};
    const auto [address, value] = stores[below(std::size(stores))];
    code += fmt::format("lda #{} : sta {} : ldx #{}\n- dex : bne -\n", value, address,
                        1 + below(below(2) == 0 ? 3 : 200));
  }
  return code + "ldy #70\n- dex : bne - : dey : bne -\njmp main\n";
}

// For record_a500(). A Copper list sets the pointers, and changes colours within lines.
inline std::string random_a500_scene(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
  std::string code = R"(
        lea 0x40000,a0; move.w #1500,d0; move.l #0x9e3779b9,d1
1:      move.l d1,(a0)+; rol.l #5,d1; add.l d0,d1; dbra d0,1b
        move.l #copper,0x80(a5); move.w d0,0x88(a5); move.w #0x8380,0x96(a5)
        move.l #0x2c812cc1,0x8e(a5); move.l #0x003800d0,0x92(a5); move.l #0xffe0ffe0,0x108(a5)
main:
)";
  for (int i = 0; i < 150; ++i) {
    constexpr unsigned modes[] = {0x1200, 0x4200, 0x5200, 0x6200, 0x6600, 0x6a00, 0xa200, 0xc600};
    const std::pair<unsigned, unsigned> stores[] = {{0xdff180 + 2 * below(32), below(0x1000)},
                                                    {0xdff180 + 2 * below(32), below(0x1000)},
                                                    {0xdff100, modes[below(std::size(modes))]},
                                                    {0xdff102, below(0x100)},
                                                    {0xdff104, below(0x80)},
                                                    {0xdff140 + 8 * below(8), 0x40 + below(0x90)},
                                                    {0xdff142 + 8 * below(8), below(0x100)},
                                                    {0xdff144 + 8 * below(8), below(0x10000)},
                                                    {0xdff146 + 8 * below(8), below(0x10000)},
                                                    {0x40000 + 2 * below(1000), below(0x10000)}};
    const auto [address, value] = stores[below(std::size(stores))];
    code += fmt::format("move.w #{},{}; move.w #{},d0\n1: dbra d0,1b\n", value, address,
                        below(below(2) == 0 ? 3 : 600));
  }
  code += "move.w #50000,d0\n1: dbra d0,1b\nbra main\ncopper:\n";
  for (unsigned plane = 0; plane < 6; ++plane) {
    code += fmt::format(".word {},4,{},{}\n", 0xe0 + 4 * plane, 0xe2 + 4 * plane, 200 * plane);
  }
  for (unsigned line = 40; line < 250; line += 1 + below(20)) {
    code += fmt::format(".word {},0xfffe,{},{}\n", line << 8U | below(0xe0) | 1U,
                        0x180 + 2 * below(4), below(0x1000));
  }
  return code + ".word 0xffff,0xfffe\n";
}

}  // namespace latchtrace::test
