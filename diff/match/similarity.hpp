#pragma once

// How alike two instructions, or two short paths, are.

#include <span>

#include "diff/match/alignment.hpp"
#include "diff/match/context.hpp"

namespace latchtrace::match {

// An instruction on a path, with what it did if the path was run.
struct Token {
  Site* site = nullptr;
  Datum operand;  // in memory
  std::optional<std::uint32_t> result;
  std::size_t distance = 0;        // working instructions from the start of the path
  bool leads_straight_on = false;  // to the next token, with no branch or return between
};

using Path = std::vector<Token>;

enum class Repeats : std::uint8_t { Kept, LeftOut };

Path path_ahead(const Cursor& from, std::size_t length, Repeats repeats = Repeats::Kept);

// Going by the names of the routines that two calls lead to, or by their twins.
Answer call_the_same(Alignment& alignment, const Site& a, const Site& b);

bool are_alike(Alignment& alignment, const Token& a, const Token& b);

struct PathMatch {
  int score = 0;
  Both<std::size_t> first{};  // the tokens of its first pair, if `score` is above 0
};

// The best alignment of the paths' beginnings. `follow_pair` says that both come straight after
// one.
PathMatch match_paths(Alignment& alignment, std::span<const Token> a, std::span<const Token> b,
                      bool follow_pair = false);

// How many instructions each run has of its own before the next that they share. Nothing if that
// is not near.
std::optional<Both<std::size_t>> find_near_pair(Alignment& alignment, const Context& context);

}  // namespace latchtrace::match
