"""Finding the files to check, each with the settings of the folders above it."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.repositories.files import read_text, reason
from typomine.scan.results import Problem
from typomine.scan.settings import loading
from typomine.scan.settings.folder import SettingsFolder
from typomine.scan.settings.globs import GitignoreGlobs
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Settings

_NEVER_ENTERED = frozenset((".git", ".hg", ".svn", ".bzr", ".jj"))
_IGNORE_FILES = (".gitignore", ".ignore")  # in rising precedence
_TELLING_NAMES = loading.FILES | {".git", *_IGNORE_FILES}


class Target(NamedTuple):
    path: str  # as reached from the argument
    absolute: str
    settings: Settings


@dataclass(frozen=True)
class Folder:
    base: str  # absolute, ending with a slash
    project: str | None  # the root of the repository that it is in
    settings: Settings
    ignores: tuple[GitignoreGlobs, ...] = ()  # in falling precedence
    excluded: bool = False

    def ignored(self, path: str, name: str, is_folder: bool) -> bool:
        for globs in self.ignores:
            if (excluded := globs.excludes(path, name, is_folder)) is not None:
                return excluded
        return False


class Walker:
    """`overrides` go on top of every folder's settings. Nothing above `top` is read.

    Ignore files, which are slow to compile, hold only below a folder; without `walks` they are not read.
    """

    def __init__(
        self,
        overrides: Settings,
        quota: RegexQuota,
        *,
        isolated: bool = False,
        top: Path | None = None,
        walks: bool = True,
    ) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[str] = []
        self.excluded: list[str] = []  # arguments that the settings leave out
        self._overrides = overrides
        self._quota = quota
        self._isolated = isolated
        self._top = top
        self._walks = walks
        self._folders: dict[Path, Folder] = {}

    def targets(self, arguments: Sequence[str], only: Collection[str] | None = None) -> list[Target]:
        """Each file once: in the order of the arguments, and by name below a folder. `only` holds absolute paths."""
        wanted = None if only is None else {*only, *(up.as_posix() for path in only for up in Path(path).parents)}
        found: dict[str, Target] = {}
        for argument in arguments:
            try:
                os.stat(argument)  # noqa: PTH116 (Path takes "" for ".")
            except OSError as error:
                raise TypomineError(f"{argument}: {reason(error)}") from error
            if Path(argument).is_dir():
                targets = self._below(argument, wanted)
            else:
                target = self.named(argument)
                targets = [target] if target and (wanted is None or target.absolute in wanted) else []
            for target in targets:
                found.setdefault(target.absolute, target)
        return list(found.values())

    def named(self, argument: str) -> Target | None:
        """A file that the user named. Excludes hold for it; `.gitignore` and being hidden do not."""
        path = absolute(argument)
        folder = self.folder(path.parent)
        if folder.excluded or folder.settings.leaves_out(path.as_posix(), path.name, False):
            self.excluded.append(argument)
            return None
        return Target(argument, path.as_posix(), folder.settings)

    def folder(self, path: Path) -> Folder:
        """A folder at or above an argument, with what it inherits from as far up as its repository's root."""
        if path not in self._folders:
            base = path.as_posix().rstrip("/") + "/"
            names = {name for name in _TELLING_NAMES if os.path.lexists(base + name)}
            if ".git" in names or path == self._top or path == path.parent:
                above = Folder(base, base if path == self._top else None, self._overrides)
            else:
                above = self.folder(path.parent)
                excluded = above.excluded or above.settings.leaves_out(base[:-1], path.name, True)
                # A user who names an ignored folder wants it checked, whatever is ignored in the tree around it.
                ignores = () if above.ignored(base[:-1], path.name, True) else above.ignores
                above = Folder(base, above.project, above.settings, ignores, excluded)
            self._folders[path] = self._entered(above, base, names, strict=True)
        return self._folders[path]

    def _below(self, argument: str, wanted: set[str] | None) -> list[Target]:
        root = self.folder(Path(argument).resolve())
        if root.excluded:
            self.excluded.append(argument)
            return []
        targets: list[Target] = []
        waiting = [(root, root.base, "" if Path(argument) == Path() else argument.rstrip("/") + "/")]
        while waiting:
            folder, base, shown = waiting.pop()
            try:
                with os.scandir(base) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self.problems.append(Problem(shown or ".", reason(error)))
                continue
            if base != root.base:
                if "pyvenv.cfg" in entries:  # a virtual environment is never the project's own text
                    continue
                if not _TELLING_NAMES.isdisjoint(entries):
                    folder = self._entered(folder, base, entries, strict=False)
            settings = folder.settings
            skip_hidden = settings.hidden is False
            for name, entry in entries.items():
                path = base + name
                is_folder = entry.is_dir(follow_symlinks=False)
                if (
                    not (is_folder or entry.is_file(follow_symlinks=False))
                    or (name[0] == "." and (skip_hidden or name in _NEVER_ENTERED))
                    or (wanted is not None and path not in wanted)
                    or folder.ignored(path, name, is_folder)
                    or settings.leaves_out(path, name, is_folder)
                ):
                    continue
                if is_folder:
                    waiting.append((folder, path + "/", f"{shown}{name}/"))
                else:
                    targets.append(Target(shown + name, path, settings))
        return sorted(targets, key=attrgetter("path"))

    def _entered(self, above: Folder, base: str, names: Collection[str], *, strict: bool) -> Folder:
        """Broken settings are an error if `strict`. Deeper in a tree they may be some test's input."""
        project = above.project or (base if ".git" in names else None)
        ignore_files = [name for name in _IGNORE_FILES if name in names]
        ignores = above.ignores
        if ".git" in names:
            ignore_files, ignores = [".git/info/exclude", *ignore_files], ()
        for name in ignore_files if self._walks else ():
            if Path(base + name) == Path(os.path.realpath(base + name)):  # git does not follow a link here either
                with suppress(TypomineError):
                    ignores = (GitignoreGlobs(read_text(base + name).split("\n"), base, name, self._quota), *ignores)
        settings = above.settings
        if not self._isolated and not above.excluded and not loading.FILES.isdisjoint(names):
            try:
                found = loading.load(SettingsFolder(base, names, project or base, self._quota, self.warnings.append))
                settings = settings.extended([*found, self._overrides.single_values()])
            except TypomineError as error:
                if strict:
                    raise
                self.warnings.append(f"{error} (these settings are not used)")
        return Folder(base, project, settings, ignores, above.excluded)


def absolute(argument: str) -> Path:
    """The real folder and the name as given: a file that is a link goes by its own place."""
    path = Path(argument)
    return Path(os.path.realpath(path.parent), path.name)
