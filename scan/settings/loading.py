"""All the settings that one folder holds."""

from typomine.scan.settings import codespell, own, typos
from typomine.scan.settings.folder import SettingsFolder
from typomine.scan.settings.rules import Settings

FILES = frozenset((*codespell.FILES, *typos.FILES, *own.FILES))


def load(folder: SettingsFolder) -> list[Settings]:
    """In rising precedence. Of the two peers, one that checks hidden files wins over one that does not."""
    peers = [*codespell.read(folder), *typos.read(folder)]
    return [*sorted(peers, key=lambda settings: bool(settings.hidden)), *own.read(folder)]
