"""Vector APIs that move elements, against NumPy."""

import numpy as np
import pytest
from vector_machine import BYTES, CHIPS, TYPES, Machine, assert_same, places, random_mask, sample

from support import A2, A5

machine = Machine()
add = machine.add


def listed(name, dst_step, src_step, params):
    return (
        f"LocalTensor<{name}> to[16], from[16];"
        f"for (int i = 0; i < 16; ++i) to[i] = D({name})[{dst_step}], "
        f"from[i] = A({name})[{src_step}];"
        f"TransDataTo5HD(to, from, {params})"
    )


def beside_zeros(x):
    return np.hstack([0 * x, x])


_ADDRESSES = (
    "for (int i = 0; i < 16; ++i) B(uint64_t).SetValue(i, D(half)[16 * i].GetPhyAddr()), "
    "C(uint64_t).SetValue(i, A(half)[16 * i].GetPhyAddr());"
    "TransDataTo5HD<half>(B(uint64_t), C(uint64_t), {false, false, 1, 0, 16})"
)
FIXED = [
    pytest.param(soc, statement, TYPES[name], expected, id=f"{soc}-{text}")
    for socs, name, text, expected in [
        (CHIPS, "float", "Brcb(D(float), A(float), 3, {1, 8})", lambda a, b: a[:24].repeat(8)),
        (
            CHIPS,
            "half",
            "Brcb(D(half), A(half), 2, {2, 1})",
            lambda a, b: a[:16].reshape(2, 8).T.repeat(16),
        ),
        (CHIPS, "half", "Transpose(D(half), A(half))", lambda a, b: a[:256].reshape(16, 16).T),
        (
            CHIPS,
            "half",
            "Transpose(D(half), A(half)); Transpose(D(half), D(half))",
            lambda a, b: a[:256],
        ),
        (
            CHIPS,
            "float",
            "Transpose(D(float), A(float), C(uint8_t), {2, 3, 4, 6, "
            "TransposeType::TRANSPOSE_NCHW2NHWC})",
            lambda a, b: a[:144].reshape(2, 3, 24).transpose(0, 2, 1),
        ),
        (
            CHIPS,
            "int8_t",
            "Transpose(D(int8_t), A(int8_t), C(uint8_t), {2, 3, 4, 8, "
            "TransposeType::TRANSPOSE_NHWC2NCHW})",
            lambda a, b: a[:192].reshape(2, 32, 3).transpose(0, 2, 1),
        ),
        (
            CHIPS,
            "half",
            listed("half", "16 * i", "48 * i", "{false, false, 3, 16, 1}"),
            lambda a, b: a[:768].reshape(16, 48).T,
        ),
        (
            CHIPS,
            "float",
            listed("float", "8 * i", "8 * (15 - i)", "{}"),
            lambda a, b: a[:128].reshape(16, 8)[::-1].T,
        ),
        (
            CHIPS,
            "int8_t",
            listed("int8_t", "32 * i", "32 * i", "{true, false, 1, 0, 0}"),
            lambda a, b: beside_zeros(a[:512].reshape(16, 32)[:, :16].T),
        ),
        (CHIPS, "half", _ADDRESSES, lambda a, b: a[256:512].reshape(16, 16).T),
        (
            (A5,),
            "half",
            "Interleave(D(half), D(half)[48], A(half), B(half), 48)",
            lambda a, b: np.stack([a[:48], b[:48]], 1),
        ),
        (
            (A5,),
            "float",
            "DeInterleave(D(float), D(float)[48], A(float), B(float), 48)",
            lambda a, b: np.r_[a[:48], b[:48]].reshape(48, 2).T,
        ),
        (
            (A5,),
            "float",
            "DeInterleave(D(float), D(float)[24], A(float), 48)",
            lambda a, b: a[:48].reshape(24, 2).T,
        ),
    ]
    for statement in [add(text)]
    for soc in socs
]


@pytest.mark.parametrize(("soc", "statement", "dtype", "expected"), FIXED)
def test_fixed_patterns(soc, statement, dtype, expected):
    a, b = (sample(np.random.default_rng(seed), dtype) for seed in (1, 2))
    wanted, result = expected(a, b), statement(soc, dtype, (), a, b)
    assert_same(result, wanted)
    assert not result[wanted.size :].any()


