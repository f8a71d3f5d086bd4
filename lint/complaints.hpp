#pragma once

// What the rules find, before it is given its places in full.

#include <map>

#include "analysis/frame_index.hpp"
#include "lint/lint.hpp"

namespace latchtrace {

struct Complaint {
  // An instruction, or a MOVE of the Copper.
  struct Where {
    Where(Moment step) : at(step) {}
    Where(const ChipWrite& write) : at(write.at), write(write) {}

    Moment at;
    std::optional<ChipWrite> write;
  };

  void say(std::string message, std::string advice) {
    finding.message = std::move(message);
    finding.advice = std::move(advice);
  }
  void relate(std::string relation, Where other) {
    finding.relation = std::move(relation);
    related = other;
  }

  LintFinding finding;  // without its points
  Where where;
  std::optional<Where> related;
};

// Keeps the first of each rule and place, and counts the rest.
class Complaints {
 public:
  // A program that has crashed goes on to make mistakes at any number of places.
  static constexpr std::size_t most_of_a_rule = 100;

  // Null if that was known; otherwise the caller words it. `where` carries its address, and
  // `subject` tells apart findings that share it.
  Complaint* add(LintRule rule, const Complaint::Where& where, std::uint32_t subject = 0);

  // In order of time, with their points.
  [[nodiscard]] std::vector<LintFinding> findings(const Trace& trace) const;

 private:
  std::map<std::tuple<LintRule, Address, std::uint32_t>, Complaint> complaints_;
  std::map<LintRule, std::size_t> counts_;
};

}  // namespace latchtrace
