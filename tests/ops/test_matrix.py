import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

from ascsim import ops
from support import A2, A5, cli

# Each chip with one type here; the other pairs cost more builds.
BUILDS = [
    (A2, np.float16),
    (A5, np.float32),
    pytest.param(A2, np.float32, marks=pytest.mark.slow),
    pytest.param(A5, np.float16, marks=pytest.mark.slow),
]
TOLERANCES = {np.float32: 1e-5, np.float16: 1e-3, ml_dtypes.bfloat16: 8e-3}


def seeded_shapes(count, rank, most):
    return np.random.default_rng(rank).integers(1, most, (count, rank)).tolist()


def faults(launch):
    return [found for found in launch.findings if found.severity != "advice"]


@pytest.mark.parametrize(("soc", "dtype"), BUILDS)
def test_transpose(soc, dtype):
    thin = [(1, 1), (1, 3000), (3000, 1), (16, 16), (17, 2049), (100, 1100), (1024, 1024)]
    for shape in thin + seeded_shapes(8, 2, 700):
        x = np.random.default_rng(0).standard_normal(shape).astype(dtype)
        out, launch = ops.transpose(x, soc=soc)
        np.testing.assert_array_equal(out, x.T, strict=True)
        assert faults(launch) == []
        assert "performance/bank-conflict" not in [found.rule for found in launch.findings]


def test_transpose_keeps_every_bit_of_a_strided_view():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)[::-1, ::2]
    out, _ = ops.transpose(x, soc=A2)
    np.testing.assert_array_equal(out.view(np.uint16), x.T.view(np.uint16))


@pytest.mark.parametrize(
    ("soc", "dtype"), [*BUILDS, pytest.param(A2, ml_dtypes.bfloat16, marks=pytest.mark.slow)]
)
def test_matmul(soc, dtype):
    edges = [(1, 1, 1), (1, 300, 40), (40, 300, 1), (300, 1, 300), (3, 66000, 2), (2, 3, 66000)]
    random = np.random.default_rng(0)
    for m, k, n in [*edges, (900, 64, 1700), *seeded_shapes(8, 3, 600)]:
        a, b = random.random((m, k)).astype(dtype), random.random((k, n)).astype(dtype)
        c, launch = ops.matmul(a, b, soc=soc)
        assert c.dtype == dtype
        expected = a.astype(float) @ b.astype(float)
        np.testing.assert_allclose(c.astype(float), expected, TOLERANCES[dtype], atol=1e-7)
        assert faults(launch) == []


def test_matmul_can_keep_its_float_sums():
    a = np.full((2, 3), 300, np.float16)
    c, _ = ops.matmul(a, a.T, out_dtype=np.float32)
    np.testing.assert_array_equal(c, np.full((2, 2), 270000, np.float32), strict=True)


def test_host_threads_change_no_bit(tmp_path):
    a = np.random.default_rng(0).standard_normal((700, 700)).astype(np.float16)
    np.save(tmp_path / "a.npy", a)
    script = (
        "import ascsim, numpy as np; a = np.load('a.npy');"
        "np.save('c.npy', ascsim.ops.matmul(a, a, out_dtype='f4')[0])"
    )
    alone = os.environ | {"ASCSIM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=alone, check=True)
    shared, _ = ops.matmul(a, a, out_dtype=np.float32)
    np.testing.assert_array_equal(shared, np.load(tmp_path / "c.npy"))


def halves(*shape):
    return np.zeros(shape, np.float16)


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        (lambda: ops.transpose(halves(2, 3, 4)), "x .* must be 2-D"),
        (lambda: ops.transpose(np.zeros((2, 3))), "float64; it must be float16 or float32"),
        (lambda: ops.transpose(halves(0, 3)), "M is 0; .* at least 1"),
        (lambda: ops.matmul(halves(2, 3), halves(4, 5)), "3 columns and b has 4 rows"),
        (lambda: ops.matmul(halves(2, 3), np.zeros((3, 5), "f4")), "b .* must be float16"),
        (lambda: ops.matmul(halves(2, 0), halves(0, 5)), "K is 0"),
        (lambda: ops.matmul(halves(2, 3), halves(3, 5), out_dtype=int), "out_dtype"),
    ],
)
def test_what_is_outside_the_rules(call, rule):
    with pytest.raises(ValueError, match=rule):
        call()


def test_a_list_is_not_an_array():
    with pytest.raises(TypeError, match="x must be a NumPy array"):
        ops.transpose([[1.0]])


def test_the_commands():
    turned = cli("op", "transpose", "-m", 33, "-n", 70)
    assert (turned.status, turned.faults) == (0, [])
    assert "all 2310 elements match NumPy" in turned.out
    product = cli("op", "matmul", "-m", 33, "-k", 50, "-n", 70)
    assert (product.status, product.faults) == (0, [])
    assert "baseK 64" in product.out
    assert "all 2310 elements match NumPy" in product.out
