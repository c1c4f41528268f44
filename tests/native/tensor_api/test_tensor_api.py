"""The Tensor API against NumPy."""

import functools
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cube_support import whole
from numpy.lib.stride_tricks import sliding_window_view

import ascsim
from support import A5, faults, quoted


@functools.cache
def program():
    return ascsim.load(Path(__file__).with_name("kernels.asc"), soc=A5)


def run(kernel, *arguments):
    assert faults(getattr(program(), kernel)[1], *arguments) == []


@pytest.mark.parametrize(
    ("kernel", "dtype", "sums", "axes"),
    [
        ("halves", np.float16, np.float32, (0, 1, 2)),
        ("floats", np.float32, np.float32, (0, 2, 1)),
        ("bytes", np.int8, np.int32, (0, 1, 2)),
    ],
)
def test_a_batch_of_products_with_ragged_edges(kernel, dtype, sums, axes):
    a, b, bias = whole((2, 30, 72), dtype), whole((2, 64, 40), dtype, 1), whole(40, sums, 2)
    c = np.zeros((2, 30, 40), sums).transpose(axes).copy()
    run(kernel, a.transpose(axes).copy(), b.transpose(axes).copy(), bias, c)
    np.testing.assert_array_equal(c.transpose(axes), a[..., 8:].astype(sums) @ b + bias)


@pytest.mark.parametrize("sliced", [False, True])
def test_a_convolution(sliced):
    x, w = whole((4, 8, 16), np.float16), whole((3, 3, 16, 16), np.float16, 1)
    z = np.zeros((4, 6, 16), np.float16)
    run("convolve", x if sliced else x[:, 2:].transpose(2, 0, 1).copy(), w, z, sliced)
    windows = sliding_window_view(np.pad(x[:, 2:], ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
    np.testing.assert_array_equal(z, np.einsum("hwcij,ijco->hwo", windows.astype(float), w) / 2)


@pytest.mark.parametrize("paired", [False, True])
def test_a_product_with_mx_scales(paired):
    a, b = whole((32, 128), float), whole((128, 16), float, 1)
    of_a, of_b = whole((32, 4), int, 2, limit=2), whole((16, 4), int, 3, limit=2)

    def stored(powers):
        codes = (powers + 127).astype(np.uint8)
        codes = codes.reshape(-1, 2, 2).transpose(1, 0, 2) if paired else codes
        return codes.copy().view(ml_dtypes.float8_e8m0fnu)

    c = np.zeros((32, 16), np.float32)
    narrow = (each.astype(ml_dtypes.float8_e4m3fn) for each in (a, b))
    run("scaled", *narrow, stored(of_a), stored(of_b), c, paired)
    expected = (a * 2.0 ** of_a.repeat(32, 1)) @ (b * 2.0 ** of_b.repeat(32, 1).T)
    np.testing.assert_array_equal(c, expected)


def test_a_slice_ends_with_its_tensor():
    x, z = np.arange(120, dtype=np.float32).reshape(6, 20), np.zeros((4, 5), np.float32)
    run("crop", x, z)
    x[3, 5] = -1
    np.testing.assert_array_equal(z, x[2:, 3:8])


@pytest.mark.parametrize(
    ("rows", "swapped", "rule"),
    [(32, False, "parameter/smaller-layout"), (16, True, "parameter/wrong-path")],
)
def test_a_misused_copy_is_reported_at_its_line(rows, swapped, rule):
    (finding,) = faults(program().misuse[1], np.zeros(512, np.float16), rows, swapped)
    assert finding.rule == rule
    assert "Copy(" in quoted(finding.locations[0])
