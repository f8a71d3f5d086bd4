#pragma once

// What the parsers of another emulator's table and of our own export share.

#include "importer/records.hpp"

namespace latchtrace::logs {

// Null if there is none.
const NamedValue* find_value(NamedValues values, std::string_view name);
// By a record's type.
std::optional<AccessKind> access_kind_named(std::string_view name);
std::optional<StepKind> step_kind_named(std::string_view name);

class RecordParser : public LogParser, protected RecordSink {
 public:
  RecordParser(const LogStart& start, const Machine& machine, MakeSplitter make_splitter);

  void parse(std::string_view line) final { splitter_->split(line, *this); }

 protected:
  FieldReader fields_;

 private:
  std::unique_ptr<RecordSplitter> splitter_;
};

std::unique_ptr<LineParser> open_export(const LogStart& start, const Machine& machine,
                                        MakeSplitter make_splitter);

}  // namespace latchtrace::logs
