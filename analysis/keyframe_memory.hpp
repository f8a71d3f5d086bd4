#pragma once

#include <algorithm>

#include "schemas/header.hpp"

namespace latchtrace {

// RAM as a keyframe holds it, for questions that need no model.
class KeyframeMemory {
 public:
  explicit KeyframeMemory(Keyframe keyframe) : images_(std::move(keyframe.memory)) {}

  // Zero where there is no RAM.
  [[nodiscard]] Bytes read(Address address, std::size_t size) const {
    Bytes bytes(size);
    for (const MemoryImage& image : images_) {
      const std::size_t offset = address - image.address;
      if (offset >= image.bytes.size()) continue;
      std::copy_n(&image.bytes[offset], std::min(size, image.bytes.size() - offset), bytes.begin());
    }
    return bytes;
  }

 private:
  std::vector<MemoryImage> images_;
};

}  // namespace latchtrace
