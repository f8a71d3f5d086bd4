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
  static constexpr std::uint32_t this_version = 1;
  // Starting the thread that packs a page takes a twentieth of the time in which one is filled.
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

struct StoredCall {
  CallKind kind;
  std::uint8_t count;
  std::uint16_t has_cycle;
  std::array<std::uint32_t, 2> clocks;  // since the last call that had a cycle
};

[[noreturn]] void fail_to_keep(const std::filesystem::path& path) {
  fail("{}: cannot write: {}", path.string(), std::generic_category().message(errno));
}

template <std::size_t Size>
std::string_view text_in(const std::array<char, Size>& field) {
  return {field.data(), strnlen(field.data(), Size)};
}

void replay_calls(ByteView bytes, std::uint64_t& cycle, CalledRun& run) {
  while (!bytes.empty()) {
    StoredCall stored{};
    Call call;
    std::memcpy(&stored, bytes.data(), std::min(sizeof stored, bytes.size()));
    const std::size_t size = stored.count * sizeof call.words[0];
    if (size > sizeof call.words || sizeof stored + size > bytes.size()) reject("it is damaged");
    call.kind = stored.kind;
    call.count = stored.count;
    cycle += std::bit_cast<std::uint64_t>(stored.clocks);
    if (stored.has_cycle != 0) call.cycle = cycle;
    std::memcpy(call.words.data(), bytes.data() + sizeof stored, size);
    bytes = bytes.subspan(sizeof stored + size);
    run.apply(call);
  }
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const Machine& machine,
                 std::string_view producer)
    : path_(path), file_(nullptr, std::fclose), packer_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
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

inline std::uint8_t* Journal::begin_call(CallKind kind, bool has_cycle, Cycle cycle,
                                         std::size_t words) {
  const std::size_t size = sizeof(StoredCall) + words * sizeof(std::uint32_t);
  if (page_size_ + size > sizeof(JournalStart::Page)) change_pages();
  const std::uint64_t clocks =
      has_cycle ? static_cast<std::uint64_t>(cycle) - std::exchange(last_cycle_, cycle) : 0;
  std::uint8_t* at = start_->pages[page_].data() + std::exchange(page_size_, page_size_ + size);
  const auto put = [at](std::size_t offset, auto field) {
    std::memcpy(at + offset, &field, sizeof field);
  };
  put(offsetof(StoredCall, kind), kind);
  put(offsetof(StoredCall, count), static_cast<std::uint8_t>(words));
  put(offsetof(StoredCall, has_cycle), static_cast<std::uint16_t>(has_cycle));
  put(offsetof(StoredCall, clocks), clocks);
  return at + sizeof(StoredCall);
}

inline void Journal::commit() {
  std::atomic_ref(start_->filling).store(page_size_ << 1U | page_, std::memory_order_release);
}

void Journal::add(const Call& call) {
  std::memcpy(begin_call(call.kind, call.cycle.has_value(), call.cycle.value_or(0), call.count),
              call.words.data(), call.count * sizeof call.words[0]);
  commit();
}

void Journal::add(const StepCall& call) {
  constexpr std::size_t word = sizeof(std::uint32_t);
  std::uint8_t* at = begin_call(call.kind, call.has_cycle, call.cycle,
                                Call::first_register + call.registers.size());
  const std::uint32_t code_size = call.code.size();
  std::memcpy(at, &call.pc, word);
  std::memcpy(at + word, &code_size, word);
  std::memset(at + 2 * word, 0, 3 * word);
  std::copy_n(call.code.data(), code_size, at + 2 * word);
  std::copy_n(reinterpret_cast<const std::uint8_t*>(call.registers.data()),
              call.registers.size_bytes(), at + Call::first_register * word);
  commit();
}

void Journal::wait_for_packing() {
  if (packing_.valid()) packing_.get();
}

void Journal::change_pages() {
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
  std::uint64_t cycle = 0;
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
    replay_calls(ByteView(calls).first(unpacked), cycle, run);
    done += sizeof size + size;
  }
  if ((start->packed & 1U) != page)
    replay_calls(ByteView(start->pages[page ^ 1U]).first(start->full_size), cycle, run);
  replay_calls(ByteView(start->pages[page]).first(start->filling >> 1U), cycle, run);
  run.finish(StopReason::Interrupted);
}

}  // namespace latchtrace::logs
