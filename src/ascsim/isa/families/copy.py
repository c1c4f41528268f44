"""Plain and padded copies."""

from ascsim.isa.records import Pipe
from ascsim.isa.table import NO_TYPE, Family, Flow, Instruction, Limit, Unit

_UINT32 = (0, 2**32 - 1)

FAMILY = Family(
    instructions=(
        Instruction("GmToUb", Pipe.MTE2, Unit.VECTOR),
        Instruction("GmToUbPadded", Pipe.MTE2, Unit.VECTOR, flow=Flow.OWN),
        Instruction("UbToGm", Pipe.MTE3, Unit.VECTOR),
        Instruction("UbToUb", Pipe.V, Unit.VECTOR),
        Instruction("GmToL1", Pipe.MTE2, Unit.CUBE),
        Instruction("L1ToGm", Pipe.MTE3, Unit.CUBE, on_3510=NO_TYPE),
    ),
    limits=(
        Limit("CopyBlockCount", "blockCount", (0, 4095)),
        Limit("PadBlockLen", "blockLen", (0, 2**21 - 1)),
        Limit("PadLocalGap", "the stride in UB", _UINT32, (0, 65535)),
        Limit("PadBytes", "the padding of one side, in bytes,", (0, 32)),
    ),
)
