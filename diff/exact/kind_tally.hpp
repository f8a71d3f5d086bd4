#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "diff/diff.hpp"
#include "diff/scope.hpp"

namespace latchtrace::exact {

// One time that two emulators differ.
struct Occurrence {
  Behaviour behaviour;  // without a name for a latch read that only follows from another difference
  Finding::Kind kind = Finding::Kind::Flow;
  Address pc = 0;
  std::optional<Address> address;  // of the data
};

// What an adopted value was.
enum class Inherited : std::uint8_t {
  Ram,
  Screen,
  JiffyClock,
  TimerPhase,
  Cursor,
  Firmware,
  Untraced,
  ChipRegister,
  OpenBus,
  Noise,
  Collision,
  Drive,
  InputTime,
  Stack,
};

bool is_known(const Behaviour& behaviour, std::span<const Behaviour> known);

// Groups differences by kind and by place, and counts what was adopted.
class KindTally {
 public:
  // Gives both points, and any detail that the behaviour does not say.
  using Example = std::function<Finding()>;

  KindTally(const DiffOptions& options, const Scope& scope) : options_(&options), scope_(&scope) {}

  void add(const Occurrence& occurrence, const Example& example);
  void adopt(Inherited what) { adopted_[what] += is_open_ ? 1 : 0; }
  // While it is not, as before `--from`, nothing is counted.
  void set_open(bool open) { is_open_ = open; }

  // Whether such a behaviour has been seen, or is known.
  [[nodiscard]] bool has(std::string_view name) const;
  // Of all differences, the known and the ignored too.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] bool is_empty() const { return count_ == 0; }

  // Sets the kinds, the adoptions, and the sites of the kinds that are not known.
  void finish(DiffResult& result);

 private:
  [[nodiscard]] bool is_ignored(const Occurrence& occurrence) const;

  const DiffOptions* options_;
  const Scope* scope_;
  bool is_open_ = true;
  std::uint64_t count_ = 0;
  std::vector<DifferenceKind> kinds_;
  std::map<std::tuple<Finding::Kind, Address, std::string>, Finding> sites_;
  std::map<std::string, std::size_t> sites_by_name_;
  std::map<Inherited, std::uint64_t> adopted_;
};

}  // namespace latchtrace::exact
