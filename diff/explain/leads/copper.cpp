#include "diff/explain/leads/copper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diff/explain/leads/copper_program.hpp"
#include "diff/explain/leads/loaded_data.hpp"
#include "diff/explain/registers.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

namespace {

// Holds the two Coppers' programs against each other around one MOVE.
class CopperComparison {
 public:
  CopperComparison(LeadFinder& finder, const ChipInput& input, Side side, const Write& move)
      : finder_(finder), input_(input), side_(side) {
    when_[side] = move.cycle;
    when_[other(side)] = time_in_other(side, move.cycle, input.when);
    for (const Side run : both_sides)
      programs_[run] = copper_program(finder.writes(run), finder.inspector(run), when_[run]);
    rows_ = aligned(finder.machine(), programs_);
    const auto is_move = [&](const CopperRow& row) {
      return row[side] && row[side]->moved_at == move.cycle;
    };
    move_ = std::ranges::find_if(rows_, is_move) - rows_.begin();
  }

  void follow(const Path& path) {
    if (move_ == rows_.size()) return;
    if (programs_[other(side_)].empty()) return follow_idle_copper(path);
    const Sameness sameness = sameness_of_lists();
    if (sameness >= Sameness::ProbablyOther) follow_list_pointer(path);
    if (sameness == Sameness::Other) return;

    const CopperRow& row = rows_[move_];
    const bool is_edited = !row.a || !row.b || row.a->first != row.b->first ||
                           ((row.a->second ^ row.b->second) & input_.mask) != 0;
    const std::optional<CopperInstruction>& twin = row[other(side_)];
    const bool is_due = twin && twin->moved_at && *twin->moved_at < input_.when[other(side_)];
    if (twin && !is_due) follow_delay(path);
    if (is_edited) follow_row(move_, path);
  }

 private:
  [[nodiscard]] bool is_alike(const CopperRow& row) const {
    return row.a && row.b && are_alike(finder_.machine(), *row.a, *row.b);
  }

  void follow_idle_copper(const Path& path) {
    const Path idle = after(
        {other(side_), "the Copper makes no MOVE in that frame", {}, Cause::Kind::Hardware}, path);
    for (const std::uint16_t bit : {amiga::master_dma, amiga::copper_dma}) {
      if (finder_.compare(finder_.chip(amiga::dmacon, bit, when_, "the Copper's DMA"), idle))
        return;
    }
    follow_list_pointer(idle);
  }

  // Two lists that take turns are much alike, and the edit is then in both.
  Sameness sameness_of_lists() {
    const auto alike =
        std::ranges::count_if(rows_, [&](const CopperRow& r) { return is_alike(r); });
    const bool is_mostly_alike = 2 * static_cast<std::size_t>(alike) >= rows_.size();
    const Both<Cycle> when = when_of_list_pointer();
    const Both<Address> start{finder_.pointer_value(Side::A, list_pointer(), when.a),
                              finder_.pointer_value(Side::B, list_pointer(), when.b)};
    const Sameness sameness = sameness_of(finder_, start, when_);
    if (sameness == Sameness::Other || !is_mostly_alike) return sameness;
    return Sameness::Same;
  }

  [[nodiscard]] Address list_pointer() const {
    const auto is_second_list = [&](const CopperRow& row) {
      return row[side_] && row[side_]->moved_at && row[side_]->target() == amiga::copjmp2;
    };
    return std::ranges::any_of(std::span(rows_).first(move_), is_second_list) ? amiga::cop2lc
                                                                              : amiga::cop1lc;
  }

  // The first list's address is taken as the frame begins.
  Both<Cycle> when_of_list_pointer() {
    Both<Cycle> when = when_;
    if (list_pointer() != amiga::cop1lc) return when;
    for (const Side side : both_sides) {
      const auto first = std::ranges::find_if(
          programs_[side], [](const CopperInstruction& move) { return move.moved_at.has_value(); });
      if (first != programs_[side].end()) when[side] = first->moved_at.value_or(0);
    }
    return when;
  }

  void follow_list_pointer(const Path& path) {
    finder_.follow(finder_.pointer(list_pointer(), when_of_list_pointer(), "the Copper's list"),
                   path);
  }

  // Goes back to where both Coppers last kept time, for the nearest edit on the way.
  void follow_delay(const Path& path) {
    const Path delayed = after({other(side_),
                                fmt::format("the Copper's MOVE to {} has not come by then",
                                            register_text(finder_.machine(), input_.address.b)),
                                {},
                                Cause::Kind::Timing},
                               path);
    for (std::size_t index = move_; index-- > 0;) {
      const CopperRow& row = rows_[index];
      if (!row.a || !row.b || (!row.a->is_move() && !is_alike(row)))
        return follow_row(index, delayed);
      if (row.a->moved_at && row.b->moved_at &&
          when_.a - *row.a->moved_at == when_.b - *row.b->moved_at) {
        return;
      }
    }
  }

