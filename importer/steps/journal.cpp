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

namespace latchtrace::logs {

// Packed blocks follow it, each after its size. They hold the earlier calls.
struct JournalStart {
  static constexpr unsigned latest_bits = 18;
  static constexpr std::uint32_t this_version = 1;

  std::array<char, 8> magic{};
  std::uint64_t version = this_version;
  // The size of the blocks above that of the latest calls: one store then says both.
  std::uint64_t sizes = 0;
  std::array<char, 32> machine{};
  std::array<char, 200> producer{};
  std::array<std::uint8_t, (1U << latest_bits) - 256> latest{};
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

Journal::~Journal() { munmap(start_, sizeof *start_); }

void Journal::add(const Call& call) {
  const std::size_t size = call.count * sizeof call.words[0];
  if (latest_size_ + sizeof(StoredCall) + size > start_->latest.size()) pack_latest();
  const std::uint64_t clocks =
      static_cast<std::uint64_t>(call.cycle.value_or(last_cycle_)) - last_cycle_;
  last_cycle_ = call.cycle.value_or(last_cycle_);
  const StoredCall stored{call.kind, call.count, call.cycle.has_value(),
                          std::bit_cast<std::array<std::uint32_t, 2>>(clocks)};
  std::uint8_t* at = start_->latest.data() + latest_size_;
  std::memcpy(at, &stored, sizeof stored);
  std::memcpy(at + sizeof stored, call.words.data(), size);
  latest_size_ += sizeof stored + size;
  std::atomic_ref(start_->sizes)
      .store((packed_size_ << JournalStart::latest_bits) | latest_size_, std::memory_order_release);
}

void Journal::pack_latest() {
  std::uint32_t size = 0;
  block_.resize(sizeof size + ZSTD_compressBound(latest_size_));
  const std::size_t packed =
      ZSTD_compress2(packer_.get(), block_.data() + sizeof size, block_.size() - sizeof size,
                     start_->latest.data(), latest_size_);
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
  latest_size_ = 0;
  // Before any of the old calls is overwritten.
  std::atomic_ref(start_->sizes).store(packed_size_ << JournalStart::latest_bits);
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
  const std::size_t latest_size = start->sizes & ((1U << JournalStart::latest_bits) - 1);
  if (machine == machines().end() || latest_size > start->latest.size()) reject("it is damaged");

  CalledRun run(trace, *machine, std::string(text_in(start->producer)));
  std::uint64_t cycle = 0;
  Bytes packed;
  Bytes calls(start->latest.size());
  for (std::uint64_t done = 0; done < start->sizes >> JournalStart::latest_bits;) {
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
  replay_calls(ByteView(start->latest).first(latest_size), cycle, run);
  run.finish(StopReason::Interrupted);
}

}  // namespace latchtrace::logs
