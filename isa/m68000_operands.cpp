#include "isa/m68000_operands.hpp"

namespace latchtrace::m68000 {
namespace {

class WordStream {
 public:
  WordStream(Address pc, ByteView bytes) : pc_(pc), bytes_(bytes) {}

  std::uint16_t word() {
    const std::uint8_t high = byte();
    return (high << 8U) | byte();
  }
  std::uint32_t longword() {
    const std::uint32_t high = word();
    return (high << 16U) | word();
  }
  [[nodiscard]] Address address() const { return pc_ + length_; }
  [[nodiscard]] std::uint8_t length() const { return length_; }

 private:
  std::uint8_t byte() { return length_++ < bytes_.size() ? bytes_[length_ - 1] : 0; }

  Address pc_;
  ByteView bytes_;
  std::uint8_t length_ = 0;
};

std::uint32_t read_immediate(WordStream& words, unsigned size) {
  if (size == 4) return words.longword();
  return size == 2 ? words.word() : words.word() & 0xffU;
}

WholeOperand read_operand(WordStream& words, Field field, unsigned size) {
  const Address here = words.address();
  switch (field.mode) {
    case Mode::Displacement:
      return {field, sign_extended(words.word())};
    case Mode::AbsoluteShort:
      return {field, sign_extended(words.word()) & address_mask};
    case Mode::AbsoluteLong:
      return {field, words.longword() & address_mask};
    case Mode::PcDisplacement:
    case Mode::LongBranch:
      return {field, (here + sign_extended(words.word())) & address_mask};
    case Mode::ShortBranch:
      return {field, (here + field.number()) & address_mask};
    case Mode::Indexed: {
      const IndexWord index{words.word()};
      return {field, index.displacement(), index};
    }
    case Mode::PcIndexed: {
      const IndexWord index{words.word()};
      return {field, (here + index.displacement()) & address_mask, index};
    }
    case Mode::Immediate:
      return {field, read_immediate(words, size)};
    case Mode::Quick:
      return {field, field.number()};
    case Mode::RegisterList:
      return {field, words.word()};
    default:
      return {field};
  }
}

}  // namespace

std::uint16_t mirrored(std::uint16_t bits) {
  std::uint16_t result = 0;
  for (unsigned bit = 0; bit < 16; ++bit) result |= ((bits >> bit) & 1U) << (15 - bit);
  return result;
}

WholeInstruction read_instruction(Address pc, ByteView bytes) {
  WordStream words(pc, bytes);
  WholeInstruction whole;
  whole.first_word = words.word();
  const Opcode& opcode = whole.opcode = decode_opcode(whole.first_word);
  const bool is_bit = opcode.operation >= Operation::Btst && opcode.operation <= Operation::Bset;
  if (opcode.destination.mode == Mode::RegisterList) {  // its word comes first all the same
    whole.destination = read_operand(words, opcode.destination, opcode.size);
    whole.source = read_operand(words, opcode.source, opcode.size);
  } else {
    whole.source = read_operand(words, opcode.source, is_bit ? 1 : opcode.size);
    whole.destination = read_operand(words, opcode.destination, opcode.size);
  }
  if (opcode.source.mode == Mode::RegisterList && opcode.destination.mode == Mode::PreDecrement) {
    whole.source.value = mirrored(whole.source.value);
  }
  whole.length = words.length();
  return whole;
}

}  // namespace latchtrace::m68000
