#include "importer/records.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "importer/listing/listing.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

constexpr std::size_t sampled_lines = 4096;

const NamedValue* find_value(NamedValues values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  return found == values.end() ? nullptr : &*found;
}

std::int64_t number_named(NamedValues values, std::string_view name) {
  constexpr std::int64_t limit = std::int64_t{1} << 60;
  const NamedValue* value = find_value(values, name);
  if (value == nullptr || !value->number) reject("the number '{}' is missing", name);
  return std::clamp(*value->number, -limit, limit);
}

std::optional<AccessKind> access_kind_named(std::string_view name) {
  using enum AccessKind;
  static constexpr std::pair<std::string_view, AccessKind> kinds[] = {{"fetch", Fetch},
                                                                      {"read", Read},
                                                                      {"write", Write},
                                                                      {"dummyRead", DummyRead},
                                                                      {"dummyWrite", DummyWrite},
                                                                      {"r", Read},
                                                                      {"w", Write},
                                                                      {"load", Read},
                                                                      {"store", Write}};
  for (const auto& [known, kind] : kinds) {
    if (name == known) return kind;
  }
  for (const auto& [known, kind] : kinds) {
    if (equal_ignoring_case(name, known)) return kind;
  }
  return std::nullopt;
}

std::optional<StepKind> step_kind_named(std::string_view name) {
  if (name.empty() || name == "instruction") return StepKind::Instruction;
  using enum StepKind;
  static constexpr std::pair<std::string_view, StepKind> kinds[] = {
      {"instruction", Instruction}, {"exec", Instruction}, {"interrupt", Interrupt},
      {"irq", Interrupt},           {"nmi", Interrupt},    {"gap", Gap}};
  for (const auto& [known, kind] : kinds) {
    if (name.size() == known.size() && equal_ignoring_case(name, known)) return kind;
  }
  return std::nullopt;
}

// Gives the sink the records at the log's start. Faults there are reported later, with their lines.
void sample_records(const LogStart& start, MakeSplitter make_splitter, RecordSink& sink) {
  const std::unique_ptr<RecordSplitter> splitter = make_splitter(start.layout);
  for (const std::string_view line : start.head.first(std::min(start.head.size(), sampled_lines))) {
    try {
      splitter->split(line, sink);
    } catch (const BadEntry&) {
      return;
    }
  }
}

struct RecordSurvey : RecordSink {
  const Machine* named = nullptr;
  std::optional<Family> family;
  bool has_frames = false;
  bool has_records = false;

  void record(std::string_view type, NamedValues values) override {
    has_records = true;
    has_frames |= type == "frame" && find_value(values, "origin") != nullptr;
    for (const NamedValue& value : family ? NamedValues() : values) {
      if (!family && step_kind_named(type)) family = family_by_register(value.name);
      if (value.name != "machine" || named != nullptr) continue;
      const auto found = std::ranges::find(machines(), value.text, &Machine::name);
      if (found != machines().end()) named = &*found;
    }
  }

  [[nodiscard]] const Machine& machine(const LogStart& start) const {
    if (named != nullptr) return start.machine(*named);
    if (family) return start.machine(*family);
    if (start.options.machine != nullptr) return *start.options.machine;
    if (start.options.likely_machine != nullptr) return *start.options.likely_machine;
    if (!has_records) return start.machine(Family::C64);  // any will do to find what is wrong
    reject("no register says which machine it comes from; give --machine");
  }
};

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

class RecordParser : public LogParser, protected RecordSink {
 public:
  RecordParser(const LogStart& start, const Machine& machine, MakeSplitter make_splitter)
      : LogParser(start.trace, machine),
        fields_(machine.cpu, 10),
        splitter_(make_splitter(start.layout)) {
    struct Learner : RecordSink {
      FieldReader* fields = nullptr;
      void record(std::string_view /*type*/, NamedValues values) override {
        fields->learn_from(values);
      }
    } learner;
    learner.fields = &fields_;
    sample_records(start, make_splitter, learner);
  }

  void parse(std::string_view line) final { splitter_->split(line, *this); }

 protected:
  FieldReader fields_;

