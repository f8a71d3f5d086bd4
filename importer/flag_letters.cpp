#include "importer/flag_letters.hpp"

#include <array>
#include <bit>
#include <utility>

#include "importer/scanner.hpp"
#include "importer/steps/observation.hpp"

namespace latchtrace::logs {

std::uint32_t mos6510_flags(std::string_view letters) {
  static constexpr std::array<std::uint8_t, 256> bits = [] {
    std::array<std::uint8_t, 256> table{};
    constexpr std::string_view order = "CZIDBUVN";
    for (unsigned i = 0; i < order.size(); ++i) table[order[i]] = 1U << i;
    return table;
  }();
  std::uint32_t status = 0;
  for (const char letter : letters) status |= bits[static_cast<std::uint8_t>(letter)];
  return status;
}

std::optional<std::uint32_t> m68000_flags(std::string_view letters) {
  constexpr std::string_view if_set = "TTSM-111---XNZVC";
  constexpr std::string_view if_clear = "ttsm-000---xnzvc";
  if (letters.size() != if_set.size()) return std::nullopt;
  std::uint32_t status = 0;
  for (std::size_t i = 0; i < if_set.size(); ++i) {
    const bool clear = letters[i] == if_clear[i];
    if (!clear && letters[i] != if_set[i]) return std::nullopt;
    status = (status << 1U) | (clear ? 0 : 1);
  }
  return status;
}

std::optional<Flags> flags_in(Cpu cpu, std::string_view letters) {
  const bool is_6510 = cpu == Cpu::Mos6510;
  constexpr std::size_t whole_status = 16;
  if (!is_6510 && letters.size() == whole_status) {
    if (letters.find_first_not_of("TtSsMmIiXxNnZzVvCc.-012") != std::string_view::npos ||
        letters.find_first_of(".-") == std::string_view::npos) {
      return std::nullopt;
    }
    // A place for each bit; the mask's hold a digit, a letter or a dot.
    const bool names_mask_bits =
        letters[5] == '2' || letters.substr(5, 3).find('.') != std::string_view::npos;
    std::uint32_t status = 0;
    for (const char c : letters) {
      status =
          (status << 1U) |
          ((c >= 'A' && c <= 'Z') || c == '1' || c == '2' || (c == '0' && names_mask_bits) ? 1U
                                                                                           : 0U);
    }
    return Flags{status, ~0U};
  }
  const std::string_view order = is_6510 ? "czid  vn" : "cvznx";
  const std::size_t count = is_6510 ? 6 : 5;
  if (letters.size() < count || letters.size() > (is_6510 ? 9 : count)) return std::nullopt;
  std::uint32_t present = 0;
  std::uint32_t capitals = 0;
  bool has_place_holder = false;
  for (const char c : letters) {
    const std::size_t bit =
        is_letter(c) ? order.find(static_cast<char>(c | 0x20)) : std::string_view::npos;
    if (bit == std::string_view::npos) {
      has_place_holder |= c == '.' || c == '-' || c == '_';
      if (std::string_view(is_6510 ? ".-_1bBuUtTrR" : ".-_").find(c) == std::string_view::npos)
        return std::nullopt;
      continue;
    }
    if ((present >> bit & 1U) != 0) return std::nullopt;
    present |= 1U << bit;
    capitals |= c <= 'Z' ? 1U << bit : 0;
  }
  const bool has_all = std::cmp_equal(std::popcount(present), count);
  if (!has_all && !has_place_holder) return std::nullopt;
  return Flags{has_all ? capitals : present, is_6510 ? ~0U : m68000_status::flags};
}

}  // namespace latchtrace::logs
