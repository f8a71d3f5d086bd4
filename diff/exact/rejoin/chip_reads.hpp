#pragma once

#include <list>
#include <map>

#include "diff/exact/rejoin/context.hpp"

namespace latchtrace::exact {

// Decides whether two runs read a chip differently because of the chip, or because of their clocks.
class ChipReads {
 public:
  explicit ChipReads(RejoinContext& context) : context_(context) {}

  // The register that the step reads, if any, and the value where the log shows it.
  struct Read {
    Datum datum;
    bool is_shown = false;
  };
  [[nodiscard]] std::optional<Read> read_by(const HeldStep& step,
                                            const isa::Instruction& instruction,
                                            const Reach& reach) const;

  // Of every such step of either run, paired or not.
  void note(Side side, const HeldStep& step, Read read);
  // Both read the same register, to different effect.
  void judge(const StepPair& pair, Both<Read> reads);
  // Reports what the other run has not read by now. With no time, all of it.
  void settle(std::optional<Cycle> now);

 private:
  using Sighting = std::pair<Address, std::uint32_t>;
  // A port or a latch that differs while the clocks do. It is only early or late if each run reads
  // the other's value at about that time.
  struct Doubt {
    Occurrence occurrence;
    Finding example;
    Both<Sighting> values;
    Both<Cycle> at{};
    std::uint64_t count = 1;
  };

  [[nodiscard]] std::optional<std::uint32_t> infer(const HeldStep& step, const Read& read,
                                                   std::uint32_t expected) const;
  [[nodiscard]] std::uint32_t idle_value(Address address) const;
  [[nodiscard]] bool clocks_explain(const StepPair& pair, const Both<Datum>& reads) const;
  [[nodiscard]] Cycle patience() const;

  RejoinContext& context_;
  Both<std::map<Sighting, Cycle>> last_seen_;
  std::list<Doubt> doubts_;
};

}  // namespace latchtrace::exact
