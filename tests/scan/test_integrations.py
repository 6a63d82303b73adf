import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ONE = "The client will recieve the data from the server.\n"


@pytest.fixture
def with_hooks(project, executable, tmp_path):
    """The published hooks, but with the typomine that is installed here, so that nothing is downloaded."""
    installed = {"language": "system", "language_version": "default"}
    hooks = [hook | installed for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())]
    project.write({".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})})
    path = f"{Path(executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}


def test_the_commit_msg_hook_in_a_linked_work_tree(project, with_hooks, tmp_path):
    project.commit({".codespellrc": "[codespell]\nskip = .git\n"})
    install = [sys.executable, "-m", "pre_commit", "install", "--hook-type", "commit-msg"]
    subprocess.run(install, env=with_hooks, check=True, capture_output=True)
    project.git("worktree", "add", linked := tmp_path / "linked")
    (linked / "a.md").write_text(ONE)
    (linked / "typomine-words.txt").write_text("seperate\n")
    project.git("-C", linked, "add", "-A")

    def commit(message):
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.editor=true"]
        command = [*git, "commit", "--verbose", "--edit", "--signoff", "-m", message]
        return subprocess.run(command, cwd=linked, env=with_hooks, capture_output=True, text=True)

    refused = commit(ONE)
    assert (refused.returncode, refused.stderr.count("recieve -> receive")) == (1, 1)
    assert commit("Keep the two lists in seperate files").returncode == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("message", "lines"),
    [
        (f"docs: {ONE}", [1]),
        (f"{ONE}\nNote: {ONE}\n{ONE}", [1, 3, 5]),
        (f"Start\n\n{ONE}\nFixes: {ONE}  {ONE}Link: {ONE}\n# {ONE}", [3]),
        (f"Start\n\n{ONE}Reviewed-by: {ONE}", [3]),
        (f"Start\n\n@name {ONE}#{ONE}; {ONE};\t{ONE}", [3]),
        (f"Start\n\nFixes: {ONE}\n; {'-' * 24} >8 {'-' * 24}\ndiff --git a/a b/a\n+{ONE} {ONE}", []),
    ],
)
def test_a_commit_message_is_read_without_its_comments_trailers_and_diff(project, places, message, lines, newline):
    project.write({"COMMIT_EDITMSG": message.replace("\n", newline)})
    assert [line for _, line in places("COMMIT_EDITMSG")] == lines


def test_pre_commit_hooks(project, with_hooks):
    project.commit({"a.md": ONE, "old.md": ONE, "typomine.toml": "exclude = ['old*']"})

    def run(hook):
        command = [sys.executable, "-m", "pre_commit", "run", hook, "--all-files"]
        return subprocess.run(command, env=with_hooks, capture_output=True, text=True)

    assert "a.md:1:17: recieve -> receive" in run("typomine").stdout
    assert "files were modified" in run("typomine-fix").stdout
    assert run("typomine").returncode == 0


def test_the_action_annotates_and_takes_inputs_as_text(project, executable, tmp_path):
    project.commit({"docs/old.md": ONE})
    project.commit({"docs/a $(touch ran).md": ONE, "other/b.md": ONE, "left out.md": ONE})
    (tmp_path / "typomine").symlink_to(Path(executable).parents[1])
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    inputs = {"SCAN_PATHS": "docs/a $(touch ran).md\ndocs\nother\n", "SCAN_SINCE": "HEAD~", "SCAN_ARGS": "--exclude b*"}
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_WORKSPACE": project.path, "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    env = os.environ | inputs | runner | {"PYTHON": sys.executable}
    env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"  # as in a container job
    run = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=env, capture_output=True, text=True)
    assert run.returncode == 1
    assert [line.partition(",")[0] for line in run.stdout.splitlines()] == ["::error file=docs/a $(touch ran).md"]
    assert not Path("ran").exists()
    assert "docs/a $(touch ran).md:1:17" in (tmp_path / "summary").read_text()


def test_installed_completion_works_in_bash(executable, tmp_path):
    (home := tmp_path / "it's home").mkdir()
    (home / ".bashrc").write_text("mine=kept")
    env = {"HOME": str(home), "SHELL": "/bin/bash", "PATH": f"{Path(executable).parent}:{os.environ['PATH']}"}
    for _ in range(2):
        subprocess.run([executable, "--install-completion"], env=env, check=True, capture_output=True)
    assert (home / ".bashrc").read_text().count("source") == 1
    ask = "COMP_WORDS=(typomine scan --format sa); COMP_CWORD=3; _typomine_completion typomine"
    script = f"source ~/.bashrc; {ask}; echo $mine $COMPREPLY"
    assert subprocess.run(["bash", "-c", script], env=env, capture_output=True).stdout.split() == [b"kept", b"sarif"]


@pytest.mark.parametrize(
    ("arguments", "needed"), [(["--help"], set()), (["scan", "--help"], set()), (["scan"], {"numpy", "onnxruntime"})]
)
def test_a_command_imports_only_the_heavy_libraries_that_it_needs(project, executable, arguments, needed):
    project.write({"a.md": ONE})
    run = subprocess.run([sys.executable, "-X", "importtime", executable, *arguments], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert imported & {"numpy", "onnxruntime", "regex", "rich", "torch", "pydantic", "pyarrow", "pygments"} == needed
