import numpy as np
import pytest

from ascsim import ops
from support import A2, A5, cli

CASES = [
    # The shape of x, that of the indices, and the axis.
    ((50,), (37,), 0),
    ((9, 33), (4, 5), 0),
    ((3, 17, 5), (11,), 1),
    ((6, 7), (), -1),
    ((5, 2048), (3,), 0),
    ((2, 4, 3, 683), (3,), -3),
    ((3, 20001), (2,), 0),
    ((4, 6), (0,), 0),
    ((4, 0), (3,), 0),
]


@pytest.mark.parametrize("soc", [A2, A5])
@pytest.mark.parametrize(("shape", "picks", "axis"), CASES)
def test_gather_is_take(soc, shape, picks, axis):
    random = np.random.default_rng(1)
    x = random.random(shape, np.float32)
    indices = random.integers(-shape[axis], shape[axis], picks)
    out, launch = ops.gather(x, indices, axis, soc=soc)
    np.testing.assert_array_equal(out, np.take(x, indices, axis), strict=True)
    assert [found for found in launch.findings if found.severity != "advice"] == []


@pytest.mark.parametrize("soc", [A2, A5])
def test_a_strided_table_of_bytes_and_a_list(soc):
    x = np.arange(-60, 60, dtype=np.int8).reshape(10, 12).T
    np.testing.assert_array_equal(ops.gather(x, [3, -1, 3], soc=soc)[0], x[[3, -1, 3]])


@pytest.mark.parametrize(
    ("soc", "width", "kernel"),
    [(A5, 2048, "gather_simt"), (A5, 2049, "gather_simd"), (A2, 8, "gather_simd")],
)
def test_threads_take_short_rows_on_the_950(soc, width, kernel):
    assert ops.gather(np.ones((2, width), np.float32), [1], soc=soc)[1].kernel == kernel


@pytest.mark.parametrize(
    ("indices", "axis", "error", "text"),
    [
        ([0, 4], 0, ValueError, "indices holds 4"),
        ([-5], 0, ValueError, "indices holds -5"),
        (np.array([2**64 - 1], np.uint64), 0, ValueError, "out of range"),
        ([0.5], 0, TypeError, "indices must be integers"),
        ([0], 2, ValueError, "axis is 2"),
        ([0], 1.0, TypeError, "axis must be"),
    ],
)
def test_bad_arguments_are_named(indices, axis, error, text):
    with pytest.raises(error, match=text):
        ops.gather(np.ones((4, 3), np.float32), indices, axis)


def test_the_command_says_that_the_time_is_coarse():
    result = cli("op", "gather", "--soc", A5, "--count", 100)
    assert result.status == 0
    assert "SIMT" in result.out
    assert "all 12800 elements match NumPy" in result.out
    assert "coarse" in result.err
