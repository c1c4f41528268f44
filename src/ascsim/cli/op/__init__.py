"""`ascsim op NAME`. Each module here that has a `register` adds its operators."""

import typer

from ascsim.cli import register_modules


def register(app: typer.Typer) -> None:
    operators = typer.Typer(
        help="Run a bundled operator on generated data, and compare it with NumPy.",
        no_args_is_help=True,
    )
    register_modules(operators, __name__)
    app.add_typer(operators, name="op")
