#pragma once

#include "cli/view/browser.hpp"
#include "cli/view/terminal.hpp"

namespace latchtrace::cli {

// The call stack and memory take a replay each, so they wait until the keys rest.
enum class Detail : bool { Quick, Full };

void draw_browser(Terminal& terminal, Browser& browser, Detail detail, std::string_view status);

// How many steps a pane lists.
int listed_steps(const Terminal& terminal);

}  // namespace latchtrace::cli
