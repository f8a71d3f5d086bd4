/* An emulator of six 6510 instructions that writes a trace. It also saves its program, so that
 * latchtrace can run the same one:
 *
 *   ./tiny6510 && latchtrace diff tiny.prg tiny.ltr
 */
#include <latchtrace.h>
#include <stdio.h>

enum { LOAD_ADDRESS = 0x801, START = 0x80d, END = 0x817 };
enum { ZERO = 0x02, MASK_INTERRUPTS = 0x04, NEGATIVE = 0x80 };

/* clang-format off */
static const uint8_t program[] = {
    0x01, 0x08, 0x0b, 0x08, 10, 0, 0x9e, '2', '0', '6', '1', 0, 0, 0, /* 10 SYS 2061 */
    0x78,             /*        sei          */
    0xa2, 0x08,       /*        ldx #8       */
    0x8a,             /* loop   txa          */
    0x9d, 0x00, 0x04, /*        sta $0400,x  */
    0xca,             /*        dex          */
    0xd0, 0xf9,       /*        bne loop     */
    0x60,             /*        rts          */
};
/* clang-format on */

static uint8_t memory[0x10000], a, x, y, sp = 0xf6, p = 0x20;
static uint16_t pc = START;
static uint64_t cycle;

static uint8_t with_flags(uint8_t value) {
  p = (p & ~(ZERO | NEGATIVE)) | (value == 0 ? ZERO : 0) | (value & NEGATIVE);
  return value;
}

static void step(void) {
  const uint8_t* code = &memory[pc];
  cycle += 2;
  switch (code[0]) { /* clang-format off */
    case 0x78: pc += 1; p |= MASK_INTERRUPTS; break;
    case 0xa2: pc += 2; x = with_flags(code[1]); break;
    case 0x8a: pc += 1; a = with_flags(x); break;
    case 0x9d: pc += 3; memory[code[1] + 256 * code[2] + x] = a; cycle += 3; break;
    case 0xca: pc += 1; x = with_flags(x - 1); break;
    default:   pc += 2; if (!(p & ZERO)) { pc += (int8_t)code[1]; cycle += 1; }
  } /* clang-format on */
}

int main(void) {
  FILE* file = fopen("tiny.prg", "wb");
  if (!file || fwrite(program, sizeof program, 1, file) != 1 || fclose(file) != 0) return 1;
  for (size_t i = 2; i < sizeof program; ++i) memory[LOAD_ADDRESS + i - 2] = program[i];

  latchtrace_writer* trace = latchtrace_open("tiny.ltr", "c64", "tiny6510");
  latchtrace_beam(trace, 0, 0);
  for (;; step()) {
    const uint32_t registers[] = {a, x, y, sp, p};
    latchtrace_instruction(trace, cycle, pc, &memory[pc], 3, registers);
    if (pc == END) break;
  }
  if (latchtrace_close(trace) == 0) return 0;
  fprintf(stderr, "%s\n", latchtrace_error());
  return 1;
}
