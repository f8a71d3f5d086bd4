#include "importer/text/known_records.hpp"

#include <algorithm>
#include <utility>

#include "importer/scanner.hpp"

namespace latchtrace::logs {

void TextRecord::let_vary(std::string_view value) {
  const std::string_view digits = digits_of(value);
  const bool is_number = std::ranges::all_of(digits, is_hex);
  if (is_number) value = digits;
  variables.push_back({static_cast<std::uint32_t>(value.data() - text.data()),
                       static_cast<std::uint32_t>(value.size()), is_number});
}

bool TextRecord::take_values_of(std::string_view other) {
  if (other.size() != text.size()) return false;
  char* const own = text.data();
  for (const auto [at, size, is_number] : variables) {
    for (std::size_t i = at; i < at + size; ++i) {
      const char c = other[i];
      if (!is_hex(c) && (is_number || !is_flag_character(c))) return false;
      own[i] = c;
    }
  }
  return other == text;
}

const TextRecord* KnownRecords::find(std::string_view text) {
  for (const std::uint16_t follower : slots_[last_].followers) {
    TextRecord* record = slots_[follower].record.get();
    if (record == nullptr || !record->take_values_of(text)) continue;
    last_ = follower;
    return record;
  }
  return nullptr;
}

TextRecord& KnownRecords::fresh(std::string_view text) {
  if (!fresh_ || fresh_->text.size() > longest_kept) fresh_ = std::make_unique<TextRecord>();
  fresh_->text = text;
  fresh_->registers.clear();
  fresh_->variables.clear();
  return *fresh_;
}

void KnownRecords::keep_fresh() {
  if (fresh_->text.size() > longest_kept) return;
  const Address pc = fresh_->pc.value_or(0);
  const auto slot = static_cast<std::uint16_t>((pc + pc / slot_count) % slot_count);
  auto& followers = slots_[std::exchange(last_, slot)].followers;
  if (followers.front() != slot) followers = {slot, followers.front()};
  std::swap(slots_[slot].record, fresh_);
}

}  // namespace latchtrace::logs
