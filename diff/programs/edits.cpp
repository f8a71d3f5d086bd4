#include "diff/programs/edits.hpp"

#include <algorithm>

#include "diff/programs/moves.hpp"

namespace latchtrace::programs {

namespace {

class EditFinder {
 public:
  EditFinder(const Image& a, const Image& b, const Pairing& pairing)
      : images_{&a, &b}, pairing_(pairing) {}

  Both<std::vector<Edit>> run() {
    for (const Side side : both_sides) in_gap_[side].assign(units(side).size(), false);
    for (const Both<Pairing::Span>& gap : pairing_.gaps) lay_over(gap);
    std::vector<Overlay> overlays = data_;
    add_partners(overlays);
    std::ranges::sort(overlays, {}, [](const Overlay& overlay) { return overlay.first.a; });
    const Moves moves(*images_.a, *images_.b, pairing_, overlays);

    for (const Overlay& overlay : data_) compare_bytes(moves, overlay);
    for (std::size_t unit = 0; unit < units(Side::A).size(); ++unit) compare_partners(moves, unit);
    for (const Side side : both_sides) {
      add_unpaired(side);
      std::ranges::sort(edits_[side], {}, [](const Edit& edit) { return edit.range.first; });
    }
    return std::move(edits_);
  }

 private:
  [[nodiscard]] const std::vector<Unit>& units(Side side) const { return images_[side]->units(); }

  void add(Side side, Address first, Address end, bool is_replaced) {
    while (first < end) {
      const std::optional<std::size_t> index = images_[side]->unit_at(first);
      if (!index) return;
      const Unit& unit = units(side)[*index];
      const Address next = std::min(end, unit.end());
      edits_[side].push_back({{first, next - 1}, unit.kind, is_replaced});
      first = next;
    }
  }

  void add_unless_padding(Side side, Pairing::Span span, Address first, Address end,
                          bool is_replaced) {
    for (const Unit& unit : std::span(units(side)).subspan(span.first, span.size())) {
      if (unit.kind != Unit::Kind::Fill)
        add(side, std::max(first, unit.address), std::min(end, unit.end()), is_replaced);
    }
  }

  // Code in a gap is an edit. Data is compared byte by byte: all of it if it kept its size, and
  // otherwise from both ends.
  void lay_over(Both<Pairing::Span> gap) {
    Both<Address> first{};
    Both<Address> end{};
    bool has_code = false;
    for (const Side side : both_sides) {
      const auto held = std::span(units(side)).subspan(gap[side].first, gap[side].size());
      std::fill_n(in_gap_[side].begin() + gap[side].first, held.size(), true);
      has_code |= std::ranges::any_of(held, &Unit::is_code);
      first[side] = held.front().address;
      end[side] = held.back().end();
    }
    if (!has_code) {
      const ByteView in_a = images_.a->bytes(first.a, end.a - first.a);
      const ByteView in_b = images_.b->bytes(first.b, end.b - first.b);
      const std::uint32_t head = in_a.size() == in_b.size()
                                     ? in_a.size()
                                     : std::ranges::mismatch(in_a, in_b).in1 - in_a.begin();
      const std::uint32_t tail =
          std::mismatch(in_a.rbegin(), in_a.rend() - head, in_b.rbegin(), in_b.rend() - head)
              .first -
          in_a.rbegin();
      if (head != 0) data_.push_back({first, head});
      first = {first.a + head, first.b + head};
      end = {end.a - tail, end.b - tail};
      if (tail != 0) data_.push_back({end, tail});
    }
    for (const Side side : both_sides) {
      add_unless_padding(side, gap[side], first[side], end[side],
                         first[other(side)] < end[other(side)]);
    }
  }

