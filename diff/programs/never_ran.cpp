#include "diff/programs/never_ran.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "analysis/runtime.hpp"
#include "base/text.hpp"
#include "diff/programs/edits.hpp"
#include "diff/programs/kinship.hpp"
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
std::vector<bool> were_reached(const Trace& trace, std::span<const Edit> edits) {
  std::vector<AddressRange> data;
  for (const Edit& edit : edits) {
    if (edit.kind < UnitKind::Reachable) data.push_back(edit.range);
  }
  const std::vector<bool> read = programs::were_read(trace, data);
  std::vector<bool> reached;
  std::size_t next = 0;
  for (const Edit& edit : edits) {
    reached.push_back(edit.kind < UnitKind::Reachable ? read[next++]
                                                      : edit.kind == UnitKind::Executed);
  }
  return reached;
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

ProgramChanges compare_programs(const Trace& a, const Trace& b) {
  ProgramChanges changes{
      .input_unread = {programs::left_input_unread(a), programs::left_input_unread(b)}};
  if (!has_image(a) || !has_image(b) || a.machine().family != b.machine().family ||
      a.header().program == b.header().program) {
    return changes;
  }
  const Both<const Trace*> traces{&a, &b};
  const Both<Image> images{Image(a), Image(b)};
  const programs::Pairing pairing = programs::pair_images(images.a, images.b);
  changes.unrelated = programs::are_unrelated(images.a, images.b, pairing);
  // Unpacked code cannot be held against a file that is still packed.
  if (images.a.is_unpacked() != images.b.is_unpacked()) return changes;

  for (std::size_t index = 0; index < images.a.units().size(); ++index) {
    const std::uint32_t partner = pairing.partner.a[index];
    if (partner == programs::Pairing::none || !pairing.shared.a[index]) continue;
    const Both<const programs::Unit*> units{&images.a.units()[index], &images.b.units()[partner]};
    if (units.a->kind == UnitKind::Executed || units.b->kind == UnitKind::Executed)
      changes.twins.push_back({units.a->address, units.b->address});
  }
  Both<std::vector<Edit>> edits = programs::find_edits(images.a, images.b, pairing);
  drop_runtime(edits, traces);
  Places ran;
  Places never_ran;
  auto in_b = std::async(std::launch::async, [&] { return were_reached(b, edits.b); });
  const Both<std::vector<bool>> reached{were_reached(a, edits.a), in_b.get()};
  for (const Side side : both_sides) {
    for (std::size_t i = 0; i < edits[side].size(); ++i) {
      (reached[side][i] ? ran : never_ran).add(images[side], side, edits[side][i]);
    }
  }
  changes.never_ran = never_ran.list(true);
  changes.edited_and_ran = ran.list(false);
  return changes;
}

}  // namespace latchtrace
