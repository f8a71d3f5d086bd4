#pragma once

// The names and mirrors of the Amiga's chip registers.

#include "machines/machine.hpp"

namespace latchtrace {

const RegisterNames& amiga_register_names();
Address unmirror_amiga_register(Address address);

}  // namespace latchtrace
