"""The command line: its subcommands, and how a run ends."""

import sys

import click

from typomine import __version__
from typomine.commands.batch import batch
from typomine.commands.completion import install_completion
from typomine.commands.learning.evaluate import evaluate
from typomine.commands.learning.harvest import harvest
from typomine.commands.learning.labels import labels
from typomine.commands.learning.rebuild import rebuild
from typomine.commands.learning.train import train
from typomine.commands.lsp import lsp
from typomine.commands.scan import scan
from typomine.commands.serve import serve
from typomine.errors import TypomineError


@click.group(
    commands=[scan, batch, harvest, train, rebuild, labels, evaluate, serve, lsp],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="typomine %(version)s", help="Show the version.")
@install_completion
def app() -> None:
    """Find and fix typos in source repositories."""


def main(arguments: list[str] | None = None) -> None:
    """Exits with the code that the subcommand returns. Click itself ends quietly on a closed pipe."""
    try:
        sys.exit(app.main(arguments, prog_name="typomine", standalone_mode=False) or 0)
    except click.Abort:
        sys.exit(130)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (TypomineError, OSError) as error:
        from typomine.scan.reports.escaping import printable

        click.echo(f"error: {printable(str(error))}", err=True)
        sys.exit(2)
