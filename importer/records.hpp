#pragma once

// CSV, JSON Lines and our own text export differ only in syntax: each is a list of records, with a
// type and named values.

#include <memory>

#include "importer/fields.hpp"
#include "importer/log_parser.hpp"

namespace latchtrace::logs {

class RecordSink {
 public:
  virtual ~RecordSink() = default;
  // An empty type is an instruction.
  virtual void record(std::string_view type, NamedValues values) = 0;
};

class RecordSplitter {
 public:
  explicit RecordSplitter(const Layout& layout) : layout_(layout) {}
  virtual ~RecordSplitter() = default;
  virtual void split(std::string_view line, RecordSink& sink) = 0;

 protected:
  const Layout& layout_;
};

// Each pass over the log gets a splitter of its own.
using MakeSplitter = std::unique_ptr<RecordSplitter> (*)(const Layout& layout);

std::unique_ptr<LineParser> open_records(const LogStart& start, MakeSplitter make_splitter);

template <class Splitter>
std::unique_ptr<LineParser> open_records(const LogStart& start) {
  return open_records(start, [](const Layout& layout) -> std::unique_ptr<RecordSplitter> {
    return std::make_unique<Splitter>(layout);
  });
}

}  // namespace latchtrace::logs
