#pragma once

// Our types as Cap'n Proto messages, and back. Reading throws an Error for what no writer makes.

#include "schemas/container/layout.hpp"

namespace latchtrace::container {

Bytes to_message(const Contents& contents);
Contents contents_from(ByteView message);

Bytes to_message(const Keyframe& keyframe);
Keyframe keyframe_from(ByteView message);

}  // namespace latchtrace::container
