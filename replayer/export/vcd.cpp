// The Value Change Dump of IEEE 1364, section 18.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "replayer/export/export.hpp"
#include "replayer/machine_time.hpp"

namespace latchtrace {

namespace {

// Takes changes in any order, and writes them in order of time, leaving out those to the same
// value.
class Waveforms {
 public:
  using Signal = std::uint8_t;

  Waveforms(const Machine& machine, TextOutput& out) : machine_(machine), out_(out) {}

  void open_scope(std::string_view name) { out_ << "$scope module " << name << " $end\n"; }
  void close_scope() { out_ << "$upscope $end\n"; }

  Signal declare(std::string name, unsigned width) {
    std::ranges::replace(name, ' ', '_');
    std::ranges::replace(name, '-', '_');
    const auto signal = static_cast<Signal>(signals_.size());
    signals_.push_back({.width = width});
    out_ << fmt::format("$var wire {} {} {} $end\n", width, identifier(signal), name);
    return signal;
  }

  void change(Cycle at, Signal signal, std::uint32_t value) {
    pending_.push_back({at, value, signal});
  }

  void write_before(Cycle end) {
    std::ranges::stable_sort(pending_, {}, &Change::at);
    const auto last = std::ranges::lower_bound(pending_, end, {}, &Change::at);
    for (auto change = pending_.begin(); change != last; ++change) {
      const auto overrides = [&](const Change& later) { return later.signal == change->signal; };
      const auto next_instant =
          std::find_if(change, last, [&](const Change& later) { return later.at != change->at; });
      if (std::none_of(change + 1, next_instant, overrides)) write(*change);
    }
    pending_.erase(pending_.begin(), last);
  }

  void write_time(Cycle at) {
    if (at <= now_) return;
    now_ = at;
    (out_ << '#').decimal(machine_nanoseconds(machine_, at)) << '\n';
  }

 private:
  struct Change {
    Cycle at;
    std::uint32_t value;
    Signal signal;
  };
  struct Wire {
    unsigned width = 1;
    std::optional<std::uint32_t> value;
  };

  static char identifier(Signal signal) { return static_cast<char>('A' + signal); }

  void write(const Change& change) {
    Wire& wire = signals_[change.signal];
    if (std::exchange(wire.value, change.value) == change.value) return;
    write_time(std::max<Cycle>(change.at, 0));
    if (wire.width > 1) out_ << 'b';
    for (unsigned bit = std::bit_width(change.value | 1U); bit-- > 0;) {
      out_ << static_cast<char>('0' + ((change.value >> bit) & 1U));
    }
    out_ << (wire.width > 1 ? " " : "") << identifier(change.signal) << '\n';
  }

  const Machine& machine_;
  TextOutput& out_;
  std::vector<Wire> signals_;
  std::vector<Change> pending_;
  Cycle now_ = -1;
};

class VcdExport {
 public:
  VcdExport(const Header& header, TextOutput& out)
      : header_(header), machine_(*header.machine), waves_(machine_, out), history_(header) {
    out << "$version " << this_producer() << " $end\n$timescale 1 ns $end\n";
    waves_.open_scope(machine_.family_name);
    declare_signals();
    waves_.close_scope();
    out << "$enddefinitions $end\n";
  }

  void add(const FramePart& part) {
    const Frame& frame = part.frame;
    const Cycle start = std::max(end_, frame.cycle_of(part.first_offset));
    if (!first_) begin_at(start, frame.number);
    end_ = frame.cycle_of(std::min(part.end_offset, frame.end_offset));
    add_beam(frame, start);
    for (std::size_t i = part.first_step; i < part.end_step; ++i) add_step(frame, frame.steps[i]);
    add_chips(part);
    // A blit is known only at its end, so its start may still fall into this frame.
    waves_.write_before(start);
  }

  void finish() {
    waves_.write_before(end_ + 1);
    waves_.write_time(end_);
  }

 private:
  using Signal = Waveforms::Signal;

