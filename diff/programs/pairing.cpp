#include "diff/programs/pairing.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace latchtrace::programs {

namespace {

using Span = Pairing::Span;
using Spans = Both<Span>;
constexpr std::uint32_t none = Pairing::none;

// So many units in a row are seldom alike by chance, even in a large program.
constexpr std::uint32_t long_stretch = 8;
// Enough among the few units that are left after that.
constexpr std::uint32_t short_stretch = 3;

// A named piece with more units than this may hold parts that changed places.
constexpr std::uint32_t largest_whole_piece = 64;

std::map<std::string_view, std::optional<Address>> unique_names(const Image& image) {
  std::map<std::string_view, std::optional<Address>> names;
  for (const auto& [name, address] : image.header().symbols.symbols()) {
    if (name.empty()) continue;
    if (const auto [entry, is_new] = names.emplace(name, address); !is_new) entry->second.reset();
  }
  return names;
}

// Label files list constants too. One that lies among labels which all moved alike names no place.
void drop_constants(std::vector<Both<Address>>& names) {
  const auto moved = [](Both<Address> name) { return name.b - name.a; };
  std::vector<Both<Address>> kept;
  std::size_t last_moved = 0;  // as a count of `kept`
  for (const Both<Address> name : names) {
    if (moved(name) != 0 && last_moved != 0 && moved(kept[last_moved - 1]) == moved(name))
      kept.resize(last_moved);
    kept.push_back(name);
    if (moved(name) != 0) last_moved = kept.size();
  }
  names = std::move(kept);
}

class Pairer {
 public:
  Pairer(const Image& a, const Image& b) : images_{&a, &b}, units_{a.units(), b.units()} {
    for (const Side side : both_sides) {
      result_.partner[side].assign(units_[side].size(), none);
      kept_whole_[side].assign(units_[side].size(), false);
      begins_piece_[side].assign(units_[side].size() + 1, false);
    }
  }

  Pairing run() {
    find_names();
    find_pieces();
    for (const auto& [first_a, first_b] : pieces_) {
      const Spans piece{piece_from(Side::A, first_a), piece_from(Side::B, first_b)};
      const Spans rest = trimmed(piece, &Unit::key);
      if (rest.a.size() > largest_whole_piece || !keep_whole(rest))
        pair_stretches(rest, long_stretch);
    }
    const Spans all{{0, static_cast<std::uint32_t>(units_.a.size())},
                    {0, static_cast<std::uint32_t>(units_.b.size())}};
    pair_stretches(all, long_stretch);
    note_shared();
    for (const Spans& gap : gaps()) refine(gap, 0);
    pair_stretches(all, short_stretch);
    result_.gaps = gaps();
    return std::move(result_);
  }

 private:
  void find_names() {
    const auto in_b = unique_names(*images_.b);
    for (const auto& [name, address] : unique_names(*images_.a)) {
      const auto other = in_b.find(name);
      if (address && other != in_b.end() && other->second)
        result_.names.push_back({*address, *other->second});
    }
    std::ranges::sort(result_.names, {},
                      [](Both<Address> name) { return std::pair(name.a, name.b); });
    drop_constants(result_.names);
  }

  // Backwards: of two names for one address in A, the later in B has the bytes that follow.
  void find_pieces() {
    for (auto name = result_.names.rbegin(); name != result_.names.rend(); ++name) add_piece(*name);
    const std::vector<Segment>& in_a = images_.a->header().symbols.segments();
    const std::vector<Segment>& in_b = images_.b->header().symbols.segments();
    for (std::size_t i = 0; i < std::min(in_a.size(), in_b.size()); ++i) {
      add_piece({in_a[i].address, in_b[i].address});
    }
  }

