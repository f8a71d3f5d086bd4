#include "tests/c64/oracle/screenshot.hpp"

#include <png.h>

namespace latchtrace::test {

namespace {

// Measured by Philip "Pepto" Timmermann.
constexpr std::array<std::uint32_t, 16> pepto_pal = {
    0x000000, 0xffffff, 0x68372b, 0x70a4b2, 0x6f3d86, 0x588d43, 0x352879, 0xb8c76f,
    0x6f4f25, 0x433900, 0x9a6759, 0x444444, 0x6c6c6c, 0x9ad284, 0x6c5eb5, 0x959595};
constexpr std::array<std::uint32_t, 16> pepto_ntsc = {
    0x000000, 0xffffff, 0x7c352b, 0x5aa6b1, 0x694185, 0x5d8643, 0x212e78, 0xcfbe6f,
    0x894a26, 0x5b3300, 0xaf6459, 0x434343, 0x6b6b6b, 0xa0cb84, 0x5665b3, 0x959595};

constexpr std::uint32_t pal_screenshot_height = 272;
constexpr std::uint32_t first_pal_line = 16;
constexpr std::uint32_t first_ntsc_line = 28;

}  // namespace

Picture read_screenshot(const std::filesystem::path& png) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, png.c_str()) == 0) {
    fail("{}: {}", png.string(), image.message);
  }
  image.format = PNG_FORMAT_BGRA;
  Picture picture{.width = image.width, .height = image.height};
  picture.first_line = image.height == pal_screenshot_height ? first_pal_line : first_ntsc_line;
  picture.pixels.resize(std::size_t{image.width} * image.height);
  if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr) == 0) {
    fail("{}: {}", png.string(), image.message);
  }
  for (std::uint32_t& pixel : picture.pixels) {
    pixel &= 0xffffffU;
    const auto* ntsc = std::ranges::find(pepto_ntsc, pixel);
    if (ntsc != pepto_ntsc.end()) pixel = pepto_pal[ntsc - pepto_ntsc.begin()];
  }
  return picture;
}

std::string difference(const Picture& expected, const Picture& actual) {
  if (expected.width != actual.width) return "the widths differ";
  const std::uint32_t end =
      std::min(expected.first_line + expected.height, actual.first_line + actual.height);
  std::string first;
  std::size_t count = 0;
  for (std::uint32_t line = std::max(expected.first_line, actual.first_line); line < end; ++line) {
    for (std::uint32_t x = 0; x < expected.width; ++x) {
      const std::uint32_t want = expected.pixels[(line - expected.first_line) * expected.width + x];
      const std::uint32_t got = actual.pixels[(line - actual.first_line) * actual.width + x];
      if (want == got || count++ > 0) continue;
      first = fmt::format("line {}, column {}: {:06x} for {:06x}", line, x, got, want);
    }
  }
  return count == 0 ? "" : fmt::format("{} pixels differ, first at {}", count, first);
}

}  // namespace latchtrace::test
