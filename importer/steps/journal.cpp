#include "importer/steps/journal.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

namespace latchtrace::logs {

// The latest calls lie in two pages, which are filled in turns. Packed blocks follow, each after
// its size, and hold the earlier ones.
struct JournalStart {
  static constexpr std::uint32_t this_version = 2;
  // Large enough that starting a thread to pack one costs little.
  using Page = std::array<std::uint8_t, 1U << 19U>;

  std::array<char, 8> magic{};
  std::uint64_t version = this_version;
  // Each has a size above a page's number, so that one store says both.
  std::uint64_t filling = 0;    // the page that is being filled
  std::uint64_t packed = 0;     // all blocks, and the page that comes after them
  std::uint64_t full_size = 0;  // of the other page, while it is not yet packed
  std::array<char, 32> machine{};
  std::array<char, 184> producer{};
  std::array<Page, 2> pages{};
};

namespace {

[[noreturn]] void fail_to_keep(const std::filesystem::path& path) {
  fail("{}: cannot write: {}", path.string(), std::generic_category().message(errno));
}

template <std::size_t Size>
std::string_view text_in(const std::array<char, Size>& field) {
  return {field.data(), strnlen(field.data(), Size)};
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const Machine& machine,
                 std::string_view producer)
    : path_(path),
      file_(nullptr, std::fclose),
      packer_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      calls_(machine.cpu.id) {
  if (!packer_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_checksumFlag, 1);
  // Written in full, since a store to a hole in a full disk would be a bus error.
  const auto start = std::make_unique<JournalStart>();
  journal_magic.copy(start->magic.data(), start->magic.size());
  machine.name.copy(start->machine.data(), start->machine.size());
  producer.copy(start->producer.data(), start->producer.size());
  OutputFile first(path);
  first.write(ByteView(reinterpret_cast<const std::uint8_t*>(start.get()), sizeof *start));
  first.commit();

  file_.reset(std::fopen(path.c_str(), "r+be"));
  void* mapped = file_ ? mmap(nullptr, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED,
                              fileno(file_.get()), 0)
                       : MAP_FAILED;
  if (mapped == MAP_FAILED) fail_to_keep(path);
  start_ = static_cast<JournalStart*>(mapped);
}

Journal::~Journal() {
  if (packing_.valid()) packing_.wait();
  munmap(start_, sizeof *start_);
}

inline void Journal::commit() {
  std::atomic_ref(start_->filling).store(page_size_ << 1U | page_, std::memory_order_release);
}

template <class AnyCall>
void Journal::append(const AnyCall& call) {
  // The packer's core read the page last, and is slow to give a cache line back.
  constexpr std::size_t claimed_ahead = 512;
  if (page_size_ + CallWriter::most_bytes > sizeof(JournalStart::Page)) change_pages();
  std::uint8_t* const page = start_->pages[page_].data();
  __builtin_prefetch(page + (page_size_ + claimed_ahead) % sizeof(JournalStart::Page), 1);
  page_size_ = calls_.write(call, page + page_size_) - page;
  commit();
}

void Journal::add(const Call& call) { append(call); }
[[gnu::flatten]] void Journal::add(const StepCall& call) { append(call); }

void Journal::wait_for_packing() {
  if (packing_.valid()) packing_.get();
}

[[gnu::noinline]] void Journal::change_pages() {
  wait_for_packing();
  start_->full_size = std::exchange(page_size_, 0);
  const unsigned full = std::exchange(page_, page_ ^ 1U);
  commit();
  packing_ = std::async(std::launch::async, [this, full] { pack(full); });
}

void Journal::pack(unsigned page) {
  std::uint32_t size = 0;
  block_.resize(sizeof size + ZSTD_compressBound(sizeof(JournalStart::Page)));
  const std::size_t packed =
      ZSTD_compress2(packer_.get(), block_.data() + sizeof size, block_.size() - sizeof size,
                     start_->pages[page].data(), start_->full_size);
  if (ZSTD_isError(packed) != 0) throw std::bad_alloc();
  size = packed;
  std::memcpy(block_.data(), &size, sizeof size);
  const auto whole = static_cast<ssize_t>(sizeof size + size);
  errno = ENOSPC;  // for a short write
  if (pwrite(fileno(file_.get()), block_.data(), whole,
             static_cast<off_t>(sizeof *start_ + packed_size_)) != whole) {
    fail_to_keep(path_);
  }
  packed_size_ += whole;
  std::atomic_ref(start_->packed).store(packed_size_ << 1U | (page ^ 1U));
}

void replay_journal(const std::function<std::size_t(std::span<char>)>& fill, OutputFile& trace) {
  const auto read = [&](void* into, std::size_t size) {
    if (fill({static_cast<char*>(into), size}) != size) reject("it is cut short");
  };
  const auto start = std::make_unique<JournalStart>();
  read(start.get(), sizeof *start);
  if (start->version != JournalStart::this_version)
    reject("it is damaged, or needs a newer latchtrace");
  const auto machine = std::ranges::find(machines(), text_in(start->machine), &Machine::name);
  const std::size_t page = start->filling & 1U;
  if (machine == machines().end() ||
      std::max(start->filling >> 1U, start->full_size) > sizeof(JournalStart::Page)) {
    reject("it is damaged");
  }

  CalledRun run(trace, *machine, std::string(text_in(start->producer)));
  CallReader reader(run);
  Bytes packed;
  Bytes calls(sizeof(JournalStart::Page));
  for (std::uint64_t done = 0; done < start->packed >> 1U;) {
    std::uint32_t size = 0;
    read(&size, sizeof size);
    if (size > ZSTD_compressBound(calls.size())) reject("it is damaged");
    packed.resize(size);
    read(packed.data(), size);
    const std::size_t unpacked = ZSTD_decompress(calls.data(), calls.size(), packed.data(), size);
    if (ZSTD_isError(unpacked) != 0) reject("it is damaged");
    reader.read(ByteView(calls).first(unpacked));
    done += sizeof size + size;
  }
  if ((start->packed & 1U) != page)
    reader.read(ByteView(start->pages[page ^ 1U]).first(start->full_size));
  reader.read(ByteView(start->pages[page]).first(start->filling >> 1U));
  run.finish(StopReason::Interrupted);
}

}  // namespace latchtrace::logs
