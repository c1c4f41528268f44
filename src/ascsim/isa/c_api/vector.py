"""The C API's vector operations on UB, which only dav-2201 has."""

from collections.abc import Iterator

from ascsim.isa.c_api.spelling import COMPARISONS, FIVE, ROUNDINGS, function, header, type_named

# Each name, and the C++ API that does its work.
_UNARY = {
    "abs": "Abs",
    "exp": "Exp",
    "log": "Ln",
    "not": "Not",
    "rcp": "Reciprocal",
    "relu": "Relu",
    "rsqrt": "Rsqrt",
    "sqrt": "Sqrt",
}
_BINARY = {
    "add": "Add",
    "sub": "Sub",
    "mul": "Mul",
    "div": "Div",
    "max": "Max",
    "min": "Min",
    "and": "And",
    "or": "Or",
    "add_relu": "AddRelu",
    "sub_relu": "SubRelu",
    "mul_add": "FusedMulAdd",
    "mul_add_relu": "MulAddRelu",
}
_WITH_SCALAR = {
    "add_scalar": "Adds",
    "sub_scalar": "Adds",  # of the negated value
    "mul_scalar": "Muls",
    "max_scalar": "Maxs",
    "min_scalar": "Mins",
    "leakyrelu": "LeakyRelu",
    "shiftleft": "ShiftLeft",
    "shiftright": "ShiftRight",
}
# The destinations of each source, with their roundings.
_PLAIN, _ANY = ("",), ("", *FIVE)
_CASTS: dict[str, dict[str, tuple[str, ...]]] = {
    "bfloat16": {"float": _PLAIN, "int32": FIVE},
    "float": {"half": (*_ANY, "_ro")}
    | dict.fromkeys(("bfloat16", "float", "int16", "int32", "int64"), FIVE),
    "half": {"float": _PLAIN, "int16": FIVE, "int32": FIVE}
    | dict.fromkeys(("int4", "int8", "uint8"), _ANY),
    "int4": {"half": _PLAIN},
    "int8": {"half": _PLAIN},
    "uint8": {"half": _PLAIN},
    "int16": {"float": _PLAIN, "half": _ANY},
    "int32": {"float": _ANY, "int16": _PLAIN, "int64": _PLAIN},
    "int64": {"float": FIVE, "int32": _PLAIN},
}
_ORDERS = ("value_index", "index_value", "only_value", "only_index")

_ONE = "ascsim::c::Tensor(dst), ascsim::c::Tensor(src)"
_TWO = "ascsim::c::Tensor(dst), ascsim::c::Tensor(src0), ascsim::c::Tensor(src1)"
_SCALAR = "ascsim::Exactly<T> value"


def _strides(*operands: str) -> list[str]:
    return [f"{operand}_{kind}_stride" for kind in ("block", "repeat") for operand in operands]


def _repeated(names: list[str]) -> str:
    return ", ".join(["int64_t repeat", *(f"int32_t {name}" for name in names)])


_UNARY_STRIDES, _BINARY_STRIDES = _strides("dst", "src"), _strides("dst", "src0", "src1")
_UNARY_PARAMS = f"AscendC::UnaryRepeatParams({', '.join(_UNARY_STRIDES)})"
_BINARY_PARAMS = f"AscendC::BinaryRepeatParams({', '.join(_BINARY_STRIDES)})"


def _twins(name: str, parameters: str, body: str, types: str = "T") -> Iterator[str]:
    yield function(name, parameters, body, types)
    yield function(f"{name}_sync", parameters, f"{body}; asc_sync()", types)


def _both_forms(name: str, api: str, parameters: str, operands: str, types: str) -> Iterator[str]:
    """The count form, and the repeat form, which reads the mask register."""
    two = "src1" in parameters
    strides, params = (_BINARY_STRIDES, _BINARY_PARAMS) if two else (_UNARY_STRIDES, _UNARY_PARAMS)
    counted = f"AscendC::{api}({operands}, count)"
    repeated = f"AscendC::{api}<{', '.join(types)}, false>({operands}, 0, repeat, {params})"
    yield from _twins(name, f"{parameters}, int64_t count", counted, types)
    yield function(name, f"{parameters}, {_repeated(strides)}", repeated, types)


