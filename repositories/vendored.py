"""Telling other people's code and minified code from what a project wrote itself."""

import re

_ANYWHERE = (
    r"_?vendor(?:ed)?|(?:third|3rd)[-_]?party|node_modules|bower_components|jspm_packages|site-packages|godeps|\.yarn"
)
# Deeper in a tree, these names are as often a part of the project's own program.
_AT_THE_TOP = r"deps|extern(?:als?)?|pods|carthage"
_FOLDER = re.compile(rf"(?:(?:.*/)?(?:{_ANYWHERE})|{_AT_THE_TOP})/", re.IGNORECASE | re.DOTALL)
_BUNDLES = (".js", ".mjs", ".cjs", ".css")
_MINIFIED_NAME = re.compile(r"[.-]min(?=\.\w+\Z)", re.IGNORECASE)
MINIFIED_LINE = 300  # characters, on average


def is_vendored(path: str) -> bool:
    """Whether a path from the project's root lies in a folder that by custom holds copies of other projects.

    A folder's own path ends with a slash. What `.gitattributes` says about a file comes first in a scan.
    """
    return _FOLDER.match(path) is not None


def is_vendor_folder(path: str) -> bool:
    """Whether a folder, by its path from the project's root, is itself such a folder and not just inside one."""
    return _FOLDER.fullmatch(path + "/") is not None


def is_minified(path: str, text: str = "") -> bool:
    """Whether a script or style sheet is minified, going by its name or by the length of its lines."""
    if not path.lower().endswith(_BUNDLES):
        return False
    return _MINIFIED_NAME.search(path) is not None or len(text) > MINIFIED_LINE * (text.count("\n") + 2)


def unminified_name(path: str) -> str:
    """`app.js` for `app.min.js`."""
    return _MINIFIED_NAME.sub("", path) if is_minified(path) else path
