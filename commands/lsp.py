"""`typomine lsp`."""

from pathlib import Path

import click

from typomine.commands import options
from typomine.errors import needs_extra


@click.command(cls=options.SectionedCommand)
@options.min_confidence
@options.quick
@options.thorough
@options.model
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients always pass it
def lsp(min_confidence: float | None, quick: bool, thorough: bool, model: Path | None) -> None:
    """Underline typos in an editor: a language server on standard input and output."""
    with needs_extra("serve"):
        from typomine.serve.lsp.server import create_server
    from typomine.model.findings import Depth
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.serve.lsp.buffers import BufferChecker

    Depth.of(quick, thorough)  # refuses the two together now, and not at each check
    engine = EngineOptions(model=model, quick=quick, thorough=thorough, min_confidence=min_confidence)
    create_server(BufferChecker(engine)).start_io()
