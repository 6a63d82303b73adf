"""What users name as sources: folders, URLs, patches and lists of these."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from typomine.errors import TypomineError
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends

MAX_FILE_BYTES = 256 * 2**20
TRANSPORTS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(rf"(?:{'|'.join(TRANSPORTS)})://(?!-)\S+|\w[\w.-]*@\w[\w.-]*:(?![:-])\S+", re.IGNORECASE)
_PINNED = re.compile(r"(.+)@([0-9a-fA-F]{7,64})")
_PATCH = re.compile(r"@@ -\d+(?:,\d+)? \+\d+|^diff --git |^From [0-9a-f]{40,64} ", re.MULTILINE)
_COLOUR = r"\x1b\[[\d;]*m"


@dataclass(frozen=True, slots=True)
class Source:
    location: str  # a URL or an absolute path
    name: str  # safe as a file name, and unique among the sources parsed together
    commit: str | None = None
    clone: str | None = None  # an existing clone of the URL, which is read in its place

    @property
    def is_url(self) -> bool:
        return _URL.fullmatch(self.location) is not None

    @property
    def path(self) -> Path | None:
        """Where it is on this machine. None if it has to be fetched."""
        return Path(self.clone or self.location) if self.clone or not self.is_url else None

    @property
    def label(self) -> str:
        """The location without a password or token, to show and to store."""
        return re.sub(r"(?<=://)[^/]*@", "", self.location) if self.is_url else self.location

    @property
    def aliases(self) -> tuple[str, ...]:
        """The labels under which an earlier run may have read it."""
        return (self.label, self.clone) if self.clone else (self.label,)

    def with_longer_name(self) -> "Source":
        """The same source, named apart from others of its name."""
        digest = hashlib.sha256(os.fsencode(f"{self.label}@{self.commit}")).hexdigest()
        return replace(self, name=f"{self.name}-{digest[:8]}")


def parse_sources(arguments: Iterable[str], clones: Path | None = None) -> list[Source]:
    """The distinct sources, in order. A file that is not a patch is a list: one source a line, and `#` comments.

    Paths in a list are relative to the list. One that does not exist fails when it is opened, so the rest go on.
    A URL that has a clone in the folder `clones` is read from there.
    """
    if clones is not None and not clones.is_dir():
        raise TypomineError(f"there is no folder of clones at {clones}")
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
    distinct = [_with_clone(source, clones) if clones else source for source in dict.fromkeys(found)]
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
    if len(parts) > 1 and (parts[-1] == ".git" or (parts[-1] == "repo" and not owned and is_git_dir(text))):
        parts.pop()
    name = "+".join(parts[-2:] if owned else parts[-1:]).removesuffix(".git")
    # Parquet readers pass over files whose names start with a dot or an underscore.
    return Source(text, re.sub(r"[^A-Za-z0-9+._-]+", "-", name).lstrip("._-")[:120] or "source", commit)


def _with_clone(source: Source, clones: Path) -> Source:
    places = (os.path.realpath(clones / f"{source.name}{ending}") for ending in ("/repo", "", ".git"))
    held = (place for place in places if is_git_dir(place) or os.path.lexists(f"{place}/.git"))
    return replace(source, clone=next(held, None)) if source.is_url else source


def is_git_dir(path: str) -> bool:
    return os.path.lexists(f"{path}/HEAD") and os.path.lexists(f"{path}/objects")
