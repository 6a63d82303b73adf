"""Importing this makes the checkout the package `typomine`, whatever its folder is called and with no install.

GPU images have an older Python than the package asks for, and often no network, so they run it this way.
"""

import atexit
import os
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

_root, _found = Path(__file__).resolve().parent, find_spec("typomine")
if not (_found and _found.origin and Path(_found.origin).resolve().parent == _root):
    # A link on the import path, unlike an import by hand, also serves the worker processes.
    _folder = tempfile.mkdtemp(prefix="typomine-")
    atexit.register(shutil.rmtree, _folder, ignore_errors=True)
    Path(_folder, "typomine").symlink_to(_root, target_is_directory=True)
    sys.path.insert(0, _folder)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_folder, os.environ.get("PYTHONPATH")]))
