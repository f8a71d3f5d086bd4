#include "diff/programs/never_ran.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/runtime.hpp"
#include "base/text.hpp"
#include "diff/on_both_sides.hpp"
#include "diff/programs/edits.hpp"
#include "diff/programs/kinship.hpp"
#include "diff/programs/read_watch.hpp"
#include "diff/programs/usage.hpp"

namespace latchtrace {

namespace {

using programs::Edit;
using programs::Image;
using UnitKind = programs::Unit::Kind;

bool has_image(const Trace& trace) {
  return !trace.chunks().empty() && trace.chunks().front().has_keyframe;
}

// A program that calls one more function of the library did not edit that function.
void drop_runtime(Both<std::vector<Edit>>& edits, Both<const Trace*> traces) {
  Both<std::vector<Edit>> own;
  for (const Side side : both_sides) {
    const Runtime runtime(traces[side]->header());
    std::ranges::copy_if(edits[side], std::back_inserter(own[side]),
                         [&](const Edit& edit) { return !runtime.holds(edit.range.first); });
  }
  if (!own.a.empty() || !own.b.empty()) edits = std::move(own);
}

// Code that is copied elsewhere to run is read like data, and so is not known to be code here.
std::vector<AddressRange> data_in(std::span<const Edit> edits) {
  std::vector<AddressRange> data;
  for (const Edit& edit : edits) {
    if (edit.kind < UnitKind::Reachable) data.push_back(edit.range);
  }
  return data;
}

// Gathers edits by their symbol, or else by the routine that they lie in.
class Places {
 public:
  void add(const Image& image, Side side, const Edit& edit) {
    const SymbolTable& symbols = image.header().symbols;
    const Symbol* symbol = symbols.symbol_at(edit.range.first);
    const Segment* segment = symbols.segment_at(edit.range.first);
    const Address start = symbol != nullptr ? symbol->address
                                            : std::max(image.routine_of(edit.range.first),
                                                       segment != nullptr ? segment->address : 0);
    Place& place = places_[{side, start}];
    Unreached& found = place.found;
    if (found.ranges.empty()) {
      found = {side, symbol != nullptr ? printable(symbol->name) : "", edit.range.first, 0, false};
    }
    found.bytes += edit.range.size();
    found.is_code |= edit.kind >= UnitKind::Reachable;
    place.is_replaced |= edit.is_replaced;
    if (!found.ranges.empty() && found.ranges.back().last + 1 == edit.range.first) {
      found.ranges.back().last = edit.range.last;
    } else {
      found.ranges.push_back(edit.range);
    }
  }

  // B's first.
  [[nodiscard]] std::vector<Unreached> list(bool each_once) const {
    std::vector<Unreached> all;
    std::set<std::string_view> in_b;
    for (const Side side : {Side::B, Side::A}) {
      for (const auto& [key, place] : places_) {
        const std::string& name = place.found.symbol;
        if (key.first != side) continue;
        if (side == Side::B) in_b.insert(name);
        if (side == Side::A && each_once && in_b.contains(name) &&
            (!name.empty() || place.is_replaced))
          continue;
        all.push_back(place.found);
      }
    }
    return all;
  }

 private:
  struct Place {
    Unreached found;
    bool is_replaced = false;
  };

  std::map<std::pair<Side, Address>, Place> places_;
};

}  // namespace

struct ProgramComparison::Edits {
  Both<Image> images;
  Both<std::vector<Edit>> all;
  Both<programs::ReadWatch> reads;
};

ProgramComparison::ProgramComparison(const Trace& a, const Trace& b) {
  const Both<const Trace*> traces{&a, &b};
  changes_.input_unread =
      on_both_sides([&](Side side) { return programs::left_input_unread(*traces[side]); });
  if (!has_image(a) || !has_image(b) || a.machine().family != b.machine().family ||
      a.header().program == b.header().program) {
    return;
  }
  Both<Image> images = on_both_sides([&](Side side) { return Image(*traces[side]); });
  const programs::Pairing pairing = programs::pair_images(images.a, images.b);
  changes_.unrelated = programs::are_unrelated(images.a, images.b, pairing);
  // Unpacked code cannot be held against a file that is still packed.
  if (images.a.is_unpacked() != images.b.is_unpacked()) return;

  for (std::size_t index = 0; index < images.a.units().size(); ++index) {
    const std::uint32_t partner = pairing.partner.a[index];
    if (partner == programs::Pairing::none || !pairing.shared.a[index]) continue;
    const Both<const programs::Unit*> units{&images.a.units()[index], &images.b.units()[partner]};
    if (units.a->kind == UnitKind::Executed || units.b->kind == UnitKind::Executed)
      changes_.twins.push_back({units.a->address, units.b->address});
  }

  Both<std::vector<Edit>> edits = programs::find_edits(images.a, images.b, pairing);
  drop_runtime(edits, traces);
  Both<programs::ReadWatch> reads{{a, data_in(edits.a)}, {b, data_in(edits.b)}};
  edits_ = std::make_unique<Edits>(Edits{std::move(images), std::move(edits), std::move(reads)});
}

ProgramComparison::~ProgramComparison() = default;

void ProgramComparison::follow(Side side, const Frame& frame) {
  if (edits_) edits_->reads[side].follow(frame);
}

ProgramChanges ProgramComparison::finish() && {
  if (!edits_) return std::move(changes_);
  const Both<std::vector<bool>> read =
      on_both_sides([&](Side side) { return edits_->reads[side].finish(); });
  Places ran;
  Places never_ran;
  for (const Side side : both_sides) {
    std::size_t next = 0;
    for (const Edit& edit : edits_->all[side]) {
      const bool reached =
          edit.kind < UnitKind::Reachable ? read[side][next++] : edit.kind == UnitKind::Executed;
      (reached ? ran : never_ran).add(edits_->images[side], side, edit);
    }
  }
  edits_.reset();
  changes_.never_ran = never_ran.list(true);
  changes_.edited_and_ran = ran.list(false);
  return std::move(changes_);
}

ProgramChanges compare_programs(const Trace& a, const Trace& b) {
  return ProgramComparison(a, b).finish();
}

}  // namespace latchtrace
