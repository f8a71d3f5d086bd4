#pragma once

// The values that one execution of an instruction worked on.

#include <array>
#include <span>

#include "isa/instruction.hpp"
#include "machines/machine.hpp"
#include "schemas/frame.hpp"

namespace latchtrace {

constexpr std::uint32_t mask_of_size(unsigned bytes) {
  return bytes == 0 || bytes >= 4 ? ~0U : (1U << (8 * bytes)) - 1;
}

// An operand in memory, however many bus cycles it took.
struct Datum {
  Address address = 0;
  std::uint32_t value = 0;
  std::uint8_t size = 0;  // 0 if there was no such access
  bool chip = false;

  explicit operator bool() const { return size != 0; }
  [[nodiscard]] std::uint8_t byte(unsigned index) const {
    return value >> (8 * (size - 1 - index));
  }

  // A 68000 transfers the halves of a long word in either order.
  void append(Access access) {
    const unsigned bytes = access.is_word() ? 2 : 1;
    if (size != 0 && access.address() > address) {
      value = (value << (8 * bytes)) | access.value();
    } else {
      value |= std::uint32_t{access.value()} << (8 * size);
      address = access.address();
    }
    size += bytes;
    chip = access.is_chip();
  }
};

struct DataAccesses {
  Datum pointer;               // the bytes of a 6510 indirect address, in memory order
  std::array<Datum, 2> reads;  // the source's before the destination's
  Datum write;
};

inline DataAccesses data_accesses(const isa::Instruction& instruction,
                                  std::span<const Access> accesses) {
  constexpr unsigned pointer_size = 2;
  DataAccesses data;
  const bool indirect =
      instruction.source.through_pointer || instruction.destination.through_pointer;
  const unsigned size = std::max<unsigned>(instruction.size, 1);
  for (const Access access : accesses) {
    if (access.kind() == AccessKind::Read) {
      // A log may show the operand without the pointer.
      if (indirect && data.pointer.size < pointer_size && accesses.size() > 1) {
        data.pointer.append(access);
      } else if (data.reads[0].size < size) {
        data.reads[0].append(access);
      } else if (data.reads[1].size < size) {
        data.reads[1].append(access);
      }
    } else if (access.kind() == AccessKind::Write && data.write.size < size) {
      data.write.append(access);
    }
  }
  return data;
}

// The operands as they were before the instruction, cut to its size.
struct OperandValues {
  std::uint32_t source = 0;
  std::uint32_t destination = 0;
};

OperandValues operand_values(const isa::Instruction& instruction, const DataAccesses& data,
                             Registers before);

isa::Instruction instruction_at(Cpu cpu, const Frame& frame, std::size_t step);

// What a report shows for the instruction that set a branch's flags: see Point::operands.
std::array<std::uint32_t, 2> comparison_operands(Cpu cpu, const Frame& frame, std::size_t step);

// The latch's bits as they lie in the value read, or 0 if the read misses them.
std::uint32_t latch_bits_in(const Machine& machine, const Latch& latch, const Datum& read);
// The latch that a read covers, if any.
const Latch* latch_read_by(const Machine& machine, const Datum& read);

}  // namespace latchtrace
