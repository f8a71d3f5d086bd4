#include "cli/view/browser.hpp"

#include <algorithm>

#include "cli/signals.hpp"
#include "diff/report.hpp"
#include "recorder/request.hpp"
#include "replayer/names.hpp"
#include "replayer/queries/last_write.hpp"

namespace latchtrace::cli {

namespace {

std::optional<Moment> moment_of(const std::optional<Point>& point) {
  if (!point) return std::nullopt;
  return point->moment();
}

}  // namespace

Pane::Pane(const Trace& trace, std::vector<std::string> rom_files)
    : navigator(trace, signal_token()), roms(std::move(rom_files)) {
  const std::optional<Place> first = find_place(trace, {Position::Kind::Instruction, 0});
  if (!first || first->is_end) fail("{}: it holds no instruction to show", trace.name());
  cursor = first->moment();
}

std::vector<Access> Pane::data_accesses() {
  const auto frame = navigator.frame(cursor.frame());
  std::vector<Access> accesses;
  std::ranges::copy_if(frame->accesses_of(frame->steps[cursor.step()]),
                       std::back_inserter(accesses), [](Access access) {
                         return access.kind() == AccessKind::Read ||
                                access.kind() == AccessKind::Write;
                       });
  return accesses;
}

std::optional<Access> Pane::chosen() {
  const std::vector<Access> accesses = data_accesses();
  if (accesses.empty()) return std::nullopt;
  return accesses[chosen_access % accesses.size()];
}

Bytes Pane::memory(AddressRange range) {
  if (!replay) {
    const Header& header = navigator.trace().header();
    const bool lacks_roms = std::ranges::any_of(header.firmware, &Firmware::chosen_by_user) &&
                            roms_to_repeat(header, roms).empty();
    if (header.model.empty() || lacks_roms) return {};
    replay = std::make_unique<Replay>(navigator.trace(), ReplayOptions{.roms = roms});
  }
  return replay->seek(navigator.place(cursor)) ? Bytes() : replay->peek(range);
}

Browser::Browser(std::vector<Pane> panes, DiffResult result)
    : panes_(std::move(panes)), result_(std::move(result)) {
  for (const Pane& pane : panes_) diff_frames_.emplace_back(pane.navigator.trace());
}

bool Browser::is_finding(const Pane& pane, Moment moment) const {
  return std::ranges::any_of(result_.sites, [&](const Finding& site) {
    return moment_of(site.at(side_of(pane))) == moment;
  });
}

std::string Browser::scroll(Direction direction, std::size_t steps) {
  for (std::size_t i = 0; i < steps; ++i) {
    const std::optional<Moment> next = leader().navigator.step(leader().cursor, direction);
    if (!next)
      return direction == Direction::Forwards ? "the end of the run" : "the start of the run";
    move_to(*next);
  }
  return {};
}

std::string Browser::jump(Move move, Direction direction, std::string_view otherwise) {
  const std::optional<Moment> target = (leader().navigator.*move)(leader().cursor, direction);
  if (!target) return std::string(otherwise);
  remember();
  move_to(*target);
  return {};
}

// Once the cursor has left the start, an event is looked for after it first.
std::string Browser::go_to(std::string_view position) {
  Navigator& navigator = leader().navigator;
  const Trace& trace = navigator.trace();
  const Position parsed = parse_position(position, trace.header());
  std::optional<Place> place;
  if (parsed.kind <= Position::Kind::Write && leader().cursor != Moment::first()) {
    place = find_place_after(trace, parsed, navigator.place(leader().cursor));
  }
  const Moment target =
      navigator.moment_at(place ? *place : place_named(trace, position)).value_or(leader().cursor);
  remember();
  move_to(target);
  return {};
}

std::string Browser::go_to_end() {
  return go_to(fmt::format("instruction:{}", leader().navigator.trace().summary().instructions));
}

std::string Browser::go_to_finding(Direction direction) {
  const Finding* nearest = nullptr;
  Moment nearest_moment = Moment::first();
  const bool forwards = direction == Direction::Forwards;
  const auto in_order = [&](Moment first, Moment second) {
    return forwards ? first < second : second < first;
  };
  for (const Finding& site : result_.sites) {
    const std::optional<Moment> moment = moment_of(site.at(side_of(leader())));
    if (!moment || !in_order(leader().cursor, *moment)) continue;
    if (nearest == nullptr || in_order(*moment, nearest_moment))
      std::tie(nearest, nearest_moment) = std::pair(&site, *moment);
  }
  if (nearest != nullptr) return show_finding(*nearest);
  return panes_.size() == 1 ? "findings come from two runs: latchtrace view A B"
                            : "no further finding";
}

std::string Browser::go_to_first_finding() {
  if (result_.first() != nullptr) return show_finding(*result_.first());
  return panes_.size() == 1 ? "" : fmt::format("the runs are {}", name_of(result_.verdict));
}

std::string Browser::show_finding(const Finding& finding) {
  remember();
  if (!finding.at(side_of(leader()))) swap_leader();
  for (Pane& pane : panes_) {
    const std::optional<Moment> moment = moment_of(finding.at(side_of(pane)));
    if (moment && moment->step() < pane.navigator.frame(moment->frame())->steps.size())
      pane.cursor = *moment;
  }
  aligned_ = finding.a && finding.b;
  return headline_of(finding);
}

std::string Browser::go_to_last_write(std::string_view range) {
  Pane& pane = leader();
  const Trace& trace = pane.navigator.trace();
  const std::optional<Access> access = pane.chosen();
  if (range.empty() && !access) return "this step reads and writes no data; W asks for an address";
  const AddressRange wanted =
      range.empty() && access ? access->range() : parse_range(range, trace.header());
  const std::string name = place_name(trace.header(), wanted.first);
  const std::optional<PlacedWrite> write =
      last_write(trace, wanted, pane.navigator.place(pane.cursor), pane.roms);
  if (!write) return "nothing has written " + name + " since the entry";
  remember();
  move_to(pane.navigator.moment_at(write->place).value_or(pane.cursor));
  return fmt::format("the last write to {}, by: {}", name, name_of(write->by));
}

std::string Browser::go_back() {
  if (history_.empty()) return "no jump to undo";
  leader_ = history_.back().first;
  move_to(history_.back().second);
  history_.pop_back();
  return {};
}

void Browser::choose_access(Direction direction) {
  const std::size_t count = leader().data_accesses().size();
  if (count != 0) leader().chosen_access += direction == Direction::Forwards ? 1 : count - 1;
}

void Browser::align() {
  if (panes_.size() == 1 || std::exchange(aligned_, true)) return;
  const std::uint64_t instruction =
      corresponding_instruction(diff_frames_[0], diff_frames_[1], result_.maps, side_of(leader()),
                                leader().navigator.place(leader().cursor).instruction);
  Pane& follower = panes_[1 - leader_];
  follower.cursor = follower.navigator.moment_of_instruction(instruction).value_or(follower.cursor);
  follower.chosen_access = 0;
}

void Browser::move_to(Moment moment) {
  leader().cursor = moment;
  leader().chosen_access = 0;
  aligned_ = false;
}

void Browser::remember() { history_.emplace_back(leader_, leader().cursor); }

}  // namespace latchtrace::cli
