import ml_dtypes
import numpy as np
import pytest

import ascsim
from ascsim.plan import Mode, plan_broadcast
from support import A2, A5

NUMPY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "maximum": np.maximum}
BOTH = pytest.mark.parametrize("soc", [A2, A5])


def values(random, shape, dtype):
    if np.dtype(dtype).kind == "i":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    return np.asarray(random.normal(0, 8, shape)).astype(dtype)


def agree(name, x, y, **options):
    z, launch = getattr(ascsim.ops, name)(x, y, **options)
    with np.errstate(over="ignore"):
        expected = np.asarray(NUMPY[name](x, y))
    np.testing.assert_array_equal(z, expected, strict=True)
    assert [found for found in launch.findings if found.severity != "advice"] == []
    return launch


def check(x_shape, y_shape, dtype=np.float16, name="sub", **options):
    """Gives the plan that ran."""
    random = np.random.default_rng(0)
    launch = agree(name, values(random, x_shape, dtype), values(random, y_shape, dtype), **options)
    plan = plan_broadcast(x_shape, y_shape, dtype=dtype, operation=name, **options)
    assert launch.block_dim == plan.cores
    return plan


def modes(plan):
    return [given.mode for given in plan.inputs]


def random_cases(seed, count):
    random = np.random.default_rng(seed)
    while count:
        extents = [1, 2, 3, 5, 16, 33, 64, 300, 2500][: random.integers(3, 10)]
        shape = random.choice(extents, random.integers(0, 9))
        if np.prod(shape, dtype=float) <= 150_000:
            kept = random.choice(3, len(shape), p=[0.35, 0.35, 0.3])  # by x, by y, or by both
            x, y = (tuple(np.where(kept == i, 1, shape).tolist()) for i in (1, 0))
            tile = [None, None, 10**6, max(1, int(np.prod(shape)) // 37)][count % 4]
            yield x, y[random.integers(0, 2) :], random.choice(list(NUMPY)), tile
            count -= 1


@pytest.mark.parametrize(("soc", "absent"), [(A2, Mode.NDDMA), (A5, Mode.GATHER)])
def test_random_shapes_match_numpy_and_reach_every_mode(soc, absent):
    seen = set()
    for x, y, name, tile in random_cases(1, 60):
        seen.update(modes(check(x, y, name=name, soc=soc, tile=tile)))
    assert seen == set(Mode) - {absent}


@pytest.mark.parametrize(
    ("soc", "dtype"),
    [
        (A2, ml_dtypes.bfloat16),
        (A2, np.int32),
        (A5, np.int8),
        (A5, np.float32),
        pytest.param(A2, np.float32, marks=pytest.mark.slow),
        pytest.param(A5, ml_dtypes.bfloat16, marks=pytest.mark.slow),
        pytest.param(A5, np.int32, marks=pytest.mark.slow),
        pytest.param(A5, np.int64, marks=pytest.mark.slow),
    ],
)
def test_every_type_and_operation(soc, dtype):
    for x, y, name, tile in random_cases(2, 16):
        check(x, y, dtype, name, soc=soc, tile=tile)
    for name in NUMPY:  # with UB as full as it gets
        check((700, 1), (1, 64), dtype, name, soc=soc, tile=10**6)
        check((), (50_000,), dtype, name, soc=soc, tile=10**6)


def test_100_tiles_on_64_cores_use_50():
    plan = check((25_550,), (), soc=A5, tile=256, cores=64)
    assert (plan.tiles, plan.tiles_per_core, plan.cores) == (100, 2, 50)


@pytest.mark.parametrize(("soc", "mode"), [(A2, Mode.PAD), (A5, Mode.NDDMA)])
def test_one_row_per_tile(soc, mode):
    plan = check((5, 12_000), (12_000,), soc=soc, tile=10**6)
    assert (plan.rows, plan.split_axis, modes(plan)) == (1, 0, [Mode.COPY, mode])


@BOTH
def test_a_last_tile_of_one_row_has_nothing_to_expand(soc):
    plan = check((9, 64), (64,), soc=soc, tile=256)
    assert (plan.rows, modes(plan)) == (4, [Mode.COPY, Mode.UB])


@BOTH
def test_broadcast_only_on_an_outer_axis(soc):
    assert modes(check((3, 50_001), (1, 50_001), soc=soc)) == [Mode.COPY, Mode.PAD]


@BOTH
def test_both_inputs_use_ub_broadcast(soc):
    assert modes(check((900, 1), (1, 128), soc=soc, tile=10**6, cores=2)) == [Mode.UB, Mode.UB]


@BOTH
def test_eight_axes_that_do_not_merge(soc):
    assert len(check((2, 1, 3, 1, 2, 1, 5, 1), (3, 1, 2, 1, 3, 1, 7), soc=soc).merged) == 8


@pytest.mark.parametrize(
    ("soc", "mode"),
    [(A2, "pad"), (A2, "ub"), (A2, "gather"), *((A5, m) for m in ("pad", "ub", "gather", "nddma"))],
)
def test_a_forced_mode_gives_the_same_result(soc, mode):
    assert modes(check((7, 11, 48), (7, 1, 48), soc=soc, mode=mode)) == [Mode.COPY, mode]


@BOTH
def test_scalars_empty_arrays_and_views(soc):
    x = values(np.random.default_rng(3), (40, 30), np.float16)
    agree("mul", x, 2.5, soc=soc)
    agree("sub", 3, x, soc=soc)
    agree("add", np.float16(1), np.float16(2), soc=soc)
    agree("add", x[:0], x[0], soc=soc)
    agree("maximum", x.T[::-2], x[:, 3], soc=soc)
    agree("sub", x, x, soc=soc)
    agree("maximum", np.float16([np.nan, 1, -np.inf]), np.float16([[0], [np.nan]]), soc=soc)


@pytest.mark.parametrize(
    ("x", "y", "error", "words"),
    [
        (np.ones((2, 3), "f2"), np.ones(4, "f2"), ValueError, "do not broadcast"),
        (np.ones(2, "f2"), np.ones(2, "f4"), ValueError, "y has float32"),
        (np.ones(2, "i1"), np.ones(2, "i1"), ValueError, "int8; on Ascend910B4"),
        (np.ones(2, "i4"), 0.5, ValueError, "y is 0.5"),
        (2**40, np.ones(2, "i4"), ValueError, "x is 1099511627776"),
        ("1", np.ones(2, "f2"), TypeError, "x must be"),
    ],
)
def test_bad_operands(x, y, error, words):
    with pytest.raises(error, match=words):
        ascsim.ops.add(x, y)
