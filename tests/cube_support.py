"""The kernels that the cube tests share, and the data for them."""

import numpy as np
import pytest

from support import A2, A5, ROOT, build, faults

both_chips = pytest.mark.parametrize("soc", [A2, A5])


def kernels(soc):
    return build((ROOT / "tests/native/cube/kernels.asc").read_text(), soc)


def run(soc, kernel, *arguments):
    """Launches one block, which must raise no error or warning."""
    assert faults(getattr(kernels(soc), kernel)[1], *arguments) == []


def whole(shape, dtype, seed=0, limit=4):
    """Small whole numbers, whose products and sums every type holds exactly."""
    return np.random.default_rng(seed).integers(-limit, limit, shape).astype(dtype)


def raw(array):
    return np.ascontiguousarray(array).view(np.uint8)


def nibbles(codes):
    codes = np.asarray(codes).astype(np.uint8) & 15
    return codes[..., ::2] | codes[..., 1::2] << 4


def in_nz(matrix, c0):
    return matrix.reshape(len(matrix), -1, c0).transpose(1, 0, 2)
