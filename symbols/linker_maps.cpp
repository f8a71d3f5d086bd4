#include <algorithm>
#include <deque>
#include <map>

#include "base/text.hpp"
#include "symbols/fields.hpp"
#include "symbols/linked.hpp"

namespace latchtrace {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view line) {
  Words words;
  while (!trimmed(line).empty()) words.push_back(take_field(line, " \t"));
  return words;
}

// Gathers sections, and the symbols that lie in them.
class MapBuilder {
 public:
  // Null if it takes up no memory.
  LinkedSection* add_section(std::string_view name, std::string_view address,
                             std::string_view size) {
    const auto first = parse_bare_hex(address);
    const auto length = parse_bare_hex(size);
    const auto is_named = [&](std::string_view start) { return name.starts_with(start); };
    if (!first || length.value_or(0) == 0 || std::ranges::any_of(unloaded, is_named) ||
        sections_.size() == max_linked_sections) {
      return nullptr;
    }
    return &sections_.emplace_back(
        LinkedSection{static_cast<Address>(*first), static_cast<std::uint32_t>(*length)});
  }

  static void add_symbol(LinkedSection* section, std::string_view name, std::string_view address) {
    const auto at = parse_bare_hex(address);
    if (section == nullptr || !at || !section->contains(*at)) return;
    section->symbols.push_back({source_name_of(name), static_cast<Address>(*at)});
  }

  LinkedSections take() { return {sections_.begin(), sections_.end()}; }

 private:
  static constexpr std::string_view unloaded[] = {
      ".debug", ".comment", ".stab", ".gnu.attributes", ".symtab", ".strtab", ".shstrtab"};
  std::deque<LinkedSection> sections_;
};

//   .text           0x00000000     0x5696
//    .text.main     0x00000084       0x26 main.o
//                   0x00000084                main
// A long name has its numbers on the next line.
void read_gnu_map(TextLines lines, MapBuilder& map) {
  LinkedSection* section = nullptr;
  std::string_view long_name;
  for (const std::string_view line : lines) {
    Words words = words_of(line);
    if (words.empty()) continue;
    if (line.front() != ' ' && line.front() != '\t') {
      long_name = words.size() == 1 ? words[0] : "";
      const bool has_numbers = words.size() >= 3 && words[1].starts_with("0x");
      if (has_numbers) section = map.add_section(words[0], words[1], words[2]);
    } else if (words.size() >= 2 && words[0].starts_with("0x") && words[1].starts_with("0x")) {
      if (!long_name.empty()) section = map.add_section(long_name, words[0], words[1]);
      long_name = {};
    } else {
      long_name = {};
      if (words.size() == 2 && words[0].starts_with("0x"))
        MapBuilder::add_symbol(section, words[1], words[0]);
    }
  }
}

//   VMA      LMA     Size Align Out     In      Symbol
//   80d      80d       20     1 .text
//   80d      80d       20     1         main.o:(.text)
//   80d      80d       12     1                 main
void read_lld_map(TextLines lines, MapBuilder& map) {
  const std::size_t section_column = lines.front().find("Out");
  const std::size_t symbol_column = lines.front().find("Symbol");
  LinkedSection* section = nullptr;
  for (const std::string_view line : lines.subspan(1)) {
    const Words words = words_of(line);
    if (words.size() != 5) continue;
    const auto column = static_cast<std::size_t>(words[4].data() - line.data());
    if (column == section_column) section = map.add_section(words[4], words[0], words[2]);
    if (column == symbol_column) MapBuilder::add_symbol(section, words[4], words[0]);
  }
}

//     00000000 CODE  (size 12, allocated 10)
//   Symbols of CODE:
//     0x00000008 loop: local reloc, size 0
void read_vlink_map(TextLines lines, MapBuilder& map) {
  std::multimap<std::string_view, LinkedSection*> unnamed;
  LinkedSection* section = nullptr;
  for (std::string_view line : lines) {
    const Words words = words_of(line);
    if (const std::size_t size = line.find("(size "); size != line.npos) {
      std::string_view numbers = line.substr(size + std::string_view("(size ").size());
      std::string_view name = line.substr(0, size);
      const std::string_view address = take_field(name, " \t");
      unnamed.emplace(trimmed(name),
                      map.add_section(trimmed(name), address, take_field(numbers, ",)")));
    } else if (line = trimmed(line); line.ends_with(':') && remove_prefix(line, "Symbols of ")) {
      const std::string_view name = line.substr(0, line.size() - 1);
      const auto found = unnamed.lower_bound(name);  // sections of two kinds may share a name
      const bool is_known = found != unnamed.end() && found->first == name;
      section = is_known ? unnamed.extract(found).mapped() : nullptr;
    } else if (words.size() >= 4 && words[1].ends_with(':') && words[3].starts_with("reloc")) {
      MapBuilder::add_symbol(section, words[1].substr(0, words[1].size() - 1), words[0]);
    }
  }
}

//   Exports list by name:
//   _main                     000840 RLA    sp                        000002 REZ
// The flags say whether it is a label or an equate, and absolute or in the zero page.
void read_ld65_map(TextLines lines, MapBuilder& map) {
  LinkedSection* memory = map.add_section("", "0", "10000");
  for (const std::string_view line : lines.subspan(1)) {
    if (line.find("list") != line.npos && trimmed(line).ends_with(':')) break;
    const Words words = words_of(line);
    for (std::size_t i = 0; i + 2 < words.size(); i += 3) {
      const bool is_label = words[i + 2].find('L') != line.npos;
      if (is_label || words[i + 2].find('Z') != line.npos)
        MapBuilder::add_symbol(memory, words[i], words[i + 1]);
    }
  }
}

}  // namespace

std::optional<LinkedSections> read_linker_map(TextLines lines) {
  const std::pair<std::string_view, void (*)(TextLines, MapBuilder&)> formats[] = {
      {"Linker script and memory map", read_gnu_map},
      {"Size Align Out", read_lld_map},
      {"Section mapping (numbers in hex)", read_vlink_map},
      {"Exports list by name:", read_ld65_map}};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const auto& [heading, read] : formats) {
      if (lines[i].find(heading) == std::string_view::npos) continue;
      MapBuilder map;
      read(lines.subspan(i), map);
      return map.take();
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace
