#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "capi/latchtrace.h"
#include "importer/steps/run_builder.hpp"

namespace logs = latchtrace::logs;

struct latchtrace_writer {
  latchtrace_writer(const char* file_path, const latchtrace::Machine& machine, const char* name)
      : path(file_path), producer(name), file(path), run(file, machine) {}

  std::string path;
  std::string producer;
  latchtrace::OutputFile file;
  logs::RunBuilder run;
  std::optional<latchtrace::Beam> beam;  // of the next step
  std::string failure;
};

namespace {

thread_local std::string last_failure;

// No exception may pass into a caller written in C.
template <class Action>
int guarded(latchtrace_writer* writer, const Action& action) {
  if (writer == nullptr) {
    if (last_failure.empty()) last_failure = "the writer is null";
    return -1;
  }
  if (writer->failure.empty()) {
    try {
      action();
      return 0;
    } catch (const logs::BadEntry& error) {
      writer->failure = writer->path + ": " + error.what();
    } catch (const std::exception& error) {
      writer->failure = error.what();
    }
  }
  last_failure = writer->failure;
  return -1;
}

std::optional<latchtrace::Cycle> cycle_from(std::uint64_t cycle) {
  return cycle == LATCHTRACE_NO_CYCLE ? std::nullopt : std::optional<latchtrace::Cycle>(cycle);
}

logs::Observation observe(latchtrace_writer& writer, std::uint64_t cycle, std::uint32_t pc,
                          const std::uint32_t* registers) {
  logs::Observation seen{
      .pc = pc, .cycle = cycle_from(cycle), .beam = std::exchange(writer.beam, {})};
  if (registers == nullptr) return seen;
  const unsigned count = writer.run.machine().cpu.status + 1;
  std::copy_n(registers, count, seen.registers.values.begin());
  seen.registers.known = (1U << count) - 1;
  seen.registers.status_bits = ~0U;
  return seen;
}

}  // namespace

latchtrace_writer* latchtrace_open(const char* path, const char* machine, const char* producer) {
  try {
    if (path == nullptr || machine == nullptr)
      latchtrace::fail("a trace needs a path and a machine");
    return new latchtrace_writer(path, latchtrace::machine_named(machine),
                                 producer == nullptr ? "another emulator" : producer);
  } catch (const std::exception& error) {
    last_failure = error.what();
    return nullptr;
  }
}

int latchtrace_instruction(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                           const uint8_t* code, size_t code_size, const uint32_t* registers) {
  return guarded(writer, [&] {
    logs::Observation seen = observe(*writer, cycle, pc, registers);
    if (code != nullptr) {
      seen.code.size = std::min(code_size, seen.code.bytes.size());
      std::copy_n(code, seen.code.size, seen.code.bytes.begin());
    }
    writer->run.instruction(seen);
  });
}

int latchtrace_interrupt(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                         const uint32_t* registers) {
  return guarded(writer, [&] { writer->run.interrupt(observe(*writer, cycle, pc, registers)); });
}

int latchtrace_beam(latchtrace_writer* writer, unsigned line, unsigned column) {
  return guarded(writer, [&] { writer->beam = {line, column}; });
}

int latchtrace_read(latchtrace_writer* writer, uint64_t cycle, uint32_t address, uint32_t value,
                    unsigned size) {
  return guarded(writer, [&] {
    writer->run.access({latchtrace::AccessKind::Read, address, value, size, cycle_from(cycle)});
  });
}

int latchtrace_write(latchtrace_writer* writer, uint64_t cycle, uint32_t address, uint32_t value,
                     unsigned size) {
  return guarded(writer, [&] {
    writer->run.access({latchtrace::AccessKind::Write, address, value, size, cycle_from(cycle)});
  });
}

int latchtrace_close(latchtrace_writer* writer) {
  const std::unique_ptr<latchtrace_writer> owned(writer);
  return guarded(writer, [&] {
    writer->run.finish({.producer = writer->producer});
    writer->file.commit();
  });
}

void latchtrace_discard(latchtrace_writer* writer) { delete writer; }

const char* latchtrace_error() { return last_failure.c_str(); }
