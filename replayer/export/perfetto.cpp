// Perfetto's JSON input, the Trace Event Format. Times are microseconds of machine time.

#include <fmt/core.h>

#include "analysis/call_stack.hpp"
#include "replayer/export/export.hpp"
#include "replayer/export/record_writer.hpp"
#include "replayer/listing/event_text.hpp"
#include "replayer/machine_time.hpp"
#include "replayer/names.hpp"
#include "replayer/stretch.hpp"

namespace latchtrace {

namespace {

enum class Track : std::uint8_t { Frames = 1, Cpu, Blitter, Latches, Input };

class PerfettoExport : public EventVisitor, CallTracker::Listener {
 public:
  PerfettoExport(const Header& header, TextOutput& out)
      : header_(header), out_(out), calls_(header, this), latches_(header) {
    out_ << R"({"displayTimeUnit":"ns","traceEvents":[)" << '\n';
    out_ << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":")" << header.machine->name;
    out_ << "\"}}";
    int track = 0;
    for (const std::string_view name : {"frames", "CPU", "Blitter", "latches", "input"}) {
      out_ << fmt::format(
          ",\n"
          R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name",)"
          R"("args":{{"name":"{}"}}}})",
          ++track, name);
    }
  }

  void begin_frame(const FramePart& part) override {
    const Frame& frame = part.frame;
    const Cycle start = std::max(end_, frame.cycle_of(part.first_offset));
    end_ = frame.cycle_of(std::min(part.end_offset, frame.end_offset));
    write_slice(Track::Frames, "frame", fmt::format("frame {}", frame.number), start, end_);
    out_ << '}';
    for (const LatchEvent& event : latches_.events_of(frame)) {
      if (!part.holds(event.offset)) continue;
      write_instant(Track::Latches, "latch",
                    fmt::format("{} {}", event.latch->name, name_of(event.kind)), frame,
                    {event.offset, event});
    }
  }

  void step(const ListedStep& listed) override { calls_.follow(listed.frame, listed.index); }

  void chip_event(const Frame& frame, const ChipEvent& event) override {
    if (const auto* blit = std::get_if<Blit>(&event.what)) {
      const Cycle end = frame.cycle_of(event.offset);
      write_slice(Track::Blitter, "blit", "blit", std::max<Cycle>(end - blit->duration, 0), end);
      end_with_description(frame, event);
    } else if (std::holds_alternative<InputEvent>(event.what)) {
      write_instant(Track::Input, "input", "input", frame, event);
    }
  }

  void finish() {
    for (const Call& call : calls_.calls()) {
      if (call.routine) left(call, end_);
    }
    out_ << "\n]}\n";
  }

 private:
  void entered(const Call& call) override {
    const std::string routine = place_name(header_, call.routine.value_or(0));
    if (call.is_interrupt) {
      const std::string sources = interrupt_names(*header_.machine, call.sources);
      begin_event('B', Track::Cpu, call.cycle, "interrupt",
                  fmt::format("{} ({})", routine, sources));
    } else {
      begin_event('B', Track::Cpu, call.cycle, "call", routine);
    }
    out_ << '}';
  }

  void left(const Call& /*call*/, Cycle at) override {
    begin_event('E', Track::Cpu, at);
    out_ << '}';
  }

  [[nodiscard]] std::int64_t nanoseconds(Cycle at) const {
    return machine_nanoseconds(*header_.machine, at);
  }

  void write_microseconds(std::int64_t nanoseconds) {
    out_ << fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
  }

  void begin_event(char phase, Track track, Cycle at, std::string_view category = {},
                   std::string_view name = {}) {
    out_ << ",\n{\"ph\":\"" << phase << R"(","pid":1,"tid":)";
    out_.decimal(static_cast<int>(track)) << ",\"ts\":";
    write_microseconds(nanoseconds(at));
    if (name.empty()) return;
    RecordWriter::write_quoted(out_ << R"(,"cat":")" << category << R"(","name":)", name);
  }

  void write_slice(Track track, std::string_view category, std::string_view name, Cycle start,
                   Cycle end) {
    begin_event('X', track, start, category, name);
    out_ << ",\"dur\":";
    write_microseconds(std::max<std::int64_t>(nanoseconds(end) - nanoseconds(start), 0));
  }

  void write_instant(Track track, std::string_view category, std::string_view name,
                     const Frame& frame, const ChipEvent& event) {
    begin_event('i', track, frame.cycle_of(event.offset), category, name);
    out_ << R"(,"s":"t")";
    end_with_description(frame, event);
  }

  void end_with_description(const Frame& frame, const ChipEvent& event) {
    const Beam beam = header_.machine->beam(frame.timing, event.offset);
    out_ << fmt::format(R"(,"args":{{"cycle":{},"line":{},"column":{},"what":)",
                        frame.cycle_of(event.offset), beam.line, beam.column);
    RecordWriter::write_quoted(out_, describe(header_, frame, event));
    out_ << "}}";
  }

  const Header& header_;
  TextOutput& out_;
  CallTracker calls_;
  LatchHistory latches_;
  Cycle end_ = 0;  // of the frames so far
};

}  // namespace

void write_perfetto(Walk walk, TextOutput& out) {
  require_times(walk.trace, "a Perfetto file");
  walk.selection = {};
  PerfettoExport perfetto(walk.trace.header(), out);
  visit_events(walk, perfetto);
  perfetto.finish();
}

}  // namespace latchtrace
