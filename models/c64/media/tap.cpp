#include "models/c64/media/tap.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

// The KERNAL writes pulses of about 380, 530 and 690 cycles.
constexpr std::uint32_t shortest_medium_pulse = 450;
constexpr std::uint32_t shortest_long_pulse = 610;
constexpr std::size_t pulses_per_byte = 20;

// Each block is written twice, after the bytes $89 to $81 and then after 9 to 1.
constexpr std::size_t countdown_size = 9;
constexpr std::uint8_t first_copy_bit = 0x80;

constexpr std::size_t tape_header_size = 192;
constexpr std::uint8_t basic_program_header = 1;
constexpr std::uint8_t fixed_program_header = 3;

struct TapeBlock {
  Bytes bytes;  // empty if neither copy is sound
  bool awaits_repeat = false;
  std::size_t end_pulse = 0;
};

// A long and a medium pulse, and then eight bits and their parity as pairs of unequal pulses.
std::optional<std::uint8_t> tape_byte_at(std::span<const std::uint32_t> pulses, std::size_t at) {
  if (at + pulses_per_byte > pulses.size() || pulses[at] < shortest_long_pulse ||
      pulses[at + 1] < shortest_medium_pulse || pulses[at + 1] >= pulses[at]) {
    return std::nullopt;
  }
  unsigned bits = 0;
  for (unsigned bit = 0; bit < 9; ++bit) {
    const std::size_t pair = at + 2 + 2 * bit;
    if (pulses[pair] > pulses[pair + 1]) bits |= 1U << bit;
  }
  return std::popcount(bits) % 2 != 0 ? std::optional<std::uint8_t>(bits) : std::nullopt;
}

std::vector<TapeBlock> find_tape_blocks(std::span<const std::uint32_t> pulses) {
  std::vector<TapeBlock> blocks;
  for (std::size_t at = 0; at < pulses.size(); ++at) {
    Bytes bytes;
    for (; const auto byte = tape_byte_at(pulses, at); at += pulses_per_byte)
      bytes.push_back(*byte);
    if (bytes.size() <= countdown_size || (bytes[0] & ~first_copy_bit) != countdown_size) continue;
    const bool is_first = (bytes[0] & first_copy_bit) != 0;
    if (is_first || blocks.empty() || !blocks.back().awaits_repeat) blocks.emplace_back();
    TapeBlock& block = blocks.back();
    const auto content = bytes.begin() + countdown_size;
    if (block.bytes.size() < bytes.size() - countdown_size &&
        std::accumulate(content, bytes.end(), 0, std::bit_xor()) == 0) {
      block.bytes.assign(content, bytes.end() - 1);
    }
    block.awaits_repeat = is_first;
    block.end_pulse = at;
  }
  return blocks;
}

}  // namespace

std::vector<std::uint32_t> parse_tap(ByteView bytes) {
  constexpr std::size_t version = 12;
  constexpr std::size_t header_size = 20;
  constexpr std::uint32_t cycles_per_unit = 8;
  constexpr std::uint32_t pause = 20'000;  // version 0 says only that it was long
  if (bytes.size() < header_size) fail("it ends inside its TAP header: it is cut short");
  if (bytes[version] > 1) fail("TAP version {} is not a C64's, which is 0 or 1", bytes[version]);
  std::vector<std::uint32_t> pulses;
  pulses.reserve(bytes.size());
  for (std::size_t at = header_size; at < bytes.size(); ++at) {
    std::uint32_t cycles = bytes[at] != 0 ? bytes[at] * cycles_per_unit : pause;
    if (bytes[at] == 0 && bytes[version] == 1) {
      if (at + 4 > bytes.size()) break;
      cycles = std::max(long_word_at(bytes, at) >> 8U, cycles_per_unit);
      at += 3;
    }
    pulses.push_back(cycles);
  }
  return pulses;
}

// A header holds its kind, the first address and the one after the last, and the name.
std::vector<RecordedFile> find_recorded_files(std::span<const std::uint32_t> pulses) {
  const std::vector<TapeBlock> blocks = find_tape_blocks(pulses);
  std::vector<RecordedFile> files;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const ByteView header = blocks[i].bytes;
    constexpr std::size_t name_end = 21;
    if (header.size() < name_end) continue;
    if (header[0] != basic_program_header && header[0] != fixed_program_header) continue;
    std::string name(as_text(header.subspan(5, 16)));
    name.erase(name.find_last_not_of(' ') + 1);
    const std::size_t size = (word_at(header, 3) - word_at(header, 1)) % memory_size;
    if (size == 0 || i + 1 == blocks.size() || blocks[i + 1].bytes.size() < size) {
      if (files.empty()) fail("\"{}\" on it is damaged or cut short", printable(name));
      continue;
    }
    const TapeBlock& data = blocks[i + 1];
    const ByteView kept = header.first(std::min(header.size(), tape_header_size));
    const Address address = word_at(header, 1);
    const std::size_t fitting = std::min<std::size_t>(size, memory_size - address);
    files.push_back({.name = name,
                     .program = {address, Bytes(data.bytes.begin(), data.bytes.begin() + fitting)},
                     .header = Bytes(kept.begin(), kept.end()),
                     .first_pulse = i == 0 ? 0 : blocks[i - 1].end_pulse,
                     .end_pulse = data.end_pulse});
    ++i;
  }
  return files;
}

}  // namespace latchtrace::c64
