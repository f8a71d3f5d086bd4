#include "recorder/script_player.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "schemas/repeats.hpp"

namespace latchtrace {

namespace {

// A length must be that of the bytes, unless one byte is to fill it.
AddressRange range_of_poke(const ScriptPoke& poke, const Header& names) {
  AddressRange range = parse_range(poke.target, names);
  if (range.size() == 1) range.last = range.first + poke.bytes.size() - 1;
  if (poke.bytes.size() != 1 && poke.bytes.size() != range.size())
    fail("'{}' has room for {} bytes, not {}", poke.target, range.size(), poke.bytes.size());
  if (range.last > names.machine->cpu.address_mask) fail("the bytes run past the end of memory");
  return range;
}

bool has_switches(Device device) {
  return device != Device::MouseMove && device != Device::Poke && device != Device::Disk;
}

bool comes_in(const Frame& frame, const Step& step, Position event) {
  if (event.kind == Position::Kind::Execute)
    return step.kind == StepKind::Instruction && step.pc == event.value;
  return std::ranges::any_of(frame.accesses_of(step), [&](Access access) {
    return access.kind() == AccessKind::Write && access.range().contains(event.value);
  });
}

}  // namespace

std::vector<AddressRange> poked_ranges(const InputScript& script, const Header& names) {
  std::vector<AddressRange> ranges;
  for (const ScriptPoke& poke : script.pokes) {
    try {
      ranges.push_back(range_of_poke(poke, names));
    } catch (const Error& error) {
      if (poke.line == 0) fail("--poke: {}", error.what());
      fail("{}:{}: {}", script.name, poke.line, error.what());
    }
  }
  return ranges;
}

void require_disks(const InputScript& script, std::size_t disks) {
  if (script.last_disk <= disks) return;
  fail("{}:{}: there is no disk {}; give each further disk with --disk", script.name,
       script.last_disk_line, script.last_disk);
}

void ScriptPlayer::Switches::apply(const InputChange& change) {
  if (change.kind == InputChange::Kind::Set) {
    set_ = change.event.value;
    return;
  }
  const int step = change.kind == InputChange::Kind::BeginHold ? 1 : -1;
  for (unsigned bit = 0; bit < holds_.size(); ++bit) {
    holds_[bit] += step * ((change.event.value >> bit) & 1);
  }
}

std::optional<std::int32_t> ScriptPlayer::Switches::news() {
  std::int32_t closed = set_;
  for (unsigned bit = 0; bit < holds_.size(); ++bit) closed |= (holds_[bit] > 0 ? 1 : 0) << bit;
  if (std::exchange(reported_, closed) == closed) return std::nullopt;
  return closed;
}

ScriptPlayer::ScriptPlayer(const InputScript& script, const Header& names)
    : script_(script), poked_(poked_ranges(script, names)) {
  std::size_t count = 0;
  for (const ScriptSection& section : script.sections) {
    for (const auto& [event, kind] : section.changes)
      count += event.device == Device::Poke ? poked_[event.code].size() : 1;
    try {
      events_.push_back(section.event.empty() ? Position{} : parse_event(section.event, names));
    } catch (const Error& error) {
      fail("{}:{}: {}", script.name, section.line, error.what());
    }
  }
  if (count > max_input_events) {
    fail("{}: over the limit of {} events; each poked byte is one",
         script.name.empty() ? "--poke" : script.name, max_input_events);
  }
  begin_section(0);
}

std::vector<InputEvent> ScriptPlayer::due(std::uint64_t frame) {
  std::vector<InputEvent> events;
  for (; !pending_.empty() && pending_.begin()->first <= frame; pending_.erase(pending_.begin()))
    add_events(pending_.begin()->first, pending_.begin()->second, events);
  return events;
}

void ScriptPlayer::watch(const Frame& frame) {
  // A turn that is repeated could meet the events of several sections.
  const auto comes = [&](const Step& step) { return comes_in(frame, step, events_[begun_]); };
  if (begun_ == events_.size() || std::ranges::none_of(frame.steps, comes)) return;
  Frame whole;
  unroll(frame, whole);
  for (const Step& step : whole.steps) {
    if (begun_ == events_.size()) return;
    if (comes_in(whole, step, events_[begun_])) begin_section(frame.number + 1);
  }
}

const ScriptSection* ScriptPlayer::awaited() const {
  return begun_ < script_.sections.size() ? &script_.sections[begun_] : nullptr;
}

void ScriptPlayer::begin_section(std::uint64_t frame) {
  origin_ = frame;
  for (const InputChange& change : script_.sections[begun_++].changes)
    pending_[origin_ + change.event.frame].push_back(change);
}

void ScriptPlayer::add_events(std::uint32_t frame, std::span<const InputChange> changes,
                              std::vector<InputEvent>& events) {
  for (const InputChange& change : changes) {
    if (has_switches(change.event.device))
      devices_[{change.event.device, change.event.code}].apply(change);
  }
  for (const auto& [event, kind] : changes) {
    if (event.device == Device::Poke) {
      const Bytes& bytes = script_.pokes[event.code].bytes;
      const AddressRange range = poked_[event.code];
      for (Address i = 0; i < range.size(); ++i) {
        events.push_back({frame, Device::Poke, static_cast<std::int32_t>(range.first + i),
                          bytes[i % bytes.size()]});
      }
    } else if (!has_switches(event.device)) {
      events.push_back({frame, event.device, event.code, event.value});
    } else if (const auto closed = devices_[{event.device, event.code}].news()) {
      events.push_back({frame, event.device, event.code, *closed});
    }
  }
}

}  // namespace latchtrace
