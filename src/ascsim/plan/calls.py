"""A planned copy instruction, and its C++."""

import math
from dataclasses import dataclass, field, replace

from ascsim.nddma import Loop


@dataclass(frozen=True)
class Call:
    """One instruction inside scalar loops, innermost first. Offsets and loops count elements."""

    api: str
    struct: str | None  # that takes the parameters, in order; None if they are plain arguments
    parameters: dict[str, int]
    units: dict[str, str]
    padding: dict[str, str] = field(default_factory=dict)  # DataCopyPadExtParams, as C++
    loops: tuple[Loop, ...] = ()
    src_offset: int = 0
    dst_offset: int = 0

    @property
    def count(self) -> int:
        return math.prod(loop.steps for loop in self.loops)

    def repeated(self, *loops: Loop) -> "Call":
        return replace(self, loops=(*self.loops, *(loop for loop in loops if loop.steps > 1)))

    def shifted(self, src: int, dst: int) -> "Call":
        return replace(self, src_offset=self.src_offset + src, dst_offset=self.dst_offset + dst)

    def to_cpp(self, element: str) -> str:
        def operand(name: str, start: int, strides: list[int]) -> str:
            terms = [f"i{i} * {stride}" for i, stride in enumerate(strides) if stride]
            offset = " + ".join([str(start)] * bool(start) + terms)
            return f"{name}[{offset}]" if offset else name

        values = ", ".join(map(str, self.parameters.values()))
        arguments = [
            operand("dst", self.dst_offset, [loop.dst_stride for loop in self.loops]),
            operand("src", self.src_offset, [loop.src_stride for loop in self.loops]),
            f"AscendC::{self.struct}({values})" if self.struct else values,
        ]
        if self.padding:
            sides = ", ".join(self.padding.values())
            arguments.append(f"AscendC::DataCopyPadExtParams<{element}>({sides})")
        headers = [
            f"for (uint64_t i{i} = 0; i{i} < {loop.steps}; ++i{i})"
            for i, loop in enumerate(self.loops)
        ]
        lines = [*headers[::-1], f"AscendC::{self.api}({', '.join(arguments)});"]
        return "\n".join("    " * depth + line for depth, line in enumerate(lines))
