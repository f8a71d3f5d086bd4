#include "models/a500/system/copper_lists.hpp"

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace cop_list {
enum : Address { Entries = 12, NextEntry = 16, Merged = 20, Count = 28, Room = 30, Size = 38 };
}
namespace list_entry { enum : Address { IsWait = 0, First = 2, Second = 4, Size = 6 }; }
namespace user_list { enum : Address { First = 4, Current = 8, Size = 12 }; }
// clang-format on

void put_entry(System& os, Address at, ListEntry entry) {
  os.put_word(at + list_entry::IsWait, entry.is_wait ? 1 : 0);
  os.put_word(at + list_entry::First, entry.first);
  os.put_word(at + list_entry::Second, entry.second);
}

void set_count(System& os, Address list, std::uint16_t count) {
  os.put_word(list + cop_list::Count, count);
  os.put_longword(list + cop_list::NextEntry,
                  os.longword(list + cop_list::Entries) + count * list_entry::Size);
}

void free_list_entries(System& os, Address list) {
  os.heap.release(os.longword(list + cop_list::Entries),
                  os.word(list + cop_list::Room) * list_entry::Size);
}

void free_cop_list(System& os, Address list) {
  if (list == 0) return;
  free_list_entries(os, list);
  os.heap.release(list, cop_list::Size);
}

// A list grows as it needs to, so the size that is asked for does not matter.
std::uint32_t init_user_list(System& os) {
  const Address list = store_entries(os, os.longword(os.a(0) + user_list::First), {});
  os.put_longword(os.a(0) + user_list::First, list);
  os.put_longword(os.a(0) + user_list::Current, list);
  return list;
}

Address current_list(System& os) {
  if (os.longword(os.a(1) + user_list::Current) == 0) {
    const Address list = store_entries(os, 0, {});
    os.put_longword(os.a(1) + user_list::First, list);
    os.put_longword(os.a(1) + user_list::Current, list);
  }
  return os.longword(os.a(1) + user_list::Current);
}

template <bool IsWait>
void set_next_entry(System& os) {
  put_entry(os, os.longword(current_list(os) + cop_list::NextEntry),
            {IsWait, static_cast<std::uint16_t>(os.d(0)), static_cast<std::uint16_t>(os.d(1))});
  os.give(1);
}

void bump_list(System& os) {
  const Address list = current_list(os);
  set_count(os, list, os.word(list + cop_list::Count) + 1);
  if (os.word(list + cop_list::Count) >= os.word(list + cop_list::Room))
    store_entries(os, list, entries_of(os, list));
}

constexpr Function copper_list_table[] = {
    {"UCopperListInit", gives<init_user_list>},
    {"CMove", set_next_entry<false>},
    {"CWait", set_next_entry<true>},
    {"CBump", bump_list},
    {"FreeCopList", [](System& os) { free_cop_list(os, os.a(0)); }},
    {"FreeVPortCopLists", [](System& os) { free_view_port_lists(os, os.a(0)); }},
};

}  // namespace

std::span<const Function> copper_list_functions() { return copper_list_table; }

std::vector<ListEntry> entries_of(const System& os, Address list) {
  std::vector<ListEntry> entries(list != 0 ? os.word(list + cop_list::Count) : 0);
  Address at = os.longword(list + cop_list::Entries);
  for (ListEntry& entry : entries) {
    entry = {os.word(at + list_entry::IsWait) % 2 != 0, os.word(at + list_entry::First),
             os.word(at + list_entry::Second)};
    at += list_entry::Size;
  }
  return entries;
}

// There is always room for one more.
Address store_entries(System& os, Address list, std::span<const ListEntry> entries) {
  if (list == 0) list = os.new_structure(cop_list::Size);
  if (entries.size() >= os.word(list + cop_list::Room)) {
    const auto room = std::min<std::size_t>(entries.size() * 3 / 2 + 8, UINT16_MAX);
    free_list_entries(os, list);
    os.put_longword(list + cop_list::Entries, os.new_structure(room * list_entry::Size));
    os.put_word(list + cop_list::Room, room);
  }
  const Address first = os.longword(list + cop_list::Entries);
  for (std::size_t n = 0; n < entries.size(); ++n)
    put_entry(os, first + n * list_entry::Size, entries[n]);
  set_count(os, list, entries.size());
  return list;
}

void note_merged(System& os, Address list, Address place) {
  os.put_longword(list + cop_list::Merged, place);
}

void change_moves(System& os, Address list, std::span<const ListEntry> changed) {
  const std::vector<ListEntry> entries = entries_of(os, list);
  const Address merged = os.longword(list + cop_list::Merged);
  for (const ListEntry move : changed) {
    const std::size_t n =
        std::ranges::find(entries, move.first, &ListEntry::first) - entries.begin();
    if (n == entries.size() || entries[n].second == move.second) continue;
    put_entry(os, os.longword(list + cop_list::Entries) + n * list_entry::Size, move);
    const std::uint8_t value[] = {static_cast<std::uint8_t>(move.second >> 8U),
                                  static_cast<std::uint8_t>(move.second)};
    if (merged != 0) os.deliver(merged + 4 * n + 2, value);
  }
}

std::vector<Address> user_lists_of(const System& os, Address port) {
  std::vector<Address> lists = os.chain(os.longword(port + view_port::UserLists));
  for (Address& list : lists) list = os.longword(list + user_list::First);
  return lists;
}

void free_view_port_lists(System& os, Address port) {
  free_cop_list(os, os.longword(port + view_port::DisplayList));
  for (const Address list : user_lists_of(os, port)) free_cop_list(os, list);
  for (const Address head : os.chain(os.longword(port + view_port::UserLists)))
    os.heap.release(head, user_list::Size);
  os.put_longword(port + view_port::DisplayList, 0);
  os.put_longword(port + view_port::UserLists, 0);
}

}  // namespace latchtrace::a500
