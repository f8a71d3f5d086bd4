#pragma once

#include <deque>
#include <unordered_map>

#include "analysis/effects.hpp"
#include "analysis/runtime.hpp"
#include "diff/match/tainted_memory.hpp"
#include "isa/instruction.hpp"
#include "machines/machine.hpp"

namespace latchtrace::match {

struct Link;

// An instruction of one build. Self-modifying code keeps its Site as long as it keeps its opcode.
struct Site {
  enum class Role : std::uint8_t {
    Work,         // what the alignment pairs
    ControlOnly,  // only steers the flow: a branch, direct jump, return or NOP
    Idle,         // stands for a stretch in which no work is done
    End,          // of the run or the handler
    Return,       // ends a path that was read from memory rather than run
  };

  Address pc = 0;
  std::uint32_t code = 1;  // never matches under an empty mask, so the first execution decodes it
  std::uint32_t code_mask = 0;
  Role role = Role::Work;
  std::int8_t depth_change = 0;  // of the call stack
  bool touches_memory = false;
  bool ignored = false;
  bool in_rom = false;
  bool in_runtime = false;       // of a compiler
  bool loads_code = false;       // what it stores is later run
  bool only_reads = false;       // one operand in memory, whose address needs no pointer
  bool patched = false;          // its operand has changed between executions
  Link* link = nullptr;          // on side A, the one used last
  Site* partner = nullptr;       // the first that it was paired with
  isa::Instruction instruction;  // DBcc as a subtraction from its counter
  Address target = 0;            // of a direct branch, jump or call

  std::uint32_t shape = 0;  // a hash of what survives moving code and renaming registers

  std::uint32_t routine = 0;  // a hash of the symbol that it comes under, if any

  bool routine_is_shared = false;  // the other build has that symbol too

  std::optional<Address> data_distance;  // from A's operand to B's, when it last ran in a pair

  bool has_twin = false;      // its partner is known from the programs, before it runs
  bool runs_alone = false;    // was passed over as code that only this build has
  Taint taint = Taint::None;  // of the instruction itself: as own code, or as naming another place
  Taint place_taint = Taint::None;  // of its last store's address

  // Set by whichever search has the number `mark`.
  std::uint64_t mark = 0;
  std::uint32_t mark_index = 0;

  [[nodiscard]] bool executed() const { return code_mask != 0; }
  [[nodiscard]] Address next_pc() const { return pc + instruction.length; }
  [[nodiscard]] bool jumps_indirectly() const;
};

// Whether they lie in different routines, each of which both builds have.
inline bool are_named_apart(const Site& a, const Site& b) {
  return a.routine_is_shared && b.routine_is_shared && a.routine != b.routine;
}

// The instructions of one build.
class SiteTable {
 public:
  SiteTable(const Header& header, const SymbolTable& other_names, const TaintedMemory& memory,
            std::vector<AddressRange> ignored);

  Site& executed_at(const Frame& frame, const Step& step) {
    Site* site = current_[step.pc];
    if (site != nullptr && (step.code & site->code_mask) == site->code) [[likely]]
      return *site;
    return decode_step(frame, step);
  }
  // The instruction last executed at `pc`, or else the one that lies there.
  Site& lying_at(Address pc);
  [[nodiscard]] Site* find_executed(Address pc) const;

  Site& idle() { return idle_; }
  Site& end() { return end_; }
  Site& unknown_return() { return return_; }
  [[nodiscard]] const std::deque<Site>& sites() const { return sites_; }
  [[nodiscard]] bool is_ignored(AddressRange range) const;
  // The instruction that a direct call leads to; null for any other.
  Site* callee_of(const Site& site);
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }
  std::uint64_t new_mark() { return ++marks_; }

 private:
  Site& decode_step(const Frame& frame, const Step& step);
  Site& site_for(Address pc, ByteView bytes);

  const Header& header_;
  const SymbolTable& other_names_;
  const TaintedMemory& memory_;
  Runtime runtime_;
  std::vector<AddressRange> ignored_;
  std::deque<Site> sites_;
  std::unordered_map<std::uint64_t, Site*> by_opcode_;
  std::unordered_map<const Symbol*, bool> shared_names_;
  PagedTable<Site*> current_;
  std::uint64_t marks_ = 0;
  Site idle_{.role = Site::Role::Idle, .shape = 1};
  Site end_{.role = Site::Role::End, .shape = 2};
  Site return_{.role = Site::Role::Return, .shape = 3};
};

// What the walk does when run A is at one site and run B at another.
struct Link {
  enum class Action : std::uint8_t { Pair, SkipA, SkipB, Diverge };

  static constexpr Action skip(Side side) {
    return side == Side::A ? Action::SkipA : Action::SkipB;
  }
  [[nodiscard]] bool skips() const { return action == Action::SkipA || action == Action::SkipB; }

  Site* b = nullptr;
  Action action = Action::Pair;

  // For a pair.
  bool same_operation = false;
  bool reads_latch = false;
  std::uint32_t result_mask = 0;  // of the destination registers; 0 unless both have one
  std::uint32_t status_mask = 0;  // the flags that both write
  Taint taint = Taint::None;      // of a difference that the instructions themselves make
  Taint place = Taint::None;      // of their naming different variables
  Taint duration = Taint::None;
  Taint constant = Taint::None;   // of their differing immediate operands
  AddressRange reads_seen{1, 0};  // in A, with B's at `read_distance`
  Address read_distance = 0;
  std::uint32_t reads_until_mapped = 0;  // with no new address, before the data map is left alone
  std::uint64_t executions = 0;
  Both<std::uint8_t> poll_period{};  // in steps, if the pair begins a loop that only polls

  // For a divergence: the branch at which each run could have followed the other.
  Both<const Site*> branches{};
};

class Links {
 public:
  explicit Links(Cpu cpu) : cpu_(cpu) {}

  Link* next_for(Site& a, const Site& b) {
    if (a.link != nullptr && a.link->b == &b) [[likely]]
      return a.link;
    Link* link = find(a, b);
    if (link != nullptr) a.link = link;
    return link;
  }
  Link* find(const Site& a, const Site& b);
  bool are_paired(const Site& a, const Site& b);
  // Replaces what was known of these two.
  Link& add(Site& a, Site& b, Link::Action action);

 private:
  using Key = Both<const Site*>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return std::hash<const Site*>()(key.a) * 31 + std::hash<const Site*>()(key.b);
    }
  };

  Cpu cpu_;
  std::unordered_map<Key, Link, KeyHash> links_;
};

// The action, with the ways of loading an address counted as one.
constexpr isa::Action plain_action(const isa::Instruction& instruction) {
  return instruction.action == isa::Action::LoadAddress ? isa::Action::Move : instruction.action;
}

// As opposed to by an index, or through a pointer that steps along.
constexpr bool names_directly(const isa::Operand& operand) {
  return operand.index == isa::Operand::no_register && !operand.through_pointer &&
         operand.base_step == 0 &&
         (operand.base == isa::Operand::no_register || operand.value != 0);
}

// Of a working instruction: as opposed to a call, a jump or a trap.
constexpr bool does_arithmetic(const isa::Instruction& instruction) {
  return instruction.flow == isa::Flow::Next || instruction.flow == isa::Flow::Branch;
}

}  // namespace latchtrace::match
