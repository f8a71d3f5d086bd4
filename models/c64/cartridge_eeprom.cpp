#include "models/c64/cartridge_eeprom.hpp"

#include <bit>
#include <utility>

namespace latchtrace::c64 {
namespace {

// A command is a start bit, two bits of opcode and an address. Some have a word after that.
constexpr unsigned eeprom_address_bits = 10;
constexpr unsigned eeprom_word_bits = 16;
constexpr unsigned short_command_bits = 3 + eeprom_address_bits;
constexpr unsigned long_command_bits = short_command_bits + eeprom_word_bits;

// With the start bit. Opcode 0 goes on in the first two bits of the address.
enum EepromOpcode : std::uint8_t { WriteWord = 0b101, ReadWords = 0b110, EraseWord = 0b111 };
enum EepromLongOpcode : std::uint8_t {
  ForbidWriting = 0b10000,
  WriteAllWords = 0b10001,
  EraseAllWords = 0b10010,
  AllowWriting = 0b10011,
};

}  // namespace

void SerialEeprom::drive(Pins pins) {
  const bool clock_rises = !std::exchange(clock_, pins.clock) && pins.clock;
  if (pins.select) {
    if (clock_rises) take_bit(pins.data);
    return;
  }
  finish_command();
  received_ = bits_read_ = 0;
  output_ = true;
}

// A read begins with a zero, and then goes on from word to word.
void SerialEeprom::take_bit(bool bit) {
  const auto is_reading = [&] { return received_ >> eeprom_address_bits == ReadWords; };
  if (is_reading()) {
    const std::uint16_t word = words_[(received_ + bits_read_ / eeprom_word_bits) % words_.size()];
    output_ = ((word << (bits_read_++ % eeprom_word_bits)) & 0x8000U) != 0;
  } else if (std::bit_width(received_) <= long_command_bits) {
    received_ = (received_ << 1U) | (bit ? 1U : 0U);
    output_ = !is_reading();
  }
}

// The chip counts the clock's pulses, and does not program after too many or too few.
void SerialEeprom::finish_command() {
  const unsigned length = std::bit_width(received_);
  if (length < short_command_bits) return;
  const std::uint32_t command = received_ >> (length - short_command_bits);
  const unsigned opcode = command >> eeprom_address_bits;
  const unsigned long_opcode = command >> (eeprom_address_bits - 2);
  if (long_opcode == AllowWriting || long_opcode == ForbidWriting)
    is_writable_ = long_opcode == AllowWriting;
  const bool writes = opcode == WriteWord || long_opcode == WriteAllWords;
  if (!is_writable_ || length != (writes ? long_command_bits : short_command_bits)) return;
  const std::uint16_t word = writes ? received_ : erased;
  if (opcode == WriteWord || opcode == EraseWord) words_[command % words_.size()] = word;
  if (long_opcode == WriteAllWords || long_opcode == EraseAllWords) words_.fill(word);
}

void SerialEeprom::transfer(StateArchive& archive) {
  archive(words_, received_, bits_read_, clock_, output_, is_writable_);
}

}  // namespace latchtrace::c64
