#include "diff/programs/kinship.hpp"

#include <algorithm>
#include <set>

#include "analysis/runtime.hpp"
#include "base/text.hpp"

namespace latchtrace::programs {

namespace {

// Any two programs may share a few names or constants: `start`, `main`, the border's colour.
constexpr std::size_t fewest_in_common = 4;
// Less than this of a program's own says nothing of its kin.
constexpr std::size_t fewest_bytes = 64;

// Whether they share more than half of `among`.
template <class T>
bool mostly_in_common(const std::set<T>& a, const std::set<T>& b, std::size_t among) {
  const std::size_t common =
      std::ranges::count_if(a, [&](const T& each) { return b.contains(each); });
  return common >= fewest_in_common && 2 * common > among;
}

// A program may have grown to several times its size.
template <class T>
bool one_holds_most_of_the_other(const std::set<T>& a, const std::set<T>& b) {
  return mostly_in_common(a, b, std::min(a.size(), b.size()));
}

std::set<std::string_view> own_names(const Image& image) {
  const Runtime runtime(image.header());
  std::set<std::string_view> names;
  for (const auto& [name, address] : image.header().symbols.symbols()) {
    if (!name.empty() && image.holds(address) && !runtime.holds(address)) names.insert(name);
  }
  return names;
}

// What no compiler's options change: the chip registers that code names, and its large constants.
std::set<std::uint32_t> constants_of(const Image& image, const std::vector<bool>& shared) {
  const Runtime runtime(image.header());
  std::set<std::uint32_t> constants;
  for (std::size_t index = 0; index < shared.size(); ++index) {
    const Unit& unit = image.units()[index];
    if (!unit.is_code() || shared[index] || runtime.holds(unit.address)) continue;
    const isa::Instruction instruction = image.instruction(unit.address);
    for (const isa::Operand& operand : {instruction.source, instruction.destination}) {
      const bool is_constant = operand.kind == isa::Operand::Kind::Immediate &&
                               operand.value > 0xff && !image.holds(operand.value);
      if (is_constant ||
          (is_absolute(operand) && image.header().machine->chip_addresses.contains(operand.value)))
        constants.insert(operand.value);
    }
  }
  return constants;
}

// Start-up code that two programs took from one place is alike but for a few of its instructions.
bool ran_only_shared_code(const Image& image, const std::vector<bool>& shared) {
  constexpr std::size_t one_in = 8;
  std::size_t executed = 0;
  std::size_t own = 0;
  for (std::size_t index = 0; index < shared.size(); ++index) {
    if (image.units()[index].kind != Unit::Kind::Executed) continue;
    ++executed;
    own += shared[index] ? 0 : 1;
  }
  return own * one_in <= executed;
}

struct Share {
  std::size_t all = 0;
  std::size_t shared = 0;
};

Share share_of(const Image& image, const std::vector<bool>& shared, bool code_is_shared) {
  const Runtime runtime(image.header());
  const bool only_started = ran_only_shared_code(image, shared);
  Share share;
  for (std::size_t index = 0; index < shared.size(); ++index) {
    const Unit& unit = image.units()[index];
    if (unit.kind == Unit::Kind::Fill || runtime.holds(unit.address)) continue;
    if (unit.kind == Unit::Kind::Executed && only_started) continue;
    share.all += unit.size;
    if (shared[index] || (code_is_shared && unit.is_code())) share.shared += unit.size;
  }
  return share;
}

// A disk or a cartridge: the file is much more than the program that was started from it.
bool is_container(const Image& image) {
  constexpr std::size_t smallest = 0x10000;
  constexpr std::string_view executable{"\0\0\x03\xf3", 4};
  const Bytes& file = image.header().program;
  return file.size() > smallest + 2 && !as_text(file).starts_with(executable);
}

// A sample of the file's stretches of 16 bytes, chosen by their content, so that it is the same
// wherever they lie.
std::set<std::uint64_t> sample_of(ByteView file) {
  constexpr unsigned shift = 4;  // a byte has left the hash after 16 more
  std::set<std::uint64_t> sample;
  std::uint64_t hash = 0;
  for (const std::uint8_t byte : file) {
    hash = (hash << shift) + (byte + 1) * 0x9e3779b97f4a7c15U;
    if (hash >> 58U == 0) sample.insert(hash);
  }
  return sample;
}

}  // namespace

bool are_unrelated(const Image& a, const Image& b, const Pairing& pairing) {
  if (one_holds_most_of_the_other(own_names(a), own_names(b))) return false;
  const Both<std::set<std::uint32_t>> constants{constants_of(a, pairing.shared.a),
                                                constants_of(b, pairing.shared.b)};
  const bool same_constants =
      mostly_in_common(constants.a, constants.b, std::max(constants.a.size(), constants.b.size()));
  const Share in_a = share_of(a, pairing.shared.a, same_constants);
  const Share in_b = share_of(b, pairing.shared.b, same_constants);
  const bool mostly_shared = 2 * std::max(in_a.shared, in_b.shared) >= std::min(in_a.all, in_b.all);
  if (is_container(a) && is_container(b)) {
    // Unrelated disks may begin with the same loader, but that is small.
    constexpr std::size_t largest_loader = 4096;
    return !(mostly_shared && in_a.shared > largest_loader) &&
           !one_holds_most_of_the_other(sample_of(a.header().program),
                                        sample_of(b.header().program));
  }
  return !mostly_shared && std::min(in_a.all, in_b.all) >= fewest_bytes;
}

}  // namespace latchtrace::programs
