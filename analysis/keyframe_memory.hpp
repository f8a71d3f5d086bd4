#pragma once

#include <algorithm>

#include "schemas/header.hpp"

namespace latchtrace {

// RAM as a keyframe holds it, for questions that need no model.
class KeyframeMemory {
 public:
  explicit KeyframeMemory(Keyframe keyframe) : images_(std::move(keyframe.memory)) {}

  // Shorter than `size` where RAM ends.
  [[nodiscard]] ByteView view(Address address, std::size_t size) const {
    for (const MemoryImage& image : images_) {
      const std::size_t offset = address - image.address;
      if (offset < image.bytes.size())
        return ByteView(image.bytes).subspan(offset, std::min(size, image.bytes.size() - offset));
    }
    return {};
  }

  // Zero where there is no RAM.
  [[nodiscard]] Bytes read(Address address, std::size_t size) const {
    Bytes bytes(size);
    std::ranges::copy(view(address, size), bytes.begin());
    return bytes;
  }

  // Of up to four bytes, the most significant first.
  [[nodiscard]] std::uint32_t number(Address address, std::size_t size) const {
    std::uint32_t value = 0;
    for (const std::uint8_t byte : view(address, size)) value = value << 8U | byte;
    return value;
  }

 private:
  std::vector<MemoryImage> images_;
};

}  // namespace latchtrace
