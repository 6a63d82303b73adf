"""What a caller asks of a scan, on top of the project's settings."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.findings import Depth
from typomine.scan.allowances import AllowedWords
from typomine.scan.incremental.engine import EngineOptions, Strictness
from typomine.scan.settings.globs import GitignoreGlobs
from typomine.scan.settings.own import checked_spans
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Allowance, Settings
from typomine.scan.walk import Walker, absolute


@dataclass(frozen=True)
class ScanOptions:
    """What is given here adds to the project's settings, or replaces a single value of theirs."""

    engine: EngineOptions = field(default_factory=EngineOptions)
    exclude: Collection[str] = ()
    words: Collection[str] = ()
    spans: Collection[str] | None = None
    hidden: bool | None = None
    vendored: bool | None = None
    force_exclude: bool = False  # pass over a named file if a scan of its repository does
    isolated: bool = False  # read no settings
    baseline: Path | None = None
    use_baseline: bool = True
    list_unused: bool = False  # only without `use_baseline`
    outputs: Collection[Path] = ()  # files that this run writes, and so must not check
    since: str | None = None
    staged: bool = False
    will_write: bool = False
    top: Path | None = None  # an untrusted folder: nothing outside it is read
    all_tracked: bool = False  # that folder holds just one commit's files, so `.gitignore` leaves none out

    def walker(self, folder: Path) -> Walker:
        """One for arguments that all lie in `folder`."""
        quota = RegexQuota()
        overrides = self._as_settings(folder, quota)
        return Walker(overrides, quota, isolated=self.isolated, top=self.top, all_tracked=self.all_tracked)

    def strictness(self, settings: Settings) -> Strictness:
        asked = self.engine.depth
        return Strictness(settings.min_confidence, (settings.depth or asked) if asked is Depth.DEFAULT else asked)

    def _as_settings(self, folder: Path, quota: RegexQuota) -> Settings:
        if not 0 <= (self.engine.min_confidence or 0) <= 1:
            raise TypomineError(f"the minimum confidence must be from 0 to 1, not {self.engine.min_confidence}")
        # Patterns start from the current folder, unless the scan is of somewhere else.
        base = (Path.cwd() if folder.is_relative_to(Path.cwd()) and not self.top else folder).as_posix()
        globs = [glob.removeprefix(".") if glob.startswith("./") else glob for glob in self.exclude]
        return Settings(
            excludes=(GitignoreGlobs(globs, base.rstrip("/") + "/", "--exclude", quota),) if globs else (),
            allowances=(Allowance(words=AllowedWords(self.words)),) if self.words else (),
            word_lists=frozenset(absolute(str(path)).as_posix() for path in [*self.outputs, self.baseline] if path),
            hidden=self.hidden,
            vendored=self.vendored,
            spans=None if self.spans is None else checked_spans(self.spans, "--spans"),
            min_confidence=self.engine.min_confidence,
            baseline=self.baseline,
        )