  void declare_signals() {
    const unsigned address_bits = std::bit_width(machine_.cpu.address_mask);
    waves_.open_scope("beam");
    frame_ = waves_.declare("frame", 32);
    line_ = waves_.declare("line", 9);
    waves_.close_scope();
    waves_.open_scope("bus");
    pc_ = waves_.declare("pc", 32);
    address_ = waves_.declare("address", address_bits);
    data_ = waves_.declare("data", 16);
    fetch_ = waves_.declare("fetch", 1);
    read_ = waves_.declare("read", 1);
    write_ = waves_.declare("write", 1);
    if (machine_.has_blitter) blitter_ = waves_.declare("blitter_busy", 1);
    waves_.close_scope();
    waves_.open_scope("interrupts");
    entering_ = waves_.declare("entering_handler", 1);
    for (const std::string_view source : machine_.interrupt_sources) {
      requests_.push_back(waves_.declare(std::string(source), 1));
    }
    waves_.close_scope();
    waves_.open_scope("latches");
    for (const Latch& latch : machine_.latches) {
      latches_.push_back(waves_.declare(std::string(latch.name), 8 * machine_.chip_register_size));
    }
    waves_.close_scope();
  }

  // Anywhere but at the entry, lines and latches are unknown until they first change.
  void begin_at(Cycle start, std::uint64_t frame) {
    first_ = start;
    if (blitter_) waves_.change(start, *blitter_, 0);
    if (frame != 0 || start != 0 || !header_.coverage.chips) return;
    for (const Signal request : requests_) waves_.change(start, request, 0);
  }

  void add_beam(const Frame& frame, Cycle start) {
    if (!header_.coverage.beam) return;
    std::optional<std::uint32_t> line;
    const Cycle frame_end = std::min(end_, frame.cycle_of(frame.timing.length));
    const Cycle first = std::max(first_.value_or(0), frame.timing.origin);
    waves_.change(std::min(start, first), frame_, frame.number);
    for (Cycle at = first; at < frame_end; ++at) {
      const Beam beam = machine_.beam(frame.timing, at - frame.timing.origin);
      if (std::exchange(line, beam.line) != beam.line) waves_.change(at, line_, beam.line);
    }
  }

  void add_step(const Frame& frame, const Step& step) {
    const Cycle start = frame.cycle_of(step.offset);
    waves_.change(start, pc_, step.pc);
    waves_.change(start, entering_, step.kind == StepKind::Interrupt ? 1 : 0);
    for (const Access access : frame.accesses_of(step)) {
      const Cycle at = start + access.offset();
      const Signal strobe = access.is_write()                    ? write_
                            : access.kind() == AccessKind::Fetch ? fetch_
                                                                 : read_;
      waves_.change(at, address_, access.address());
      waves_.change(at, data_, access.value());
      for (const Signal signal : {fetch_, read_, write_})
        waves_.change(at, signal, signal == strobe ? 1 : 0);
      waves_.change(at + machine_.cpu.bus_clocks, strobe, 0);
    }
  }

  // Those before the stretch give the values at its start.
  void add_chips(const FramePart& part) {
    const Frame& frame = part.frame;
    const auto change = [&](Cycle at, Signal signal, std::uint32_t value) {
      if (at <= end_) waves_.change(std::max(at, first_.value_or(0)), signal, value);
    };
    for (const InterruptRequest& request : frame.interrupt_requests) {
      for (std::size_t bit = 0; bit < requests_.size(); ++bit) {
        change(frame.cycle_of(request.offset), requests_[bit], (request.sources >> bit) & 1U);
      }
    }
    for (const LatchEvent& event : history_.events_of(frame)) {
      if (!event.value) continue;
      change(frame.cycle_of(event.offset), latches_[event.latch - machine_.latches.data()],
             *event.value);
    }
    for (const Blit& blit : frame.blits) {
      if (!blitter_) break;
      change(frame.cycle_of(blit.offset) - blit.duration, *blitter_, 1);
      change(frame.cycle_of(blit.offset), *blitter_, 0);
    }
  }

  const Header& header_;
  const Machine& machine_;
  Waveforms waves_;
  LatchHistory history_;
  std::optional<Cycle> first_;
  Cycle end_ = 0;
  Signal frame_{}, line_{}, pc_{}, address_{}, data_{}, fetch_{}, read_{}, write_{}, entering_{};
  std::optional<Signal> blitter_;
  std::vector<Signal> requests_;
  std::vector<Signal> latches_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other formats change their copy
void write_vcd(Walk walk, TextOutput& out) {
  require_times(walk.trace, "a VCD file");
  VcdExport vcd(walk.trace.header(), out);
  for_each_part(walk.trace, walk.stretch, walk.progress,
                [&](const FramePart& part) { vcd.add(part); });
  vcd.finish();
}

}  // namespace latchtrace
