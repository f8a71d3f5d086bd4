#include "importer/records.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "importer/listing/listing.hpp"
#include "importer/record_parser.hpp"

namespace latchtrace::logs {

namespace {

constexpr std::size_t sampled_lines = 4096;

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

}  // namespace

const NamedValue* find_value(NamedValues values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  return found == values.end() ? nullptr : &*found;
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
    if (name.size() == known.size() && equal_ignoring_case(name, known)) return kind;
  }
  return std::nullopt;
}

std::optional<StepKind> step_kind_named(std::string_view name) {
  if (name.empty()) return StepKind::Instruction;
  using enum StepKind;
  static constexpr std::pair<std::string_view, StepKind> kinds[] = {
      {"instruction", Instruction}, {"exec", Instruction}, {"interrupt", Interrupt},
      {"irq", Interrupt},           {"nmi", Interrupt},    {"gap", Gap}};
  for (const auto& [known, kind] : kinds) {
    if (name.size() == known.size() && equal_ignoring_case(name, known)) return kind;
  }
  return std::nullopt;
}

RecordParser::RecordParser(const LogStart& start, const Machine& machine,
                           MakeSplitter make_splitter)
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

std::unique_ptr<LineParser> open_records(const LogStart& start, MakeSplitter make_splitter) {
  RecordSurvey survey;
  sample_records(start, make_splitter, survey);
  const Machine& machine = survey.machine(start);
  if (survey.has_frames) return open_export(start, machine, make_splitter);
  return std::make_unique<StateRecordParser>(start, machine, make_splitter);
}

}  // namespace latchtrace::logs
