"""The command line: its subcommands, and how a run ends."""

import sys
from typing import Annotated

import typer

from typomine.commands.batch import batch
from typomine.commands.evaluate import evaluate
from typomine.commands.harvest import harvest
from typomine.commands.scan import scan
from typomine.commands.serve import serve
from typomine.commands.train import train
from typomine.errors import TypomineError

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (scan, batch, harvest, train, evaluate, serve):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"typomine {version('typomine')}")
        raise typer.Exit


@app.callback()
def typomine(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find and fix typos in source repositories."""


def main(arguments: list[str] | None = None) -> None:
    """Typer itself ends quietly on Ctrl-C (130) and on a closed pipe."""
    try:
        app(arguments, prog_name="typomine")
    except (TypomineError, OSError) as error:
        from typomine.serve.reports.escaping import printable

        typer.echo(f"error: {printable(str(error))}", err=True)
        sys.exit(2)
