#include "workflows/bisect/worktree.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

// Inside a git hook these point at the user's checkout, whatever folder git is run in.
Process without_git_locations(Process process) {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}) {
    process.environment[name] = std::nullopt;
  }
  return process;
}

// The user's hooks are meant for the user's checkout.
Process git_process(const fs::path& folder, const std::vector<std::string>& arguments,
                    CancelToken cancel) {
  Process git{
      .arguments = {"git", "-c", "core.hooksPath=/dev/null"}, .folder = folder, .cancel = cancel};
  git.arguments.insert(git.arguments.end(), arguments.begin(), arguments.end());
  return without_git_locations(std::move(git));
}

std::string output_of_git(const Process& git) {
  const ProcessResult result = run_process(git);
  if (result.status != 0) fail("git {} failed: {}", git.arguments.at(3), result.failure());
  return result.out.substr(0, result.out.find_last_not_of('\n') + 1);
}

// It lies in git's own folder for the worktree, so it goes when git forgets that, and no worktree
// of the user's has one.
constexpr std::string_view claim_name = "latchtrace-bisect";
constexpr std::string_view checkout_folder = "checkout";

// The descriptor of the locked file, or -1 if it is missing or a living process has it.
int lock(const fs::path& file, int flags) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  close(descriptor);
  return -1;
}

void remove_worktree(const Repository& repository, const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  run_process(git_process(repository.top(), {"worktree", "remove", "--force", "--force", path},
                          CancelToken()));
}

}  // namespace

void clear_abandoned_worktrees(const Repository& repository) {
  const fs::path common = output_of_git(
      git_process(repository.top(), {"rev-parse", "--git-common-dir"}, repository.cancel()));
  std::error_code ignored;
  const std::vector<fs::path> entries(
      fs::directory_iterator(repository.top() / common / "worktrees", ignored),
      fs::directory_iterator());
  for (const fs::path& entry : entries) {
    const int claim = lock(entry / claim_name, 0);
    if (claim < 0) continue;
    std::string link;
    std::getline(std::ifstream(entry / "gitdir"), link);
    const fs::path path = (entry / link).lexically_normal().parent_path();
    const fs::path scratch = path.parent_path().parent_path();
    // One that the user has moved elsewhere is the user's.
    if (path.parent_path().filename() == checkout_folder &&
        scratch.filename().string().starts_with("latchtrace-")) {
      remove_worktree(repository, path);
      fs::remove_all(scratch, ignored);
    }
    close(claim);
  }
}

Repository::Repository(const fs::path& folder, CancelToken cancel)
    : cancel_(cancel),
      folder_(fs::canonical(folder)),
      top_(output_of_git(git_process(folder_, {"rev-parse", "--show-toplevel"}, cancel_))) {}

std::string Repository::commit_named(const std::string& revision) const {
  const ProcessResult result = run_process(git_process(
      folder_, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"},
      cancel_));
  if (result.status != 0) fail("'{}' is not a commit of {}", printable(revision), top_.string());
  return result.out.substr(0, result.out.find('\n'));
}

std::string Repository::describe(const std::string& commit) const {
  return printable(output_of_git(git_process(
      folder_, {"log", "-1", "--no-show-signature", "--format=%h %s", commit, "--"}, cancel_)));
}

Worktree::Worktree(const Repository& repository, const std::string& commit)
    : repository_(repository), path_(scratch() / checkout_folder / repository.top().filename()) {
  // Once git has begun to register the worktree it must finish, so that it can be removed.
  output_of_git(git_process(repository.top(),
                            {"worktree", "add", "--no-checkout", "--detach", path_, commit},
                            CancelToken()));
  // It is locked before it has its name, so that no other bisection takes it for abandoned.
  const fs::path entry =
      output_of_git(git_process(path_, {"rev-parse", "--absolute-git-dir"}, CancelToken()));
  const fs::path unnamed = entry / (std::string(claim_name) + ".new");
  claim_ = lock(unnamed, O_CREAT);
  std::error_code ignored;
  if (claim_ >= 0) fs::rename(unnamed, entry / claim_name, ignored);
}

Worktree::~Worktree() {
  try {
    remove_worktree(repository_, path_);
  } catch (const std::exception&) {  // git prunes the entry of a missing worktree by itself
  }
  if (claim_ >= 0) close(claim_);
}

fs::path Worktree::place_of(const fs::path& typed) const {
  const fs::path whole = (repository_.folder() / typed).lexically_normal();
  const fs::path within = whole.lexically_relative(repository_.top());
  const bool is_outside = within.empty() || *within.begin() == "..";
  return is_outside && typed.is_absolute() ? whole : (path_ / within).lexically_normal();
}

Process Worktree::command(const std::string& typed) const {
  Process process =
      without_git_locations(shell_command(typed, place_of("."), repository_.cancel()));
  process.environment["LATCHTRACE_CHECKOUT"] = repository_.folder();
  return process;
}

void Worktree::check_out(const std::string& commit) {
  git({"checkout", "--quiet", "--force", "--detach", commit});
}

void Worktree::remove_untracked_files() { git({"clean", "--quiet", "-ffdx"}); }

std::string Worktree::git(const std::vector<std::string>& arguments) {
  return output_of_git(git_process(path_, arguments, repository_.cancel()));
}

ProcessResult Worktree::try_git(const std::vector<std::string>& arguments) {
  return run_process(git_process(path_, arguments, repository_.cancel()));
}

}  // namespace latchtrace
