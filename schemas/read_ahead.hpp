#pragma once

#include <deque>
#include <exception>
#include <memory>

#include "schemas/trace.hpp"

namespace latchtrace {

// Decodes a trace's frames ahead of their use. The traces that one thread reads share one more
// thread, and the reader decodes too rather than wait, so that a diff keeps exactly two cores busy.
class ReadAhead {
 public:
  explicit ReadAhead(const Trace& trace, std::size_t first_chunk = 0);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // As FrameReader::next().
  bool next(Frame& frame);
  // The same for frames that are shared. Null at the end. `spent` may be null.
  std::shared_ptr<Frame> exchange(std::shared_ptr<Frame> spent);

 private:
  class Crew;

  std::shared_ptr<Frame> spent_;  // the buffers that next() was last given
  FrameReader reader_;            // used by whoever set `busy_`
  // Under the crew's mutex.
  std::deque<std::shared_ptr<Frame>> ready_;
  std::vector<std::shared_ptr<Frame>> spare_;
  bool busy_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;

  std::shared_ptr<Crew> crew_;
};

}  // namespace latchtrace
