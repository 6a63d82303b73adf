"""Importing this makes the checkout the package `typomine`, whatever its folder is called and with no install.

GPU images have an older Python than the package asks for, and often no network, so they run it this way.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if "typomine" not in sys.modules:
    spec = spec_from_file_location("typomine", Path(__file__).resolve().with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["typomine"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["typomine"])
