"""What users name as sources: folders, URLs, patches and lists of these."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from typomine.errors import TypomineError
from typomine.repositories.git import find_git_dir, resolve_commit, run_git
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends

MAX_FILE_BYTES = 256 * 2**20
_TRANSPORTS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(rf"(?:{'|'.join(_TRANSPORTS)})://(?!-)\S+|\w[\w.-]*@\w[\w.-]*:(?![:-])\S+", re.IGNORECASE)
_PINNED = re.compile(r"(.+)@([0-9a-fA-F]{7,64})")
_PATCH = re.compile(r"@@ -\d+(?:,\d+)? \+\d+|^diff --git |^From [0-9a-f]{40} ", re.MULTILINE)
_COLOUR = r"\x1b\[[\d;]*m"


@dataclass(frozen=True, slots=True)
class Source:
    location: str  # a URL or an absolute path
    name: str  # safe as a file name, and unique among the sources parsed together
    commit: str | None = None

    @property
    def is_url(self) -> bool:
        return _URL.fullmatch(self.location) is not None

    @property
    def label(self) -> str:
        """The location without a password or token, to show and to store."""
        return re.sub(r"(?<=://)[^/]*@", "", self.location) if self.is_url else self.location

    def with_longer_name(self) -> "Source":
        """The same source, named apart from others of its name."""
        digest = hashlib.sha256(os.fsencode(f"{self.label}@{self.commit}")).hexdigest()
        return replace(self, name=f"{self.name}-{digest[:8]}")


def parse_sources(arguments: Iterable[str]) -> list[Source]:
    """The distinct sources, in order. A file that is not a patch is a list: one source a line, and `#` comments.

    Paths in a list are relative to the list. One that does not exist fails when it is opened, so the rest go on.
    """
    found: list[Source] = []
    for argument in arguments:
        source = _parse(argument, Path())
        path = Path(source.location)
        # Unlike `Path.is_dir`, this does not raise for a name that is too long.
        if source.is_url or os.path.isdir(path) or _PATCH.search(text := read_text(path)):  # noqa: PTH112
            found.append(source)
        else:
            lines = (re.sub(r"(?:^|\s)#.*", "", line).strip() for line in text.splitlines())
            listed = [_parse(line, path.parent) for line in lines if line]
            if not listed:
                raise TypomineError(f"{argument} holds neither a patch nor a list of repositories")
            found += listed
    distinct = list(dict.fromkeys(found))
    uses = Counter(source.name.lower() for source in distinct)
    return list({(s := x.with_longer_name() if uses[x.name.lower()] > 1 else x).name: s for x in distinct}.values())


def read_text(path: Path) -> str:
    """A list or a patch, with LF line ends, and without git's colours or the no-break spaces of a web page."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise TypomineError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if len(data) > MAX_FILE_BYTES:
        raise TypomineError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB; split it")
    if (decoded := decode(data)) is None:
        raise TypomineError(f"{path} is a binary file, not a patch or a list of repositories")
    text = re.sub(_COLOUR, "", decoded[0]) if re.search(rf"{_COLOUR}@@ -\d", decoded[0]) else decoded[0]
    return with_plain_line_ends(text.replace("\r\r\n", "\n")).replace("\xa0", " ")


def _parse(text: str, folder: Path) -> Source:
    commit = None
    if (pinned := _PINNED.fullmatch(text)) and not os.path.lexists(folder / text):
        text, commit = pinned[1], pinned[2].lower()
    if _URL.fullmatch(text):
        parts = re.split(r"[/:]", re.sub(r"^\w+://[^/]*|^[^/]*?:", "", text).strip("/"))
        owned = not text.lower().startswith("file:")
    else:
        text = os.path.realpath(folder / os.path.expanduser(text))  # noqa: PTH111 (Path's raises for an unknown user)
        parts, owned = list(Path(text).parts), False
    if len(parts) > 1 and (parts[-1] == ".git" or (parts[-1] == "repo" and not owned and _is_git_dir(text))):
        parts.pop()
    name = "+".join(parts[-2:] if owned else parts[-1:]).removesuffix(".git")
    # Parquet readers pass over files whose names start with a dot or an underscore.
    return Source(text, re.sub(r"[^A-Za-z0-9+._-]+", "-", name).lstrip("._-")[:120] or "source", commit)


def _is_git_dir(path: str) -> bool:
    return os.path.lexists(f"{path}/HEAD") and os.path.lexists(f"{path}/objects")


@contextmanager
def open_history(source: Source) -> Iterator[tuple[Path, str]]:
    """The source's git directory and commit. A URL is cloned into a folder that is removed afterwards."""
    with TemporaryDirectory(prefix="typomine-") as scratch:
        git_dir = _clone(source, Path(scratch)) if source.is_url else find_git_dir(Path(source.location))
        yield git_dir, resolve_commit(git_dir, source.commit)


@contextmanager
def open_tree(source: Source) -> Iterator[Path]:
    """A folder with the source's files: itself, or a temporary checkout of a URL, a bare clone or a pinned commit."""
    if not source.is_url:
        if not Path(source.location).is_dir():
            raise TypomineError(f"{source.location} is not a folder")
        if source.commit is None and not _is_git_dir(source.location):
            yield Path(source.location)
            return
    with TemporaryDirectory(prefix="typomine-") as scratch:
        # A fresh clone has none of the source's config, so no filter or hook of its choosing can run.
        git_dir = _clone(source, Path(scratch), "--depth=1" if source.is_url and not source.commit else "--shared")
        tree = Path(scratch, source.name + "-files")
        tree.mkdir()
        commit = resolve_commit(git_dir, source.commit)
        settings = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", f"--work-tree={tree}"]
        run_git(git_dir, *settings, "read-tree", "--reset", "-u", commit, env={"GIT_LFS_SKIP_SMUDGE": "1"})
        yield tree


def _clone(source: Source, folder: Path, *options: str) -> Path:
    env = {
        "GIT_ALLOW_PROTOCOL": ":".join(_TRANSPORTS),
        "GIT_SSH_COMMAND": os.environ.get("GIT_SSH_COMMAND", "ssh -o BatchMode=yes -o ConnectTimeout=30"),
        "GIT_ASKPASS": "",
        "GCM_INTERACTIVE": "never",
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "120",
    }
    git_dir = folder / "clone.git"
    try:
        run_git(
            None, "clone", "--bare", "--quiet", "--template=", *options, "--", source.location, str(git_dir), env=env
        )
    except TypomineError as error:
        raise TypomineError(f"cannot clone it: {str(error).replace(source.location, source.label)}") from None
    return git_dir
