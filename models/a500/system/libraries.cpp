// exec.library: opening libraries, of which a program may bring its own on its disk.

#include <algorithm>

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

// Kickstart 1.3 lacks these too, so most programs that try them can do without.
constexpr std::string_view libraries_of_aros[] = {"gadtools.library", "keymap.library",
                                                  "lowlevel.library", "nonvolatile.library",
                                                  "workbench.library"};

// clang-format off
// The host may have the first rts lead to either label, with the library in d0.
constexpr std::uint16_t open_library_code[] = {
    0x4e75,          //       rts
    0x0000,          //       as after any other rts, for traces hold the word that it prefetches
    0x4e91,          // init: jsr (a1)
    0x4a80,          //       tst.l d0
    0x670e,          //       beq.s done
    0x2f0e,          // open: move.l a6,-(sp)
    0x2c40,          //       move.l d0,a6
    0x7000,          //       moveq #0,d0
    0x4eae, 0xfffa,  //       jsr Open(a6)
    0x2c5f,          //       move.l (sp)+,a6
    0x4a80,          //       tst.l d0
    0x4e75,          // done: rts
};
enum class OpeningStep : Address { Init = 4, Open = 10 };
namespace auto_init { enum : Address { Size = 0, Functions = 4, Fields = 8, Code = 12 }; }
// clang-format on

// 0 unless the first hunk has one that describes its library in tables.
Address auto_init_resident(const System& os, Address hunk) {
  constexpr std::uint16_t match_word = 0x4afc;
  constexpr std::uint8_t is_auto_init = 0x80;
  const Address end = hunk - segment_header_size + os.longword(hunk - segment_header_size);
  for (Address at = hunk; at < end; at += 2) {
    if (os.word(at) == match_word && os.longword(at + resident::Self) == at)
      return (os.byte(at + resident::Flags) & is_auto_init) != 0 ? at : 0;
  }
  return 0;
}

// Addresses, or with an `origin`, words that count from it; -1 ends either.
std::vector<Address> listed_functions(const System& os, Address table, Address origin) {
  constexpr std::size_t most = 1024;
  std::vector<Address> entries;
  while (entries.size() < most) {
    const Address entry = origin != 0 ? os.signed_word(table + 2 * entries.size())
                                      : os.longword(table + 4 * entries.size());
    if (entry == ~0U) break;
    entries.push_back(origin + entry);
  }
  return entries;
}

// A first word of -1 says that the others count from the table.
std::vector<Address> functions_of_library(const System& os, Address table) {
  return os.signed_word(table) == -1 ? listed_functions(os, table + 2, table)
                                     : listed_functions(os, table, 0);
}

std::uint32_t make_functions(System& os) {
  const std::vector<Address> entries = listed_functions(os, os.a(1), os.a(2));
  os.put_jump_table(os.a(0), entries);
  return 6 * (entries.size() + 1);  // AROS counts the end too
}

// As InitStruct. A command's byte has two bits for the place, two for the size, and a count.
void fill_fields(System& os, Address table, Address base) {
  enum Place : unsigned { Next, Repeated, ByteOffset, LongOffset };
  const auto even = [](Address at) { return at + at % 2; };
  Address to = base;
  for (Address at = table; table != 0 && os.byte(at) != 0; at = even(at)) {
    const unsigned command = os.byte(at++);
    const unsigned place = command >> 6U;
    const unsigned size = 4U >> (command >> 4U & 3U);
    if (place == ByteOffset) to = base + os.byte(at++);
    if (place == LongOffset) to = base + (os.longword(std::exchange(at, at + 3) - 1) & 0xffffffU);
    if (size > 1) at = even(at);
    for (unsigned left = (command & 15U) + 1; left-- > 0; to += size) {
      os.put_bytes(to, os.bytes(at, size));
      if (place != Repeated || left == 0) at += size;
    }
  }
}

void go_on_at(System& os, OpeningStep step, Address base) {
  os.give(base);
  os.push_longword(os.machine().pc() + static_cast<Address>(step));
}

void start_library(System& os, std::string_view name, std::uint32_t segment) {
  const Address tag = auto_init_resident(os, from_bptr(segment) + 4);
  if (tag == 0) os.refuse(fmt::format("exec.library's MakeLibrary, for {}", printable(name)));
  const Address tables = os.longword(tag + resident::Init);
  const Address base =
      os.new_library(functions_of_library(os, os.longword(tables + auto_init::Functions)),
                     os.word(tables + auto_init::Size + 2));
  os.put_byte(base + node::Type, node_type::Library);
  os.put_longword(base + node::Name, os.longword(tag + resident::Name));
  os.put_word(base + library::Version, os.byte(tag + resident::Version));
  fill_fields(os, os.longword(tables + auto_init::Fields), base);
  os.append(os.exec + exec_base::LibraryList, base);
  os.set_a(0, segment);
  os.set_a(1, os.longword(tables + auto_init::Code));
  go_on_at(os, os.a(1) != 0 ? OpeningStep::Init : OpeningStep::Open, base);
}

// Whatever version is asked for: a newer function is then refused by name, where a failure to open
// would only make the program give up without a word.
void open_library(System& os) {
  const std::string path = os.text(os.a(1));
  const std::string name = path.substr(path.find_last_of(":/") + 1);
  const Address built_in = os.base_of(path);
  const Address loaded = built_in == 0 ? os.find_name(os.exec + exec_base::LibraryList, name) : 0;
  std::optional<DiskEntry> file;
  if (built_in == 0 && loaded == 0 && name.ends_with(".library")) {
    file = entry_named(os, "libs:" + path);
    if (!file) file = entry_named(os, path);
  }
  const std::uint32_t segment = file ? load_file(os, *file) : 0;
  os.shortfalls.note_library(path, (built_in | loaded | segment) != 0,
                             std::ranges::count(libraries_of_aros, path) > 0);
  if (segment != 0) return start_library(os, name, segment);
  if (loaded != 0) return go_on_at(os, OpeningStep::Open, loaded);
  os.give(built_in);
}

void init_structure(System& os) {
  os.deliver(os.a(2), Bytes(os.d(0) & 0xffffU));
  fill_fields(os, os.a(1), os.a(2));
}

constexpr Function library_table[] = {
    {"MakeFunctions", gives<make_functions>},
    {"InitStruct", init_structure},
    {"OpenLibrary", open_library, open_library_code},
    {"OldOpenLibrary", open_library, open_library_code},
    {"CloseLibrary"},
    {"AddLibrary", [](System& os) { os.enqueue(os.exec + exec_base::LibraryList, os.a(1)); }},
};

}  // namespace

std::span<const Function> library_functions() { return library_table; }

}  // namespace latchtrace::a500
