"""Finding the files to check, each with the settings of the folders above it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typomine.errors import TypomineError
from typomine.repositories.files import read_text, reason
from typomine.repositories.vendored import is_vendor_folder
from typomine.scan.attributes import Attribute, marks, read_attributes
from typomine.scan.results import Problem, Skip, Skipped
from typomine.scan.settings import loading
from typomine.scan.settings.folder import SettingsFolder
from typomine.scan.settings.globs import GitignoreGlobs
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Settings

if TYPE_CHECKING:
    from typomine.repositories.work_tree import TrackedPaths

_NEVER_ENTERED = frozenset((".git", ".hg", ".svn", ".bzr", ".jj"))
_IGNORE_FILES = (".gitignore", ".ignore")  # in rising precedence
_TELLING_NAMES = loading.FILES | {".git", ".gitattributes", *_IGNORE_FILES}


class Target(NamedTuple):
    path: str  # as reached from the argument
    absolute: str
    settings: Settings
    repository: str | None  # the root of the nearest one, ending with a slash


@dataclass
class Listing:
    """What a walk found."""

    targets: list[Target] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # the absolute paths of the targets that were arguments


class _IgnoreFile(NamedTuple):
    globs: GitignoreGlobs
    spares_tracked: bool


@dataclass(frozen=True)
class Folder:
    """What holds in a folder, and in those below it that add nothing of their own."""

    settings: Settings
    base: str = ""  # absolute, ending with a slash
    project: str | None = None  # where the settings start
    repository: str | None = None
    ignores: tuple[_IgnoreFile, ...] = ()  # in falling precedence
    attributes: tuple[Attribute, ...] = ()
    excluded: bool = False
    # Such a folder is entered only for its exceptions: tracked files, or those that `.gitattributes` takes back.
    ignored: bool = False
    vendored: bool = False

    def ignored_by(self, path: str, name: str, is_folder: bool) -> _IgnoreFile | None:
        for file in self.ignores:
            if (excluded := file.globs.excludes(path, name, is_folder)) is not None:
                return file if excluded else None
        return None


class Walker:
    """`overrides` go on top of every folder's settings. Nothing above `top` is read."""

    def __init__(
        self,
        overrides: Settings,
        quota: RegexQuota,
        *,
        isolated: bool = False,
        top: Path | None = None,
        all_tracked: bool = False,
    ) -> None:
        self.warnings: list[str] = []
        self._overrides = overrides
        self._quota = quota
        self._isolated = isolated
        self._top = top
        self._ignore_files = (".ignore",) if all_tracked else _IGNORE_FILES
        self._folders: dict[Path, Folder] = {}
        self._descents: dict[tuple[str, str], Folder | Skip] = {}
        self._tracked: dict[str, TrackedPaths | None] = {}
        self._members: dict[str, list[str]] = {}

    def listing(
        self, arguments: Sequence[str], only: Collection[str] | None = None, force_exclude: bool = False
    ) -> Listing:
        """Each file once: in the order of the arguments, and by name below a folder.

        `only` holds absolute paths, which need not exist: a staged file may be gone from the work tree.
        """
        found = Listing()
        for argument in arguments:
            try:
                os.stat(argument)  # noqa: PTH116 (Path takes "" for ".")
            except OSError as error:
                raise TypomineError(f"{argument}: {reason(error)}") from error
            if Path(argument).is_dir():
                self._add_folder(found, argument, only)
            elif only is None or absolute(argument).as_posix() in only:
                self.add_file(found, argument, force_exclude)
        unique: dict[str, Target] = {}
        for target in found.targets:
            unique.setdefault(target.absolute, target)
        checked = {target.path for target in found.targets} if found.named else set()
        skipped = [each for each in dict.fromkeys(found.skipped) if each.path not in checked]
        return replace(found, targets=list(unique.values()), skipped=skipped)

    def add_file(self, found: Listing, argument: str, force_exclude: bool = False) -> None:
        """With `force_exclude`, a named file fares as in a scan of its repository, or else of the current folder."""
        if force_exclude:
            path = absolute(argument)
            root = next((up for up in path.parents if os.path.lexists(up / ".git")), None)
            root = root or (Path.cwd() if path.is_relative_to(Path.cwd()) else path.parent)
            self._add_reached(found, self.folder(root), path.as_posix(), argument)
        elif target := self.named(argument):
            found.targets.append(target)
            found.named.add(target.absolute)
        else:
            self._exclude_argument(found, argument)

    def named(self, argument: str) -> Target | None:
        """A file that the user named. Excludes hold for it; being ignored, hidden or vendored does not."""
        path = absolute(argument)
        folder = self.folder(path.parent)
        if folder.excluded or folder.settings.leaves_out(path.as_posix(), path.name, False):
            return None
        return Target(argument, path.as_posix(), folder.settings, folder.repository)

    def members(self, repository: str) -> list[str]:
        """The absolute paths of the files that a scan of a whole repository reads, less those of repositories in it."""
        if repository not in self._members:
            root, warned = self.folder(Path(repository)), len(self.warnings)
            self._walk(Listing(), root, "", nested=False)
            del self.warnings[warned:]  # they are about files that nobody asked for
        return self._members[repository]

    def folder(self, path: Path) -> Folder:
        """A folder at or above an argument, with what it inherits from as far up as its repository's root."""
        if path not in self._folders:
            base = path.as_posix().rstrip("/") + "/"
            names = _telling_names(base)
            if ".git" in names or path == self._top or path == path.parent:
                above = Folder(self._overrides, project=base if path == self._top else None)
            else:
                above = self.folder(path.parent)
                excluded = above.excluded or above.settings.leaves_out(base[:-1], path.name, True)
                # A user who names an ignored folder wants it checked, whatever is ignored in the tree around it.
                ignores = () if above.ignored_by(base[:-1], path.name, True) else above.ignores
                above = replace(above, ignores=ignores, excluded=excluded)
            self._folders[path] = self._entered(above, base, names, strict=True)
        return self._folders[path]

    def _exclude_argument(self, found: Listing, argument: str) -> None:
        found.skipped.append(Skipped(argument, Skip.EXCLUDED))
        self.warnings.append(str(found.skipped[-1]))

    def _add_folder(self, found: Listing, argument: str, only: Collection[str] | None) -> None:
        root = self.folder(Path(argument).resolve())
        shown = "" if Path(argument) == Path() else argument.rstrip("/") + "/"
        if root.excluded:
            self._exclude_argument(found, argument)
        elif only is None:
            self._walk(found, root, shown)
        else:
            for path in sorted(path for path in only if path.startswith(root.base)):
                self._add_reached(found, root, path, shown + path.removeprefix(root.base))

    def _walk(self, found: Listing, root: Folder, shown: str, nested: bool = True) -> None:
        targets: list[Target] = []
        waiting = [(root, root.base, shown)]
        while waiting:
            above, base, shown = waiting.pop()
            try:
                with os.scandir(base) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                found.problems.append(Problem(shown or ".", reason(error)))
                continue
            if base != root.base and not nested and ".git" in entries:
                continue
            folder = root if base == root.base else self._inside(above, base, entries)
            if isinstance(folder, Skip):
                found.skipped.append(Skipped(shown, folder))
                continue
            for name, entry in entries.items():
                if name in _NEVER_ENTERED:
                    continue
                if entry.is_file(follow_symlinks=False):
                    if skip := self._file_skip(folder, base + name, name):
                        found.skipped.append(Skipped(shown + name, skip))
                    else:
                        targets.append(Target(shown + name, base + name, folder.settings, folder.repository))
                elif not entry.is_dir(follow_symlinks=False):
                    found.skipped.append(Skipped(shown + name, Skip.LINK if entry.is_symlink() else Skip.SPECIAL))
                elif isinstance(below := self._towards(folder, base + name, name, root.base), Skip):
                    found.skipped.append(Skipped(f"{shown}{name}/", below))
                else:
                    waiting.append((below, f"{base}{name}/", f"{shown}{name}/"))
        targets.sort(key=attrgetter("path"))
        found.targets += targets
        if root.base == root.repository:
            self._members[root.base] = [target.absolute for target in targets if target.repository == root.base]

    def _add_reached(self, found: Listing, root: Folder, path: str, shown: str) -> None:
        """One file, as a walk from `root` would treat it."""
        base, _, name = path.rpartition("/")
        folder = self._descended(root, base + "/")
        if isinstance(folder, Skip):
            found.skipped.append(Skipped(shown, folder))
        elif skip := Skip.LINK if Path(path).is_symlink() else self._file_skip(folder, path, name):
            found.skipped.append(Skipped(shown, skip))
        elif not Path(path).is_dir():  # git lists a repository in the work tree like a file
            found.targets.append(Target(shown, path, folder.settings, folder.repository))

    def _descended(self, root: Folder, base: str) -> Folder | Skip:
        if base == root.base:
            return root
        if (root.base, base) not in self._descents:
            parent, _, name = base[:-1].rpartition("/")
            folder = Skip.HIDDEN if name in _NEVER_ENTERED else self._descended(root, parent + "/")
            if not isinstance(folder, Skip):
                folder = self._towards(folder, base[:-1], name, root.base)
            if not isinstance(folder, Skip):
                folder = self._inside(folder, base, _telling_names(base))
            self._descents[root.base, base] = folder
        return self._descents[root.base, base]

    def _file_skip(self, folder: Folder, path: str, name: str) -> Skip | None:
        settings = folder.settings
        if name[0] == "." and settings.hidden is False:
            return Skip.HIDDEN
        if settings.leaves_out(path, name, False):
            return Skip.EXCLUDED
        if ((by := folder.ignored_by(path, name, False)) or folder.ignored) and not self._spared(folder, path, by):
            return Skip.IGNORED
        if (folder.attributes or folder.vendored) and not settings.vendored:
            marked = {Skip.VENDORED: folder.vendored} | marks(folder.attributes, path, name)
            return next((skip for skip, is_set in marked.items() if is_set), None)
        return None

    def _towards(self, folder: Folder, path: str, name: str, start: str) -> Folder | Skip:
        """What a folder inherits from the one that it is in, or why it is not entered. The walk began at `start`."""
        settings = folder.settings
        if name[0] == "." and settings.hidden is False:
            return Skip.HIDDEN
        if settings.leaves_out(path, name, True):
            return Skip.EXCLUDED
        if (by := folder.ignored_by(path, name, True)) or folder.ignored:
            if not self._spared(folder, path, by):
                return Skip.IGNORED
            folder = replace(folder, ignored=True)
        if not settings.vendored and is_vendor_folder(path.removeprefix(folder.repository or start)):
            if not any(each.unsets and each.reason is Skip.VENDORED for each in folder.attributes):
                return Skip.VENDORED
            folder = replace(folder, vendored=True)
        return folder

    def _inside(self, above: Folder, base: str, names: Collection[str]) -> Folder | Skip:
        if "pyvenv.cfg" in names:  # a virtual environment is never the project's own text
            return Skip.VENDORED
        return above if _TELLING_NAMES.isdisjoint(names) else self._entered(above, base, names, strict=False)

    def _spared(self, folder: Folder, path: str, by: _IgnoreFile | None) -> bool:
        """Git ignores nothing that it tracks. It is asked only once something matches, as starting it takes time."""
        if (root := folder.repository) is None or (by and not by.spares_tracked):
            return False
        if root not in self._tracked:
            from typomine.repositories.work_tree import TrackedPaths

            try:
                self._tracked[root] = TrackedPaths(Path(root))
            except TypomineError as error:
                self._tracked[root] = None
                self.warnings.append(f"tracked files that match .gitignore are passed over too: {error}")
        return path.removeprefix(root) in (self._tracked[root] or ())

    def _entered(self, above: Folder, base: str, names: Collection[str], *, strict: bool) -> Folder:
        """Broken settings are an error if `strict`. Deeper in a tree they may be some test's input."""
        ignore_files = [name for name in self._ignore_files if name in names]
        if ".git" in names:
            ignore_files.insert(0, ".git/info/exclude")
            above = Folder(above.settings, project=above.project or base, repository=base, excluded=above.excluded)
        ignores, attributes, settings = above.ignores, above.attributes, above.settings
        if ".gitattributes" in names:
            attributes += read_attributes(_git_file(base + ".gitattributes"), base, self._quota)
        if not self._isolated and not above.excluded and not loading.FILES.isdisjoint(names):
            try:
                place = SettingsFolder(base, names, above.project or base, self._quota, self.warnings.append)
                settings = settings.extended([*loading.load(place), self._overrides.single_values()])
            except TypomineError as error:
                if strict:
                    raise
                self.warnings.append(f"{error} (these settings are not used)")
        for name in (name for name in ignore_files if name not in settings.unheeded):
            globs = GitignoreGlobs(_git_file(base + name).split("\n"), base, name, self._quota)
            ignores = (_IgnoreFile(globs, spares_tracked=name != ".ignore"), *ignores)
        return replace(above, base=base, settings=settings, ignores=ignores, attributes=attributes)


def _telling_names(base: str) -> set[str]:
    return {name for name in (*_TELLING_NAMES, "pyvenv.cfg") if os.path.lexists(base + name)}


def _git_file(path: str) -> str:
    """Nothing if it cannot be read, or is a link: git does not follow one here either."""
    try:
        return read_text(path) if Path(path) == Path(os.path.realpath(path)) else ""
    except TypomineError:
        return ""


def absolute(argument: str) -> Path:
    """The real folder and the name as given: a file that is a link goes by its own place."""
    path = Path(argument)
    return Path(os.path.realpath(path.parent), path.name)
