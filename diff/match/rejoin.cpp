#include "diff/match/rejoin.hpp"

#include <tuple>

namespace latchtrace::match {

namespace {

// How far a path has strayed from where the runs parted, worst measure first.
struct Distance {
  std::uint32_t returns = 0;  // out of the routine
  Address back = 0;           // bytes, towards the head of some enclosing loop
  std::uint64_t turns = 0;    // through the same comparison
  std::uint64_t length = 0;

  auto operator<=>(const Distance&) const = default;
};

Distance combined(const Distance& a, const Distance& b) {
  const auto [returns, back] = std::max(std::tie(a.returns, a.back), std::tie(b.returns, b.back));
  return {returns, back, a.turns + b.turns, a.length + b.length};
}

struct Visit {
  Site* site = nullptr;
  Distance distance;
};

// Follows one run, and notes its first visit to each instruction outside the routines it calls.
class Explorer {
 public:
  // Instructions that have no partner yet are recognised by their shapes, so many in a row.
  static constexpr std::size_t phrase_length = 4;

  Explorer(const Cursor& from, Moment comparison)
      : cursor_(from.scout()),
        mark_(from.run().code.new_mark()),
        lowest_depth_(from.depth()),
        base_pc_(from.site().pc) {
    if (!comparison) return;
    // The run may have returned since the comparison.
    Cursor passed = from.scout_at(comparison);
    comparison_ = &passed.site();
    base_pc_ = comparison.pc();
    while (!passed.at_end() && passed.moment() < from.moment()) passed.advance();
    lowest_depth_ += std::max(from.depth() - passed.depth(), 0);
  }

  struct Sight {
    const Visit* visit = nullptr;   // a first visit to an instruction that has a partner
    const Visit* phrase = nullptr;  // or to one without, that begins a new phrase
    std::uint64_t key = 0;
  };

  Sight step() {
    Site& site = cursor_.site();
    Sight sight;
    std::optional<std::uint32_t> unpaired;
    if (is_outside_calls() && site.mark != mark_) {
      site.mark = mark_;
      site.mark_index = visits_.size();
      visits_.push_back({&site, distance_});
      if (site.partner != nullptr) sight.visit = &visits_.back();
      if (site.partner == nullptr) unpaired = site.mark_index;
    }
    add_to_phrase(site, unpaired, sight);
    // Code from another compiler may have nothing else in common than the routines that it calls.
    const Site* callee = unpaired ? cursor_.run().code.callee_of(site) : nullptr;
    if (callee != nullptr && callee->routine_is_shared && !callee->in_runtime) {
      sight.phrase = &visits_[phrases_.try_emplace(callee->routine, *unpaired).first->second];
      sight.key = callee->routine;
    }
    distance_.turns += &site == comparison_ ? 1 : 0;
    ++distance_.length;
    steps_at_end_ += cursor_.at_end() ? 1 : 0;
    cursor_.advance();
    return sight;
  }

  [[nodiscard]] bool exhausted() const { return steps_at_end_ >= phrase_length; }
  [[nodiscard]] const Distance& distance() const { return distance_; }
  [[nodiscard]] const Visit* visit_to(const Site* site) const {
    return site != nullptr && site->mark == mark_ ? &visits_[site->mark_index] : nullptr;
  }
  [[nodiscard]] const Visit* phrase(std::uint64_t key) const {
    const auto found = phrases_.find(key);
    return found == phrases_.end() ? nullptr : &visits_[found->second];
  }

 private:
  struct Word {
    std::uint64_t hash = 0;
    std::optional<std::uint32_t> visit;
  };

  // Goes by the stack, since a routine may drop its return address.
  bool is_outside_calls() {
    if (!cursor_.at_work()) return true;
    const RunState& run = cursor_.run();
    const std::uint32_t stack = cursor_.before()[run.machine.cpu.stack_pointer];
    if (call_ && stack < call_->stack && cursor_.depth() > call_->depth) return false;
    call_.reset();
    const Site& site = cursor_.site();
    if (site.depth_change > 0) call_ = {stack, cursor_.depth()};
    if (cursor_.depth() < lowest_depth_) {
      distance_.returns += lowest_depth_ - std::exchange(lowest_depth_, cursor_.depth());
      distance_.back = 0;
      base_pc_ = site.pc;
    }
    if (site.pc < base_pc_) distance_.back = std::max(distance_.back, base_pc_ - site.pc);
    return true;
  }

