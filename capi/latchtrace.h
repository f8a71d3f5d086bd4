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

/* `machine` is "c64", "c64-ntsc", "c64-ntsc-old", "a500" or "a500-ntsc"; `producer` names the
 * emulator in reports. Returns null on failure. Nothing appears at `path` before the close. */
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
 * Report all accesses, or only some, such as those to chip registers. */
LATCHTRACE_API int latchtrace_read(latchtrace_writer* writer, uint64_t cycle, uint32_t address,
                                   uint32_t value, unsigned size);
LATCHTRACE_API int latchtrace_write(latchtrace_writer* writer, uint64_t cycle, uint32_t address,
                                    uint32_t value, unsigned size);

/* Finishes the file and frees the writer. After any failure it leaves `path` as it was. */
LATCHTRACE_API int latchtrace_close(latchtrace_writer* writer);

/* Frees the writer and leaves `path` as it was. */
LATCHTRACE_API void latchtrace_discard(latchtrace_writer* writer);

/* Why this thread's last failed call failed. Valid until its next one. */
LATCHTRACE_API const char* latchtrace_error(void);

#ifdef __cplusplus
}
#endif

#endif
