#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "workflows/process.hpp"

namespace latchtrace {

// The user's repository. Nothing here changes it.
class Repository {
 public:
  // `cancel` ends whatever is being run in it or in a worktree of it.
  Repository(const std::filesystem::path& folder, CancelToken cancel);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::filesystem::path& top() const { return top_; }
  [[nodiscard]] CancelToken cancel() const { return cancel_; }

  // The full hash.
  [[nodiscard]] std::string commit_named(const std::string& revision) const;
  // The short hash and the subject.
  [[nodiscard]] std::string describe(const std::string& commit) const;

 private:
  CancelToken cancel_;
  std::filesystem::path folder_;
  std::filesystem::path top_;
};

// Removes the worktrees of bisections that were killed, and no others.
void clear_abandoned_worktrees(const Repository& repository);

// A second checkout, with a HEAD, an index and a bisection of its own. It goes with this object.
class Worktree {
 public:
  Worktree(const Repository& repository, const std::string& commit);
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  // For other files that are to go with it.
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_.path(); }
  // Where a path that the user typed in the repository's folder lies in this checkout.
  [[nodiscard]] std::filesystem::path place_of(const std::filesystem::path& typed) const;
  // A user's command, in the place of the folder where it was typed.
  [[nodiscard]] Process command(const std::string& typed) const;

  void check_out(const std::string& commit);
  void remove_untracked_files();

  // Returns what it printed, and throws if it fails.
  std::string git(const std::vector<std::string>& arguments);
  ProcessResult try_git(const std::vector<std::string>& arguments);

 private:
  const Repository& repository_;
  const ScratchFolder scratch_;
  std::filesystem::path path_;
  int claim_ = -1;  // a file that stays locked for as long as this process lives
};

}  // namespace latchtrace
