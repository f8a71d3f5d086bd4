#include "diff/explain/leads/copper_program.hpp"

#include <algorithm>

namespace latchtrace {

namespace {

constexpr Address copper_instruction_size = 4;
// A line past 255 takes two WAITs, and a SKIP hides the MOVE after it.
constexpr unsigned most_between_moves = 4;
// Beyond this, the parts that differ are paired in order.
constexpr std::size_t most_cells_aligned = 1U << 20U;

// An edit mostly keeps a MOVE's register, or else its value.
std::uint16_t pairing_score(const Machine& machine, const CopperInstruction& a,
                            const CopperInstruction& b) {
  if (are_alike(machine, a, b)) return 3;
  if (a.is_move() != b.is_move()) return 0;
  if (a.is_move() && a.first == b.first) return 2;
  return !a.is_move() || a.second == b.second ? 1 : 0;
}

void align_by_score(const Machine& machine, std::span<const CopperInstruction> a,
                    std::span<const CopperInstruction> b, std::vector<CopperRow>& rows) {
  const bool is_scored = a.size() * b.size() <= most_cells_aligned;
  const std::size_t width = b.size() + 1;
  std::vector<std::uint16_t> best(is_scored ? (a.size() + 1) * width : 0);  // from there on
  const auto if_paired = [&](std::size_t i, std::size_t j) {
    const std::uint16_t score = pairing_score(machine, a[i], b[j]);
    return score == 0 ? -1 : score + best[(i + 1) * width + j + 1];
  };
  for (std::size_t i = is_scored ? a.size() : 0; i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;) {
      best[i * width + j] =
          std::max<int>({if_paired(i, j), best[(i + 1) * width + j], best[i * width + j + 1]});
    }
  }
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool has_both = i < a.size() && j < b.size();
    if (has_both && (!is_scored || if_paired(i, j) == best[i * width + j])) {
      rows.push_back({a[i++], b[j++]});
    } else if (has_both ? best[(i + 1) * width + j] == best[i * width + j] : i < a.size()) {
      rows.push_back({a[i++], std::nullopt});
    } else {
      rows.push_back({std::nullopt, b[j++]});
    }
  }
}

}  // namespace

bool are_alike(const Machine& machine, const CopperInstruction& a, const CopperInstruction& b) {
  if (a.first != b.first) return false;
  return a.second == b.second || (a.is_move() && machine.role_of(a.target()) == ChipRole::Pointer);
}

std::vector<CopperInstruction> copper_program(WriteLog& writes, Inspector& inspector, Cycle when) {
  const auto read = [&](Address address) {
    const auto word = [&](Address at) {
      return static_cast<std::uint16_t>(inspector.byte(at, when) << 8U |
                                        inspector.byte(at + 1, when));
    };
    return CopperInstruction{address, word(address), word(address + 2)};
  };
  const FrameTiming frame = writes.span_at(when).timing;
  std::vector<CopperInstruction> program;
  for (const Write& move :
       writes.all({{0xdff000, 0xdff1ff}, Space::Chip}, frame.origin, frame.origin + frame.length)) {
    if (move.by != Write::By::Copper) continue;
    Address next = program.empty() ? 0 : program.back().address + copper_instruction_size;
    if (program.empty() || move.source - next > most_between_moves * copper_instruction_size) {
      next = move.source;  // it has jumped
      if (!read(next - copper_instruction_size).is_move()) next -= copper_instruction_size;
    }
    for (; next < move.source; next += copper_instruction_size) program.push_back(read(next));
    program.push_back({move.source, static_cast<std::uint16_t>(move.range.first & 0x1feU),
                       move.value.value_or(0), move.cycle});
  }
  for (unsigned n = 0; n < most_between_moves && !program.empty(); ++n)
    program.push_back(read(program.back().address + copper_instruction_size));
  return program;
}

std::vector<CopperRow> aligned(const Machine& machine,
                               const Both<std::vector<CopperInstruction>>& programs) {
  std::span<const CopperInstruction> a = programs.a;
  std::span<const CopperInstruction> b = programs.b;
  std::vector<CopperRow> rows;
  for (; !a.empty() && !b.empty() && are_alike(machine, a.front(), b.front());
       a = a.subspan(1), b = b.subspan(1)) {
    rows.push_back({a.front(), b.front()});
  }
  std::vector<CopperRow> tail;
  for (; !a.empty() && !b.empty() && are_alike(machine, a.back(), b.back());
       a = a.first(a.size() - 1), b = b.first(b.size() - 1)) {
    tail.push_back({a.back(), b.back()});
  }
  align_by_score(machine, a, b, rows);
  rows.insert(rows.end(), tail.rbegin(), tail.rend());
  return rows;
}

}  // namespace latchtrace
