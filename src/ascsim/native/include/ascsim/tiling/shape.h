// The shape that the host's tiling functions take.
#pragma once

#include "graph/tensor.h"

namespace AscendC {

using TensorShape = ge::Shape;

}  // namespace AscendC
