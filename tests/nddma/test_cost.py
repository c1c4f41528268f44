"""The goldens are expected values of the unit tests in CANN's graph-autofusion
(test_nddma_model_v2.cpp and test_ascir_perf_v2.cpp; CANN Open Software License Agreement 2.0).
They are outputs of its formulas, not measurements.
"""

import subprocess
import sys

import pytest
import sympy

from ascsim.nddma import Descriptor, Layout, estimate

# 256 elements: type, source stride, destination stride, block_dim, cycles, tolerance.
GOLDENS_1D = [
    ("B8", 1, 1, 2, 219.37435914613698, 1e-06),
    ("B8", 0, 1, 2, 216.18489573733697, 1e-06),
    ("B16", 4, 2, 8, 3670.0883956043676, 1e-06),
    ("B32", 4, 2, 2, 418.8332396657097, 1e-06),
    ("B64", 129, 1, 8, 1191.9782139196707, 1e-06),
    ("B8", 4, 2, 2, 1846.461366862137, 1e-05),
    ("B8", 4, 2, 8, 3651.7081836980888, 1e-05),
    ("B16", 4, 2, 2, 1853.918764807075, 1e-05),
    ("B32", 4, 2, 8, 787.4986605915115, 1e-05),
    ("B64", 4, 2, 2, 457.66637430298624, 1e-05),
    ("B64", 4, 2, 8, 889.5759615048607, 1e-05),
]
# Outermost first: type, sizes, both strides, block_dim, formula, cycles, tolerance.
# fmt: off
GOLDENS_ND = [
    ("B8", [256], [1], [1], 2, "direct_1d", 400.30727752648556, 1e-06),
    ("B8", [256], [0], [1], 2, "general", 216.18489573733697, 1e-06),
    ("B64", [256], [129], [1], 8, "direct_1d", 1788.750466100214, 1e-06),
    ("B8", [256], [4], [2], 2, "direct_1d", 2022.2127058258638, 1e-05),
    ("B8", [256], [4], [2], 8, "direct_1d", 3828.6871159505763, 1e-05),
    ("B16", [256], [4], [2], 2, "direct_1d", 1850.8477176540077, 1e-05),
    ("B16", [256], [4], [2], 8, "direct_1d", 3604.146502794195, 1e-05),
    ("B32", [256], [4], [2], 2, "direct_1d", 638.6634490784642, 1e-05),
    ("B32", [256], [4], [2], 8, "direct_1d", 847.3291828124281, 1e-05),
    ("B64", [256], [4], [2], 2, "direct_1d", 667.2145402041164, 1e-05),
    ("B64", [256], [4], [2], 8, "direct_1d", 960.2388502665208, 1e-05),
    ("B8", [63, 2], [1, 2], [2, 1], 2, "transpose", 227.9001452458901, 1e-06),
    ("B64", [2, 2], [1, 4], [2, 1], 64, "transpose", 569.216677989927, 1e-06),
    ("B16", [128, 128], [1, 1024], [128, 1], 64, "transpose_calibrated", 4705.575195184066, 0.001),
    ("B32", [235, 32, 2], [1, 65536, 2097152], [64, 2, 1], 56, "general", 121055.7889984, 0.01),
]
# fmt: on
LINE = Descriptor((256,), (4,), (2,))
N, M, STRIDE, CORES = sympy.symbols("n m stride cores", positive=True, integer=True)


@pytest.mark.parametrize("golden", GOLDENS_1D)
def test_goldens_of_the_1d_model(golden):
    dtype, src, dst, block_dim, cycles, tolerance = golden
    cost = estimate(Descriptor((256,), (src,), (dst,)), dtype, block_dim, "1d")
    assert cost.cycles == pytest.approx(cycles, abs=tolerance)
    assert cost.fallback_reason is None


@pytest.mark.parametrize("golden", GOLDENS_ND)
def test_goldens_of_the_nd_model(golden):
    dtype, sizes, src, dst, block_dim, formula, cycles, tolerance = golden
    cost = estimate(Descriptor(sizes[::-1], src[::-1], dst[::-1]), dtype, block_dim)
    assert cost.cycles == pytest.approx(cycles, abs=tolerance)
    assert (cost.formula, cost.fallback_reason) == (formula, None)


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (Layout.from_shapes((N, 7, 34, M)), 1904 * N * M / (7.61 + 6.39 / CORES) + 418.9789),
        (
            Layout.from_strides((M, N, 2211), (2211, 1134243, 1)),
            17688 * N * M / (7.61 + 6.39 / CORES) + 20.48 * N * M + 16802.9789,
        ),
    ],
)
def test_goldens_of_the_legacy_formula(copy, expected):
    cost = estimate(copy, "B64", CORES, "1d")
    assert cost.fallback_reason == "no_registered_model"
    for values in ({N: 1, M: 1, CORES: 1}, {N: 513, M: 9, CORES: 56}):
        assert float(cost.cycles.subs(values)) == pytest.approx(float(expected.subs(values)))


