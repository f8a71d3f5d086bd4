#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

// Skips the test, visibly, unless this file or folder lies under ../shared.
#define REQUIRE_SHARED(relative)                                           \
  if (!std::filesystem::exists(::latchtrace::test::shared_path(relative))) \
  GTEST_SKIP() << "needs ../shared/" << (relative)

namespace latchtrace::test {

std::filesystem::path source_path(std::string_view relative);
std::filesystem::path shared_path(std::string_view relative);
std::filesystem::path tool_path();

std::string read_text(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);
void write_file(const std::filesystem::path& path, ByteView content);

struct Outcome {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

// Runs a program, found on PATH, in `folder`, with no shell and no standard input.
Outcome run(const std::vector<std::string>& command, const std::filesystem::path& folder = ".");
// Runs the latchtrace that was just built.
Outcome run_tool(std::vector<std::string> arguments, const std::filesystem::path& folder = ".");

// Assemble `source` into `folder` and return the program's path; they throw the assembler's
// message. ACME syntax; makes NAME.prg and NAME.lbl.
std::filesystem::path assemble_c64(const std::filesystem::path& folder, const std::string& name,
                                   std::string_view source);
// GNU syntax, registers without %; makes NAME.exe, with symbols.
std::filesystem::path assemble_a500(const std::filesystem::path& folder, const std::string& name,
                                    std::string_view source);

}  // namespace latchtrace::test
