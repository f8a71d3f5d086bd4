#pragma once

#include <png.h>

#include <filesystem>
#include <vector>

#include "base/error.hpp"

namespace latchtrace::test {

struct PngFile {
  explicit PngFile(const std::filesystem::path& path) {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&image, path.c_str()) == 0) fail("{}", image.message);
    image.format = PNG_FORMAT_BGRA;
    width = image.width;
    height = image.height;
    pixels.resize(std::size_t{width} * height);
    if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0)
      fail("{}", image.message);
  }

  [[nodiscard]] std::uint32_t at(unsigned x, unsigned y) const { return pixels[y * width + x]; }

  unsigned width = 0;
  unsigned height = 0;
  std::vector<std::uint32_t> pixels;
};

}  // namespace latchtrace::test
