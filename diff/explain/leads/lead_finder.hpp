#pragma once

#include <string>
#include <vector>

#include "analysis/history.hpp"
#include "diff/explain/leads.hpp"
#include "replayer/inspector.hpp"

namespace latchtrace {

// Bits of a byte of memory or of a chip register, as a chip used them in each run.
struct ChipInput {
  Space space = Space::Memory;
  Both<Address> address{};
  std::uint16_t mask = 0xffff;
  Both<Cycle> when{};  // writes before this count
  Both<std::uint16_t> value{};
  std::string what;  // "sprite 0's x"

  [[nodiscard]] bool differs() const { return ((value.a ^ value.b) & mask) != 0; }
};

using Path = std::vector<Cause>;  // as Lead::path
using LastWrites = Both<std::optional<Write>>;

// `path` with one more cause before it.
Path after(Cause cause, Path path);

// Whose write is the more recent, counting back from `when`. One of them must be there.
Side later_side(const LastWrites& writes, Both<Cycle> when);

// The instant of the other run that is as far from `when` as `time` is in the run `side`.
inline Cycle time_in_other(Side side, Cycle time, Both<Cycle> when) {
  return when[other(side)] + (time - when[side]);
}

// Follows inputs that differ back to where the CPU or the loader set them, and gathers the leads.
class LeadFinder {
 public:
  // A run that stores a value later than this has not merely been slow.
  static constexpr Cycle longest_delay_in_frames = 250;

  LeadFinder(const Trace& a, const Trace& b, const Both<std::vector<std::string>>& roms);
  LeadFinder(const LeadFinder&) = delete;
  LeadFinder& operator=(const LeadFinder&) = delete;

  [[nodiscard]] const Machine& machine() const { return history_.b.machine(); }
  History& history(Side side) { return history_[side]; }
  WriteLog& writes(Side side) { return history_[side].writes(); }
  Inspector& inspector(Side side) { return inspector_[side]; }

  std::uint16_t register_value(Side side, Address address, Cycle before);
  Address pointer_value(Side side, Address high_half, Cycle before);
  ChipInput chip(Address address, std::uint16_t mask, Both<Cycle> when, std::string what);
  ChipInput memory(Both<Address> address, std::uint8_t mask, Both<Cycle> when, std::string what);
  // The half of a pair of pointer registers that differs, or else the low one.
  ChipInput pointer(Address high_half, Both<Cycle> when, std::string what);

  // `path` goes on from the input to the output. Both return whether the input differs.
  bool compare(const ChipInput& input, const Path& path);
  // For memory that a chip found through `pointers`, which are to blame if they lead elsewhere.
  bool compare_fetched(const ChipInput& data, const std::vector<ChipInput>& pointers,
                       const Path& path);
  // Whether or not it differs.
  void follow(const ChipInput& input, const Path& path);
  // The same, leaving out the writes from `until` on, and with the input already in `path`.
  void follow_writes(const ChipInput& input, Both<Cycle> until, const Path& path);

  std::optional<Write> last_write(Side side, const ChipInput& input, Cycle before);
  // As far as that shows without pairing the programs.
  [[nodiscard]] bool same_instruction(Side side, const Write& write, const Write& in_other) const;

  void add(Lead lead);
  // Only the CPU's count.
  void add_stores(const LastWrites& stores, const Path& path);
  // `behind` is the run in which it comes `delay` later.
  void add_late(const LastWrites& stores, Side behind, Cycle delay, const Path& path);
  [[nodiscard]] std::size_t count() const { return leads_.size(); }
  std::vector<Lead> take_leads() { return std::move(leads_); }

 private:
  [[nodiscard]] Location location(Side side, const ChipInput& input) const;
  [[nodiscard]] std::uint16_t value_written(Side side, const ChipInput& input,
                                            const Write& write) const;
  [[nodiscard]] Cause describe(const ChipInput& input) const;
  void follow_stores(const ChipInput& input, LastWrites last, const Path& path);
  std::optional<Write> late_twin(Side ahead, const ChipInput& input, const LastWrites& last);

  Both<History> history_;
  Both<Inspector> inspector_;
  std::vector<Lead> leads_;
  unsigned hops_ = 0;
};

}  // namespace latchtrace
