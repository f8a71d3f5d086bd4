// The text and JSON Lines exports hold the same records, and `import` reads both.

#include <algorithm>

#include "base/text.hpp"
#include "recorder/input_script.hpp"
#include "replayer/export/export.hpp"
#include "replayer/export/record_writer.hpp"
#include "replayer/names.hpp"

namespace latchtrace {

namespace {

class EventRecords : public EventVisitor {
 public:
  EventRecords(const Walk& walk, RecordSyntax syntax, TextOutput& out)
      : header_(walk.trace.header()),
        machine_(*header_.machine),
        marks_frames_(syntax != RecordSyntax::JsonArray),
        records_(syntax, out) {}

  void write_header() {
    records_.begin("header").text("machine", machine_.name);
    records_.text("producer", printable(header_.producer));
    if (header_.coverage != Coverage{}) write_coverage(header_.coverage);
  }

  void write_end() {
    records_.begin("end");
    write_registers(last_registers_);
  }

  void finish() { records_.finish(); }

  void begin_frame(const FramePart& part) override {
    if (!marks_frames_) return;
    const Frame& frame = part.frame;
    records_.begin("frame").number("frame", frame.number).number("origin", frame.timing.origin);
    records_.number("length", frame.timing.length)
        .flag("firstLineLong", frame.timing.first_line_long);
    records_.number("end", frame.cycle_of(std::min(part.end_offset, frame.end_offset)));
    write_registers(frame.before(part.first_step));
  }

  void end_frame(const FramePart& part) override {
    const Registers last = part.frame.before(part.end_step);
    last_registers_.assign(last.begin(), last.end());
  }

  void step(const ListedStep& listed) override {
    const Step& step = listed.step();
    constexpr std::string_view types[] = {"instruction", "interrupt", "gap"};
    begin_at(types[static_cast<std::size_t>(step.kind) % std::size(types)], listed.frame,
             step.offset);
    write_beam(listed.frame, step.offset);
    records_.number("instruction", listed.instruction);
    address("pc", step.pc).bits("code", step.code, 8).number("stall", step.stall);
    write_registers(listed.frame.before(listed.index));
    records_.text("text", listed.known.text);
    if (!listed.known.symbol.empty()) records_.text("symbol", listed.known.symbol);
    write_accesses(listed);
  }

  void chip_event(const Frame& frame, const ChipEvent& event) override {
    constexpr std::string_view types[] = {"copperWrite", "latchSet",  "interruptRequest",
                                          "blit",        "displayed", "transfer",
                                          "input",       "latch",     "dma"};
    static_assert(std::size(types) == std::variant_size_v<decltype(event.what)>);
    begin_at(types[event.what.index()], frame, event.offset);
    if (const auto* latch = std::get_if<LatchEvent>(&event.what)) {
      write_beam(frame, event.offset);
      if (latch->step) address("pc", frame.steps[*latch->step].pc);
    }
    std::visit([this](const auto& what) { write_fields(what); }, event.what);
  }

 private:
  RecordWriter& address(std::string_view name, Address value) {
    return records_.bits(name, value,
                         std::max(address_digits(machine_), (std::bit_width(value) + 3U) / 4));
  }

  void begin_at(std::string_view type, const Frame& frame, std::uint32_t offset) {
    records_.begin(type).number("cycle", frame.cycle_of(offset));
    if (!marks_frames_) records_.number("frame", frame.number);
  }

  void write_beam(const Frame& frame, std::uint32_t offset) {
    if (!header_.coverage.beam) return;
    const Beam beam = machine_.beam(frame.timing, offset);
    records_.number("line", beam.line).number("column", beam.column);
  }

  void write_registers(Registers registers) {
    for (std::size_t i = 0; i < registers.size(); ++i) {
      if (((header_.coverage.registers >> i) & 1U) == 0) continue;
      records_.bits(machine_.cpu.register_names[i], registers[i], register_digits(machine_, i));
    }
  }

  void write_coverage(const Coverage& coverage) {
    if (records_.is_json()) {
      records_.nested("coverage");
      records_.punctuate("{");
    } else {
      records_.begin("coverage");
    }
    records_.flag("cycles", coverage.cycles)
        .flag("beam", coverage.beam)
        .flag("code", coverage.code);
    records_.flag("textOnlyCode", coverage.text_only_code).flag("interrupts", coverage.interrupts);
    records_.flag("accesses", coverage.accesses).flag("chips", coverage.chips);
    records_.bits("registers", coverage.registers, 8).bits("statusBits", coverage.status_bits, 8);
    if (records_.is_json()) records_.punctuate("}");
  }

