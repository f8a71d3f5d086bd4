// The packed bits are worked out by hand from the description of each method.

#include "models/a500/media/dms.hpp"

#include <random>

#include "models/a500/media/disk_layout.hpp"
#include "models/a500/media/dms_unpacker.hpp"
#include "tests/a500_media/helpers.hpp"

namespace latchtrace::test {
namespace {

Bytes bits_of(std::string_view digits) {
  Bytes bytes;
  unsigned count = 0;
  for (const char digit : digits) {
    if (digit == ' ') continue;
    if (count % 8 == 0) bytes.push_back(0);
    bytes.back() |= (digit - '0') << (7 - count++ % 8);
  }
  return bytes;
}

std::string unpacked(unsigned method, unsigned flags, std::string_view digits, std::size_t size) {
  return std::string(
      as_text(a500::DmsUnpacker().unpack({bits_of(digits), method, flags, size, size})));
}

TEST(Dms, EachMethodRepeatsEarlierBytes) {
  EXPECT_EQ(unpacked(2, 0, "1 01100001 1 01100010 0 01 00000001", 5), "ababa");
  EXPECT_EQ(unpacked(3, 0, "1 01100001 1 01100010 0 0010 000 00000001", 6), "ababab");
  // One symbol, "a"; and one for the distance.
  EXPECT_EQ(unpacked(6, 2, "000000000 001100001 00000 00000", 3), "aaa");
}

TEST(Dms, AnyBitsUnpackOrAreRefused) {
  std::mt19937 random(1);
  unsigned whole = 0;
  for (unsigned turn = 0; turn < 140; ++turn) {
    Bytes bytes(3000);
    std::ranges::generate(bytes, std::ref(random));
    try {
      EXPECT_EQ(a500::DmsUnpacker().unpack({bytes, turn % 7, turn % 8, 1200, 1000}).size(), 1000);
      ++whole;
    } catch (const Error&) {  // a refusal is as good
    }
  }
  EXPECT_GT(whole, 80);
}

void append_word(Bytes& bytes, unsigned word) {
  bytes.push_back(word >> 8U);
  bytes.push_back(word);
}

unsigned crc_16(ByteView bytes) {
  unsigned crc = 0;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    crc = ((crc ^ bytes[bit / 8] >> bit % 8) & 1U) != 0 ? crc >> 1U ^ 0xa001U : crc >> 1U;
  }
  return crc;
}

// With one cylinder, the third: $90 and then sevens.
Bytes archive(unsigned flags = 0) {
  Bytes file = bytes_of("DMS!");
  file.resize(54);
  file[11] = flags;
  append_word(file, crc_16(ByteView(file).subspan(4)));
  const Bytes packed{0x90, 0, 0x90, 255, 7, 0x2b, 0xff};
  for (const unsigned word :
       {0x5452U, 2U, 0U, 7U, 7U, 0x2c00U, 1U, 0x90 + 7U * 0x2bff, crc_16(packed)})
    append_word(file, word);
  append_word(file, crc_16(ByteView(file).last(18)));
  std::ranges::copy(packed, std::back_inserter(file));
  return file;
}

TEST(Dms, AnArchiveGivesAWholeFloppy) {
  ASSERT_EQ(crc_16(bytes_of("123456789")), 0xbb3d);  // the check value of CRC-16/ARC
  Bytes expected(a500::disk::standard_size);
  std::fill_n(&expected[2 * a500::disk::cylinder_size], a500::disk::cylinder_size, 7);
  expected[2 * a500::disk::cylinder_size] = 0x90;
  EXPECT_TRUE(a500::unpack_dms(archive(), "x.dms") == expected);
}

TEST(Dms, AnyDamageIsRefused) {
  const Bytes sound = archive();
  for (std::size_t at = 4; at < sound.size(); ++at) {
    Bytes changed = sound;
    changed[at] ^= 4U;
    EXPECT_REFUSED(a500::unpack_dms(changed, "x.dms"), "x.dms: ") << at;
    EXPECT_REFUSED(a500::unpack_dms(ByteView(sound).first(at), "x.dms"), "x.dms: ") << at;
  }
  EXPECT_REFUSED(a500::unpack_dms(archive(2), "x.dms"), "password");
}

}  // namespace
}  // namespace latchtrace::test
