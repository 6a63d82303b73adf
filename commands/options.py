"""Options that several commands share, and the sections of their help."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from typomine.scan.reports.formats import Format

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)  # the commands give their own reasons for what they cannot read
POSITIVE = click.IntRange(min=1)


class SectionedOption(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *names: Any, section: str, **details: Any) -> None:
        super().__init__(*names, **details)
        self.section = section


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "section", "Options")].append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


def section(heading: str, **defaults: Any) -> Callable[..., Decorator]:
    """Like `click.option`, for the options under one heading."""
    return partial(click.option, cls=SectionedOption, section=heading, **defaults)


what_option = section("What to check")
output_option = section("Output")
model_option = section("Model and speed")

exclude = what_option(
    "--exclude", multiple=True, metavar="GLOB", help="Leave out these paths (.gitignore syntax); repeatable."
)
vendored = what_option("--vendored/--no-vendored", default=None, help="Check vendored and minified code.")
isolated = what_option("--isolated", is_flag=True, help="Read no settings files.")
min_confidence = what_option(
    "--min-confidence", type=click.FloatRange(0, 1), metavar="N", help="Lower finds more; higher is right more often."
)
quick = what_option("--quick", is_flag=True, help="Misspellings only, not wrong valid words.")
thorough = what_option("--thorough", is_flag=True, help="Read every sentence: slower, and finds more.")
output_format = partial(
    output_option, "--format", type=click.Choice(Format, case_sensitive=False), help="How to write findings."
)
model = model_option("--model", type=PATH, metavar="DIR", help="A model folder, in place of the shipped model.")
device = model_option("--device", default="cpu", metavar="DEVICE", show_default=True, help="cpu or cuda.")
workers = model_option("--workers", type=POSITIVE, metavar="N", help="Processes; by default, one for each core.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
clones = click.option(
    "--clones", type=PATH, metavar="DIR", help="Read URLs from the clones in this folder, where held."
)
results_folder = click.option(
    "--out", type=PATH, required=True, metavar="DIR", help="The folder to write to. A rerun reuses what is current."
)
