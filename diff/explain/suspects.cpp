#include "diff/explain/suspects.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.hpp"

namespace latchtrace {

namespace {

using match::Suspect;
Cause cause_of_data(const RunsInQuestion& runs, const Suspect& suspect, Point point) {
  const Header& header = runs.traces.b->header();
  const std::uint8_t in_a = LoadedMemory(runs, Side::A)[suspect.address.a];
  const std::uint8_t in_b = LoadedMemory(runs, Side::B)[suspect.address.b];
  const std::string name = name_of_address(header, suspect.address.b);
  point.address = point.pc = suspect.address.b;
  point.value = in_b;
  point.target = name;
  point.symbol = printable(header.symbols.describe(point.pc));
  point.source = printable(header.symbols.source_of(point.pc));
  point.text.clear();
  const std::string what =
      in_a != in_b
          ? fmt::format("{} is ${:02x}, not ${:02x}, in the program as loaded", name, in_b, in_a)
          : fmt::format("{} differs, and no CPU store made it", name);
  return {Side::B, what, std::move(point), Cause::Kind::Data};
}

}  // namespace

Cause cause_of(const RunsInQuestion& runs, const Suspect& suspect) {
  const Side side = suspect.at.b ? Side::B : Side::A;
  const std::optional<Execution> own = runs.execution(side, suspect);
  const std::optional<Execution> theirs = runs.execution(other(side), suspect);
  if (!own) return {side, "the code differs", std::nullopt, Cause::Kind::Code};
  const auto cause = [&](Cause::Kind kind, std::string what) {
    return Cause{side, std::move(what), own->point, kind};
  };
  const std::string& text = own->point.text;
  const std::string their_text = theirs ? theirs->point.text : "";
  switch (suspect.kind) {
    case Suspect::Kind::OwnCode:
      return cause(Cause::Kind::Code,
                   fmt::format("the code differs, as only this run executes `{}`", text));
    case Suspect::Kind::Duration:
      return cause(Cause::Kind::Timing,
                   fmt::format("`{}` and the branch or NOPs after it take another time", text));
    case Suspect::Kind::Data:
      return cause_of_data(runs, suspect, own->point);
    case Suspect::Kind::Latch:
      return cause(Cause::Kind::Hardware, "a latch reads differently");
    case Suspect::Kind::Input:
      return cause(Cause::Kind::Input, "the input differs");
    case Suspect::Kind::Blit:
      return cause(Cause::Kind::Hardware, "the blit writes other data");
    case Suspect::Kind::Operand:
    case Suspect::Kind::Operation:
    case Suspect::Kind::Place:
    case Suspect::Kind::Decision:
      break;
  }
  if (text == their_text)
    return cause(Cause::Kind::Value, fmt::format("the runs first differ at `{}`", text));
  return cause(
      Cause::Kind::Code,
      fmt::format("the code differs, with `{}` where the other run has `{}`", text, their_text));
}

std::vector<std::pair<Side, Point>> edits_run_before(Both<const Trace*> traces,
                                                     const ProgramChanges& changes,
                                                     Both<std::uint64_t> frames) {
  std::vector<std::pair<Side, Point>> found;
  std::set<std::string> named;
  for (const Side side : {Side::B, Side::A}) {
    std::unordered_map<Address, const Unreached*> awaited;
    for (const Unreached& place : changes.edited_and_ran) {
      if (place.side != side || !place.is_code || named.contains(place.symbol)) continue;
      for (const AddressRange range : place.ranges) awaited[range.first] = &place;
    }
    FrameReader reader(*traces[side]);
    for (Frame frame; !awaited.empty() && reader.next(frame) && frame.number <= frames[side];) {
      for (std::size_t step = 0; step < frame.steps.size(); ++step) {
        const auto entry = awaited.find(frame.steps[step].pc);
        if (entry == awaited.end()) continue;
        const Unreached* place = entry->second;
        found.emplace_back(side, point_at(traces[side]->header(), frame, step));
        if (!place->symbol.empty()) named.insert(place->symbol);
        std::erase_if(awaited, [&](const auto& each) { return each.second == place; });
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const auto& each) { return each.second.moment(); });
  return found;
}

}  // namespace latchtrace