  void add_piece(Both<Address> start) {
    Both<std::uint32_t> first{};
    for (const Side side : both_sides) {
      const std::optional<std::size_t> unit = images_[side]->unit_at(start[side]);
      if (!unit || units_[side][*unit].address != start[side] || begins_piece_[side][*unit]) return;
      first[side] = *unit;
    }
    begins_piece_.a[first.a] = begins_piece_.b[first.b] = true;
    pieces_.emplace(first.a, first.b);
  }

  [[nodiscard]] bool is_free(Side side, std::uint32_t unit) const {
    return unit < units_[side].size() && result_.partner[side][unit] == none;
  }

  [[nodiscard]] bool is_open(Side side, std::uint32_t unit) const {
    return is_free(side, unit) && !kept_whole_[side][unit];
  }

  // The unpaired units from `first` on, within its piece.
  [[nodiscard]] Span piece_from(Side side, std::uint32_t first) const {
    std::uint32_t end = first;
    while (is_free(side, end) && (end == first || !begins_piece_[side][end])) ++end;
    return {first, end};
  }

  bool try_pair(std::uint32_t a, std::uint32_t b, std::uint32_t Unit::*by) {
    if (!is_open(Side::A, a) || !is_open(Side::B, b) || units_.a[a].*by != units_.b[b].*by)
      return false;
    result_.partner.a[a] = b;
    result_.partner.b[b] = a;
    return true;
  }

  // Pairs the two ends as far as they are alike, and gives the rest.
  Spans trimmed(Spans rest, std::uint32_t Unit::*by) {
    const auto both_left = [&] { return rest.a.size() != 0 && rest.b.size() != 0; };
    while (both_left() && try_pair(rest.a.first, rest.b.first, by)) ++rest.a.first, ++rest.b.first;
    while (both_left() && try_pair(rest.a.end - 1, rest.b.end - 1, by)) --rest.a.end, --rest.b.end;
    return rest;
  }

  // The stretches of `length` unpaired units that each side has once, in A's order.
  [[nodiscard]] std::vector<Both<std::uint32_t>> unique_stretches(Spans within,
                                                                  std::uint32_t length) const {
    constexpr std::uint32_t several = none - 1;
    if (within.a.size() < length || within.b.size() < length) return {};
    std::unordered_map<std::uint64_t, Both<std::uint32_t>> places;
    for (const Side side : both_sides) {
      std::uint32_t in_a_row = 0;
      for (std::uint32_t last = within[side].first; last < within[side].end; ++last) {
        in_a_row = is_open(side, last) ? in_a_row + 1 : 0;
        if (in_a_row < length) continue;
        std::uint64_t hash = 0;
        for (const Unit& unit : units_[side].subspan(last + 1 - length, length)) {
          hash = hash * 0x100000001b3U + unit.key;
        }
        std::uint32_t& place =
            places.try_emplace(hash, Both<std::uint32_t>{none, none}).first->second[side];
        place = place == none ? last + 1 - length : several;
      }
    }
    std::vector<Both<std::uint32_t>> unique;
    for (const auto& [hash, place] : places) {
      if (place.a < several && place.b < several) unique.push_back(place);
    }
    std::ranges::sort(unique, {}, &Both<std::uint32_t>::a);
    return unique;
  }

  void pair_stretches(Spans within, std::uint32_t length) {
    for (const Both<std::uint32_t> start : unique_stretches(within, length)) {
      if (!is_free(Side::A, start.a) || !is_free(Side::B, start.b)) continue;
      for (auto [a, b] = start; a < within.a.end && b < within.b.end && try_pair(a, b, &Unit::key);)
        ++a, ++b;
      for (auto [a, b] = start;
           a > within.a.first && b > within.b.first && try_pair(a - 1, b - 1, &Unit::key);)
        --a, --b;
    }
  }

  void note_shared() {
    for (const Side side : both_sides) {
      const std::vector<std::uint32_t>& partner = result_.partner[side];
      result_.shared[side].assign(partner.size(), false);
      for (std::size_t first = 0, end = 1; first < partner.size(); first = end++) {
        if (partner[first] == none) continue;
        while (end < partner.size() && partner[end] == partner[end - 1] + 1) ++end;
        if (end - first >= long_stretch)
          std::fill_n(result_.shared[side].begin() + first, end - first, true);
      }
    }
  }

