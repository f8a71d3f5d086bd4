// The 68000 is slow to compile, so it stands alone and sees nothing of the chips.

#include "models/a500/bus.hpp"
#include "models/m68000/core_definition.hpp"

template class latchtrace::m68000::Core<latchtrace::a500::Bus>;
