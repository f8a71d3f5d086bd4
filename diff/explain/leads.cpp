#include "diff/explain/leads.hpp"

#include "base/error.hpp"
#include "diff/explain/leads/picture.hpp"
#include "diff/explain/leads/sound.hpp"

namespace latchtrace {

std::vector<Lead> leads_to(const Trace& a, const Trace& b, const OutputDifference& difference,
                           const Both<std::vector<std::string>>& roms) {
  if (a.machine().family != b.machine().family || difference.frame.a >= a.summary().frames ||
      difference.frame.b >= b.summary().frames) {
    return {};
  }
  LeadFinder finder(a, b, roms);
  try {
    if (difference.pixels) follow_pixel(finder, difference.frame, *difference.pixels);
    if (difference.sound.a || difference.sound.b)
      follow_sound(finder, difference.frame, difference.sound);
  } catch (const Error&) {
    return finder.take_leads();  // the verdict stands without the rest
  }
  return finder.take_leads();
}

}  // namespace latchtrace
