"""Register code on dav-3510. A whole register function is one record."""

from ascsim.chips import Memory
from ascsim.isa.records import Pipe
from ascsim.isa.table import NO_TYPE, Family, Flow, Instruction, Unit

# Its accesses are the bytes of UB that it wrote, and those that it read before writing them, merged
# into strided runs whatever their order was. Each load and store checks its own alignment.
#
# `work` is the cycles from its first instruction's issue to its last one's result, without the
# cost of starting a function. It equals max(compute / 2, load / 2, store, (load + store) / 2)
# + latency, since a cycle starts two computations, and two loads or a load and a store.
#   compute, load, store  the issue cycles of each class, summed. Bank conflicts within one strided
#                         or indexed access are included; those between two accesses are not.
#   latency               the further cycles spent waiting for operands and at barriers.
VECTOR_FUNCTION = Instruction(
    "VectorFunction",
    Pipe.V,
    Unit.VECTOR,
    on_2201=NO_TYPE,
    flow=Flow.OWN,
    alignment={Memory.UB: 1},
    args=("compute", "load", "store", "latency"),
    cycles=lambda trace, records: trace.records["work"][records],
)

FAMILY = Family(instructions=(VECTOR_FUNCTION,))
