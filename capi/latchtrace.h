/* Writes a latchtrace recording (.ltr) from inside any C64 or Amiga 500 emulator.
 *
 *   latchtrace_writer* trace = latchtrace_open("run.ltr", "c64", "myemu 1.4");
 *   ...before each instruction:
 *   uint32_t registers[] = {a, x, y, sp, p};
 *   latchtrace_instruction(trace, cycle, pc, &memory[pc], 3, registers);
 *   ...at the end:
 *   if (latchtrace_close(trace) != 0) puts(latchtrace_error());
 *
 * That is enough: interrupts, and the values of loads and stores, are worked out from the
 * registers. The other calls make a trace say more.
 *
 * Calls return 0, or -1 after a failure. The first failure sticks, and a null writer counts as one,
 * so it is enough to check latchtrace_close(). One thread at a time may use a writer.
 */
#ifndef LATCHTRACE_H
#define LATCHTRACE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LATCHTRACE_API __attribute__((visibility("default")))

/* For every `cycle`, from an emulator that does not count CPU clocks. */
#define LATCHTRACE_NO_CYCLE UINT64_MAX

typedef struct latchtrace_writer latchtrace_writer; /* NOLINT(modernize-use-using) */

/* `machine` is as for `latchtrace record --machine`, such as "c64" or "a500"; `producer` names the
 * emulator in reports. Returns null on failure. If the process ends before the close, however it
 * does, `path` is a partial trace that holds every call made. */
LATCHTRACE_API latchtrace_writer* latchtrace_open(const char* path, const char* machine,
                                                  const char* producer);

/* The CPU is about to execute the instruction at `pc`.
 * `cycle` counts CPU clocks from any start, and never goes back.
 * `code` is memory from `pc` on: 3 bytes hold any 6510 instruction, and 10 any 68000 instruction.
 * `registers` is A, X, Y, SP and P on the 6510; D0 to D7, A0 to A7 and SR on the 68000.
 * Either may be null, in every call alike. */
LATCHTRACE_API int latchtrace_instruction(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                                          const uint8_t* code, size_t code_size,
                                          const uint32_t* registers);

/* The CPU is about to enter an interrupt handler, in place of the instruction at `pc`. */
LATCHTRACE_API int latchtrace_interrupt(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                                        const uint32_t* registers);

/* Where the beam is when the next instruction begins: the raster line, and the cycle (C64) or
 * colour clock (Amiga) in it, from 0. Call it before the first instruction, and once a frame if
 * frames vary in length; without cycles, before every instruction. */
LATCHTRACE_API int latchtrace_beam(latchtrace_writer* writer, unsigned line, unsigned column);

/* The instruction or interrupt under way read or wrote `size` bytes: 1, or on the 68000 2 or 4.
 * Report all accesses in their order, fetches and dummy ones too, or only some, such as those to
 * chip registers. Which is which is worked out from the code. */
LATCHTRACE_API int latchtrace_read(latchtrace_writer* writer, uint64_t cycle, uint32_t address,
                                   uint32_t value, unsigned size);
LATCHTRACE_API int latchtrace_write(latchtrace_writer* writer, uint64_t cycle, uint32_t address,
                                    uint32_t value, unsigned size);

/* Input, at the time when the emulator takes it; it needs cycles or the beam. A call that changes
 * nothing is dropped. `diff PROGRAM TRACE` gives our model the same, at the nearest top of a frame.
 * `port` is 1 or 2, and `held` the set of these that is now held. */
enum {
  LATCHTRACE_UP = 1,
  LATCHTRACE_DOWN = 2,
  LATCHTRACE_LEFT = 4,
  LATCHTRACE_RIGHT = 8,
  LATCHTRACE_FIRE = 16
};
LATCHTRACE_API int latchtrace_joystick(latchtrace_writer* writer, unsigned port, unsigned held);
/* `code` is the Amiga's raw key code, 0 to 127; on the C64, 8 * the key's bit of $DC00 + its bit
 * of $DC01, or 64 for RESTORE. */
LATCHTRACE_API int latchtrace_key(latchtrace_writer* writer, unsigned code, int is_down);
/* The Amiga's: counts moved since the last call, and the buttons now held: 1 left, 2 right. */
LATCHTRACE_API int latchtrace_mouse(latchtrace_writer* writer, int right, int down,
                                    unsigned buttons);

/* Before the first instruction: which of the calls below the emulator makes. An event that it then
 * does not report has not happened. */
enum {
  LATCHTRACE_PICTURES = 1,
  LATCHTRACE_COLLISIONS = 2,
  LATCHTRACE_INTERRUPT_REQUESTS = 4,
  LATCHTRACE_COPPER_WRITES = 8,
  LATCHTRACE_BLITS = 16
};
LATCHTRACE_API int latchtrace_include(latchtrace_writer* writer, unsigned kinds);

/* A frame's picture is complete: `rows` rows of `row_size` bytes, `stride` bytes apart, in any
 * pixel format. The trace keeps a digest, which compares with those of the same size and format. */
LATCHTRACE_API int latchtrace_picture(latchtrace_writer* writer, const void* pixels,
                                      size_t row_size, size_t rows, size_t stride);

/* `bits` that were clear became set in `latch`: 0xd01e, 0xd01f or 0xdff00e. */
LATCHTRACE_API int latchtrace_collision(latchtrace_writer* writer, uint64_t cycle, uint32_t latch,
                                        uint32_t bits);

/* The interrupt sources that are both pending and enabled are now `sources`. On the Amiga that is
 * INTREQ & INTENA, if the master bit is set. On the C64, bits 0 to 3 are $D019 & $D01A, and bits 4
 * to 6 are CIA 1, CIA 2 and RESTORE. */
LATCHTRACE_API int latchtrace_interrupt_request(latchtrace_writer* writer, uint64_t cycle,
                                                uint32_t sources);

/* The Copper's MOVE at `source` wrote the register at `address`, such as 0xdff180. */
LATCHTRACE_API int latchtrace_copper_write(latchtrace_writer* writer, uint64_t cycle,
                                           uint32_t address, uint32_t value, uint32_t source);

/* A blit ended. `start` holds the BLT registers as they were when BLTSIZE was written. */
typedef struct latchtrace_blitter { /* NOLINT(modernize-use-using) */
  uint32_t apt, bpt, cpt, dpt;
  uint16_t con0, con1, afwm, alwm, size, amod, bmod, cmod, dmod;
} latchtrace_blitter;
LATCHTRACE_API int latchtrace_blit(latchtrace_writer* writer, uint64_t cycle,
                                   const latchtrace_blitter* start, int is_zero);

/* Finishes the file and frees the writer. After any failure it puts back what was at `path`. */
LATCHTRACE_API int latchtrace_close(latchtrace_writer* writer);

/* Frees the writer and puts back what was at `path`. */
LATCHTRACE_API void latchtrace_discard(latchtrace_writer* writer);

/* Why this thread's last failed call failed. Valid until its next one. */
LATCHTRACE_API const char* latchtrace_error(void);

#ifdef __cplusplus
}
#endif

#endif
