#pragma once

#include "models/model.hpp"

namespace latchtrace {

// Pixel for pixel, but with each line repeated Picture::pixels_per_x times to keep the shape.
Bytes encode_png(const Picture& picture);

}  // namespace latchtrace