GATHER = add("Gather(D(half), A(half), B(uint32_t), 6, p[0])")
MASKED_GATHER = add("Gather(D(float), A(float), B(uint32_t), 0, BITS, p[0], p[1])")
MASKED_SCATTER = add("Scatter(D(float), A(float), B(uint32_t), 0, BITS, p[0], p[1])")
SCATTER = add("Scatter(D(int8_t), A(int8_t), B(uint32_t), 3, 999)")
GATHERB = add("Gatherb(D(uint16_t), A(uint16_t), B(uint32_t), 3, {1, 8})")


@pytest.mark.parametrize("soc", CHIPS)
def test_gather(soc):
    rng = np.random.default_rng(3)
    a, index = sample(rng, np.float16), rng.integers(0, 8000, 777, np.uint32)
    assert_same(GATHER(soc, np.float16, (), a, 2 * index, p=[777]), np.r_[a[index + 3], 0])
    rows = index[:24] // 16
    assert_same(GATHERB(soc, np.float16, (), a, 32 * rows), a.reshape(-1, 16)[rows])


def test_scatter():
    rng = np.random.default_rng(4)
    d, a, index = (
        sample(rng, np.int8),
        sample(rng, np.int8),
        rng.permutation(9000)[:999].astype(np.uint32),
    )
    wanted = d.copy()
    wanted[index + 3] = a[:999]
    assert_same(SCATTER(A5, np.int8, d, a, index), wanted)


@pytest.mark.parametrize("seed", range(6))
def test_offsets_that_are_masked_off_are_not_followed(seed):
    rng = np.random.default_rng(seed)
    d, a = sample(rng, np.float32), sample(rng, np.float32)
    (chosen, bits), repeats, step = random_mask(rng, 64), rng.integers(1, 20), rng.integers(8, 20)
    index, regular = (
        rng.permutation(4096)[: repeats * 64].reshape(repeats, 64),
        places(64, 4, repeats, 1, step)[:, chosen],
    )
    offsets = np.where(chosen, 4 * index, 2**31 + 1).astype(np.uint32)
    for statement, to, origin in (
        (MASKED_GATHER, regular, index[:, chosen]),
        (MASKED_SCATTER, index[:, chosen], regular),
    ):
        wanted = d.copy()
        wanted[to] = a[origin]
        assert_same(statement(A5, np.float32, d, a, offsets, p=[repeats, step], bits=bits), wanted)


BILINEAR = add(
    "BilinearInterpolation(D(half), A(half), B(uint32_t), C(half), 128, 2, p[0], 1, 128, 2, "
    "C(uint8_t)[512])"
)


@pytest.mark.parametrize("by_block", [False, True])
def test_bilinear_interpolation(by_block):
    a, weights = np.arange(1, 513, dtype=np.float16), np.arange(2, 34, dtype=np.float16)
    offsets = 32 * np.arange(32, dtype=np.uint32)[::-1]
    products = a.reshape(32, 16)[::-1].ravel() * weights.repeat(16 if by_block else 128)[:512]
    assert_same(
        BILINEAR(A2, np.float16, (), a, offsets, weights, p=[by_block]),
        products.reshape(2, 2, 128).sum(1),
    )


def entries(scores, index):
    low = scores.view(f"u{scores.itemsize}").astype(np.uint32)
    return np.stack([low, index.astype(np.uint32)], -1)


def descending(scores):
    return np.argsort(-scores, kind="stable")


SORT32 = {name: add(f"Sort32(D({name}), A({name}), B(uint32_t), 5)") for name in ("half", "float")}
SORT = {
    name: add(
        f"LocalTensor<{name}> scores, work = D({name}); Concat(scores, A({name}), work, 1);"
        f"Sort<{name}, true>(C({name}), scores, B(uint32_t), work, p[0]);"
        f"Extract(D({name}), D(uint32_t)[2048], C({name}), p[0])"
    )
    for name in SORT32
}
MERGE = add(
    "const uint16_t lengths[] = {40, 7, 33, 21}; uint32_t taken[4] = {};"
    "MrgSortSrcList<float> lists(A(float), A(float)[80], A(float)[94], A(float)[160]);"
    "p[0] ? MrgSort<float, true>(D(float), lists, lengths, taken, p[1], 1) : MrgSort(D(float), "
    "lists, {lengths, false, int(p[1]), 1});"
    "out = taken[1]"
)


