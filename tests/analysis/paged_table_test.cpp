#include "analysis/paged_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace latchtrace::test {
namespace {

TEST(PagedTable, ShelvingPagesLosesNothing) {
  PagedTable<std::uint64_t> table;
  std::map<Address, std::uint64_t> expected;
  std::mt19937_64 random(1);
  for (int frame = 0; frame < 60; ++frame) {
    for (int store = 0; store < 100; ++store) {
      const Address address = random() % (1U << 21U);
      ASSERT_EQ(table[address], expected[address]);
      table[address] = expected[address] = random() | 1U;
    }
    table.shelve_old_pages();
  }
  std::map<Address, std::uint64_t> visited;
  table.for_each([&](Address address, std::uint64_t entry) {
    if (entry != 0) visited[address] = entry;
  });
  EXPECT_EQ(visited, expected);
  for (const auto& [address, entry] : expected) ASSERT_EQ(*table.find(address), entry);
  EXPECT_EQ(table.find(1U << 22U), nullptr);
}

}  // namespace
}  // namespace latchtrace::test
