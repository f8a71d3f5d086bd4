#pragma once

#include <unordered_map>
#include <vector>

#include "diff/match/code.hpp"
#include "diff/match/differences.hpp"

namespace latchtrace::match {

class Candidates {
 public:
  // Nothing in ignored code or data is entered, nor anything before `from` in run A.
  Candidates(Both<const SiteTable*> code, Moment from) : code_(code), from_(from) {}

  void add(const Candidate& candidate);

  [[nodiscard]] std::vector<Candidate>& all() { return candidates_; }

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
