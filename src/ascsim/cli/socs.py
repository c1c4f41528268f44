import typer
from rich.console import Console
from rich.table import Table

from ascsim.chips import CHIPS, Memory


def socs() -> None:
    """List the chips."""
    table = Table("chip", "arch", box=None, pad_edge=False)
    for heading in ("cube", "vector", "MHz", "UB KiB", "L2 MiB", "HBM GiB"):
        table.add_column(heading, justify="right")
    for chip in CHIPS.values():
        sizes = (chip.arch.capacity[Memory.UB] >> 10, chip.l2_bytes >> 20, chip.hbm_bytes >> 30)
        figures = (chip.cube_cores, chip.vector_cores, chip.mhz, *sizes)
        table.add_row(chip.name, chip.arch.name, *map(str, figures))
    Console().print(table)


def register(app: typer.Typer) -> None:
    app.command()(socs)
