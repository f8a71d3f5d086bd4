#include "workflows/hunt/search.hpp"

#include "recorder/lack.hpp"

namespace latchtrace::hunt {

void unless_refused(Search& search, const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    if (is_lack(error)) throw;
    const std::lock_guard lock(search.mutex);
    if (search.first_refusal.empty()) search.first_refusal = error.what();
  }
}

}  // namespace latchtrace::hunt