  void follow_row(std::size_t index, const Path& onwards) {
    const CopperRow& row = rows_[index];
    const Side owner = row.b ? Side::B : Side::A;
    const std::string own = text_of(*row[owner]);
    const Path path =
        after({owner,
               row.a && row.b ? fmt::format("the Copper has `{}`, not `{}`", own, text_of(*row.a))
                              : fmt::format("only this run's Copper has `{}` there", own),
               {},
               Cause::Kind::Data},
              onwards);
    const ChipInput byte = differing_byte(row);
    LastWrites last;
    for (const Side side : both_sides) {
      if (row[side]) last[side] = finder_.last_write(side, byte, byte.when[side]);
    }
    const auto is_loaded = [](const std::optional<Write>& write) {
      return !write || write->by == Write::By::Transfer;
    };
    if (is_loaded(last.a) && is_loaded(last.b)) return add_loaded(index, path);
    if (row.a && row.b) return finder_.follow_writes(byte, byte.when, path);
    if (last[owner]->blit) last[owner] = finder_.writes(owner).start_of(*last[owner]->blit);
    finder_.add_stores(last, path);
  }

  // Of an instruction that only one run has, its register or its line.
  [[nodiscard]] ChipInput differing_byte(const CopperRow& row) const {
    const auto bits = [](const CopperInstruction& instruction) {
      return std::uint32_t{instruction.first} << 16U | instruction.second;
    };
    unsigned index = 0;
    if (row.a && row.b) {
      const std::uint32_t differing = bits(*row.a) ^ bits(*row.b);
      const std::uint32_t telling = differing & (0xffff0000U | input_.mask);
      index = std::countl_zero((telling != 0 ? telling : differing) | 1U) / 8;
    }
    ChipInput byte{.mask = 0xff, .when = when_};
    for (const Side side : both_sides) {
      if (!row[side]) continue;
      byte.address[side] = row[side]->address + index;
      byte.value[side] = (bits(*row[side]) >> (24 - 8 * index)) & 0xffU;
      byte.when[side] = row[side]->moved_at.value_or(when_[side]);
    }
    return byte;
  }

  void add_loaded(std::size_t index, const Path& path) {
    const CopperRow& row = rows_[index];
    const auto is_same_edit = [&](std::size_t at, std::size_t neighbour) {
      return std::ranges::all_of(both_sides, [&](Side side) {
        const auto& [near, far] = std::minmax(at, neighbour);
        if (is_alike(rows_[at]) || rows_[at][side].has_value() != row[side].has_value())
          return false;
        return !row[side] || rows_[near][side]->address + 4 == rows_[far][side]->address;
      });
    };
    std::size_t first = index;
    std::size_t last = index;
    while (first > 0 && is_same_edit(first - 1, first)) --first;
    while (last + 1 < rows_.size() && is_same_edit(last + 1, last)) ++last;
    Lead lead{.path = path};
    for (const Side side : both_sides) {
      if (!row[side]) continue;
      lead.extent[side] = {rows_[first][side]->address, rows_[last][side]->address + 3};
      lead.loaded[side] = point_of(side, *row[side]);
    }
    finder_.add(std::move(lead));
  }

  Point point_of(Side side, const CopperInstruction& instruction) {
    History& history = finder_.history(side);
    const Cycle when = std::min(instruction.moved_at.value_or(when_[side]), input_.when[side]);
    Point point =
        copper_point(history, instruction.address, instruction.target(), instruction.second, when);
    if (instruction.is_move()) return point;
    point.text = "Copper " + text_of(instruction);
    point.value = instruction.first;
    point.address = instruction.address;
    point.target = name_of_data(history.header(), instruction.address);
    return point;
  }

  [[nodiscard]] std::string text_of(const CopperInstruction& instruction) const {
    if (instruction.is_move()) {
      return fmt::format("MOVE #${:04x},{}", instruction.second,
                         finder_.machine().chip_register_name(instruction.target()));
    }
    return fmt::format("{} ${:04x},${:04x}", instruction.second % 2 == 0 ? "WAIT" : "SKIP",
                       instruction.first, instruction.second);
  }

  LeadFinder& finder_;
  const ChipInput& input_;
  Side side_;
  Both<Cycle> when_{};  // of the MOVE
  Both<std::vector<CopperInstruction>> programs_;
  std::vector<CopperRow> rows_;
  std::size_t move_ = 0;  // its row
};

}  // namespace

bool follow_copper_move(LeadFinder& finder, const ChipInput& input, Side side, const Write& move,
                        const Path& path) {
  const std::size_t known = finder.count();
  CopperComparison(finder, input, side, move).follow(path);
  return finder.count() > known;
}

}  // namespace latchtrace
