"""Calls of the C API, with what NumPy makes of each, and the one build that holds them all."""

import functools
from dataclasses import dataclass

import numpy as np

from support import A2, A5, ROOT, build


@dataclass
class Case:
    code: str  # makes d of a and b, which point into UB
    expected: object  # the start of d, from a, b and the earlier d
    source: str = "float"
    result: str = ""
    rtol: float = 0


def bits(flags):
    return np.packbits(flags, bitorder="little")


def unpacked(array, count):
    return np.unpackbits(array.view(np.uint8), bitorder="little")[:count].astype(bool)


def sorted_pairs(scores):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order].view(np.uint32), order.astype(np.uint32)], 1).ravel()


def in_high_halves(values, d):
    blocks = d[: 2 * len(values)].reshape(-1, 2, 16).copy()
    blocks[:, 1] = values.reshape(-1, 16)
    return blocks.ravel()


_COUNTED = {
    "abs(d, a": lambda a, b, d: abs(a),
    "relu(d, a": lambda a, b, d: np.maximum(a, 0),
    "add(d, a, b": lambda a, b, d: a + b,
    "sub(d, a, b": lambda a, b, d: a - b,
    "max(d, a, b": lambda a, b, d: np.maximum(a, b),
    "sub_relu(d, a, b": lambda a, b, d: np.maximum(a - b, 0),
    "fma(d, a, b": lambda a, b, d: a * b + d,
    "mul_add(d, a, b": lambda a, b, d: a * d + b,
    "axpy(d, a, 3": lambda a, b, d: a * 3 + d,
    "sub_scalar(d, a, 2": lambda a, b, d: a - 2,
    "leakyrelu(d, a, 0.5": lambda a, b, d: np.where(a < 0, a / 2, a),
    "duplicate(d, 7": lambda a, b, d: np.full_like(a, 7),
    "copy(d, a": lambda a, b, d: a,
    "float2float_rd(d, a": lambda a, b, d: np.floor(a),
}
_INDICES = "for (int i = 0; i < 64; ++i) spare[i] = {}; asc_sync(); "
_SORTS = [
    Case(
        _INDICES.format("i") + "asc_bitsort((T*)d, a, spare, 1)",
        lambda a, b, d: sorted_pairs(a[:32]),
        result="uint32_t",
    ),
    Case(
        _INDICES.format("i") + "asc_bitsort_sync(b, a, spare, 2); T* queues[4] = {b, b + 64}; "
        "asc_mrgsort4((T*)d, queues, 1, 32, 32, 0, 0, false, 3)",
        lambda a, b, d: sorted_pairs(a[:64]),
        result="uint32_t",
    ),
    Case("asc_transpose(d, a)", lambda a, b, d: a[:256].reshape(16, 16).T.ravel(), "int16_t"),
    Case(
        "T* rows[32]; for (int i = 0; i < 16; ++i) rows[i] = d + 16 * i, rows[16 + i] = a + 32 * i;"
        "for (int i = 0; i < 4; ++i) asc_set_va_reg(ub_addr8_t(i), rows + 8 * i);"
        "asc_transto5hd_b16(VA0, VA2, 1, 0, 0)",
        lambda a, b, d: a.reshape(16, 32)[:, :16].T.ravel(),
        "half",
    ),
]
_ON_2201 = [
    *(
        Case(f"asc_{call}, 100)", lambda a, b, d, f=f: np.r_[f(a, b, d)[:100], d[100:]])
        for call, f in _COUNTED.items()
    ),
    Case("asc_exp(d, a, 256)", lambda a, b, d: np.exp(a), rtol=1e-6),
    Case(
        "asc_set_vector_mask(0, 0x5555555555555555); asc_mul(d, a, b, 2, 1, 2, 1, 8, 16, 0)",
        lambda a, b, d: np.where(
            np.arange(128) % 2, d[:128], a.reshape(16, 16)[:, :8].ravel() * np.tile(b[:64], 2)
        ),
    ),
    Case(
        "asc_set_ctrl(asc_get_ctrl() | 1ull << 56); asc_set_vector_mask(0, 70);"
        "asc_add(d, a, b, 1, 1, 1, 1, 8, 8, 8); asc_set_mask_norm()",
        lambda a, b, d: np.r_[(a + b)[:70], d[70:]],
    ),
    Case("asc_float2int32_ru(d, a, 256)", lambda a, b, d: np.ceil(a), result="int32_t"),
    Case("asc_float2half(d, a, 2, 1, 1, 4, 8)", lambda a, b, d: a[:128], result="half"),
    Case("asc_add_relu(d, a, b, 256)", lambda a, b, d: np.maximum(a + b, 0), result="half"),
    Case("asc_mul_cast_half2int8(d, a, b, 512)", lambda a, b, d: np.rint(a * b), "half", "int8_t"),
    Case("asc_shiftright_round(d, a, 2, 200)", lambda a, b, d: (a[:200] + 2) >> 2, "int16_t"),
    Case(
        "asc_set_deq_scale(half(0.5)); asc_deq_int322half(d, a, 256)",
        lambda a, b, d: a / 2,
        "int32_t",
        "half",
    ),
    Case(
        "asc_set_deq_scale(1, 3, true); asc_deq_int162b8_h(d, a, 128)",
        lambda a, b, d: in_high_halves(a[:128] + 3, d),
        "int16_t",
        "int8_t",
    ),
    Case("asc_repeat_reduce_sum(d, a, 256)", lambda a, b, d: a.reshape(4, 64).sum(1)),
    Case("asc_datablock_reduce_min(d, a, 256)", lambda a, b, d: a.reshape(32, 8).min(1)),
    Case("asc_pair_reduce_sum(d, a, 4, 1, 1, 8)", lambda a, b, d: a[::2] + a[1::2]),
    Case(
        "asc_repeat_reduce_max_only_index(d, a, 256)",
        lambda a, b, d: a.reshape(4, 64).argmax(1).astype(np.uint32).view(np.float32),
    ),
    Case(
        "asc_repeat_reduce_max_value_index_sync(b, a, 256); T value; uint32_t index;"
        "asc_get_reduce_max_cnt(value, index); d[0] = value, d[1] = index",
        lambda a, b, d: [a.max(), a.argmax()],
    ),
    Case("asc_le(d, a, b, 4, 1, 1, 1, 8, 8, 8)", lambda a, b, d: bits(a <= b), result="uint8_t"),
    Case("asc_gt_scalar(d, a, 1, 4, 1, 1, 8, 8)", lambda a, b, d: bits(a > 1), result="uint8_t"),
    Case(
        "asc_lt_sync(a, b, 1, 1, 1, 1, 8, 8, 8); asc_select(d, a, b, 64)",
        lambda a, b, d: np.minimum(a, b)[:64],
    ),
    Case(
        "asc_set_cmp_mask(b); asc_sync(); asc_select(d, a, b, 256)",
        lambda a, b, d: np.where(np.tile(unpacked(b, 64), 4), a, b),
    ),
    Case(
        _INDICES.format("4 * (255 - i)") + "asc_gather(d, a, spare, 64)",
        lambda a, b, d: a[::-1][:64],
    ),
    Case(_INDICES.format("8 * i") + "asc_gather(d, a, spare, 8, 1)", lambda a, b, d: a[:128:2]),
    Case(
        _INDICES.format("64 * i") + "asc_gather_datablock(d, a, spare, 8, 1, 2)",
        lambda a, b, d: a.reshape(16, 16)[:, :8].ravel(),
        "uint32_t",
    ),
    Case("asc_brcb(d, a, 1, 8, 2)", lambda a, b, d: a[:16].repeat(8), "uint32_t"),
    Case("asc_reduce(d, a, b, 4, 1, 2, 8, 0)", lambda a, b, d: a[1::2], "uint32_t"),
    Case(
        "asc_reduce_sync(d + 8, a, b, 200); d[7] = asc_get_rsvd_count()",
        lambda a, b, d: np.r_[d[:7], unpacked(b, 200).sum(), a[:200][unpacked(b, 200)]],
        "uint32_t",
    ),
    *_SORTS,
]


