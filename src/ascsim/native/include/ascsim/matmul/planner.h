// What the host's Matmul tiling classes ask of the runtime.
#pragma once

#include "ascsim/core/call.h"
#include "ascsim/matmul/cube_tiling.h"

namespace ascsim::matmul {

// Along M, N and K. A value below 1 is not set.
struct Extents {
    int64_t m = -1, n = -1, k = -1;
};

struct Problem {
    struct Matrix {
        int bits = 16;
        bool inUb = false, inL1 = false, isNz = false, transposed = false;
    };
    Matrix a, b, c{32}, bias{32};
    Extents shape, single, leastSingle, mostSingle, singleUnit, base, leastBase, mostBase;
    Room room{};
    int64_t ubBytes = 0, biasTableBytes = 0;
    int cores = 1;
    bool splitsK = false, isMx = false, isSparse = false, quantisesByColumn = false;
};

// The buffers of the chip that is simulated.
ASCSIM_API Problem ProblemOnThisChip();

// Completes a tiling that has its original shape, bias and order. If there is no sound one, it
// reports why and returns false.
ASCSIM_API bool Plan(Problem problem, Tiling& tiling);

}  // namespace ascsim::matmul
