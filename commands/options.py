"""Options that `scan` and `batch` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from typomine.serve.reports.formats import Format

WHAT = "What to check"
OUTPUT = "Output"
FIXING = "Fixing"
MODEL = "Model and speed"

Exclude = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Leave out these paths (.gitignore syntax); repeatable.", rich_help_panel=WHAT),
]
Isolated = Annotated[bool, Option("--isolated", help="Read no settings files.", rich_help_panel=WHAT)]
MinConfidence = Annotated[
    float | None, Option(min=0, max=1, help="Lower finds more; higher is right more often.", rich_help_panel=WHAT)
]
Quick = Annotated[bool, Option("--quick", help="Misspellings only, not wrong valid words.", rich_help_panel=WHAT)]
OutputFormat = Annotated[Format, Option(case_sensitive=False, help="How to write findings.", rich_help_panel=OUTPUT)]
Model = Annotated[
    Path | None, Option(metavar="DIR", help="A model folder, in place of the shipped model.", rich_help_panel=MODEL)
]
Device = Annotated[str, Option(help="cpu or cuda.", rich_help_panel=MODEL)]
Workers = Annotated[int | None, Option(min=1, help="Processes.", show_default="one a core", rich_help_panel=MODEL)]
