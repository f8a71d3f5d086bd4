#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::HasSubstr;
using testing::Not;

// Sprites that are eight pixels wide and 21 high overlap by one column in the first build only.
std::string game(int x) {
  return fmt::format(R"(
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$80 : sta $07f8 : sta $07f9
        lda #100 : sta $d000 : sta $d001 : sta $d003 : lda #{} : sta $d002 : lda #3 : sta $d015
main    lda #250 : jsr line : lda #251 : jsr line
read    lda $d01e : beq main : inc $d020 : jmp main
line    cmp $d012 : bne line : rts
        * = $2000
        !for row, 1, 21 {{ !byte $ff, 0, 0 }}
)",
                     x);
}

class HtmlReport : public testing::Test {
 protected:
  static constexpr std::string_view file_name = "<img src=x onerror=document.title=1>&amp;'\".prg";
  static constexpr std::string_view symbol = "</script><b>\"&lt{}";

  std::string page_of(int x_in_b) {
    const auto& here = folder_.path();
    test::assemble_c64(here, "good", game(107));
    std::filesystem::rename(test::assemble_c64(here, "bad", game(x_in_b)), here / file_name);
    test::write_file(here / "names.lbl", fmt::format("al C:080d .{}\n", symbol));
    const test::Outcome outcome =
        test::run_tool({"diff", "good.prg", std::string(file_name), "--frames", "6", "--b-symbols",
                        "names.lbl", "--html", "page.html"},
                       here);
    EXPECT_EQ(outcome.status, x_in_b == 107 ? 0 : 1) << outcome.err;
    return test::read_text(here / "page.html");
  }

  std::string page_of(const std::string& source_a, const std::string& source_b) {
    const auto& here = folder_.path();
    test::assemble_c64(here, "a", source_a);
    test::assemble_c64(here, "b", source_b);
    test::run_tool({"diff", "a.prg", "b.prg", "--frames", "8", "--html", "page.html"}, here);
    return test::read_text(here / "page.html");
  }

  static bool has_chromium() { return test::run({"sh", "-c", "command -v chromium"}).status == 0; }

  // Runs `probe` in the page, and gives what it passed to `say`.
  std::string in_chromium(const std::string& page, std::string_view probe) {
    const auto file = folder_.path() / "probed.html";
    test::write_file(file, page + fmt::format(R"(<script>
      const said = [];
      const say = (...words) => said.push(words.join(" "));
      const press = (key) => document.activeElement.dispatchEvent(
          new KeyboardEvent("keydown", {{key, bubbles: true}}));
      const all = (selector) => [...document.querySelectorAll(selector)];
      onload = () => {{ {}; document.body.textContent = "[[" + said.join("; ") + "]]"; }};
      </script>)",
                                              probe));
    std::vector<std::string> command = {"chromium",
                                        "--headless",
                                        "--disable-gpu",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--host-resolver-rules=MAP * ~NOTFOUND",
                                        "--user-data-dir=" + (folder_.path() / "profile").string(),
                                        "--dump-dom",
                                        "file://" + file.string()};
    if (geteuid() == 0) command.insert(command.begin() + 1, "--no-sandbox");
    const test::Outcome outcome = test::run(command);
    const std::size_t start = outcome.out.find("[[");
    if (start == std::string::npos) return outcome.err;
    return outcome.out.substr(start + 2, outcome.out.rfind("]]") - start - 2);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(HtmlReport, ShowsTheCauseAndCountsTheCollidingPixels) {
  const std::string page = page_of(108);
  EXPECT_THAT(page, HasSubstr("$D002 is $6c, not $6b"));
  EXPECT_THAT(page, HasSubstr("sprites 0 and 1 meet in 21 pixels"));
  EXPECT_THAT(page, HasSubstr("sprites 0 and 1 do not meet"));
  EXPECT_THAT(page, Not(HasSubstr("http:")));
  EXPECT_THAT(page, Not(HasSubstr("https:")));
}

TEST_F(HtmlReport, SaysSoWhenNothingDiverges) {
  EXPECT_THAT(page_of(107), HasSubstr("Every event of the two runs agrees."));
}

TEST_F(HtmlReport, KeepsNamesAsTextAndAnswersTheKeyboardInChromium) {
  if (!has_chromium()) GTEST_SKIP() << "needs chromium on PATH";
  const std::string said = in_chromium(page_of(108), R"js(
      const shown = () => all("article:not([hidden])").map((article) => article.id);
      const text = document.body.textContent;
      say("injected", all("img, b").length);
      say("names", text.includes("<img src=x onerror=document.title=1>&amp;'\""),
          text.includes('<\/script><b>"&lt{}'));
      say("pictures", all("article image").filter((image) => image.href.baseVal.startsWith("data:")).length);
      say(shown());
      press("j"); say(shown(), document.activeElement.hash);
      press("ArrowUp"); say(shown());
      const marks = () => getComputedStyle(all(".contact")[0]).display;
      say(marks()); press("m"); say(marks());
      const scheme = () => getComputedStyle(document.body).colorScheme;
      const before = scheme(); press("t"); say([before, scheme()].sort());)js");
  EXPECT_EQ(
      said,
      "injected 0; names true true; pictures 2; site-1; site-2 #site-2; site-1; inline; none; "
      "dark,light");
}

// From frame 4 on, the second build's sprite of 8 by 21 pixels stands one pixel further right.
std::string walking_game(int step, int secret) {
  return fmt::format(R"(
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$80 : sta $07f8 : lda #100 : sta $d000 : sta $d001 : lda #1 : sta $d015
        ldx #4
main    lda #253 : jsr line : lda #254 : jsr line
        dex : bne main
walk    lda #{} : sta $d000
hold    lda $02 : beq hold
secret  lda #{} : sta $d020 : jmp hold
line    cmp $d012 : bne line : rts
        * = $2000
        !for row, 1, 21 {{ !byte $ff, 0, 0 }}
)",
                     100 + step, secret);
}

TEST_F(HtmlReport, StepsThroughTheFramesAroundThePictureThatDiffers) {
  const std::string page = page_of(walking_game(0, 1), walking_game(1, 2));
  EXPECT_THAT(page, HasSubstr("42 pixels differ, the first that count"));
  EXPECT_THAT(page, HasSubstr("<code>secret</code>"));
  if (!has_chromium()) GTEST_SKIP() << "needs chromium on PATH";
  const std::string said = in_chromium(page, R"js(
      const shown = () => all(".frame").filter((frame) => frame.checkVisibility());
      const tell = () => say(shown().map((frame) => frame.dataset.frame + ":" +
          frame.querySelectorAll("image").length + ":" + frame.lastChild.textContent.slice(0, 2)));
      tell();
      press("ArrowLeft"); tell();
      all("#later")[0].click(); all("#later")[0].click(); tell();
      for (let n = 0; n < 20; ++n) press("ArrowRight");
      tell();)js");
  EXPECT_EQ(said, "4:3:42; 3:3:no; 5:3:42; 7:3:42");
}

}  // namespace
}  // namespace latchtrace
