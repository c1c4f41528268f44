import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ascsim import ops
from ascsim.ops.conv import conv2d_then_maxpool
from ascsim.ops.utilisation import mfu
from support import A2, A5, ROOT, cli

BUILDS = [
    (A2, np.float32),
    (A5, np.float16),
    pytest.param(A2, np.float16, marks=pytest.mark.slow),
    pytest.param(A5, np.float32, marks=pytest.mark.slow),
]


def inputs(dtype, batch, channels, filters, height, width, size):
    random = np.random.default_rng(42)
    shapes = (batch, channels, height, width), (filters, channels, size, size), (filters,)
    return [random.random(shape).astype(dtype) for shape in shapes]


def reference(x, w, bias, pool):
    patches = sliding_window_view(x.astype(float), w.shape[2:], (2, 3))
    sums = np.einsum("nchwij,ocij->nohw", patches, w.astype(float), optimize=True)
    pools = sliding_window_view(sums + bias[:, None, None], (pool, pool), (2, 3))
    return pools[:, :, ::pool, ::pool].max((4, 5))


def check(x, w, bias, pool, soc):
    out, launch = ops.conv2d_maxpool(x, w, bias, pool_size=pool, soc=soc)
    assert out.dtype == x.dtype
    rtol = 1e-5 if x.dtype == np.float32 else 1e-3
    np.testing.assert_allclose(out, reference(x, w, bias, pool), rtol)
    assert [found for found in launch.findings if found.severity != "advice"] == []


@pytest.mark.parametrize("channels", [128, 256])
@pytest.mark.parametrize("filters", [128, 256])
def test_the_small_cases_of_the_harness(channels, filters):
    x, w, bias = inputs(np.float32, 4, channels, filters, 32, 16, 3)
    check(x, w, 0 * bias, 1, A2)


@pytest.mark.parametrize(("soc", "dtype"), BUILDS)
def test_seeded_odd_shapes(soc, dtype):
    random = np.random.default_rng(7)
    for pool in (1, 2) * 5:
        size = int(random.integers(1, 6))
        channels, filters = 16 * random.integers(1, 7, 2)
        height, width = size + random.integers(1, 45, 2)
        shape = random.integers(1, 4), channels, filters, height, width, size
        check(*inputs(dtype, *shape), pool, soc)


@pytest.mark.parametrize(("soc", "dtype"), BUILDS)
@pytest.mark.parametrize(
    ("shape", "pool"),
    [
        ((1, 16, 16, 1, 1, 1), 1),
        ((700, 16, 16, 3, 3, 2), 2),  # many jobs for each core, and one vector core idle
        ((1, 16, 16, 3, 2500, 2), 2),
        ((1, 16, 32, 900, 3, 3), 1),
        ((1, 1040, 16, 9, 9, 3), 1),
        ((1, 16, 1040, 9, 9, 2), 2),
        ((1, 16, 16, 62, 64, 61), 2),  # one plane of the patch is more than L1 takes at once
    ],
)
def test_extreme_shapes(soc, dtype, shape, pool):
    check(*inputs(dtype, *shape), pool, soc)


def test_pooling_negative_sums_without_a_bias():
    x, w, bias = inputs(np.float32, 1, 16, 16, 9, 12, 2)
    out, _ = ops.conv2d_maxpool(-x, w, pool_size=2, soc=A2)
    np.testing.assert_allclose(out, reference(-x, w, 0 * bias, 2), 1e-5)


@pytest.mark.parametrize(("soc", "dtype"), BUILDS)
@pytest.mark.parametrize("shape", [(2, 16, 32, 23, 38, 3), (1, 16, 16, 4, 11000, 1)])
def test_the_unfused_baseline(soc, dtype, shape):
    x, w, bias = inputs(dtype, *shape)
    unfused, launches = conv2d_then_maxpool(x, w, bias, soc=soc)
    np.testing.assert_allclose(unfused, reference(x, w, bias, 2), 1e-3)
    assert [f for each in launches for f in each.findings if f.severity != "advice"] == []


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_the_large_image_keeps_the_cubes_busy(dtype):
    x, w = np.zeros((1, 256, 224, 224), dtype), np.zeros((256, 256, 3, 3), dtype)
    _, launch = ops.conv2d_maxpool(x, w, None, 2, soc="Ascend910B1", timing_only=True)
    assert 0.73 <= mfu(2 * w.size * 222 * 222, dtype, launch) < 1


@pytest.mark.parametrize(
    ("x", "w", "bias", "pool", "rule"),
    [
        ((1, 24, 8, 8), (16, 24, 3, 3), 16, 1, "24 input channels, not a multiple of 16"),
        ((1, 16, 8, 8), (20, 16, 3, 3), 20, 1, "20 output channels, not a multiple of 16"),
        ((1, 16, 8, 8), (16, 32, 3, 3), 16, 1, "16 channels and w takes 32"),
        ((1, 16, 8, 8), (16, 16, 3, 2), 16, 1, "must be square"),
        ((1, 16, 8, 8), (16, 16, 3, 3), 16, 3, "pool_size is 3; it must be 1 or 2"),
        ((1, 16, 8, 8), (16, 16, 3, 3), 15, 1, "bias has 15 values"),
        ((1, 16, 8, 3), (16, 16, 3, 3), 16, 2, "at least 4 x 4"),
        ((0, 16, 8, 8), (16, 16, 3, 3), 16, 1, "batch is 0"),
        ((16, 8, 8), (16, 16, 3, 3), 16, 1, "x .* must be 4-D"),
    ],
)
def test_what_is_outside_the_rules(x, w, bias, pool, rule):
    with pytest.raises(ValueError, match=rule):
        ops.conv2d_maxpool(*(np.zeros(shape, np.float32) for shape in (x, w, bias)), pool)


def test_the_command_reports_the_tiling_and_the_baseline():
    shape = "--in-channels", 16, "--out-channels", 32, "--height", 12, "--width", 20
    result = cli("op", "conv2d_maxpool", *shape, "--dtype", "fp32", "--baseline")
    assert (result.status, result.faults) == (0, [])
    assert all(word in result.out for word in ("baseM", "baseN", "baseK", "MFU", "unfused"))
    assert result.out.count("all 1440 elements match NumPy") == 2
    kernels = [launch["kernel"] for launch in result.report["launches"]]
    assert kernels == ["conv2d_maxpool", "conv2d_maxpool", "maxpool"]


@pytest.mark.parametrize("soc", [A2, pytest.param(A5, marks=pytest.mark.slow)])
def test_the_example_of_the_other_route(soc):
    result = cli("run", ROOT / "examples/conv_matmul.asc", "--soc", soc)
    assert (result.status, result.faults) == (0, [])
    assert "31744 of 31744 outputs are right" in result.out
