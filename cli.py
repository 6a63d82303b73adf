"""The `typomine` command."""

from typomine.commands.app import main

__all__ = ["main"]
