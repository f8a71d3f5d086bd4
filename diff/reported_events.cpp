#include "diff/reported_events.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "diff/blit_channel.hpp"
#include "diff/exact/tables.hpp"
#include "schemas/all_outputs.hpp"

namespace latchtrace {

namespace {

enum class Report : std::uint8_t { Collisions, Requests, Copper, Blits };
constexpr std::array<std::string_view, 4> report_names{"collisions", "requests", "copper", "blits"};

bool holds(const Header& header, Report report) {
  const std::string_view name = report_names[static_cast<std::size_t>(report)];
  return header.coverage.chips ||
         setting_of(header.settings, "reports").find(name) != std::string_view::npos;
}

// Events are paired in order within a stream: one bit of a latch, one source of interrupts.
struct EventStream {
  Report report;
  Address address = 0;
  unsigned bit = 0;

  auto operator<=>(const EventStream&) const = default;
};

struct ReportedEvent {
  std::shared_ptr<const Frame> frame;
  std::uint32_t offset = 0;
  std::array<std::uint32_t, 9> values{};

  [[nodiscard]] Cycle cycle() const { return frame->cycle_of(offset); }
};

// What a blit depends on. The registers of an unused channel hold whatever ran before, and
// emulators differ in whether they keep the bits that the chip lacks.
std::array<std::uint32_t, 9> settings_in_use(const Blit& blit) {
  constexpr Address pointer_bits = 0x7fffe;
  constexpr std::uint32_t modulo_bits = 0xfffe;
  const bool is_line = draws_line(blit);
  std::array<std::uint32_t, 9> values{blit.control,
                                      setup_of(blit, BlitChannel::A).is_on ? blit.masks : 0,
                                      (blit.size << 1U) | blit.zero};
  for (const BlitChannel channel :
       {BlitChannel::A, BlitChannel::B, BlitChannel::C, BlitChannel::D}) {
    const ChannelSetup setup = setup_of(blit, channel);
    const auto n = static_cast<unsigned>(channel);
    // A line's A pointer is its error term, and the B modulo one of that term's steps.
    const Address mask = is_line && channel == BlitChannel::A ? 0xffffU : ~0U;
    if (setup.is_on) values[3 + n] = setup.start & mask & pointer_bits;
    if (setup.is_on || (is_line && channel == BlitChannel::B))
      values[7 + n / 2] |= (setup.modulo & modulo_bits) << (16 * (n % 2));
  }
  return values;
}

class EventComparer {
 public:
  explicit EventComparer(Both<const Trace*> traces)
      : traces_(traces), machine_(traces.a->machine()) {}

  std::optional<Finding> run() {
    Both<FrameReader> readers{FrameReader(*traces_.a), FrameReader(*traces_.b)};
    const Cycle half_a_frame =
        Cycle{machine_.lines} * machine_.columns * machine_.clocks_per_column / 2;
    Both<Cycle> reached{};
    for (;;) {
      const Side side = reached.a <= reached.b ? Side::A : Side::B;
      const auto frame = std::make_shared<Frame>();
      if (!readers[side].next(*frame)) return std::nullopt;
      add(side, frame);
      reached[side] = frame->cycle_of(frame->end_offset);
      std::optional<Finding> first;
      for (auto& [stream, events] : waiting_) {
        std::optional<Finding> found =
            pair_off(stream, events, half_a_frame, std::min(reached.a, reached.b));
        const auto time = [](const Finding& each) {
          return each.a ? each.a->cycle : each.b->cycle;
        };
        if (found && (!first || time(*found) < time(*first))) first = std::move(found);
      }
      if (first) return first;
    }
  }

 private:
  using Events = Both<std::deque<ReportedEvent>>;

  void add(Side side, const std::shared_ptr<const Frame>& frame) {
    const auto push = [&](EventStream stream, std::uint32_t offset,
                          std::array<std::uint32_t, 9> values = {}) {
      if (holds(traces_.a->header(), stream.report) && holds(traces_.b->header(), stream.report)) {
        waiting_[stream][side].push_back({frame, offset, values});
      }
    };
    const auto push_bits = [&](Report report, Address address, std::uint32_t bits,
                               std::uint32_t offset) {
      for (; bits != 0; bits &= bits - 1)
        push({report, address, static_cast<unsigned>(std::countr_zero(bits))}, offset);
    };
    for (const LatchSet& set : frame->latch_sets) {
      const Latch* latch = machine_.latch_at(set.address);
      if (latch != nullptr)
        push_bits(Report::Collisions, latch->address, set.bits & latch->bits, set.offset);
    }
    for (const InterruptRequest& request : frame->interrupt_requests) {
      push_bits(Report::Requests, 0, request.sources & ~requests_[side], request.offset);
      requests_[side] = request.sources;
    }
    for (const CopperWrite& write : frame->copper_writes) {
      push({Report::Copper}, write.offset, {write.address, write.value});
    }
    for (const Blit& blit : frame->blits) {
      push({Report::Blits}, blit.offset, settings_in_use(blit));
    }
  }

