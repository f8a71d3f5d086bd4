#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "diff/match/run_state.hpp"

namespace latchtrace::match {

// What must be known of a candidate's taint, once the runs have ended, for it to stand.
enum class Stands : std::uint8_t { Always, UnlessPointer, IfConfirmed };

// A divergence at one place for one reason, as first seen.
struct Candidate {
  Finding::Kind kind = Finding::Kind::Flow;
  Both<Moment> at;  // "never" for the run that does not make a store
  Moment order;     // where run A was
  Taint taint = Taint::None;
  Stands stands = Stands::Always;
  bool by_copper = false;
  Both<Moment> branch;  // of a comparison
  Both<Datum> data;     // read or stored
  const Latch* latch = nullptr;
  std::string_view detail;  // a literal, in which {0} is the run `subject` and {1} the other
  Side subject = Side::A;
  std::uint64_t count = 1;
};

class Candidates {
 public:
  // Nothing in ignored code or data is entered, nor anything before `from` in run A.
  Candidates(Both<const SiteTable*> code, Moment from) : code_(code), from_(from) {}

  // False if it is not entered.
  bool add(const Candidate& candidate);
  // Returns the taints of those that it strikes out.
  std::vector<Taint> strike_if(const std::function<bool(const Candidate&)>& is_void);

  [[nodiscard]] const std::vector<Candidate>& all() const { return candidates_; }

 private:
  struct Key {
    std::uint64_t place;
    Taint taint;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return key.place * 0x9e3779b1U + static_cast<std::size_t>(key.taint);
    }
  };

  [[nodiscard]] bool is_ignored(const Candidate& candidate) const;

  Both<const SiteTable*> code_;
  Moment from_;
  std::vector<Candidate> candidates_;
  std::unordered_map<Key, std::size_t, KeyHash> index_;
};

// The kind and the two instructions.
std::uint64_t place_of(const Candidate& candidate);

}  // namespace latchtrace::match
