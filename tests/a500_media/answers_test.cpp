// Each program in answers/ prints what the system answers it. The text beside it is AROS's.

#include "recorder/record.hpp"
#include "tests/a500_media/guest.hpp"

namespace latchtrace::test {
namespace {

class Answers : public testing::TestWithParam<const char*> {
 protected:
  static std::filesystem::path path_of(const std::string& name) {
    return source_path("tests/a500_media/answers/" + name);
  }
  static std::string text_of(const std::string& name) {
    return std::string(as_text(file_at(path_of(name))));
  }
  static std::string stored() { return text_of(GetParam() + std::string(".txt")); }

  // Without our remarks, which follow in brackets.
  static std::string printed(std::vector<std::string> roms) {
    const std::string name = GetParam();
    const ScratchFolder folder;
    write_file(folder.path() / "data", "first\nsecond\n");
    write_file(folder.path() / name,
               as_text(assembled(text_of("macros.s") + text_of(name + ".s"))));
    RecordOptions options{
        .frames = 1500, .roms = std::move(roms), .settings = {{"args", "one two"}}};
    if (exists(path_of(name + ".input"))) options.input = path_of(name + ".input");
    const Stop stop = record_on_the_spot(folder.path() / name, options, {}).summary().stop;
    EXPECT_EQ(stop.reason, StopReason::Exit);
    return stop.console.substr(0, stop.console.find("[the program"));
  }
};

TEST_P(Answers, OfTheBuiltInSystemAreTheStoredOnes) { EXPECT_EQ(printed({}), stored()); }

TEST_P(Answers, OfArosAreTheStoredOnes) {
  REQUIRE_AROS();
  EXPECT_EQ(printed(aros_files()), stored());
}

INSTANTIATE_TEST_SUITE_P(, Answers, testing::Values("probe", "drawing", "tasks", "windows"),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace latchtrace::test
