#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "capi/latchtrace.h"
#include "importer/steps/journal.hpp"

namespace fs = std::filesystem;
namespace logs = latchtrace::logs;
using logs::CallKind;

namespace latchtrace::capi {

// Puts back what was at a path, unless told to leave it. It holds the older file open, so a crash
// leaves no copy behind.
class OlderFile {
 public:
  explicit OlderFile(fs::path path) : path_(std::move(path)), older_(path_, std::ios::binary) {}
  OlderFile(const OlderFile&) = delete;
  OlderFile& operator=(const OlderFile&) = delete;
  ~OlderFile() {
    try {
      if (!is_replaced_) restore();
    } catch (const std::exception&) {  // the partial trace stays
    }
  }

  void leave_replaced() { is_replaced_ = true; }

 private:
  void restore() {
    if (!older_.is_open()) {
      fs::remove(fs::weakly_canonical(path_));
      return;
    }
    OutputFile file(path_);
    std::vector<char> block(1U << 16U);
    while (older_.read(block.data(), std::ssize(block)).gcount() > 0) {
      file.write(std::string_view(block.data(), older_.gcount()));
    }
    file.commit();
  }

  fs::path path_;
  std::ifstream older_;
  bool is_replaced_ = false;
};

}  // namespace latchtrace::capi

struct latchtrace_writer {
  latchtrace_writer(const char* name, const latchtrace::Machine& machine, const char* producer)
      : path(name), file(fs::absolute(path)), run(file, machine, producer) {
    if (fs::exists(path) && !fs::is_regular_file(path)) return;
    older.emplace(fs::absolute(path));
    try {
      journal.emplace(path, machine, producer);
    } catch (const latchtrace::Error&) {
      older.reset();  // a file that cannot be mapped still gets its trace at the close
    }
  }

