from typing import Annotated

import typer

from ascsim.cli.common import BuildOptions, RunOptions, finish, grouped, split_arguments
from ascsim.runner import run_program


def run(
    words: Annotated[list[str], typer.Argument(metavar="SOURCE... [-- ARGS]")],
    options: RunOptions,
    build: BuildOptions,
) -> None:
    """Build a program that has a main, run it, and check and time every launch."""
    sources, arguments = split_arguments(words)
    finish(options, lambda: run_program(sources, arguments, build.flags, options.settings))


def register(app: typer.Typer) -> None:
    app.command()(grouped(run))
