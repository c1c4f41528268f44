// The tiling structs of the high-level APIs, as kernels see them.
#pragma once

#include "ascsim/library/tilings.h"
#include "ascsim/matmul/cube_tiling.h"

using AscendC::tiling::TCubeTiling;

namespace AscendC {
using tiling::TCubeTiling;
}
