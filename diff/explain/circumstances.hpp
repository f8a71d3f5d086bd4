#pragma once
#include "diff/finding.hpp"
namespace latchtrace { inline std::vector<Cause> reason_for_hang(const Trace&, Side, Moment){return {};} }
