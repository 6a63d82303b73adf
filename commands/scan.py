"""`typomine scan`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from typomine.commands import options as shared
from typomine.commands.options import FIXING, MODEL, OUTPUT, WHAT
from typomine.errors import TypomineError
from typomine.serve.reports.formats import Format

_CONFLICTS = (
    ("--fix", "--diff", "--interactive", "--write-baseline"),
    ("--since", "--staged", "--write-baseline", "standard input"),
    ("--interactive", "standard input"),
    ("--baseline", "--write-baseline"),
    ("--format", "--diff", "--write-baseline"),
    ("--output", "--write-baseline"),
)


def scan(
    paths: Annotated[
        list[str] | None, Argument(help="Files and folders, or - for standard input.", show_default=".")
    ] = None,
    exclude: shared.Exclude = None,
    allow: Annotated[
        list[str] | None, Option(metavar="WORD,...", help="Never report these words.", rich_help_panel=WHAT)
    ] = None,
    spans: Annotated[
        list[str] | None, Option(metavar="SPAN,...", help="Of comment, doc, string and code.", rich_help_panel=WHAT)
    ] = None,
    since: Annotated[
        str | None, Option(metavar="REVISION", help="Only lines changed since then.", rich_help_panel=WHAT)
    ] = None,
    staged: Annotated[bool, Option("--staged", help="Only lines staged in git.", rich_help_panel=WHAT)] = False,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Only findings that are not recorded there.", rich_help_panel=WHAT)
    ] = None,
    hidden: Annotated[
        bool | None, Option(help="Check names that start with a dot.", show_default=False, rich_help_panel=WHAT)
    ] = None,
    stdin_filename: Annotated[
        str | None, Option(metavar="PATH", help="Read standard input as this file.", rich_help_panel=WHAT)
    ] = None,
    isolated: shared.Isolated = False,
    min_confidence: shared.MinConfidence = None,
    quick: shared.Quick = False,
    format: shared.OutputFormat = Format.TEXT,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.", rich_help_panel=OUTPUT)
    ] = None,
    write_baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Record the findings, for --baseline.", rich_help_panel=OUTPUT)
    ] = None,
    fix: Annotated[
        bool, Option("--fix", help="Correct the prose of comments and docs, where sure.", rich_help_panel=FIXING)
    ] = False,
    diff: Annotated[bool, Option("--diff", help="Show what --fix would change.", rich_help_panel=FIXING)] = False,
    unsafe_fixes: Annotated[
        bool, Option("--unsafe-fixes", help="Let those two change strings and code too.", rich_help_panel=FIXING)
    ] = False,
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Accept, skip or allow each finding.", rich_help_panel=FIXING)
    ] = False,
    model: shared.Model = None,
    device: shared.Device = "cpu",
    workers: shared.Workers = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache.", rich_help_panel=MODEL)
    ] = False,
) -> None:
    """Find typos in files and folders. Exits with 0 if there are none, 1 if there are, and 2 on an error."""
    from typomine.commands import scan_actions as actions
    from typomine.serve.engine import EngineOptions
    from typomine.serve.files import SIZE_LIMIT
    from typomine.serve.fixing import choose_safe, choose_sure
    from typomine.serve.progress import progress
    from typomine.serve.scanning import STDIN, ScanOptions, scan_content, scan_paths

    paths = paths or ["." if stdin_filename is None else STDIN]
    from_stdin = STDIN in paths or stdin_filename is not None
    if from_stdin and paths != [STDIN]:
        raise TypomineError("standard input cannot be scanned together with paths")
    if unsafe_fixes and not (fix or diff):
        raise TypomineError("--unsafe-fixes needs --fix or --diff")
    _refuse_conflicts(
        {"--fix": fix, "--diff": diff, "--interactive": interactive, "--staged": staged, "standard input": from_stdin}
        | {"--since": since is not None, "--baseline": bool(baseline), "--write-baseline": bool(write_baseline)}
        | {"--format": format is not Format.TEXT, "--output": bool(output)}
    )
    if output and any(Path(path).resolve() == output.resolve() for path in paths):
        raise TypomineError(f"--output would overwrite {output}, which is to be scanned")
    options = ScanOptions(
        EngineOptions(
            model=model, device=device, quick=quick, min_confidence=min_confidence, workers=workers, cache=not no_cache
        ),
        exclude=exclude or (),
        words=_split(allow or []),
        spans=None if spans is None else _split(spans),
        hidden=hidden,
        isolated=isolated,
        baseline=baseline,
        use_baseline=write_baseline is None,
        outputs=[path for path in (output, write_baseline) if path],
        since=since,
        staged=staged,
        will_write=fix or interactive,
    )
    content = None
    if from_stdin:
        content = sys.stdin.buffer.read(SIZE_LIMIT + 1) if sys.stdin else b""
        report = scan_content(content, stdin_filename, options)
    else:
        with progress("Scanning") as update:
            report = scan_paths(paths, options, update)

    choose = choose_sure if unsafe_fixes else choose_safe
    if write_baseline:
        raise Exit(actions.record_baseline(report, write_baseline))
    if diff:
        raise Exit(actions.show_diff(report, choose, output))
    if fix and content is not None:
        raise Exit(actions.fix_stream(report, content, choose, format, output))
    if fix or interactive:
        raise Exit(actions.fix(report, choose if fix else None, format, output, workers))
    raise Exit(actions.show(report, format, output))


def _split(values: list[str]) -> list[str]:
    return [item for value in values for written in value.split(",") if (item := written.strip())]


def _refuse_conflicts(given: dict[str, bool]) -> None:
    for names in _CONFLICTS:
        if len(used := [name for name in names if given[name]]) > 1:
            raise TypomineError(f"{used[0]} cannot be used with {used[1]}")
