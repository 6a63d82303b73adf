import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAM = "\f\r\nprint('😀😀 We will recieve the data')  # é😀 The client will recieve the data.\r\n"


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_a_session_in_neovim(repository, environment, tmp_path):
    repository.commit("Start", {"app.py": PROGRAM})
    [set_up] = re.findall(r"```lua\n(.*?)```", (HERE.parents[2] / "docs/editors.md").read_text(), re.DOTALL)
    (tmp_path / "from_the_docs.lua").write_text(set_up)
    command = ["nvim", "--headless", "--clean", "-n", "-S", HERE / "session.lua"]
    run = subprocess.run(
        command, cwd=repository.path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    assert run.returncode == 0, run.stderr.decode()
    assert json.loads((tmp_path / "seen.json").read_text()) == [
        ["recieve", "recieve"],
        ["seperate", "definately", "recieve", "recieve"],
        ["seperate", "recieve", "recieve"],
        ["recieve"],
        [],
        ["definately"],
    ]
    added = "# 🎉 Keep the two lists in separate files.\r\n# It is definately wrong.\r\n"
    assert (repository.path / "app.py").read_bytes().decode() == added + PROGRAM.replace("recieve", "receive")
