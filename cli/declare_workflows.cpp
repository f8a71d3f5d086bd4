#include "cli/declare.hpp"

namespace latchtrace::cli {

void declare_workflows(CLI::App& /*app*/, Action& /*chosen*/) {}

}  // namespace latchtrace::cli
