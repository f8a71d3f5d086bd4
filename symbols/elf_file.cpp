#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"
#include "symbols/fields.hpp"
#include "symbols/linked.hpp"

namespace latchtrace {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const NamedFile& file) : name_(file.name), image_(file.bytes) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    elf_.reset(elf_memory(reinterpret_cast<char*>(image_.data()), image_.size()));
    GElf_Ehdr header;
    if (!elf_ || gelf_getehdr(elf_.get(), &header) == nullptr) refuse();
    if (header.e_type == ET_REL) fail("{}: it is an object file; give the linked program", name_);
  }

  LinkedSections read() {
    for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
      if ((header.sh_flags & SHF_ALLOC) != 0 && header.sh_size != 0) add_section(section, header);
    });
    if (sections_.empty()) fail("{}: the ELF file is cut short, or has no sections", name_);
    for_each_section([&](Elf_Scn* section, const GElf_Shdr& header) {
      if (header.sh_type == SHT_SYMTAB) add_symbols(section, header);
    });
    add_lines();
    LinkedSections sections;
    for (auto& [index, section] : sections_) sections.push_back(std::move(section));
    return sections;
  }

 private:
  [[noreturn]] void refuse() const {
    fail("{}: the ELF file is damaged: {}", name_, elf_errmsg(-1));
  }

  template <class Visit>
  void for_each_section(Visit visit) {
    for (Elf_Scn* section = elf_nextscn(elf_.get(), nullptr); section != nullptr;
         section = elf_nextscn(elf_.get(), section)) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) == nullptr) refuse();
      visit(section, header);
    }
  }

  void add_section(Elf_Scn* section, const GElf_Shdr& header) {
    loaded_size_ += std::min<std::uint64_t>(header.sh_size, a500::max_program_size + 1);
    if (sections_.size() == max_linked_sections || loaded_size_ > a500::max_program_size)
      fail("{}: its sections are more than a C64 or an Amiga 500 can hold", name_);
    LinkedSection& linked = sections_[elf_ndxscn(section)];
    linked.address = header.sh_addr;
    linked.size = header.sh_size;
    if (header.sh_type == SHT_NOBITS) return;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data == nullptr) refuse();
    const auto* bytes = static_cast<const std::uint8_t*>(data->d_buf);
    linked.bytes.assign(bytes, bytes + data->d_size);
  }

  // Names with a size come first: the others are labels inside them, or the linker's marks.
  void add_symbols(Elf_Scn* table, const GElf_Shdr& header) {
    Elf_Data* data = elf_getdata(table, nullptr);
    if (data == nullptr) refuse();
    for (const bool sized : {true, false}) {
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
        const char* text = elf_strptr(elf_.get(), header.sh_link, symbol.st_name);
        const auto home = sections_.find(symbol.st_shndx);
        if (text == nullptr || home == sections_.end() || (symbol.st_size != 0) != sized) continue;
        const std::string name = source_name_of(text);
        LinkedSection& section = home->second;
        if (name.empty() || name.starts_with(".L") || !section.contains(symbol.st_value)) continue;
        section.symbols.push_back({name, static_cast<Address>(symbol.st_value)});
        const std::uint64_t end = symbol.st_value + symbol.st_size;
        if (sized && section.contains(end))
          section.symbols.push_back({"", static_cast<Address>(end)});
      }
    }
  }

  void add_lines() {
    const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
        dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end);
    if (!dwarf) return;  // it was built without -g
    Dwarf_CU* unit = nullptr;
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    for (Dwarf_Off at = 0, next = 0;
         dwarf_next_lines(dwarf.get(), at, &next, &unit, nullptr, nullptr, &rows, &count) == 0;
         at = next) {
      for (std::size_t i = 0; i + 1 < count; ++i)
        add_row(dwarf_onesrcline(rows, i), dwarf_onesrcline(rows, i + 1));
    }
  }

  // A row holds up to the next. The linker leaves those of code that it dropped at address 0.
  void add_row(Dwarf_Line* row, Dwarf_Line* next) {
    Dwarf_Addr address = 0;
    Dwarf_Addr end = 0;
    bool ends_sequence = false;
    int line = 0;
    dwarf_lineaddr(row, &address);
    dwarf_lineaddr(next, &end);
    dwarf_lineendsequence(row, &ends_sequence);
    dwarf_lineno(row, &line);
    const char* path = dwarf_linesrc(row, nullptr, nullptr);
    if (ends_sequence || end <= address || line <= 0 || path == nullptr) return;
    if (++line_count_ > a500::max_source_lines)
      fail("{}: it has more than {} source lines", name_, a500::max_source_lines);
    for (auto& [index, section] : sections_) {
      if (section.bytes.empty() || !section.contains(address) || !section.contains(end - 1))
        continue;
      section.lines.push_back({static_cast<Address>(address),
                               static_cast<std::uint32_t>(end - address), file_name_of(path),
                               static_cast<std::uint32_t>(line)});
      return;
    }
  }

  std::string name_;
  Bytes image_;  // libelf may write to it
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::map<std::size_t, LinkedSection> sections_;
  std::uint64_t loaded_size_ = 0;
  std::size_t line_count_ = 0;
};

}  // namespace

bool is_elf(ByteView bytes) { return as_text(bytes).starts_with(ELFMAG); }

// e_machine is in the file's own byte order: 6502 for llvm-mos, and 4 for the 68000.
bool is_elf_for(Family family, ByteView bytes) {
  constexpr std::size_t at = offsetof(Elf32_Ehdr, e_machine);
  if (!is_elf(bytes) || bytes.size() < sizeof(Elf32_Ehdr)) return false;
  switch (family) {
    case Family::C64:
      return bytes[at] + 256 * bytes[at + 1] == 6502;
    case Family::A500:
      return 256 * bytes[at] + bytes[at + 1] == EM_68K;
  }
  std::abort();
}

LinkedSections read_elf(const NamedFile& file) { return ElfFile(file).read(); }

}  // namespace latchtrace
