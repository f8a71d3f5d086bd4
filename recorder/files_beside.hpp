#pragma once

// An Amiga executable that was given no --folder gets those files beside it that it asks for. A
// trace holds its files, so it is not given the rest.

#include <filesystem>

#include "base/error.hpp"
#include "models/launch.hpp"

namespace latchtrace {

// The run cannot go on, as its program has named a file or folder that it can have, but lacks.
class FilesWanted : public Error {
 public:
  FilesWanted(std::filesystem::path home, std::string_view wanted, std::vector<std::string> paths);

  // Makes `request`, of any build of the program, that of a run which has them from the folder that
  // it is offered. False if it lacks none. Throws an Error if one is the file `output`.
  bool add_own_to(LaunchRequest& request, const std::filesystem::path& output) const;

 private:
  void add_to(LaunchRequest& request, const std::filesystem::path& output) const;

  std::string wanted_;
  std::filesystem::path home_;
  std::vector<std::string> paths_;  // in it
};

// From now on, a run of `request` throws FilesWanted for what lies in the folder `home`.
void offer_files_in(const std::filesystem::path& home, LaunchRequest& request);

}  // namespace latchtrace
