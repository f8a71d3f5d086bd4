// Our own export, which holds whole frames and needs no guessing.

#include <bit>

#include "importer/record_parser.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

std::int64_t number_named(NamedValues values, std::string_view name) {
  const NamedValue* value = find_value(values, name);
  if (value == nullptr || !value->number) reject("the number '{}' is missing", name);
  return std::clamp(*value->number, -max_cycle, max_cycle);
}

// The fields of a table's row, in the order of its words. "cycle" gives the offset.
template <class TableRow>
void append_row(std::vector<TableRow>& table, std::string_view names, NamedValues values,
                const FrameBuilder& frames) {
  std::array<std::uint32_t, sizeof(TableRow) / sizeof(std::uint32_t)> words{};
  words[0] = frames.offset_of(number_named(values, "cycle"));
  Scanner scanner(names);
  for (std::uint32_t& word : std::span(words).subspan(1)) {
    word = number_named(values, scanner.skip_blanks().word());
  }
  if (table.size() == Frame::max_table_rows) reject("one frame holds too many events");
  table.push_back(std::bit_cast<TableRow>(words));
}

class ExportParser : public RecordParser {
 public:
  using RecordParser::RecordParser;

  void finish(Header header) override {
    if (!entry_) reject("there is no instruction");
    if (!ended_) reject("it is cut short: the 'end' record is missing");
    header.machine = &run_.machine();
    header.entry = *entry_;
    header.coverage = coverage_;
    if (!producer_.empty()) header.producer = producer_;
    run_.frames().finish(header, {.reason = StopReason::EndOfLog}, 0, state_);
  }

 private:
  void record(std::string_view type, NamedValues values) override {
    FrameBuilder& frames = run_.frames();
    if (const std::optional<StepKind> step = step_kind_named(type)) {
      const Row row = fields_.read(values);
      const Address pc = row.seen.pc & run_.machine().cpu.address_mask;
      take_state(row);
      frames.add_step(*step, cycle_of(row), pc, row.packed_code, state_, row.stall);
      entry_ = entry_.value_or(pc);
    } else if (const std::optional<AccessKind> access = access_kind_named(type)) {
      const Row row = fields_.read(values);
      if (row.size > run_.machine().cpu.bus_size)
        reject("this CPU's bus has no access of {} bytes", row.size);
      frames.add_access(*access, row.size == 2 ? Width::Word : Width::Byte,
                        row.chip ? Space::Chip : Space::Memory, row.address.value_or(0),
                        row.value.value_or(0), cycle_of(row));
    } else if (type == "frame" || type == "end") {
      take_state(fields_.read(values));
      ended_ = type == "end";
      if (!ended_) begin_frame(values);
    } else if (type == "header") {
      if (const NamedValue* producer = find_value(values, "producer")) producer_ = producer->text;
    } else if (type == "coverage") {
      read_coverage(values);
    } else {
      read_table_row(type, values);
    }
  }

  void take_state(const Row& row) {
    const CpuLayout& cpu = run_.machine().cpu;
    state_ = row.seen.registers;
    for (std::size_t i = 0; i < cpu.register_names.size(); ++i) {
      if (std::bit_width(state_[i]) > 8U * cpu.register_size)
        reject("{} cannot hold ${:x}", cpu.register_names[i], state_[i]);
    }
  }

  static Cycle cycle_of(const Row& row) {
    return std::clamp(row.seen.cycle.value_or(0), -max_cycle, max_cycle);
  }

  void begin_frame(NamedValues values) {
    run_.frames().begin_frame({.origin = number_named(values, "origin"),
                               .length = static_cast<std::uint32_t>(number_named(values, "length")),
                               .first_line_long = number_named(values, "firstLineLong") != 0},
                              number_named(values, "end"), state_);
  }

  void read_coverage(NamedValues values) {
    const auto flag = [&](std::string_view name) { return number_named(values, name) != 0; };
    coverage_ = {.cycles = flag("cycles"),
                 .beam = flag("beam"),
                 .code = flag("code"),
                 .text_only_code = flag("textOnlyCode"),
                 .interrupts = flag("interrupts"),
                 .accesses = flag("accesses"),
                 .chips = flag("chips"),
                 .registers = static_cast<std::uint32_t>(number_named(values, "registers")),
                 .status_bits = static_cast<std::uint32_t>(number_named(values, "statusBits"))};
  }

  void read_table_row(std::string_view type, NamedValues values) {
    Frame& frame = run_.frames().frame();
    const auto append_if = [&](std::string_view wanted, auto& table, std::string_view names) {
      if (type == wanted) append_row(table, names, values, run_.frames());
    };
    append_if("copperWrite", frame.copper_writes, "address value source");
    append_if("latchSet", frame.latch_sets, "address bits objects line x");
    append_if("interruptRequest", frame.interrupt_requests, "sources");
    append_if("blit", frame.blits,
              "duration control masks size a b c d modulosAb modulosCd dataAb dataC zero digest");
    append_if("displayed", frame.displayed, "layer number address width rows stride");
    if (!frame.displayed.empty() && frame.displayed.back().layer > Layer::SpritePointer)
      reject("there is no layer {}", static_cast<std::uint32_t>(frame.displayed.back().layer));
    append_if("transfer", frame.transfers, "address size digest");
  }

  Coverage coverage_;
  RegisterRow state_;  // as last shown
  std::string producer_;
  std::optional<Address> entry_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<LineParser> open_export(const LogStart& start, const Machine& machine,
                                        MakeSplitter make_splitter) {
  return std::make_unique<ExportParser>(start, machine, make_splitter);
}

}  // namespace latchtrace::logs
