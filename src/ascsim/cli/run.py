import sys
from pathlib import Path
from typing import Annotated

import typer

from ascsim.cli.common import BuildOptions, RunOptions, finish, grouped
from ascsim.runner import run_program


def run(
    words: Annotated[list[str], typer.Argument(metavar="SOURCE... [-- ARGS]")],
    options: RunOptions,
    build: BuildOptions,
) -> None:
    """Build a program that has a main, run it, and check and time every launch."""
    # The parser drops the `--`, so count what followed it.
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    sources = [Path(word) for word in words[: len(words) - len(arguments)]]
    if not sources:
        raise typer.BadParameter("name a source file before `--`")
    finish(options, lambda: run_program(sources, arguments, build.flags, options.settings))


def register(app: typer.Typer) -> None:
    app.command()(grouped(run))
