"""The tiling of `ops/kernels/matmul.asc`."""

import functools
from dataclasses import dataclass

from ascsim.chips import Chip
from ascsim.plan.cube import (
    MOST_N,
    START_CYCLES,
    CubeBlocking,
    block_cycles,
    blocking_of,
    most_m,
)
from ascsim.plan.tiles import FRACTAL, check_extents, check_pitch, count_of, even_pieces, evened

_L1_BUFFER_BYTES = 192 * 1024  # for a step of both factors; there are two
_L2_SHARE = 4  # a band of `a` takes up to this part of L2


@dataclass(frozen=True)
class MatmulTiling:
    m: int
    n: int
    k: int
    blocking: CubeBlocking
    step_k: int
    band: int


@dataclass(frozen=True)
class MatmulPlan:
    tiling: MatmulTiling
    cores: int


@functools.lru_cache(maxsize=64)
def plan_matmul(chip: Chip, m: int, k: int, n: int, itemsize: int) -> MatmulPlan:
    """The block with which the busiest core finishes first."""
    check_extents(M=m, K=k, N=n)
    check_pitch("a row or column", max(m, k, n), itemsize)

    def blocks(block: CubeBlocking) -> int:
        return count_of(m, block.base_m) * count_of(n, block.base_n)

    def cycles(block: CubeBlocking) -> float:
        each = block_cycles(chip, block, k, itemsize, (block.base_m + block.base_n) * k)
        cores = evened(blocks(block), chip.cube_cores)
        return count_of(blocks(block), cores) * each + cores * START_CYCLES

    block = min(
        (
            blocking_of(chip, base_m, base_n, k, itemsize)
            for base_n in even_pieces(n, MOST_N, FRACTAL)
            for base_m in even_pieces(m, most_m(chip, base_n), FRACTAL)
        ),
        key=cycles,
    )
    room = _L1_BUFFER_BYTES // ((block.base_m + block.base_n) * itemsize)
    band = max(1, chip.l2_bytes // _L2_SHARE // (block.base_m * k * itemsize))
    band = evened(count_of(m, block.base_m), band)
    tiling = MatmulTiling(m, n, k, block, evened(k, room, block.base_k), band)
    return MatmulPlan(tiling, evened(blocks(block), chip.cube_cores))
