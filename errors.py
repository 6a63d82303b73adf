"""The one exception that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class TypomineError(Exception):
    """Bad input or a bad setting. The command line prints the message and exits with 2."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of optional libraries, so that a missing one names the extra that holds it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TypomineError(
            f"{error.name} is not installed; it comes with the '{extra}' extra: "
            f"run pip install '.[{extra}]' in a clone of typomine"
        ) from error
