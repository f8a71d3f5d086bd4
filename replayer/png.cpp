#include "replayer/png.hpp"

#include <png.h>

#include "base/error.hpp"

namespace latchtrace {

Bytes encode_png(const Picture& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = picture.width,
                  .height = picture.height * picture.pixels_per_x,
                  .format = PNG_FORMAT_RGB};
  Bytes rgb;
  rgb.reserve(PNG_IMAGE_SIZE(image));
  for (std::size_t y = 0; y < image.height; ++y) {
    const std::size_t row = y / picture.pixels_per_x * picture.width;
    for (const std::uint32_t pixel : std::span(picture.pixels).subspan(row, picture.width)) {
      for (const unsigned shift : {16U, 8U, 0U}) rgb.push_back(pixel >> shift);
    }
  }

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes png(size);
  if (png_image_write_to_memory(&image, png.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    fail("cannot make a PNG: {}", image.message);
  }
  png.resize(size);
  return png;
}

}  // namespace latchtrace