  std::optional<Finding> pair_off(const EventStream& stream, Events& events, Cycle slack,
                                  Cycle reached) const {
    while (!events.a.empty() && !events.b.empty() &&
           std::abs(events.a.front().cycle() - events.b.front().cycle()) <= slack) {
      if (events.a.front().values != events.b.front().values) {
        return finding(stream, events, {true, true}, "differently");
      }
      events.a.pop_front();
      events.b.pop_front();
    }
    const auto is_alone = [&](Side side) {
      const auto& theirs = events[other(side)];
      return !events[side].empty() && events[side].front().cycle() + slack <
                                          (theirs.empty() ? reached : theirs.front().cycle());
    };
    const Both<bool> alone{is_alone(Side::A), is_alone(Side::B)};
    if (!alone.a && !alone.b) return std::nullopt;
    return finding(stream, events, alone, "in only one run");
  }

  [[nodiscard]] Finding finding(const EventStream& stream, const Events& events, Both<bool> shown,
                                std::string_view how) const {
    const auto sources = machine_.interrupt_sources;
    const std::string what =
        stream.report == Report::Collisions
            ? fmt::format("a collision sets bit {} of {}", stream.bit,
                          machine_.chip_register_name(stream.address))
        : stream.report == Report::Requests
            ? fmt::format("{} requests an interrupt",
                          stream.bit < sources.size() ? sources[stream.bit] : "a chip")
        : stream.report == Report::Copper ? "the Copper writes"
                                          : "a blit ends";
    Finding found{
        .kind = stream.report >= Report::Copper ? Finding::Kind::Write : Finding::Kind::Flow,
        .detail = fmt::format("{} {}", what, how)};
    for (const Side side : both_sides) {
      if (!shown[side]) continue;
      const ReportedEvent& event = events[side].front();
      found.at(side) = exact::point_during(traces_[side]->header(), *event.frame, event.offset);
    }
    return found;
  }

  Both<const Trace*> traces_;
  const Machine& machine_;
  std::map<EventStream, Events> waiting_;
  Both<std::uint32_t> requests_{};
};

// Events and pictures are paired by their time.
bool begin_together(Both<const Trace*> traces) {
  const Header& a = traces.a->header();
  const Header& b = traces.b->header();
  return a.entry == b.entry && a.coverage.cycles && b.coverage.cycles &&
         a.machine->lines == b.machine->lines;
}

}  // namespace

std::optional<Finding> compare_reported_events(Both<const Trace*> traces, bool passed_over,
                                               DiffResult& result) {
  std::string shared;
  for (std::size_t i = 0; i < report_names.size(); ++i) {
    const auto report = static_cast<Report>(i);
    if (!holds(traces.a->header(), report) || !holds(traces.b->header(), report)) continue;
    shared.append(shared.empty() ? "" : ", ").append(report_names[i]);
  }
  if (shared.empty() || (traces.a->header().coverage.chips && traces.b->header().coverage.chips)) {
    return std::nullopt;
  }
  const bool can_pair = !passed_over && begin_together(traces);
  result.notes.push_back(fmt::format(
      "the events that the emulator reports ({}) were {}", shared,
      can_pair      ? "compared"
      : passed_over ? "not compared, as they follow from what was adopted or passed over"
                    : "not compared: that needs a clock, and the same first instruction"));
  return can_pair ? EventComparer(traces).run() : std::nullopt;
}

void compare_reported_pictures(Both<const Trace*> traces, std::uint64_t from, Judgement& outputs) {
  Both<std::vector<std::uint64_t>> digests;
  for (const Side side : both_sides) {
    const Trace& trace = *traces[side];
    if (!trace.header().model.empty() || !trace.has_outputs() || !begin_together(traces)) return;
    for (const FrameOutputs& frame : all_outputs(trace)) digests[side].push_back(frame.picture);
  }
  outputs.compared.insert(outputs.compared.begin(), Output::Picture);
  outputs.notes = {"an emulator's trace holds no sound, pace or end, so those were not compared"};
  for (std::uint64_t frame = from; frame < std::min(digests.a.size(), digests.b.size()); ++frame) {
    if (digests.a[frame] == digests.b[frame] || digests.a[frame] == 0 || digests.b[frame] == 0)
      continue;
    return outputs.note_difference(
        {.kind = Output::Picture, .frame = {frame, frame}, .detail = "the pictures differ"});
  }
}

}  // namespace latchtrace
