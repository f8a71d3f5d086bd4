#pragma once

// The names of the kinds of difference. Users keep them in files, so a name is never reworded.

#include "analysis/operands.hpp"
#include "diff/exact/kind_tally.hpp"
#include "diff/exact/operand_solver.hpp"
#include "diff/exact/step_stream.hpp"

namespace latchtrace::exact {

// A timer's count or the beam's position, as against a register of flags.
bool is_counter(const Machine& machine, Address address);
bool is_timer_count(const Machine& machine, Address address);

// Both emulators made `read` at the same time, with the beam `at`, and the second got `value`.
// `step` is the second's.
Occurrence chip_read_differs(const Machine& machine, const HeldStep& step, const Datum& read,
                             std::uint32_t value, std::optional<Beam> at);

// From the same inputs. `flags` are the bits of the status that differ, if nothing else does.
Behaviour other_result(const isa::Instruction& instruction, bool decimal, std::uint32_t flags);

// "`lda abs,x`", "`move`"
std::string instruction_name(Cpu cpu, const isa::Instruction& instruction, std::uint32_t code);

// `extra` is how many more cycles the second emulator takes.
Behaviour other_length(std::string_view what, Cycle extra);
Behaviour other_stall(bool by_bad_line, Cycle extra);
std::string_view stall_name(bool by_bad_line);

inline constexpr std::string_view other_code = "the code differs";
inline constexpr std::string_view untraced_code = "code outside the traced range";

// A bad line takes 40 cycles or more, and all eight sprites 19.
inline constexpr Cycle longest_sprite_stall = 19;
// DMA that stops the 6510 at all takes more than this from it, but for an interrupt's three writes.
inline constexpr Cycle too_short_for_dma = 2;

Behaviour in_cycles(std::string name, Cycle cycles);
// "takes 4 cycles"
std::string takes(Cycle cycles);

}  // namespace latchtrace::exact
