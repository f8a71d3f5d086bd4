#pragma once

// A folder of input scripts through which hunts help each other, at one time or one after another.
// Each file appears whole and is named after its content, so they need no locks.

#include <set>

#include "workflows/hunt/search.hpp"

namespace latchtrace::hunt {

// For one thread.
class Corpus {
 public:
  // Makes the folder if it is missing.
  Corpus(std::filesystem::path folder, Search& search);

  // Writes the ways to up to `count` states with code that no script of this hunt has yet.
  void share(std::size_t count);
  // Looks for files that it has not seen.
  void look();
  // The next of those, the largest first, since it has come furthest.
  std::optional<Moves> take();

  // A file that cannot be used is passed over, as it may be of another program.
  [[nodiscard]] const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  [[nodiscard]] Moves moves_in(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  Search& search_;
  std::set<std::filesystem::path> seen_;
  std::set<std::pair<std::uintmax_t, std::filesystem::path>> waiting_;  // by size
  std::vector<bool> shared_;                                            // see Tree::richest()
  std::vector<std::string> complaints_;
};

}  // namespace latchtrace::hunt
