"""`ascsim plan NAME`. Each module here that has a `register` adds its planners."""

import typer

from ascsim.cli import register_modules


def register(app: typer.Typer) -> None:
    planners = typer.Typer(help="Print a tiling and the reasons for it.", no_args_is_help=True)
    register_modules(planners, __name__)
    app.add_typer(planners, name="plan")
