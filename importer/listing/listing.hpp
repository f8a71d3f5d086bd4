#pragma once

#include <set>
#include <variant>
#include <vector>

#include "importer/listing/evidence.hpp"
#include "importer/steps/run_builder.hpp"

namespace latchtrace::logs {

// Takes a log's instructions as it lists them, and gives a RunBuilder the state and the time before
// each. It holds the first ones back until it has seen what the log's columns mean.
class Listing {
 public:
  struct Step {
    enum class Kind : std::uint8_t {
      Instruction,
      Interrupt,
      Note,  // a line about an interrupt, of which only the length is sure
    };
    Observation seen;
    Kind kind = Kind::Instruction;
  };
  struct Gap {
    std::uint32_t count = 0;
  };
  struct PutOff {
    Address pc = 0;
  };
  using Entry = std::variant<Step, ReportedAccess, Gap, PutOff>;

  struct Presumptions {
    bool is_table = false;  // whose manual says: the state and the time before each instruction
    bool lists_put_off_instruction = false;
  };

  Listing(RunBuilder& run, const Layout& layout, Presumptions presumptions);

  // `line` is for messages.
  void add(const Step& step, std::uint64_t line);
  void add(const Entry& entry, std::uint64_t line);
  // A last line that has no end may be cut short, and is dropped if it makes no sense.
  void finish(Header header, std::optional<std::uint64_t> cut_line);

 private:
  struct Held {
    Entry entry;
    std::uint64_t line = 0;
  };
  struct Listed {
    Observation seen;
    isa::Instruction instruction;
    Cycle length = 0;
    bool follows_gap = false;
  };

  void hold(const Entry& entry, std::uint64_t line);
  void settle(std::optional<std::uint64_t> cut_line);
  void fill_in_first_registers();
  void settle_address(std::span<const Listed> sample);
  void settle_state(std::span<const Listed> sample);
  void settle_clock(std::span<const Listed> sample);
  void settle_put_off(std::span<const Listed> sample);
  void learn_handlers(std::span<const Listed> sample);

  void pass_on(const Entry& entry);
  void pass_on(const Step& step);
  [[nodiscard]] bool follows_interrupt(const Listed& listed) const;
  [[nodiscard]] bool set_registers(Observation& start, const Listed& listed, bool entered) const;
  [[nodiscard]] bool set_time(Observation& start, Listed& listed, bool entered);

  RunBuilder& run_;
  const Machine& machine_;
  const Layout& layout_;
  Presumptions presumptions_;
  std::vector<Held> held_;
  bool settled_ = false;

  bool address_is_next_ = false;
  StateTime state_ = StateTime::Before;
  StateEvidence evidence_;
  bool state_is_sure_ = false;
  ClockReading clock_;

  std::optional<Listed> last_;
  bool last_was_interrupt_ = false;
  bool dropped_last_ = false;
  bool stamps_late_ = false;
  std::set<Address> handlers_;
  Cycle ticks_ = 0;  // of the log's clock, at the last line
};

}  // namespace latchtrace::logs