@pytest.mark.parametrize("name", SORT32)
@pytest.mark.parametrize("soc", CHIPS)
def test_sorting_is_stable(soc, name):
    a, index = (
        np.random.default_rng(5).integers(-40, 40, 2048).astype(TYPES[name]),
        np.arange(2048, dtype=np.uint32),
    )
    order = (descending(a[:160].reshape(5, 32)) + 32 * np.arange(5)[:, None]).ravel()
    assert_same(SORT32[name](soc, np.uint32, (), a, index), entries(a[order], order))
    for repeats in (1, 3, 4, 5, 17, 64):
        order = descending(a[: 32 * repeats])
        result = SORT[name](soc, a.dtype, (), a, index, p=[repeats])
        assert_same(result, a[order])
        assert_same(result.view(np.uint32)[2048:], order)


@pytest.mark.parametrize(
    ("stops", "valid", "total"), [(0, 3, 47), (0, 7, 80), (0, 15, 101), (1, 15, 101)]
)
def test_merging(stops, valid, total):
    rng = np.random.default_rng(6)
    scores = np.concatenate([-np.sort(-rng.integers(0, 50, n)) for n in (40, 7, 33, 21)]).astype(
        np.float32
    )
    scores[40:47] += 20
    order = descending(scores[:total])
    if stops:
        order = order[: list(order).index(46) + 1]
    result = MERGE(A2, np.uint32, (), entries(scores, np.arange(101)), p=[stops, valid])
    assert_same(result, np.r_[entries(scores[order], order).ravel(), 0, 0])
    assert MERGE.out == 7 * stops


# A holds 96 initialised floats, and padding after them.
_GATHER = "Gather(D(float), A(float), B(uint32_t), 0, 16)"
_ENDS = "Duplicate(A(float)[200], 0, 1); Duplicate(B(uint32_t), 800, 8)"
_OUTPUT = ["uninitialized/output"]
FAULTS = [
    pytest.param(soc, add(text), rules, id=text)
    for soc, text, rules in [
        (A2, f"{_ENDS}; {_GATHER}", []),
        (A2, f"Duplicate(B(uint32_t), 384, 1); {_GATHER}", _OUTPUT),
        (A2, f"Duplicate(B(uint32_t), 2, 1); {_GATHER}", ["parameter/multiple"]),
        (
            A2,
            "Duplicate(B(uint32_t), 16384, 1); Gather(C(float), A(float), B(uint32_t), 0, 16)",
            ["memory/tensor-overread"],
        ),
        (A2, "Gather(D(float), B(float), A(uint32_t), 0, 97)", ["uninitialized/offset"]),
        (A2, "Gather(D(float), D(float), B(uint32_t), 0, 16)", ["parameter/overlap"]),
        (A2, "Scatter(D(float), A(float), B(uint32_t), 0, 1)", ["unsupported/architecture"]),
        (A5, "Scatter(D(float), A(float), B(uint32_t), 0, 2)", ["parameter/operands"]),
        (
            A5,
            "Duplicate(B(uint32_t), 800, 1); Scatter(A(float), C(float), B(uint32_t), 0, 2); "
            "Abs(D(float), A(float), 97)",
            _OUTPUT,
        ),
        (A2, "Brcb(C(float), A(float), 13, {1, 8}); Abs(D(float), C(float), 96 * 8)", []),
        (A2, "Brcb(C(float), A(float), 13, {1, 8}); Abs(D(float), C(float), 96 * 8 + 1)", _OUTPUT),
        (A2, "Brcb(D(float), D(float), 1, {1, 8})", ["parameter/overlap"]),
        (A2, "Transpose(A(half), A(half)); Abs(D(half), A(half), 12, 16, {1, 1, 1, 1})", []),
        (A2, "Transpose(A(half), A(half)); Abs(D(half), A(half), 13)", _OUTPUT),
        (A2, "Transpose(D(float), B(float))", ["parameter/type"]),
        (A2, "Sort32(D(float), A(float), B(uint32_t), 3)", []),
        (A2, "Sort32(D(float), A(float)[8], B(uint32_t), 3)", _OUTPUT),
        (A2, "RpSort16(D(half), B(half), 1)", ["unsupported/architecture"]),
    ]
]


@pytest.mark.parametrize(("soc", "statement", "rules"), FAULTS)
def test_rules_and_padding(soc, statement, rules):
    assert statement.rules(soc, given=(BYTES, 96 * 4, BYTES, BYTES)) == rules
