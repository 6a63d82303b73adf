"""Printing tables whose cells may hold users' text."""

from collections.abc import Iterable

import click

from typomine.scan.reports.escaping import printable


def show(blocks: Iterable[str | list[list[str]]]) -> None:
    """Print lines and tables. A table's first column is aligned left, and the others right."""
    for block in blocks:
        if isinstance(block, str):
            click.echo(printable(block))
            continue
        rows = [[printable(cell) for cell in row] for row in block]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo()
        for first, *cells in rows:
            click.echo("   ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip())