  void add_partners(std::vector<Overlay>& overlays) const {
    for (std::size_t index = 0; index < units(Side::A).size(); ++index) {
      if (pairing_.partner.a[index] == Pairing::none) continue;
      const Unit& unit = units(Side::A)[index];
      const Both<Address> first{unit.address, units(Side::B)[pairing_.partner.a[index]].address};
      if (!overlays.empty() &&
          first == Both<Address>{overlays.back().first.a + overlays.back().size,
                                 overlays.back().first.b + overlays.back().size}) {
        overlays.back().size += unit.size;
      } else {
        overlays.push_back({first, unit.size});
      }
    }
  }

  [[nodiscard]] bool is_moved_instruction(const Moves& moves, Both<Address> at) const {
    const std::optional<std::size_t> a = images_.a->unit_at(at.a);
    const std::optional<std::size_t> b = images_.b->unit_at(at.b);
    return a && b && units(Side::A)[*a].shape == units(Side::B)[*b].shape &&
           at.a - units(Side::A)[*a].address == at.b - units(Side::B)[*b].address &&
           moves.explain_instruction(*a, *b);
  }

  void compare_bytes(const Moves& moves, const Overlay& overlay) {
    // After so many edited bytes in a row, as in another picture, it is not worth asking again.
    constexpr std::uint32_t patience = 16;
    const ByteView in_a = images_.a->bytes(overlay.first.a, overlay.size);
    const ByteView in_b = images_.b->bytes(overlay.first.b, overlay.size);
    std::uint32_t edited = 0;
    for (std::uint32_t i = 0; i < std::min(in_a.size(), in_b.size()); ++i) {
      if (in_a[i] == in_b[i]) continue;
      const Both<Address> at{overlay.first.a + i, overlay.first.b + i};
      if (edited < patience && (is_moved_instruction(moves, at) || moves.explain_byte(at))) {
        edited = 0;
        continue;
      }
      ++edited;
      for (const Side side : both_sides) add(side, at[side], at[side] + 1, true);
    }
  }

  void compare_partners(const Moves& moves, std::size_t index) {
    const std::uint32_t partner = pairing_.partner.a[index];
    if (partner == Pairing::none) return;
    const Unit& a = units(Side::A)[index];
    const Unit& b = units(Side::B)[partner];
    const bool alike = std::ranges::equal(images_.a->bytes(a.address, a.size),
                                          images_.b->bytes(b.address, b.size));
    if (!a.is_code() && !b.is_code()) {
      if (!alike && !(a.size != b.size && moves.explain_instruction(index, partner)))
        compare_bytes(moves, {{a.address, b.address}, std::min(a.size, b.size)});
    } else if (!(alike || moves.explain_instruction(index, partner)) ||
               is_reordered({index, partner})) {
      add(Side::A, a.address, a.end(), true);
      add(Side::B, b.address, b.end(), true);
    }
  }

  // Whether other code than before runs into this unit, though both programs have that code.
  [[nodiscard]] bool is_reordered(Both<std::size_t> unit) const {
    if (unit.a == 0 || unit.b == 0 || pairing_.partner.a[unit.a - 1] == unit.b - 1) return false;
    return std::ranges::all_of(both_sides, [&](Side side) {
      const Unit& before = units(side)[unit[side] - 1];
      return pairing_.partner[side][unit[side] - 1] != Pairing::none && before.is_code() &&
             falls_through(before.flow) && before.end() == units(side)[unit[side]].address;
    });
  }

  void add_unpaired(Side side) {
    for (std::uint32_t unit = 0; unit < units(side).size(); ++unit) {
      if (pairing_.partner[side][unit] == Pairing::none && !in_gap_[side][unit])
        add_unless_padding(side, {unit, unit + 1}, 0, ~Address{0}, false);
    }
  }

  Both<const Image*> images_;
  const Pairing& pairing_;
  Both<std::vector<bool>> in_gap_;
  std::vector<Overlay> data_;
  Both<std::vector<Edit>> edits_;
};

}  // namespace

Both<std::vector<Edit>> find_edits(const Image& a, const Image& b, const Pairing& pairing) {
  return EditFinder(a, b, pairing).run();
}

}  // namespace latchtrace::programs