@pytest.mark.parametrize(
    ("reason", "copy", "options"),
    [
        ("no_descriptor", None, {}),
        ("no_descriptor", Layout((), (), ()), {"fused": True}),
        ("schema_mismatch", Layout((4, 4), (1,), (1, 4)), {"fused": True}),
        ("schema_mismatch", LINE, {"block_dim": 0}),
        ("schema_mismatch", Layout((2**63,), (1,), (1,)), {}),
        ("codegen_mismatch", LINE, {"fused": True, "dtype": "complex128"}),
        ("codegen_mismatch", LINE, {"axis_order": ()}),
        ("codegen_mismatch", Descriptor.from_shapes((4, 4)), {"axis_order": (0, 0)}),
        ("rank_unsupported", Layout.from_shapes((2,) * 6), {"dtype": "complex128"}),
        ("rank_unsupported", Layout.from_shapes((2,) * 6), {"model": "nd"}),
        # One contiguous run, but the rank counts before axes are merged.
        ("no_registered_model", Descriptor.from_shapes((1, 256)), {"dtype": "complex128"}),
        ("dtype_unsupported", Descriptor((8,), (1,), (0,)), {"dtype": "complex128"}),
        ("stride_invalid", Descriptor((8,), (1,), (0,)), {}),
        ("stride_invalid", Layout((8,), (-1,), (1,)), {}),
        ("stride_invalid", Layout((0,), (1,), (1,)), {"model": "nd"}),
        ("outside_fit", Descriptor((2, 2), (64, 32), (1, 2)), {"model": "nd", "dtype": "B8"}),
    ],
)
def test_the_first_gate_that_fails_gives_the_reason(reason, copy, options):
    cost = estimate(copy, **{"dtype": "float16", "model": "1d"} | options)
    assert (cost.formula, cost.fallback_reason) == ("legacy", reason)
    assert cost.cycles >= 418.9789


def test_the_legacy_formula_charges_gaps_and_repeats_axes_beyond_five():
    line = estimate(LINE, "float16", 8, fused=True).cycles
    assert line == pytest.approx(512 / (7.61 + 6.39 / 8) + 418.9789 + 0.005 * 256 * 1536)
    five, six = (Layout.from_shapes((3,) * rank, (2,) * rank) for rank in (5, 6))
    assert estimate(six, "B8").cycles == 2 * estimate(five, "B8", model="1d").cycles


@pytest.mark.parametrize(
    ("model", "make"),
    [
        ("1d", lambda n, stride: Descriptor((n,), (stride,), (stride,))),
        ("nd", lambda n, stride: Descriptor((n,), (stride,), (1,))),
        ("nd", lambda n, stride: Descriptor((n, 64), (stride, 1), (1, n))),
    ],
)
def test_symbols_give_an_expression_that_is_piecewise_in_block_dim(model, make):
    cycles = estimate(make(N, STRIDE), "float16", CORES, model).cycles
    assert cycles.has(sympy.Piecewise)
    for n, stride, cores in [(256, 1, 2), (256, 4, 3), (16, 200, 1), (100, 64, 56)]:
        expected = estimate(make(n, stride), "float16", cores, model).cycles
        assert float(cycles.subs({N: n, STRIDE: stride, CORES: cores})) == pytest.approx(expected)


def test_numbers_need_no_sympy():
    code = """import sys; sys.modules["sympy"] = None
import ascsim
print(ascsim.nddma.estimate(ascsim.nddma.Descriptor((256,), (1,), (1,)), "uint8", 2).cycles)"""
    assert float(subprocess.check_output([sys.executable, "-c", code])) == pytest.approx(400.307278)


@pytest.mark.parametrize(
    "bad", [{"model": "2d"}, {"dtype": "f17"}, {"block_dim": 1.5}, {"copy": 3}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        estimate(**{"copy": LINE, "dtype": "half"} | bad)
