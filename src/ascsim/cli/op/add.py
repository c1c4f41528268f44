from enum import StrEnum
from typing import Annotated

import typer

from ascsim.analysis import Outcome
from ascsim.chips import find_chip
from ascsim.cli.common import RunOptions, finish, grouped
from ascsim.cli.op.common import DTypeName, compared, generated, load_options, parse_dtype
from ascsim.ops.lab import Variant, lab_add, plan_lab


class Reserve(StrEnum):
    NONE = "none"
    K8 = "8k"
    K16 = "16k"
    K32 = "32k"

    @property
    def bytes(self) -> int:
        return 0 if self is Reserve.NONE else 1024 * int(self.removesuffix("k"))


def add(
    options: RunOptions,
    kernel: Annotated[Variant, typer.Option(help="Which of the lab's kernels.")] = Variant.STREAM,
    length: Annotated[int, typer.Option("--length", "-n", min=1, help="Elements.")] = 25600,
    tile: Annotated[int | None, typer.Option(min=1, max=2**24, help="Elements per copy.")] = None,
    buffers: Annotated[int | None, typer.Option(min=1, max=255, help="Buffers per queue.")] = None,
    cores: Annotated[int, typer.Option("--cores", "--block-dim", min=1, help="Blocks.")] = 1,
    reserve: Annotated[
        Reserve, typer.Option(case_sensitive=False, help="UB to reserve on the host side.")
    ] = Reserve.NONE,
    dtype: DTypeName = "fp16",
) -> None:
    """Add two vectors, with a choice of tile, buffers and cores."""

    def work() -> Outcome:
        x, y = generated(parse_dtype(dtype), (length,), (length,))
        tiling = plan_lab(
            find_chip(options.soc),
            kernel,
            length,
            x.itemsize,
            tile=tile,
            buffers=buffers,
            cores=cores,
            reserve=reserve.bytes,
        )
        print(f"{kernel}: tile {tiling.tile}, buffers {tiling.buffers}, cores {tiling.cores}")
        print(f"UB: the kernel uses {tiling.ub_used} B; the host reports {tiling.ub_reported} B")
        z, launch = lab_add(x, y, tiling, **load_options(options))
        return compared(launch, z, x + y)

    finish(options, work)


def register(app: typer.Typer) -> None:
    app.command()(grouped(add))
