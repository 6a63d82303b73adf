"""Find and fix typos in source repositories. Each name is imported when first used, to keep start-up quick."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Checker", "Document", "Finding", "TypomineError", "WordScore", "scan"]

if TYPE_CHECKING:
    from typomine.errors import TypomineError
    from typomine.model.checker import Checker
    from typomine.model.findings import Document, Finding, WordScore
    from typomine.scan.scanning import scan
else:
    _HOMES = {
        "Checker": "model.checker",
        "Document": "model.findings",
        "Finding": "model.findings",
        "TypomineError": "errors",
        "WordScore": "model.findings",
        "scan": "scan.scanning",
    }

    # `scan` names both a function and a subpackage. Importing a subpackage binds its name here, once, so do that
    # now and unbind it: `typomine.scan` is then the function, and `from typomine.scan.walk import ...` still works.
    import_module("typomine.scan")
    globals().pop("scan", None)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'typomine' has no attribute '{name}'")
        return getattr(import_module(f"typomine.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