  // JSON nests them in their step; text gives each a line.
  void write_accesses(const ListedStep& listed) {
    constexpr std::string_view kinds[] = {"fetch", "read", "dummyRead", "write", "dummyWrite"};
    const bool nests = records_.is_json();
    if (nests) records_.nested("accesses") << '[';
    for (const Access& access : listed.accesses) {
      const std::string_view kind =
          kinds[static_cast<std::size_t>(access.kind()) % std::size(kinds)];
      if (nests) records_.punctuate(&access == listed.accesses.data() ? "{" : ",{");
      nests ? records_.text("kind", kind) : records_.begin(kind);
      records_.number("cycle", listed.frame.cycle_of(listed.step().offset + access.offset()));
      address("address", access.address()).bits("value", access.value(), access.is_word() ? 4 : 2);
      records_.number("size", access.is_word() ? 2 : 1).flag("chip", access.is_chip());
      if (nests) records_.punctuate("}");
    }
    if (nests) records_.punctuate("]");
  }

  void write_fields(const CopperWrite& write) {
    address("address", write.address).bits("value", write.value, 4);
    address("source", write.source);
  }

  void write_fields(const LatchSet& set) {
    address("address", set.address).bits("bits", set.bits, 4).bits("objects", set.objects, 4);
    records_.number("line", set.line).number("x", set.x);
  }

  void write_fields(const InterruptRequest& request) {
    records_.bits("sources", request.sources, 4);
  }

  void write_fields(const Blit& blit) {
    records_.number("duration", blit.duration).bits("control", blit.control, 8);
    records_.bits("masks", blit.masks, 8).bits("size", blit.size, 4);
    address("a", blit.a);
    address("b", blit.b);
    address("c", blit.c);
    address("d", blit.d);
    records_.bits("modulosAb", blit.modulos_ab, 8).bits("modulosCd", blit.modulos_cd, 8);
    records_.bits("dataAb", blit.data_ab, 8).bits("dataC", blit.data_c, 4);
    records_.number("zero", blit.zero).bits("digest", blit.digest, 4);
  }

  void write_fields(const Displayed& shown) {
    records_.number("layer", static_cast<int>(shown.layer)).number("number", shown.number);
    address("address", shown.address).number("width", shown.width).number("rows", shown.rows);
    records_.number("stride", shown.stride);
  }

  void write_fields(const Transfer& transfer) {
    address("address", transfer.address).number("size", transfer.size);
    records_.bits("digest", transfer.digest, 8);
  }

  void write_fields(const InputEvent& input) {
    records_.text("text", describe(input, machine_.family));
  }

  void write_fields(const LatchEvent& event) {
    records_.text("register", event.latch->name).text("event", name_of(event.kind));
    records_.bits("bits", event.bits, 4);
    if (!event.collision) return;
    records_.bits("objects", event.collision->objects, 4).number("x", event.collision->x);
    records_.text("text", object_names(machine_, event.collision->objects));
  }

  void write_fields(const DmaAccess& access) {
    records_.text("channel", access.channel).text("kind", access.is_write ? "write" : "read");
    address("address", access.address).bits("value", access.value, 4);
  }

  const Header& header_;
  const Machine& machine_;
  bool marks_frames_;
  RecordWriter records_;
  std::vector<std::uint32_t> last_registers_;
};

void write_all_records(Walk& walk, RecordSyntax syntax, TextOutput& out) {
  walk.selection = {.everything = true};
  EventRecords records(walk, syntax, out);
  records.write_header();
  visit_events(walk, records);
  records.write_end();
  records.finish();
}

}  // namespace

void write_text(Walk walk, TextOutput& out) {
  out << "# latchtrace text 1\n";
  write_all_records(walk, RecordSyntax::Text, out);
}

void write_json_lines(Walk walk, TextOutput& out) {
  write_all_records(walk, RecordSyntax::JsonLines, out);
}

void write_json_listing(const Walk& walk, TextOutput& out) {
  out << "{\"events\": [\n";
  EventRecords records(walk, RecordSyntax::JsonArray, out);
  visit_events(walk, records);
  records.finish();
  out << "]}\n";
}

}  // namespace latchtrace
