"""`typomine scan`."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from typomine.commands import options as shared
from typomine.commands.options import PATH, model_option, output_option, what_option
from typomine.errors import TypomineError
from typomine.scan.reports.formats import Format

_CONFLICTS = (
    ("--fix", "--diff", "--interactive", "--write-baseline", "--commit-message", "--unused"),
    ("--since", "--staged", "--write-baseline", "standard input", "--commit-message", "--unused"),
    ("--interactive", "standard input"),
    ("--baseline", "--no-baseline", "--write-baseline"),
    ("--format", "--diff", "--write-baseline"),
    ("--output", "--write-baseline"),
    # Whatever narrows a scan would make entries look unused.
    *(("--unused", other) for other in ("--exclude", "--allow", "--spans")),
    *(("--unused", other) for other in ("--quick", "--min-confidence", "--no-hidden", "--format", "--no-baseline")),
)
fixing_option = shared.section("Fixing")


@click.command(cls=shared.SectionedCommand)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@shared.exclude
@what_option("--allow", multiple=True, metavar="WORD,...", help="Never report these words or phrases.")
@what_option("--spans", multiple=True, metavar="SPAN,...", help="Of comment, doc, string and code.")
@what_option("--since", metavar="REVISION", help="Only lines changed since then.")
@what_option("--staged", is_flag=True, help="Only lines staged in git.")
@what_option("--baseline", type=PATH, metavar="FILE", help="Only findings that are not recorded there.")
@what_option("--no-baseline", is_flag=True, help="Also the findings that the settings' baseline hides.")
@what_option("--hidden/--no-hidden", default=None, help="Check names that start with a dot.")
@shared.vendored
@what_option("--force-exclude", is_flag=True, help="Pass over a named file if a scan of its repository does.")
@what_option("--stdin-filename", metavar="PATH", help="Read standard input as this file.")
@what_option("--commit-message", is_flag=True, help="Read the one file given as a commit message.")
@shared.isolated
@shared.min_confidence
@shared.quick
@shared.thorough
@shared.output_format(default=Format.TEXT)
@output_option("--output", "-o", type=PATH, metavar="FILE", help="Write to this file.")
@output_option("--show-skipped", is_flag=True, help="List what is passed over, and why.")
@output_option("--write-baseline", type=PATH, metavar="FILE", help="Record the findings, for --baseline.")
@output_option("--unused", is_flag=True, help="List the allowances and baseline entries that match nothing.")
@fixing_option("--fix", is_flag=True, help="Correct the prose of comments and docs, where sure.")
@fixing_option("--diff", is_flag=True, help="Show what --fix would change.")
@fixing_option("--unsafe-fixes", is_flag=True, help="Let those two change strings and code too.")
@fixing_option("--interactive", "-i", is_flag=True, help="Accept, skip or allow each finding.")
@shared.model
@shared.device
@shared.workers
@model_option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
def scan(
    paths: tuple[str, ...],
    exclude: tuple[str, ...],
    allow: tuple[str, ...],
    spans: tuple[str, ...],
    since: str | None,
    staged: bool,
    baseline: Path | None,
    no_baseline: bool,
    hidden: bool | None,
    vendored: bool | None,
    force_exclude: bool,
    stdin_filename: str | None,
    commit_message: bool,
    isolated: bool,
    min_confidence: float | None,
    quick: bool,
    thorough: bool,
    format: Format,
    output: Path | None,
    show_skipped: bool,
    write_baseline: Path | None,
    unused: bool,
    fix: bool,
    diff: bool,
    unsafe_fixes: bool,
    interactive: bool,
    model: Path | None,
    device: str,
    workers: int | None,
    no_cache: bool,
) -> int:
    """Find typos in files and folders.

    PATHS are files and folders (by default, the current one), or - for standard input. Exits with 0 if there are no
    typos, 1 if there are, and 2 on an error.
    """
    from typomine.commands import scan_actions as actions
    from typomine.commands.progress import progress
    from typomine.repositories.files import SIZE_LIMIT, stamp
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.scan.options import ScanOptions
    from typomine.scan.reports.escaping import printable
    from typomine.scan.scanner import STDIN
    from typomine.scan.scanning import scan_commit_message, scan_content, scan_paths

    paths = paths or ("." if stdin_filename is None else STDIN,)
    from_stdin = STDIN in paths or stdin_filename is not None
    if from_stdin and paths != (STDIN,):
        raise TypomineError("standard input cannot be scanned together with paths")
    if unsafe_fixes and not (fix or diff):
        raise TypomineError("--unsafe-fixes needs --fix or --diff")
    _refuse_conflicts(
        {"--fix": fix, "--diff": diff, "--interactive": interactive, "--staged": staged, "standard input": from_stdin}
        | {"--since": since is not None, "--baseline": bool(baseline), "--write-baseline": bool(write_baseline)}
        | {"--format": format is not Format.TEXT, "--output": bool(output), "--no-baseline": no_baseline}
        | {"--unused": unused, "--exclude": bool(exclude), "--allow": bool(allow), "--spans": bool(spans)}
        | {"--quick": quick, "--min-confidence": min_confidence is not None, "--no-hidden": hidden is False}
        | {"--commit-message": commit_message}
    )
    if output and any(Path(path).resolve() == output.resolve() for path in paths):
        raise TypomineError(f"--output would overwrite {output}, which is to be scanned")
    options = ScanOptions(
        EngineOptions(
            model=model,
            device=device,
            quick=quick,
            thorough=thorough,
            min_confidence=min_confidence,
            workers=workers,
            cache=not no_cache,
            tells_prose=fix or diff or interactive or format in (Format.JSON, Format.HTML),
        ),
        exclude=exclude,
        words=_split(allow),
        spans=_split(spans) if spans else None,
        hidden=hidden,
        vendored=vendored,
        force_exclude=force_exclude,
        isolated=isolated,
        baseline=baseline,
        use_baseline=not (no_baseline or unused or write_baseline),
        list_unused=unused,
        outputs=[path for path in (output, write_baseline) if path],
        since=since,
        staged=staged,
        will_write=fix or interactive,
    )
    content = None
    if from_stdin:
        content = sys.stdin.buffer.read(SIZE_LIMIT + 1) if sys.stdin else b""
        report = scan_content(content, stdin_filename, options)
    elif commit_message:
        report = scan_commit_message(paths, options)
    else:
        with progress("Scanning") as update:
            report = scan_paths(paths, options, update)
    for skipped in sorted(report.skipped) if show_skipped else ():
        click.echo(printable(f"{skipped.reason}: {skipped.path}"), err=True)

    corrections = []
    if fix or diff:
        from typomine.scan.fixing import planning

        corrections = planning.corrections(report, unsafe_fixes)
    if write_baseline:
        return actions.record_baseline(report, write_baseline)
    if unused:
        return actions.show_unused(report, output)
    if diff:
        return actions.show_diff(report, corrections, output)
    if fix and content is not None:
        return actions.fix_stream(report, content, corrections, format, output)
    if fix or interactive:
        on_disk = [file for file in report.files if file.stamp]
        code = actions.fix(report, corrections if fix else None, format, output)
        if staged and any(stamp(file.absolute) != file.stamp for file in on_disk):
            click.echo("The corrections are not staged yet; `git add` the files to commit them.", err=True)
            return code or 1
        return code
    return actions.show(report, format, output)


def _split(values: Iterable[str]) -> list[str]:
    return [item for value in values for written in value.split(",") if (item := written.strip())]


def _refuse_conflicts(given: dict[str, bool]) -> None:
    for names in _CONFLICTS:
        if len(used := [name for name in names if given[name]]) > 1:
            raise TypomineError(f"{used[0]} cannot be used with {used[1]}")
