#pragma once

#include <map>

#include "models/a500/system/guest.hpp"

namespace latchtrace::a500 {

// A disk as a device driver serves it. What is written stays in memory.
class Sectors {
 public:
  // `image` outlives this.
  explicit Sectors(ByteView image) : image_(image) {}

  [[nodiscard]] bool is_empty() const { return image_.empty(); }
  // These carry out an IOStdReq, and return false if it is not for whole sectors of the disk.
  bool read(Guest& guest, Address request) const;
  bool write(Guest& guest, Address request);

  void transfer(StateArchive& archive);

 private:
  [[nodiscard]] bool holds(std::uint32_t offset, std::uint32_t length) const;

  ByteView image_;
  std::map<std::uint32_t, Bytes> written_;  // by offset
};

}  // namespace latchtrace::a500
