#include <png.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "workflows/golden/expectations.hpp"

namespace latchtrace::golden {

namespace {

Picture decode_png(ByteView bytes, const std::string& name) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) {
    fail("{}: {}", name, printable(image.message));
  }
  if (image.width > max_picture_side || image.height > max_picture_side) {
    png_image_free(&image);
    fail("{}: it is larger than any picture of these machines", name);
  }
  image.format = PNG_FORMAT_RGB;
  Bytes rgb(PNG_IMAGE_SIZE(image));
  if (png_image_finish_read(&image, nullptr, rgb.data(), 0, nullptr) == 0) {
    fail("{}: {}", name, printable(image.message));
  }
  Picture picture{.width = image.width, .height = image.height};
  for (std::size_t i = 0; i < rgb.size(); i += 3) {
    picture.pixels.push_back((rgb[i] << 16U) | (rgb[i + 1] << 8U) | rgb[i + 2]);
  }
  return picture;
}

Picture drawn_from_rows(const ExpectedPicture& expected) {
  Picture picture;
  picture.width = expected.rows.front().size() * expected.scale;
  picture.height = expected.rows.size() * expected.scale;
  for (std::uint32_t y = 0; y < picture.height; ++y) {
    for (const char character : expected.rows[y / expected.scale]) {
      picture.pixels.insert(picture.pixels.end(), expected.scale, expected.colours.at(character));
    }
  }
  return picture;
}

}  // namespace

std::string picture_mismatch(const ExpectedPicture& expected, const Picture& picture) {
  const std::string file = printable(expected.file.string());
  const Picture wanted = file.empty()
                             ? drawn_from_rows(expected)
                             : decode_png(read_file(expected.file, max_expected_size), file);
  // A screenshot repeats lines to keep the shape.
  const std::uint32_t height = picture.height * picture.pixels_per_x;
  if (expected.x + wanted.width > picture.width || expected.y + wanted.height > height) {
    return fmt::format("{} by {} pixels at {},{} do not fit in the picture of {} by {}",
                       wanted.width, wanted.height, expected.x, expected.y, picture.width, height);
  }
  std::string first;
  std::size_t count = 0;
  for (std::size_t i = 0; i < wanted.pixels.size(); ++i) {
    const std::size_t x = expected.x + i % wanted.width;
    const std::size_t y = expected.y + i / wanted.width;
    const std::uint32_t actual = picture.pixels[y / picture.pixels_per_x * picture.width + x];
    if (actual == wanted.pixels[i] || count++ != 0) continue;
    first =
        fmt::format("the pixel at {},{} is 0x{:06x}, not 0x{:06x}", x, y, actual, wanted.pixels[i]);
  }
  if (count == 0) return "";
  return fmt::format("{}; {} of {} pixels differ{}", first, count, wanted.pixels.size(),
                     file.empty() ? "" : " from " + file);
}

}  // namespace latchtrace::golden
