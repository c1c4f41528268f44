"""Element-wise vector operations. A row gives all the overloads of one API."""

from dataclasses import dataclass

from ascsim.isa.records import Pipe
from ascsim.isa.table import Family, Instruction, Limit, Unit, dtypes


@dataclass(frozen=True)
class Form:
    """The operands that a group of APIs takes before its count, or its mask and repeats."""

    template: str
    operands: str
    arguments: str  # for ascsim::Map
    inputs: str  # of the expression
    params: str


_LOCAL = "const LocalTensor<T>&"
UNARY = Form("typename T", f"{_LOCAL} src", "src", "auto a", "UnaryRepeatParams")
BINARY = Form(
    "typename T",
    f"{_LOCAL} src0, {_LOCAL} src1",
    "src0, src1",
    "auto a, auto b",
    "BinaryRepeatParams",
)
WITH_SCALAR = Form(
    "typename T",
    f"{_LOCAL} src, const ascsim::Exactly<T>& scalarValue",
    "src, scalarValue",
    "auto a, auto b",
    "UnaryRepeatParams",
)
FILL = Form("typename T", "const ascsim::Exactly<T>& scalarValue", "scalarValue", "auto a", "")


@dataclass(frozen=True)
class Operation:
    name: str
    form: Form
    expression: str  # C++, in float for the narrower floating types
    on_2201: str
    on_3510: str


_ARITHMETIC = "int16_t half int32_t float"
_WIDE = f"{_ARITHMETIC} int8_t uint8_t uint16_t bfloat16_t uint32_t int64_t uint64_t"

OPERATIONS = (
    Operation("Add", BINARY, "a + b", _ARITHMETIC, _WIDE),
    Operation("Sub", BINARY, "a - b", _ARITHMETIC, _WIDE),
    Operation("Mul", BINARY, "a * b", _ARITHMETIC, _WIDE),
    Operation("Adds", WITH_SCALAR, "a + b", _ARITHMETIC, _WIDE),
    Operation("Muls", WITH_SCALAR, "a * b", _ARITHMETIC, _WIDE),
    Operation("Relu", UNARY, "a > 0 ? a : 0", "half int32_t float", _WIDE),
    Operation("Duplicate", FILL, "a", f"{_ARITHMETIC} uint16_t bfloat16_t uint32_t", _WIDE),
)


def _overloads(row: Operation) -> str:
    form = row.form
    strides, params = f"const {form.params}& repeatParams", "repeatParams"
    if not form.params:
        strides = "uint16_t dstBlockStride, uint8_t dstRepeatStride"
        params = "UnaryRepeatParams(dstBlockStride, 0, dstRepeatStride, 0)"
    shapes = {
        "int32_t count": "ascsim::Counted<isSetMask>(count)",
        f"ascsim::MaskArgument mask, int64_t repeatTime, {strides}": (
            f"ascsim::Repeated<isSetMask>(mask, repeatTime, {params})"
        ),
    }
    return "".join(
        f"template <{form.template}, bool isSetMask = true>\n"
        f"void {row.name}({_LOCAL} dst, {form.operands}, {parameters}, "
        f"ascsim::Site site = {{}}) {{\n"
        f"    const ascsim::Call call(site);\n"
        f"    ascsim::Map(ascsim::op::{row.name}, {shape}, "
        f"[]({form.inputs}) {{ return {row.expression}; }}, dst, {form.arguments});\n"
        f"}}\n"
        for parameters, shape in shapes.items()
    )


FAMILY = Family(
    instructions=tuple(
        Instruction(row.name, Pipe.V, Unit.VECTOR, dtypes(row.on_2201), dtypes(row.on_3510))
        for row in OPERATIONS
    ),
    limits=(Limit("RepeatTime", "repeatTime", (0, 255)), Limit("Count", "count", (0, 2**31 - 1))),
    headers={
        "ascsim/api/elementwise.h": '#include "ascsim/api/vector_map.h"\n'
        f"namespace AscendC {{\n{''.join(map(_overloads, OPERATIONS))}}}\n"
    },
)
