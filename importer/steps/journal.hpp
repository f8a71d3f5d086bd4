#pragma once

// While an emulator runs, its trace's file is a journal of its calls. The latest lie in shared
// memory, which the kernel writes out however the process ends. docs/format.md gives the bytes.

#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "importer/steps/call_coding.hpp"

struct ZSTD_CCtx_s;

namespace latchtrace::logs {

struct JournalStart;

class Journal {
 public:
  // Takes the place of any file at `path`.
  Journal(const std::filesystem::path& path, const Machine& machine, std::string_view producer);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void add(const Call& call);
  void add(const StepCall& call);
  // Throws if a block could not be written.
  void wait_for_packing();

 private:
  template <class AnyCall>
  void append(const AnyCall& call);
  void commit();
  void change_pages();
  void pack(unsigned page);

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> packer_;
  JournalStart* start_ = nullptr;  // mapped
  unsigned page_ = 0;              // that is being filled
  std::size_t page_size_ = 0;
  CallWriter calls_;

  // The other page is packed on another thread, which alone uses these and `packer_` meanwhile.
  std::uint64_t packed_size_ = 0;
  Bytes block_;
  std::future<void> packing_;
};

inline constexpr std::string_view journal_magic = "\x89LTJ\r\n\x1a\n";

// Makes the trace of a journal. `fill` gives its bytes, and fills the buffer unless they end.
void replay_journal(const std::function<std::size_t(std::span<char>)>& fill, OutputFile& trace);

}  // namespace latchtrace::logs
