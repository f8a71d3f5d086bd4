#include <algorithm>

#include "base/text.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/media/media.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::size_t t64_header_size = 0x40;
constexpr std::size_t t64_slot_count = 0x22;
constexpr std::size_t t64_slot_size = 0x20;
constexpr std::size_t max_tape_files = 256;
// A widespread converter gave every file this end address.
constexpr Address bogus_end_address = 0xc3c6;
// Others count the two bytes of the load address in.
constexpr std::size_t most_miscounted = 2;

struct TapeSlot {
  std::string name;
  Address start;
  Address end;
  std::size_t offset;
};

std::vector<TapeSlot> read_tape_slots(ByteView bytes) {
  if (bytes.size() < t64_header_size) fail("it ends inside its T64 header: it is cut short");
  const std::size_t count = std::max<std::size_t>(word_at(bytes, t64_slot_count), 1);
  std::size_t directory_end = t64_header_size + count * t64_slot_size;
  std::vector<TapeSlot> slots;
  for (std::size_t at = t64_header_size; at + t64_slot_size <= directory_end; at += t64_slot_size) {
    if (at + t64_slot_size > bytes.size()) fail("it ends inside its directory: it is cut short");
    const ByteView slot = bytes.subspan(at, t64_slot_size);
    if (slot[0] != 1) continue;  // free, or a memory snapshot
    if (slots.size() == max_tape_files) fail("it has more than {} files", max_tape_files);
    std::string name(as_text(slot.subspan(16)));
    name.erase(name.find_last_not_of(std::string_view(" \xa0\0", 3)) + 1);
    const std::size_t offset = long_word_at(slot, 8);
    const Address end = word_at(slot, 4);
    slots.push_back({name, word_at(slot, 2), end == 0 ? memory_size : end, offset});
    directory_end = std::min(directory_end, offset);
  }
  return slots;
}

}  // namespace

// End addresses are often wrong, so a file reaches to the next one. Only the last may be shorter.
std::vector<TapeFile> parse_t64(ByteView bytes) {
  const std::vector<TapeSlot> slots = read_tape_slots(bytes);
  std::vector<TapeFile> files;
  for (const TapeSlot& slot : slots) {
    std::size_t limit = bytes.size();
    for (const TapeSlot& other : slots) {
      if (other.offset > slot.offset) limit = std::min(limit, other.offset);
    }
    const std::size_t room = limit - std::min(slot.offset, limit);
    const bool trusted =
        limit == bytes.size() && slot.end != bogus_end_address && slot.end > slot.start;
    const std::size_t claimed = (trusted ? slot.end : memory_size) - slot.start;
    if (room == 0 || (trusted && claimed > room + most_miscounted)) {
      fail("only {} bytes of \"{}\" remain: it is cut short", room, printable(slot.name));
    }
    const ByteView body = bytes.subspan(slot.offset, std::min(claimed, room));
    files.push_back({slot.name, {slot.start, Bytes(body.begin(), body.end())}});
  }
  return files;
}

}  // namespace latchtrace::c64