  // What B has in place of `gap`: at the same name, or after the same unit, or before the same.
  [[nodiscard]] Span counterpart(Span gap) const {
    const std::vector<std::uint32_t>& partner = result_.partner.a;
    const auto piece = pieces_.find(gap.first);
    if (piece != pieces_.end()) return piece_from(Side::B, piece->second);
    if (gap.first == 0 || partner[gap.first - 1] != none) {
      const std::uint32_t first = gap.first == 0 ? 0 : partner[gap.first - 1] + 1;
      if (is_free(Side::B, first) && !begins_piece_.b[first]) return piece_from(Side::B, first);
    }
    if (gap.end == partner.size() || partner[gap.end] == none) return {};
    Span before{partner[gap.end], partner[gap.end]};
    while (is_free(Side::B, before.first - 1) && !begins_piece_.b[before.first]) --before.first;
    return before;
  }

  [[nodiscard]] std::vector<Spans> gaps() const {
    std::vector<Spans> found;
    std::vector<bool> taken(units_.b.size());
    for (std::uint32_t unit = 0; unit < units_.a.size(); ++unit) {
      if (!is_free(Side::A, unit)) continue;
      const Span gap = piece_from(Side::A, unit);
      unit = gap.end - 1;
      const Span other = counterpart(gap);
      if (other.size() == 0 || taken[other.end - 1]) continue;
      taken[other.end - 1] = true;
      found.push_back({gap, other});
    }
    return found;
  }

  // Data that holds pointers reads as other instructions once they move, and is better left whole
  // if it kept its size.
  bool keep_whole(Spans gap) {
    if (gap.a.size() == 0 || gap.b.size() == 0) return false;
    Both<Address> size{};
    for (const Side side : both_sides) {
      const auto units = units_[side].subspan(gap[side].first, gap[side].size());
      if (std::ranges::any_of(units, &Unit::is_code)) return false;
      size[side] = units.back().end() - units.front().address;
    }
    if (size.a != size.b) return false;
    for (const Side side : both_sides)
      std::fill_n(kept_whole_[side].begin() + gap[side].first, gap[side].size(), true);
    return true;
  }

  // Keeps to the order that both have.
  void refine(Spans gap, unsigned depth) {
    constexpr unsigned deepest = 8;  // which keeps the time linear
    gap = trimmed(gap, &Unit::key);
    if (gap.a.size() == 0 || gap.b.size() == 0 || keep_whole(gap)) return;
    for (const std::uint32_t length : {short_stretch, 1U}) {
      const auto anchors =
          depth < deepest ? unique_stretches(gap, length) : std::vector<Both<std::uint32_t>>();
      if (anchors.empty()) continue;
      for (const auto [a, b] : anchors) {
        if (b < gap.b.first || !try_pair(a, b, &Unit::key)) continue;
        refine({{gap.a.first, a}, {gap.b.first, b}}, depth + 1);
        gap.a.first = a + 1;
        gap.b.first = b + 1;
      }
      return refine(gap, depth + 1);
    }
    const Spans rest = trimmed(gap, &Unit::shape);
    if (rest.a.size() != gap.a.size() && depth < deepest) refine(rest, depth + 1);
  }

  Both<const Image*> images_;
  Both<std::span<const Unit>> units_;
  std::map<std::uint32_t, std::uint32_t> pieces_;  // the units that one name or segment begins with
  Both<std::vector<bool>> begins_piece_;
  Both<std::vector<bool>> kept_whole_;
  Pairing result_;
};

}  // namespace

Pairing pair_images(const Image& a, const Image& b) { return Pairer(a, b).run(); }

}  // namespace latchtrace::programs
