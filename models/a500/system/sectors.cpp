#include "models/a500/system/sectors.hpp"

#include "models/a500/media/disk_layout.hpp"
#include "models/a500/system/structures.hpp"

namespace latchtrace::a500 {

bool Sectors::holds(std::uint32_t offset, std::uint32_t length) const {
  return offset % disk::block_size == 0 && std::uint64_t{offset} + length <= image_.size();
}

bool Sectors::read(Guest& guest, Address request) const {
  const std::uint32_t offset = guest.longword(request + io_request::Offset);
  const std::uint32_t length = guest.longword(request + io_request::Length);
  if (!holds(offset, length)) return false;
  Bytes bytes(image_.begin() + offset, image_.begin() + offset + length);
  for (auto at = written_.lower_bound(offset); at != written_.lower_bound(offset + length); ++at) {
    const std::size_t place = at->first - offset;
    std::copy_n(at->second.begin(), std::min(at->second.size(), length - place), &bytes[place]);
  }
  guest.deliver(guest.longword(request + io_request::Data), bytes);
  guest.put_longword(request + io_request::Actual, length);
  return true;
}

bool Sectors::write(Guest& guest, Address request) {
  const std::uint32_t offset = guest.longword(request + io_request::Offset);
  const std::uint32_t length = guest.longword(request + io_request::Length);
  if (!holds(offset, length) || length % disk::block_size != 0) return false;
  const Address data = guest.longword(request + io_request::Data);
  for (std::uint32_t at = 0; at < length; at += disk::block_size) {
    written_[offset + at] = guest.bytes(data + at, disk::block_size);
  }
  guest.put_longword(request + io_request::Actual, length);
  return true;
}

void Sectors::transfer(StateArchive& archive) {
  struct Sector {
    std::uint32_t offset = 0;
    Bytes bytes;

    void transfer(StateArchive& archive) { archive(offset, bytes); }
  };
  std::vector<Sector> all;
  for (auto& [offset, bytes] : std::exchange(written_, {}))
    all.push_back({offset, std::move(bytes)});
  archive(all);
  for (Sector& sector : all) written_[sector.offset] = std::move(sector.bytes);
}

}  // namespace latchtrace::a500
