#include "workflows/conform/answer_reader.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace latchtrace::conform {

namespace {

// From where the announcement leads.
enum ReportOffset : Address { ZeroBit = 24, OneBit = 28, EndOfReport = 32 };

constexpr std::size_t answer_bits = std::numeric_limits<Answer>::digits;

}  // namespace

void AnswerReader::ran(Address pc) {
  // Some logs list an instruction again after the CPU was held up in it.
  const Address jump = pc - std::exchange(last_pc_, pc);
  if (jump == 0 || answers_) return;
  std::shift_left(last_jumps_.begin(), last_jumps_.end(), 1);
  last_jumps_.back() = jump;
  if (last_jumps_ == announcement) {
    report_ = pc;
    bits_.clear();
  }
  if (!report_) return;
  const Address offset = pc - *report_;
  if (offset == ZeroBit || offset == OneBit) bits_.push_back(offset == OneBit);
  if (offset == EndOfReport) finish_report();
}

void AnswerReader::finish_report() {
  report_.reset();
  saw_test_ = true;
  if (bits_.empty() || bits_.size() % answer_bits != 0) return;
  std::vector<Answer>& answers = answers_.emplace(bits_.size() / answer_bits);
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    Answer& answer = answers[i / answer_bits];
    answer = (answer << 1U) | (bits_[i] ? 1U : 0U);
  }
}

}  // namespace latchtrace::conform