def _elementwise() -> Iterator[str]:
    for name, api in _UNARY.items():
        yield from _both_forms(name, api, "T* dst, const T* src", _ONE, "T")
    for name, api in _BINARY.items():
        yield from _both_forms(name, api, "T* dst, const T* src0, const T* src1", _TWO, "T")
    for name, api in _WITH_SCALAR.items():
        value = "T(-value)" if name == "sub_scalar" else "value"
        parameters = f"T* dst, const T* src, {_SCALAR}"
        yield from _both_forms(name, api, parameters, f"{_ONE}, {value}", "T")
    parameters = "T* dst, const U* src, ascsim::Exactly<U> value"
    yield from _both_forms("axpy", "Axpy", parameters, f"{_ONE}, value", "TU")
    yield from _both_forms("fma", "MulAddDst", "T* dst, const U* src0, const U* src1", _TWO, "TU")

    fill = "AscendC::Duplicate<T, {}>(ascsim::c::Tensor(dst), value, {})"
    strides = _strides("dst")
    yield from _twins(
        "duplicate", f"T* dst, {_SCALAR}, int64_t count", fill.format("true", "count")
    )
    yield function(
        "duplicate",
        f"T* dst, {_SCALAR}, {_repeated(strides)}",
        fill.format("false", f"0, repeat, {', '.join(strides)}"),
    )


def _casts() -> Iterator[str]:
    for source, targets in _CASTS.items():
        for target, suffixes in targets.items():
            pair = f"{type_named(target)}, {type_named(source)}"
            parameters = f"{type_named(target)}* dst, const {type_named(source)}* src"
            for suffix in suffixes:
                name = f"{source}2{target}{suffix}"
                operands = f"{_ONE}, AscendC::RoundMode::CAST_{ROUNDINGS[suffix]}"
                counted = f"AscendC::Cast({operands}, count)"
                repeated = f"AscendC::Cast<{pair}, false>({operands}, 0, repeat, {_UNARY_PARAMS})"
                yield from _twins(name, f"{parameters}, int64_t count", counted, "")
                yield function(name, f"{parameters}, {_repeated(_UNARY_STRIDES)}", repeated, "")


def _reductions() -> Iterator[str]:
    rows = [
        ("pair_reduce_sum", "SUM", "kPair", "value_index"),
        ("repeat_reduce_sum", "SUM", "kRepeat", "value_index"),
        *(
            (f"datablock_reduce_{kind}", kind, "kBlock", "value_index")
            for kind in ("sum", "max", "min")
        ),
        *(
            (f"repeat_reduce_{kind}_{order}", kind, "kRepeat", order)
            for kind in ("max", "min")
            for order in _ORDERS
        ),
    ]
    strides = ["dst_repeat_stride", "src_block_stride", "src_repeat_stride"]
    for name, kind, group, order in rows:
        body = (
            "ascsim::ReduceGroups({}, ascsim::OperandOf(ascsim::c::Tensor(dst)), "
            "ascsim::OperandOf(ascsim::c::Tensor(src)), "
            f"ascsim::ReductionOf(AscendC::ReduceType::{kind.upper()}, "
            f"ascsim::Reduction::Group::{group}, AscendC::ReduceOrder::ORDER_{order.upper()}))"
        )
        counted = "ascsim::Shape{true, true, count, 1, {{1, 1}, {1, 8}}}"
        repeated = f"ascsim::Reducing(false, 0, repeat, {', '.join(strides)})"
        yield from _twins(name, "T* dst, const T* src, int64_t count", body.format(counted))
        yield function(name, f"T* dst, const T* src, {_repeated(strides)}", body.format(repeated))


def _comparisons() -> Iterator[str]:
    for name in COMPARISONS:
        rest = f"AscendC::CMPMODE::{name.upper()}, 0, repeat"
        yield from _twins(
            name,
            f"uint8_t* dst, const T* src0, const T* src1, {_repeated(_BINARY_STRIDES)}",
            f"AscendC::Compare<T, uint8_t, false>({_TWO}, {rest}, {_BINARY_PARAMS})",
        )
        yield from _twins(
            f"{name}_scalar",
            f"uint8_t* dst, const T* src, {_SCALAR}, {_repeated(_UNARY_STRIDES)}",
            f"AscendC::Compares<T, uint8_t, false>({_ONE}, value, {rest}, {_UNARY_PARAMS})",
        )


def _others() -> Iterator[str]:
    yield function("set_mask_count", "", "AscendC::SetMaskCount()", "")
    yield function("set_mask_norm", "", "AscendC::SetMaskNorm()", "")
    yield function(
        "set_vector_mask",
        "uint64_t mask1, uint64_t mask0",
        "AscendC::SetVectorMask<uint8_t>(mask1, mask0)",
        "",
    )
    yield from _twins("transpose", "T* dst, const T* src", f"AscendC::Transpose({_ONE})")
    yield from _twins(
        "brcb",
        "T* dst, const T* src, int32_t dst_block_stride, int32_t dst_repeat_stride, int64_t repeat",
        f"AscendC::Brcb({_ONE}, repeat, {{dst_block_stride, dst_repeat_stride}})",
    )


def text() -> str:
    parts = ("cast", "gather", "reduce", "select", "transpose")
    includes = ("c_api/sync", "api/elementwise", *(f"api/vector_{part}" for part in parts))
    functions = (*_elementwise(), *_casts(), *_reductions(), *_comparisons(), *_others())
    return header(2201, includes, functions)
