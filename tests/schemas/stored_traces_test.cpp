// Traces that a release wrote must open whole in every later one. Never record these files again.

#include <gtest/gtest.h>

#include "schemas/all_outputs.hpp"
#include "schemas/trace.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

// Of every event, keyframe's memory and time in a trace.
std::uint64_t digest_of(const Trace& trace) {
  std::vector<std::uint64_t> hashes;
  const auto hash = [](const auto& rows) {
    return hash_of(
        {reinterpret_cast<const std::uint8_t*>(rows.data()), rows.size() * sizeof rows[0]});
  };
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame);) {
    hashes.insert(hashes.end(), {static_cast<std::uint64_t>(frame.timing.origin), frame.end_offset,
                                 hash(frame.steps), hash(frame.accesses), hash(frame.registers)});
    std::apply([&](const auto&... table) { (hashes.push_back(hash(table)), ...); }, frame.tables());
  }
  for (std::size_t chunk = 0; chunk < trace.chunks().size(); ++chunk) {
    for (const MemoryImage& image : trace.keyframe(chunk).memory)
      hashes.push_back(hash(image.bytes));
  }
  return hash(hashes);
}

// When the digests were taken, `replay` found each event equal to the running model's.
TEST(StoredTraces, Version1OfTheC64OpensWhole) {
  const Trace trace(test::source_path("tests/schemas/version-1/c64.ltr"));
  EXPECT_EQ(trace.machine().name, "c64");
  EXPECT_EQ(trace.summary().frames, 260);
  EXPECT_EQ(trace.header().symbols.describe(trace.header().symbols.find("irq").value() + 1),
            "irq+1");
  EXPECT_EQ(digest_of(trace), 14763764562075834675U);
}

TEST(StoredTraces, Version1OfTheA500OpensWhole) {
  const Trace trace(test::source_path("tests/schemas/version-1/a500.ltr"));
  EXPECT_EQ(trace.machine().name, "a500");
  EXPECT_EQ(trace.summary().frames, 130);
  EXPECT_EQ(trace.header().program_name, "a500.exe");
  EXPECT_EQ(digest_of(trace), 5223986198789419143U);
}

std::uint64_t digest_of_outputs(const Trace& trace) {
  std::vector<std::uint64_t> numbers;
  for (const FrameOutputs& frame : all_outputs(trace)) {
    numbers.push_back(frame.picture);
    for (const SoundChange& change : frame.sound)
      numbers.insert(numbers.end(), {change.offset, change.address, change.value});
  }
  return hash_of(
      {reinterpret_cast<const std::uint8_t*>(numbers.data()), std::span(numbers).size_bytes()});
}

TEST(StoredTraces, Version2OfTheC64OpensWhole) {
  const Trace trace(test::source_path("tests/schemas/version-2/c64.ltr"));
  EXPECT_EQ(trace.summary().format_version, 2);
  EXPECT_EQ(trace.summary().frames, 260);
  EXPECT_EQ(digest_of(trace), 8243787461349263946U);
  EXPECT_EQ(digest_of_outputs(trace), 935062076072770208U);
}

TEST(StoredTraces, Version2OfTheA500OpensWhole) {
  const Trace trace(test::source_path("tests/schemas/version-2/a500.ltr"));
  EXPECT_EQ(trace.summary().format_version, 2);
  EXPECT_EQ(trace.summary().frames, 130);
  EXPECT_EQ(digest_of(trace), 8601864929302905501U);
  EXPECT_EQ(digest_of_outputs(trace), 2871219408636643996U);
}

}  // namespace
}  // namespace latchtrace