 private:
  std::unique_ptr<RecordSplitter> splitter_;
};

// Another emulator's table: the state at each instruction, and perhaps its accesses.
class StateRecordParser : public RecordParser {
 public:
  StateRecordParser(const LogStart& start, const Machine& machine, MakeSplitter make_splitter)
      : RecordParser(start, machine, make_splitter),
        listing_(run_, start.layout, {.is_table = true}) {}

  void finish(Header header) override { listing_.finish(std::move(header), cut_line()); }

 private:
  void record(std::string_view type, NamedValues values) override {
    const std::optional<StepKind> step = step_kind_named(type);
    const std::optional<AccessKind> access = step ? std::nullopt : access_kind_named(type);
    if (!step && !access) return;
    const Row row = fields_.read(values);
    if (access) return add_access(*access, row, row.seen.cycle);
    if (step == StepKind::Gap) return add(Listing::Gap{row.value.value_or(0)});
    if (row.has_pc && step == StepKind::Interrupt)
      return add(Listing::Step{row.seen, Listing::Step::Kind::Interrupt});
    if (row.has_pc) add(Listing::Step{row.seen});
    if (!row.direction.empty()) {
      const std::optional<AccessKind> kind = access_kind_named(row.direction);
      if (!kind) reject("an access is 'read' or 'write', not '{}'", printable(row.direction));
      add_access(*kind, row, std::nullopt);
    } else if (!row.has_pc && find_value(values, "machine") == nullptr) {
      reject("the pc is missing");
    }
  }

  void add_access(AccessKind kind, const Row& row, std::optional<Cycle> cycle) {
    if (!row.address || !row.value) reject("an access needs an address and a value");
    const unsigned size = row.size != 0 ? row.size : run_.machine().chip_register_size;
    add(ReportedAccess{kind, *row.address, *row.value, size, cycle});
  }

  void add(const Listing::Entry& entry) { listing_.add(entry, line_number()); }

  Listing listing_;
};

// Our own export, which holds whole frames and needs no guessing.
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
    run_.frames().finish(header, {.reason = StopReason::EndOfLog}, 0);
  }

 private:
  void record(std::string_view type, NamedValues values) override {
    FrameBuilder& frames = run_.frames();
    if (const std::optional<StepKind> step = step_kind_named(type)) {
      const Row row = fields_.read(values);
      const Address pc = row.seen.pc & run_.machine().cpu.address_mask;
      frames.set_registers(row.seen.registers);
      frames.add_step(*step, cycle_of(row), pc, row.packed_code, row.stall);
      entry_ = entry_.value_or(pc);
    } else if (const std::optional<AccessKind> access = access_kind_named(type)) {
      const Row row = fields_.read(values);
      frames.add_access(*access, row.size == 2 ? Width::Word : Width::Byte,
                        row.chip ? Space::Chip : Space::Memory, row.address.value_or(0),
                        row.value.value_or(0), cycle_of(row));
    } else if (type == "frame" || type == "end") {
      frames.set_registers(fields_.read(values).seen.registers);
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

  static Cycle cycle_of(const Row& row) {
    constexpr Cycle limit = Cycle{1} << 60;
    return std::clamp(row.seen.cycle.value_or(0), -limit, limit);
  }

  void begin_frame(NamedValues values) {
    run_.frames().begin_frame({.origin = number_named(values, "origin"),
                               .length = static_cast<std::uint32_t>(number_named(values, "length")),
                               .first_line_long = number_named(values, "firstLineLong") != 0},
                              number_named(values, "end"));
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
    append_if("transfer", frame.transfers, "address size digest");
  }

  Coverage coverage_;
  std::string producer_;
  std::optional<Address> entry_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<LineParser> open_records(const LogStart& start, MakeSplitter make_splitter) {
  RecordSurvey survey;
  sample_records(start, make_splitter, survey);
  const Machine& machine = survey.machine(start);
  if (survey.has_frames) return std::make_unique<ExportParser>(start, machine, make_splitter);
  return std::make_unique<StateRecordParser>(start, machine, make_splitter);
}

}  // namespace latchtrace::logs
