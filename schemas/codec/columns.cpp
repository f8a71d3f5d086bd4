#include "schemas/codec/columns.hpp"

#include <utility>

#include "base/error.hpp"

namespace latchtrace::codec {

void malformed(const char* what) { fail("the trace is malformed: {}", what); }

[[gnu::noinline]] std::uint64_t take_long_varint(ByteView& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = bytes.front();
    bytes = bytes.subspan(1);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
  malformed("a number does not end");
}

std::vector<Bytes> ColumnWriter::take_parts() {
  std::vector<Bytes> parts(1);
  for (Bytes& column : columns_) {
    append_varint(parts.front(), column.size());
    parts.push_back(std::exchange(column, {}));
  }
  return parts;
}

ColumnReader::ColumnReader(ByteView parts) {
  std::array<std::uint64_t, column_count> sizes{};
  for (std::uint64_t& size : sizes) size = take_varint(parts);
  for (std::size_t i = 0; i < column_count; ++i) {
    if (sizes[i] > parts.size()) malformed("a column is longer than its chunk");
    columns_[i] = parts.first(sizes[i]);
    parts = parts.subspan(sizes[i]);
  }
}

}  // namespace latchtrace::codec