  void add_to_phrase(const Site& site, std::optional<std::uint32_t> visit, Sight& sight) {
    const isa::Instruction& instruction = site.instruction;
    const bool constant =
        instruction.source.kind == isa::Operand::Kind::Immediate && instruction.size < 4;
    words_[distance_.length % phrase_length] = {
        std::uint64_t{site.shape} << 16U ^ (constant ? instruction.source.value : 0), visit};
    const std::optional<std::uint32_t> first = words_[(distance_.length + 1) % phrase_length].visit;
    if (!first) return;
    for (std::size_t index = 1; index <= phrase_length; ++index) {
      sight.key = (sight.key + words_[(distance_.length + index) % phrase_length].hash) *
                  0x9e3779b97f4a7c15U;
    }
    phrases_.try_emplace(sight.key, *first);
    sight.phrase = &visits_[*first];
  }

  struct Call {
    std::uint32_t stack;
    int depth;
  };

  Cursor cursor_;
  const Site* comparison_ = nullptr;
  std::uint64_t mark_;
  int lowest_depth_;
  Address base_pc_;
  std::optional<Call> call_;
  Distance distance_;
  std::size_t steps_at_end_ = 0;
  std::vector<Visit> visits_;
  std::array<Word, phrase_length> words_;
  std::unordered_map<std::uint64_t, std::uint32_t> phrases_;
};

class RejoinSearch {
 public:
  RejoinSearch(Alignment& alignment, const Both<Cursor>& at, Both<Moment> comparison,
               bool ends_meet, std::uint64_t farthest)
      : alignment_(alignment),
        explorers_{{at.a, comparison.a}, {at.b, comparison.b}},
        ends_meet_(ends_meet),
        farthest_(farthest) {}

  std::optional<Gap> run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (const Side side : both_sides) {
        if (!worth_going_on(explorers_[side])) continue;
        look(side, explorers_[side].step());
        moved = true;
      }
    }
    return gap_;
  }

 private:
  // The first meeting may be in a later turn of a loop, while one run is still in a long `if`.
  [[nodiscard]] bool worth_going_on(const Explorer& explorer) const {
    constexpr std::uint64_t patience = 1024;
    if (explorer.exhausted()) return false;
    if (!gap_) return explorer.distance().length < farthest_;
    Distance so_far = explorer.distance();
    if (so_far.length > patience + 8 * best_.length) return false;
    so_far.length -= std::min<std::uint64_t>(so_far.length, Explorer::phrase_length);
    return so_far < best_;
  }

  void look(Side side, const Explorer::Sight& sight) {
    const Explorer& theirs = explorers_[other(side)];
    if (sight.visit != nullptr) {
      consider(side, *sight.visit, theirs.visit_to(sight.visit->site->partner));
    }
    if (sight.phrase != nullptr) consider(side, *sight.phrase, theirs.phrase(sight.key));
  }

  void consider(Side side, const Visit& own, const Visit* theirs) {
    if (theirs == nullptr || (own.site->role == Site::Role::End && !ends_meet_)) return;
    if (alignment_.options.same_program && own.site->pc != theirs->site->pc) return;
    const Distance distance = combined(own.distance, theirs->distance);
    if (distance.length == 0 || (gap_ && best_ <= distance)) return;
    best_ = distance;
    gap_.emplace();
    (*gap_)[side] = own.distance.length;
    (*gap_)[other(side)] = theirs->distance.length;
  }

  Alignment& alignment_;
  Both<Explorer> explorers_;
  bool ends_meet_;
  std::uint64_t farthest_;
  std::optional<Gap> gap_;
  Distance best_;
};

}  // namespace

std::optional<Gap> find_rejoin(Alignment& alignment, const Both<Cursor>& at,
                               Both<Moment> comparison, bool ends_meet, std::uint64_t farthest) {
  return RejoinSearch(alignment, at, comparison, ends_meet, farthest).run();
}

}  // namespace latchtrace::match
