"""Writing a folder whole or not at all, and only in place of one of its own kind."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from typomine.errors import TypomineError


def check_replaceable(folder: Path, markers: tuple[str, ...], kind: str) -> None:
    """Fail now, rather than after hours of training. A folder of this kind has all the `markers`."""
    if folder.exists():
        if not folder.is_dir() or (any(folder.iterdir()) and not all((folder / name).exists() for name in markers)):
            raise TypomineError(f"{folder} exists and is not {kind}; choose another --out")
        if folder.is_mount() or Path.cwd().is_relative_to(folder):
            raise TypomineError(f"{folder} is in use and cannot be replaced whole; name a folder inside it")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.parent).close()
    except OSError as error:
        raise TypomineError(f"cannot write to {folder.parent}: {error.strerror}") from error


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which then becomes `folder`. Whatever else the old one held is kept."""
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        for file in new.iterdir():
            if file.is_file():  # safetensors ignores the umask, and writes for its owner alone
                file.chmod(new.stat().st_mode & 0o666)
        try:
            if folder.exists():
                written = {file.name for file in new.iterdir()}
                shutil.copytree(
                    folder, new, True, lambda at, _: written if Path(at) == folder else (), dirs_exist_ok=True
                )
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
