#include "workflows/hunt/search.hpp"

#include "models/c64/c64.hpp"
#include "recorder/files_beside.hpp"

namespace latchtrace::hunt {

void unless_refused(Search& search, const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    throw;
  } catch (const c64::FirmwareNeeded&) {
    throw;
  } catch (const FilesWanted&) {
    throw;
  } catch (const Error& error) {
    const std::lock_guard lock(search.mutex);
    if (search.first_refusal.empty()) search.first_refusal = error.what();
  }
}

}  // namespace latchtrace::hunt
