#pragma once

// The C library's calls as data, so that they can be kept and made again after a crash.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "importer/steps/run_builder.hpp"

namespace latchtrace::logs {

// A journal stores these numbers.
enum class CallKind : std::uint8_t {
  // A StepCall.
  Instruction,
  Interrupt,
  // The rest are a Call, with these words.
  Beam,  // line, column
  Read,  // address, value, size
  Write,
  Include,  // the set of Extras
  Input,    // device, code, value
  Picture,  // two words of digest
  // The words of a row of a Frame's table, after its offset.
  Collision,
  InterruptRequest,
  CopperWrite,
  Blit,
};

// What an emulator may undertake to report, so that its absence counts too.
struct Extra {
  CallKind kind;
  std::uint32_t bit;
  std::string_view name;  // in Header::settings["reports"]
};
inline constexpr Extra extras[] = {{CallKind::Picture, 1, "pictures"},
                                   {CallKind::Collision, 2, "collisions"},
                                   {CallKind::InterruptRequest, 4, "requests"},
                                   {CallKind::CopperWrite, 8, "copper"},
                                   {CallKind::Blit, 16, "blits"}};

struct Call {
  static constexpr std::size_t most_words = 14;  // a Blit's

  CallKind kind = CallKind::Beam;
  std::optional<Cycle> cycle;
  std::uint8_t count = 0;
  std::array<std::uint32_t, most_words> words{};
};

// The call that nearly all are, as the emulator gave it.
struct StepCall {
  CallKind kind = CallKind::Instruction;
  // No std::optional: a copy of one that has just been made stalls the processor.
  bool has_cycle = false;
  Cycle cycle = 0;
  Address pc = 0;
  Code code;
  const std::uint32_t* registers = nullptr;  // up to the status register
};

// Makes a trace of calls.
class CalledRun {
 public:
  CalledRun(OutputFile& file, const Machine& machine, std::string producer);

  [[nodiscard]] const Machine& machine() const { return run_.machine(); }
  void apply(const Call& call);
  void apply(const StepCall& call);
  void finish(StopReason reason);

 private:
  void add_input(const Call& call);
  void add_extra(const Call& call);
  template <class Row>
  void add_row(std::vector<Row>& table, const Call& call);

  RunBuilder run_;
  Header header_;
  std::uint32_t included_ = 0;
  std::optional<Cycle> first_cycle_;
  bool is_timeless_ = false;
  std::map<std::pair<Device, std::uint32_t>, std::uint32_t> held_;  // by device and code
  std::optional<Beam> beam_;                                        // of the next step
  std::vector<Call> waiting_;  // until their step, and so its frame, is written
};

}  // namespace latchtrace::logs
