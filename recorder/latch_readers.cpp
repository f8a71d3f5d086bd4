#include "recorder/latch_readers.hpp"

#include <fmt/core.h>
#include <sstream>
#include "isa/instruction.hpp"

namespace latchtrace {

namespace {

// Unrolled code may have more, which would only swell the header.
constexpr std::size_t most_latch_readers = 256;

// Most steps touch no chip, so the accesses are passed over in blocks.
constexpr std::size_t accesses_in_a_block = 16;

bool has_chip_access(std::span<const Access, accesses_in_a_block> block) {
  std::uint64_t all = 0;
#pragma GCC unroll 16
  for (const Access access : block) all |= access.bits();
  return Access(all).is_chip();
}

// As a wait for the Blitter does, in the register that holds BZERO.
bool tests_another_bit(const Machine& machine, const isa::Instruction& instruction, Access read,
                       const Latch& latch) {
  if (instruction.action != isa::Action::TestBit ||
      instruction.source.kind != isa::Operand::Kind::Immediate)
    return false;
  const bool is_high_byte = machine.chip_register_size == 2 && read.address() % 2 == 0;
  return (latch.bits >> (instruction.source.value % 8 + (is_high_byte ? 8 : 0)) & 1U) == 0;
}

}  // namespace

void LatchReaders::follow(const Frame& frame) {
  const std::span<const Access> accesses(frame.accesses.data(), frame.accesses.size());
  const Step* step = frame.steps.data();
  const Step* const end = step + frame.steps.size();
  for (std::size_t first = 0; first < accesses.size(); first += accesses_in_a_block) {
    const std::span<const Access> rest = accesses.subspan(first);
    if (rest.size() >= accesses_in_a_block && !has_chip_access(rest.first<accesses_in_a_block>()))
      continue;
    for (std::size_t at = first; at < std::min(first + accesses_in_a_block, accesses.size());
         ++at) {
      if (!accesses[at].is_chip() || accesses[at].kind() != AccessKind::Read) continue;
      while (step + 1 < end && step[1].first_access <= at) ++step;
      note(frame, *step, accesses[at]);
    }
  }
}

void LatchReaders::note(const Frame& frame, const Step& step, Access read) {
  Site& site = recent_[(step.pc ^ read.address()) % recent_.size()];
  if (site.pc != step.pc || site.address != read.address())
    site = {step.pc, read.address(), reader_for(frame, step, read)};
  if (!site.reader) return;
  std::uint64_t& digest = readers_[*site.reader].digest;
  digest =
      (digest + (frame.number << 40U) + (std::uint64_t{read.address()} << 16U) + read.value()) *
      0x9e3779b97f4a7c15U;
  digest ^= digest >> 32U;
}

std::optional<std::size_t> LatchReaders::reader_for(const Frame& frame, const Step& step,
                                                    Access read) {
  const Latch* latch = machine_.latch_at(read.address());
  if (latch == nullptr) return std::nullopt;
  const isa::Instruction instruction =
      isa::decode(machine_.cpu.id, step.pc, instruction_bytes(step, frame.accesses_of(step)));
  if (latch->shares_register && tests_another_bit(machine_, instruction, read, *latch))
    return std::nullopt;
  const auto [place, is_new] = places_.try_emplace(step.pc, readers_.size());
  if (is_new) readers_.push_back({step.pc});
  return place->second;
}

void LatchReaders::store(Header& header) const {
  header.settings.erase(latch_readers_setting);
  if (readers_.size() > most_latch_readers) return;
  std::string& text = header.settings[latch_readers_setting];
  for (const LatchReader& reader : readers_)
    text += fmt::format("{:x} {:x}\n", reader.pc, reader.digest);
}

std::optional<std::vector<LatchReader>> stored_latch_readers(const Header& header) {
  const auto stored = header.settings.find(latch_readers_setting);
  if (stored == header.settings.end()) return std::nullopt;
  std::vector<LatchReader> readers;
  std::istringstream text(stored->second);
  for (LatchReader reader; text >> std::hex >> reader.pc >> reader.digest;)
    readers.push_back(reader);
  return text.eof() ? std::optional(readers) : std::nullopt;
}

}  // namespace latchtrace
