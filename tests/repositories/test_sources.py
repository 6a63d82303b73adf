import pytest

from typomine.errors import TypomineError
from typomine.repositories.clones import open_history, open_tree
from typomine.repositories.sources import parse_sources, read_text


@pytest.mark.parametrize(
    ("text", "name", "commit"),
    [
        ("https://example.com/owner/name", "owner+name", None),
        ("https://example.com/owner/name.git/", "owner+name", None),
        ("https://example.com/owner/name@ABCDEF12", "owner+name", "abcdef12"),
        ("git@example.com:owner/name.git", "owner+name", None),
        ("ssh://git@example.com:22/owner/name", "owner+name", None),
        ("https://example.com/../..", "+..", None),
    ],
)
def test_urls(text, name, commit):
    [source] = parse_sources([text])
    assert (source.is_url, source.name, source.commit) == (True, name, commit)


def test_a_token_is_never_shown():
    [source] = parse_sources(["https://me:secret@example.com/owner/name"])
    assert (source.label, source.name) == ("https://example.com/owner/name", "owner+name")


@pytest.mark.parametrize("text", ["--upload-pack=true", "ext::true", "ssh://-oOption/a"])
def test_options_and_other_transports_are_only_paths(tmp_path, text):
    (tmp_path / "list").write_text(text)
    [source] = parse_sources([str(tmp_path / "list")])
    assert not source.is_url and source.location.startswith(str(tmp_path))


def test_a_list_as_people_save_it(make_fixed, tmp_path):
    make_fixed("one/project"), make_fixed("two/Project")
    make_fixed().git("clone", "-q", "--bare", ".", tmp_path / "owner+name/repo")
    lines = ["# mine", "", " one/project  # first", "two/Project/", "one/project", "owner+name/repo", "project/.git"]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    names = [source.name for source in parse_sources([str(tmp_path / "list.txt")])]
    assert len({name.lower() for name in names}) == len(names) == 4
    assert names[2] == "owner+name" and names[3].startswith("project-")


@pytest.mark.parametrize(("content", "message"), [(None, "cannot read"), (b"\n", "neither"), (b"\0\1", "binary")])
def test_bad_files(tmp_path, content, message):
    if content:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(TypomineError, match=message):
        parse_sources([str(tmp_path / "file")])


def test_a_folder_inside_a_repository_is_not_that_repository(make_fixed):
    (folder := make_fixed().path / "inner").mkdir()
    with pytest.raises(TypomineError, match="not the root"), open_history(*parse_sources([str(folder)])):
        pass


def test_trees_of_urls_and_pinned_commits_are_temporary(make_fixed):
    repository = make_fixed()
    first, url = repository.git("rev-parse", "HEAD~").strip(), repository.path.as_uri()
    for text, word in ((url, "receive"), (f"{url}@{first}", "recieve"), (f"{repository.path}@{first}", "recieve")):
        with open_tree(*parse_sources([text])) as (tree, _, _):
            assert word in (tree / "a.py").read_text()
        assert not tree.exists()


@pytest.mark.parametrize("setting", ["GIT_SSH", "GIT_SSH_COMMAND", "core.sshCommand"])
def test_the_users_ssh_command_is_used(setting, make_fixed, tmp_path, monkeypatch):
    repository, ssh = make_fixed(), tmp_path / "tunnel"
    ssh.write_text('#!/bin/sh\nexec sh -c "$2"\n')
    ssh.chmod(0o755)
    (tmp_path / "config").write_text(f"[core]\nsshCommand = {ssh}\n" if "." in setting else "")
    for name in ("GIT_SSH", "GIT_SSH_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {setting: ssh, "GIT_SSH_VARIANT": "simple", "GIT_CONFIG_GLOBAL": tmp_path / "config"}.items():
        monkeypatch.setenv(name, str(value))
    with open_history(*parse_sources([f"git@127.0.0.1:{repository.path}"])) as (_, commit):
        assert commit == repository.head


def test_a_coloured_patch_reads_like_a_plain_one(make_fixed, tmp_path):
    repository, patch = make_fixed(), tmp_path / "coloured.diff"
    patch.write_text(repository.git("show", "--color=always"))
    assert "\x1b[" in patch.read_text()
    assert read_text(patch) == repository.git("show", "--color=never")
