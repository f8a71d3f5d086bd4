#pragma once

// A log shows what a 6510 instruction left in the registers, and often not what it read.

#include <array>
#include <optional>

#include "schemas/frame.hpp"

namespace latchtrace::exact {

using Mos6510Row = std::array<std::uint32_t, mos6510_register::Count>;

Mos6510Row mos6510_row(Registers registers);

// What a read-modify-write instruction stores after reading `operand`. Nothing for any other.
std::optional<std::uint8_t> modified_by(std::uint8_t opcode, const Mos6510Row& before,
                                        std::uint8_t operand);

// How far one byte is from another: in steps of a counter, or in bits.
enum class Nearness : bool { Count, Bits };

// Of the operands with which the instruction turns `before` into `after`, the nearest to
// `expected`. Nothing if there is none, or if it has no operand in memory.
std::optional<std::uint8_t> operand_behind(std::uint8_t opcode, const Mos6510Row& before,
                                           const Mos6510Row& after, std::uint8_t expected,
                                           Nearness nearness);

}  // namespace latchtrace::exact
