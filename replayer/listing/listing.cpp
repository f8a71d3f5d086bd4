#include "replayer/listing/listing.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "replayer/listing/event_text.hpp"
#include "replayer/names.hpp"

namespace latchtrace {

namespace {

class Listing : public EventVisitor {
 public:
  Listing(const Walk& walk, Colouring colouring, TextOutput& out)
      : header_(walk.trace.header()),
        machine_(*header_.machine),
        out_(out),
        coloured_(colouring == Colouring::Coloured),
        lists_all_steps_(!walk.selection.filters()),
        symbol_width_(header_.symbols.symbols().empty() ? 0 : 20) {
    out_ << fmt::format("{:>{}}{:>{}}{:>{}}{:>{}}{:>{}}  event\n", "instruction", number_width,
                        "cycle", number_width, "frame", frame_width, "line", line_width, "col",
                        column_width);
  }

  void begin_frame(const FramePart& part) override {
    if (!lists_all_steps_) return;
    paint(faint).spaces(2 * number_width).decimal(part.frame.number, frame_width);
    out_.spaces(line_width + column_width + 2) << "registers ";
    out_ << register_list(header_, part.frame.before(part.first_step));
    paint(plain) << '\n';
  }

  // A rare event must not wait for a block to fill.
  void end_frame(const FramePart& /*part*/) override { out_.flush(); }

  void step(const ListedStep& listed) override {
    const Step& step = listed.step();
    paint(faint).decimal(listed.instruction, number_width);
    write_time(listed.frame, step.offset);
    paint(plain).hex(step.pc, address_digits(machine_)) << "  ";
    if (symbol_width_ != 0) paint(cyan).padded(listed.known.symbol, symbol_width_) << ' ';
    paint(step.kind == StepKind::Interrupt ? yellow : plain) << listed.known.text;
    write_changes(listed);
    paint(plain) << '\n';
    for (const Access access : listed.accesses) write_access(listed.frame, step, access);
  }

  void chip_event(const Frame& frame, const ChipEvent& event) override {
    paint(faint).spaces(number_width);
    write_time(frame, event.offset);
    paint(magenta) << describe(header_, frame, event);
    paint(plain) << '\n';
  }

 private:
  static constexpr std::size_t number_width = 11;
  static constexpr std::size_t frame_width = 6;
  static constexpr std::size_t line_width = 5;
  static constexpr std::size_t column_width = 4;
  static constexpr std::size_t text_width = 26;
  static constexpr std::string_view plain = "\x1b[0m", faint = "\x1b[0;2m", yellow = "\x1b[0;33m",
                                    magenta = "\x1b[0;35m", cyan = "\x1b[0;36m";

  TextOutput& paint(std::string_view style) { return coloured_ ? out_ << style : out_; }

  void write_time(const Frame& frame, std::uint32_t offset) {
    if (header_.coverage.cycles) {
      out_.decimal(frame.cycle_of(offset), number_width);
    } else {
      out_.spaces(number_width);
    }
    if (header_.coverage.beam) {
      const Beam beam = machine_.beam(frame.timing, offset);
      out_.decimal(beam_frame_at(frame, offset), frame_width).decimal(beam.line, line_width);
      out_.decimal(beam.column, column_width) << "  ";
    } else {
      out_.spaces(frame_width + line_width + column_width + 2);
    }
  }

  void write_changes(const ListedStep& listed) {
    const Registers before = listed.frame.before(listed.index);
    const Registers after = listed.frame.after(listed.index);
    std::size_t gap = text_width - std::min(listed.known.text.size(), text_width - 1);
    paint(faint);
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (after[i] == before[i]) continue;
      out_.spaces(std::exchange(gap, 1)) << machine_.cpu.register_names[i] << '=';
      out_.hex(after[i], register_digits(machine_, i));
    }
    const std::uint32_t stall = listed.step().stall;
    if (stall != 0) (out_.spaces(gap) << "stall=").decimal(stall);
  }

  void write_access(const Frame& frame, const Step& step, Access access) {
    paint(faint).spaces(number_width);
    write_time(frame, step.offset + access.offset());
    paint(access.is_chip() ? magenta : faint).spaces(address_digits(machine_) + 4);
    (out_.padded(name_of(access.kind()), 5) << " $")
        .hex(access.address(), address_digits(machine_));
    (out_ << " = $").hex(access.value(), access.is_word() ? 4 : 2) << label_of(access);
    paint(plain) << '\n';
  }

  const std::string& label_of(Access access) {
    constexpr std::size_t capacity = 1U << 18U;
    if (labels_.size() > capacity) labels_.clear();
    const auto [label, is_new] =
        labels_.try_emplace(2 * access.address() + (access.is_chip() ? 1 : 0));
    if (is_new) {
      const std::string name = target_name(header_, access);
      if (!name.empty()) label->second = "  " + name;
    }
    return label->second;
  }

  const Header& header_;
  const Machine& machine_;
  TextOutput& out_;
  bool coloured_;
  bool lists_all_steps_;
  std::size_t symbol_width_;
  std::unordered_map<std::uint32_t, std::string> labels_;
};

}  // namespace

void write_listing(const Walk& walk, Colouring colouring, TextOutput& out) {
  Listing listing(walk, colouring, out);
  visit_events(walk, listing);
}

}  // namespace latchtrace
