import os
import sys
from pathlib import Path

import pytest


@pytest.fixture
def environment(tmp_path):
    """For an editor or server that keeps everything in the test's folder, and finds this typomine."""
    folders = {f"XDG_{kind}_HOME": str(tmp_path / kind.lower()) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    return os.environ | folders | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
