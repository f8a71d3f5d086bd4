#include "models/model.hpp"

#include "models/canvas.hpp"

namespace latchtrace {

const Picture& Model::picture() {
  start_drawing();
  canvas()->show_so_far(picture_);
  return picture_;
}

}  // namespace latchtrace