  std::string path;
  latchtrace::OutputFile file;
  logs::CalledRun run;
  std::optional<latchtrace::capi::OlderFile> older;
  std::optional<logs::Journal> journal;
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

logs::Call call_of(CallKind kind, std::uint64_t cycle, std::initializer_list<std::uint32_t> words) {
  logs::Call call{.kind = kind, .count = static_cast<std::uint8_t>(words.size())};
  if (cycle != LATCHTRACE_NO_CYCLE) call.cycle = cycle;
  std::ranges::copy(words, call.words.begin());
  return call;
}

// Only a call that made sense goes into the journal.
template <class Call>
void make(latchtrace_writer& writer, const Call& call) {
  writer.run.apply(call);
  if (writer.journal) writer.journal->add(call);
}

int report(latchtrace_writer* writer, CallKind kind, std::uint64_t cycle,
           std::initializer_list<std::uint32_t> words) {
  return guarded(writer, [&] { make(*writer, call_of(kind, cycle, words)); });
}

// It is put together in numbers: a wide read of bytes that were just stored one by one would stall.
logs::Code code_of(const std::uint8_t* bytes, std::size_t size) {
  static_assert(std::endian::native == std::endian::little);
  struct [[gnu::packed]] {
    std::uint64_t first = 0;
    std::uint32_t rest = 0;  // two bytes, and the size
  } code;
  constexpr std::size_t longest = sizeof(latchtrace::InstructionBytes);
  size = bytes == nullptr ? 0 : std::min(size, longest);
  if (size >= sizeof code.first) {
    std::uint64_t first = 0;
    std::memcpy(&first, bytes, sizeof first);
    code.first = first;
    for (std::size_t i = size; i-- > sizeof first;) code.rest = code.rest << 8U | bytes[i];
  } else {
    for (std::size_t i = size; i-- > 0;) code.first = code.first << 8U | bytes[i];
  }
  code.rest |= size << 16U;
  return std::bit_cast<logs::Code>(code);
}

int report_step(latchtrace_writer* writer, CallKind kind, std::uint64_t cycle, std::uint32_t pc,
                const logs::Code& code, const std::uint32_t* registers) {
  const logs::StepCall call{.kind = kind,
                            .has_cycle = cycle != LATCHTRACE_NO_CYCLE,
                            .cycle = static_cast<latchtrace::Cycle>(cycle),
                            .pc = pc,
                            .code = code,
                            .registers = registers};
  return guarded(writer, [&] { make(*writer, call); });
}

constexpr std::uint32_t pair_of(std::uint16_t upper, std::uint16_t lower) {
  return (std::uint32_t{upper} << 16U) | lower;
}

int report_input(latchtrace_writer* writer, latchtrace::Device device, std::uint32_t code,
                 std::uint32_t value) {
  return report(writer, CallKind::Input, LATCHTRACE_NO_CYCLE,
                {static_cast<std::uint32_t>(device), code, value});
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

[[gnu::flatten]] int latchtrace_instruction(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                                            const uint8_t* code, size_t code_size,
                                            const uint32_t* registers) {
  return report_step(writer, CallKind::Instruction, cycle, pc, code_of(code, code_size), registers);
}

int latchtrace_interrupt(latchtrace_writer* writer, uint64_t cycle, uint32_t pc,
                         const uint32_t* registers) {
  return report_step(writer, CallKind::Interrupt, cycle, pc, {}, registers);
}

int latchtrace_beam(latchtrace_writer* writer, unsigned line, unsigned column) {
  return report(writer, CallKind::Beam, LATCHTRACE_NO_CYCLE, {line, column});
}

int latchtrace_read(latchtrace_writer* writer, uint64_t cycle, uint32_t address, uint32_t value,
                    unsigned size) {
  return report(writer, CallKind::Read, cycle, {address, value, size});
}

int latchtrace_write(latchtrace_writer* writer, uint64_t cycle, uint32_t address, uint32_t value,
                     unsigned size) {
  return report(writer, CallKind::Write, cycle, {address, value, size});
}

int latchtrace_joystick(latchtrace_writer* writer, unsigned port, unsigned held) {
  using latchtrace::Device;
  if (port != 1 && port != 2)
    return guarded(writer, [&] { logs::reject("a joystick's port is 1 or 2, not {}", port); });
  return report_input(writer, port == 1 ? Device::Joystick1 : Device::Joystick2, 0, held);
}

int latchtrace_key(latchtrace_writer* writer, unsigned code, int is_down) {
  return report_input(writer, latchtrace::Device::Key, code, is_down != 0 ? 1 : 0);
}

int latchtrace_mouse(latchtrace_writer* writer, int right, int down, unsigned buttons) {
  report_input(writer, latchtrace::Device::MouseMove, right, down);
  return report_input(writer, latchtrace::Device::MouseButtons, 0, buttons);
}

int latchtrace_include(latchtrace_writer* writer, unsigned kinds) {
  return report(writer, CallKind::Include, LATCHTRACE_NO_CYCLE, {kinds});
}

int latchtrace_picture(latchtrace_writer* writer, const void* pixels, size_t row_size, size_t rows,
                       size_t stride) {
  return guarded(writer, [&] {
    if (pixels == nullptr) logs::reject("the picture is null");
    std::vector<std::uint64_t> digests(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      digests[row] =
          latchtrace::hash_of({static_cast<const std::uint8_t*>(pixels) + row * stride, row_size});
    }
    const std::uint64_t digest = latchtrace::hash_of(
        {reinterpret_cast<const std::uint8_t*>(digests.data()), std::span(digests).size_bytes()});
    make(*writer,
         call_of(CallKind::Picture, LATCHTRACE_NO_CYCLE,
                 {static_cast<std::uint32_t>(digest >> 32U), static_cast<std::uint32_t>(digest)}));
  });
}

int latchtrace_collision(latchtrace_writer* writer, uint64_t cycle, uint32_t latch, uint32_t bits) {
  return report(writer, CallKind::Collision, cycle, {latch, bits});
}

int latchtrace_interrupt_request(latchtrace_writer* writer, uint64_t cycle, uint32_t sources) {
  return report(writer, CallKind::InterruptRequest, cycle, {sources});
}

int latchtrace_copper_write(latchtrace_writer* writer, uint64_t cycle, uint32_t address,
                            uint32_t value, uint32_t source) {
  return report(writer, CallKind::CopperWrite, cycle, {address, value, source});
}

int latchtrace_blit(latchtrace_writer* writer, uint64_t cycle, const latchtrace_blitter* start,
                    int is_zero) {
  if (start == nullptr) return guarded(writer, [] { logs::reject("the blit is null"); });
  const latchtrace_blitter& b = *start;
  return report(
      writer, CallKind::Blit, cycle,
      {0, pair_of(b.con0, b.con1), pair_of(b.afwm, b.alwm), b.size, b.apt, b.bpt, b.cpt, b.dpt,
       pair_of(b.amod, b.bmod), pair_of(b.cmod, b.dmod), 0, 0, is_zero != 0 ? 1U : 0U});
}

int latchtrace_close(latchtrace_writer* writer) {
  const std::unique_ptr<latchtrace_writer> owned(writer);
  return guarded(writer, [&] {
    if (writer->journal) writer->journal->wait_for_packing();
    writer->run.finish(latchtrace::StopReason::EndOfLog);
    writer->file.commit();
    if (writer->older) writer->older->leave_replaced();
  });
}

void latchtrace_discard(latchtrace_writer* writer) { delete writer; }

const char* latchtrace_error() { return last_failure.c_str(); }