def in_registers(code, expected, source="float", result=""):
    """`code` makes z of x and y under m, which is every lane."""
    text = (
        f"vector_{source} x, y; vector_{result or source} z; "
        "vector_bool m = asc_create_mask_b8(PAT_ALL), p; asc_loadalign(x, a); asc_loadalign(y, b); "
        f"{code}; asc_storealign(d, z, asc_create_mask_b8(PAT_ALL))"
    )

    def first_lanes(a, b, d):
        return expected(a[: len(a) // 4], b[: len(b) // 4])

    return in_function(text, first_lanes, source, result)


def in_function(code, *rest):
    return Case(f"__VEC_SCOPE__ {{ {code}; }}", *rest)


def woven(even, odd):
    return np.stack([even, odd], 1).ravel()


_ON_3510 = [
    in_registers("asc_abs_sub(z, x, y, m)", lambda x, y: abs(x - y)),
    in_registers("asc_copy(z, y, m); asc_madd(z, x, y, m)", lambda x, y: y * x + y),
    in_registers("asc_max_scalar(z, x, 1, m)", lambda x, y: np.maximum(x, 1), "half"),
    in_registers("asc_shiftleft_scalar(z, x, 3, m)", lambda x, y: x << 3, "int32_t"),
    in_registers("asc_trunc(z, x, m)", lambda x, y: np.trunc(x)),
    in_registers("asc_ge(p, x, y, m); asc_select(z, x, y, p)", np.maximum),
    in_registers("asc_gt_scalar(p, x, 0, m); asc_squeeze(z, x, p)", lambda x, y: x[x > 0]),
    in_registers(
        "asc_copy(p, y, 1); asc_select(z, x, y, p)",
        lambda x, y: np.where(unpacked(y[2:], 64), x, y),
        "uint32_t",
    ),
    in_registers("asc_reduce_sum(z, x, m)", lambda x, y: [x.sum()], "int16_t", "int32_t"),
    in_registers("asc_reduce_max_datablock(z, x, m)", lambda x, y: x.reshape(8, 8).max(1)),
    in_registers("asc_arange_descend(z, 5)", lambda x, y: np.arange(5, 69)[::-1], "int32_t"),
    in_registers("asc_deintlv(x, z, x, y)", lambda x, y: np.r_[x, y][1::2]),
    in_registers("asc_unpack_upper(z, x)", lambda x, y: x[64:], "int16_t", "int32_t"),
    in_registers("asc_half2float_v2(z, x, m)", lambda x, y: x[1::2], "half", "float"),
    in_registers("asc_float2int32_rd(z, x, m)", lambda x, y: np.floor(x), result="int32_t"),
    in_registers("asc_float2half_rn_v2(z, x, m)", lambda x, y: woven(0 * x, x), result="half"),
    in_registers("asc_loadalign_brc_elem(z, a, 3)", lambda x, y: np.full_like(x, x[3])),
    in_registers("asc_loadalign_brc_datablock(z, a)", lambda x, y: np.tile(x[:8], 8)),
    in_registers("asc_loadalign_upsample(z, a)", lambda x, y: x[:64].repeat(2), "half"),
    in_function(
        "vector_float x, y; asc_loadalign_deintlv(x, y, a); asc_storealign_intlv(d, y, x)",
        lambda a, b, d: woven(a[1:128:2], a[:128:2]),
    ),
    in_function(
        "vector_float x; uint32_t left = 150; for (int i = 0; i < 3; ++i) {"
        "asc_loadalign_postupdate(x, a, 64);"
        "asc_storealign_postupdate(d, x, 64, asc_update_mask_b32(left)); }",
        lambda a, b, d: np.r_[a[:150], d[150:]],
    ),
    in_function(
        "vector_float x; for (int i = 0; i < 2; ++i) for (int j = 0; j < 2; ++j) {"
        "addr_reg from = asc_update_addr_reg_b32(128, 64), to = asc_update_addr_reg_b32(64, 128);"
        "asc_loadalign(x, a, from); asc_storealign(d, x, to, asc_create_mask_b32(PAT_ALL)); }",
        lambda a, b, d: a.reshape(2, 2, 64).transpose(1, 0, 2).ravel(),
    ),
    in_function(
        "vector_float x; vector_load_unalign in; vector_store_unalign out; a += 3;"
        "asc_loadunalign_pre(in, a); for (int i = 0; i < 2; ++i) {"
        "asc_loadunalign_postupdate(x, in, a, 64); asc_storeunalign_postupdate(d, out, x, 5); }"
        "asc_storeunalign_post_postupdate(d, out, 0)",
        lambda a, b, d: np.r_[a[3:8], a[67:72], d[10:]],
    ),
    in_function(
        "vector_float x; vector_store_unalign out; asc_loadalign(x, a); for (int i = 0; i < 2; ++i)"
        "asc_storeunalign_postupdate(d + 1, out, x, asc_update_addr_reg_b32(5));"
        "asc_storeunalign_post(d + 11, out, asc_update_addr_reg_b32(0))",
        lambda a, b, d: np.r_[d[0], a[:5], a[:5], d[11:]],
    ),
    _SORTS[0],
]
CASES = {A2: _ON_2201, A5: _ON_3510}


@functools.cache
def kernels(soc):
    branches = "".join(
        f"if (which == {index}) {{ OPERANDS({case.source}, {case.result or case.source}); "
        f"{case.code}; }}\n"
        for index, case in enumerate(CASES[soc])
    )
    text = (ROOT / "tests/native/c_api/kernels.asc").read_text()
    return build(text.replace("// Each case of c_api_cases.py.\n", branches), soc)
