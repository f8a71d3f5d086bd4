#include "importer/placement.hpp"

#include <algorithm>
#include <set>

#include "isa/instruction.hpp"

namespace latchtrace::logs {

namespace {

// Fewer different instructions than this agree by chance.
constexpr std::size_t convincing_instructions = 4;
constexpr std::uint32_t address_size = 4;

std::uint32_t long_at(ByteView bytes, std::size_t at) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(at, address_size)) value = (value << 8U) | byte;
  return value;
}

}  // namespace

LoadedProgram::LoadedProgram(const Launch& launch, const Header& log)
    : cpu_(log.machine->cpu.id),
      has_code_(log.coverage.code),
      exact_bytes_(!log.coverage.text_only_code),
      segments_(launch.symbols.segments()) {
  for (Segment& segment : segments_) {
    std::ranges::sort(segment.relocations);
    Bytes& content = contents_.emplace_back(segment.size);
    for (std::uint32_t i = 0; i < segment.size; ++i)
      content[i] = launch.model->peek(segment.address + i);
  }
}

std::optional<LoadedProgram::Spot> LoadedProgram::spot_of(Address ours) const {
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    if (ours - segments_[i].address < segments_[i].size)
      return Spot{i, ours - segments_[i].address};
  }
  return std::nullopt;
}

std::optional<LoadedProgram::Spot> LoadedProgram::spot_of(Address theirs,
                                                          const Placement& placement) const {
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const std::optional<Address>& base = placement[i];
    if (base && theirs - *base < segments_[i].size) return Spot{i, theirs - *base};
  }
  return std::nullopt;
}

ByteView LoadedProgram::code_at(Spot spot) const {
  const ByteView rest = ByteView(contents_[spot.segment]).subspan(spot.offset);
  return rest.first(std::min(rest.size(), InstructionBytes().size()));
}

bool LoadedProgram::agrees(const Observation& seen, Spot spot) const {
  if (!has_code_) return true;
  const ByteView ours = code_at(spot);
  if (ours.empty() || ours[0] != seen.code.bytes[0]) return false;
  const isa::Instruction instruction = isa::decode(cpu_, seen.pc, ours);
  if (!exact_bytes_ && instruction.flow != isa::Flow::Next) return true;  // short or long
  const std::vector<std::uint32_t>& relocations = segments_[spot.segment].relocations;
  for (std::uint32_t i = 1; i < std::min<std::size_t>(instruction.length, ours.size()); ++i) {
    const auto after = std::ranges::upper_bound(relocations, spot.offset + i);
    const bool relocated =
        after != relocations.begin() && spot.offset + i - after[-1] < address_size;
    // A disassembly drops the unused upper half of a byte's extension word.
    const bool unused = !exact_bytes_ && i == 2 && instruction.size == 1;
    if (!relocated && !unused && ours[i] != seen.code.bytes[i]) return false;
  }
  return true;
}

void LoadedProgram::learn(const Observation& seen, Placement& placement) const {
  const std::optional<Spot> spot = spot_of(seen.pc, placement);
  if (!spot || !has_code_) return;
  const std::vector<std::uint32_t>& relocations = segments_[spot->segment].relocations;
  const ByteView ours = code_at(*spot);
  for (auto at = std::ranges::upper_bound(relocations, spot->offset);
       at != relocations.end() && *at - spot->offset + address_size <= ours.size(); ++at) {
    const std::uint32_t within = *at - spot->offset;
    std::optional<Spot> target = spot_of(long_at(ours, within));
    // A stack is named by the address just past its segment.
    if (!target) {
      target = spot_of(long_at(ours, within) - 1);
      if (target) ++target->offset;
    }
    if (!target || placement[target->segment]) continue;
    if (within >= isa::decode(cpu_, seen.pc, ours).length || !agrees(seen, *spot)) return;
    placement[target->segment] = long_at(seen.code.bytes, within) - target->offset;
  }
}

// Without code, the lengths of the first instructions have to do.
bool LoadedProgram::steps_like(const std::deque<Observation>& run,
                               const Placement& placement) const {
  constexpr std::size_t convincing_steps = 12;
  for (std::size_t i = 1; i < std::min(convincing_steps, run.size()); ++i) {
    const std::optional<Spot> spot = spot_of(run[i - 1].pc, placement);
    if (!spot) return false;
    const isa::Instruction ours = isa::decode(cpu_, run[i - 1].pc, code_at(*spot));
    if (ours.flow == isa::Flow::Next && run[i].pc - run[i - 1].pc != ours.length) return false;
  }
  return true;
}

std::optional<LoadedProgram::Placement> LoadedProgram::match(const std::deque<Observation>& run,
                                                             Address start) const {
  const std::optional<Spot> first = spot_of(start);
  if (!first || !agrees(run.front(), *first)) return std::nullopt;
  Placement placement(segments_.size());
  placement[first->segment] = run.front().pc - first->offset;
  if (!has_code_ && !steps_like(run, placement)) return std::nullopt;
  std::set<Address> agreeing;
  for (const Observation& seen : run) {
    const std::optional<Spot> spot = spot_of(seen.pc, placement);
    if (!spot) continue;  // a library call
    if (!agrees(seen, *spot)) return std::nullopt;
    agreeing.insert(seen.pc);
    learn(seen, placement);
  }
  if (agreeing.size() < std::min(convincing_instructions, run.size())) return std::nullopt;
  return placement;
}

std::optional<LoadedProgram::Placement> LoadedProgram::search(
    const std::deque<Observation>& run) const {
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    for (std::uint32_t offset = 0; offset < segments_[i].size; offset += 2) {
      if (contents_[i][offset] != run.front().code.bytes[0]) continue;
      if (auto placement = match(run, segments_[i].address + offset)) return placement;
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace::logs
