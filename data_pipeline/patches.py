"""Patch files as changes: `git diff`, `git log -p`, `format-patch` and mbox."""

import email
import email.policy
import re
from collections.abc import Iterator

from typomine.data_pipeline.changes import HUNK_HEADER, Change, FileChange, Hunk, old_path, tidy
from typomine.data_pipeline.collapsed import read_collapsed

_NEXT_CHANGE = re.compile(r"^(?=From \S+ +\w{3} \w{3} +\d|commit [0-9a-f]{40}\b)", re.MULTILINE)
_COMMIT = re.compile(r"^(?:From|commit)\W+([0-9a-f]{40})\b", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"(?<!\S)(?:---\s|diff --git |@@ -\d)")
_LOG_HEADER = re.compile(r"^(?:commit [0-9a-f]{40}|Merge:|Author:|Date:).*", re.MULTILINE)


def read_patches(text: str) -> Iterator[Change]:
    """The changes in a text with LF line ends. `commit` is empty where the patch names none."""
    for part in _NEXT_CHANGE.split(text):
        commit = _COMMIT.search(part)
        if re.match(r"From .*\n[\w-]+: |From: .*\n[\w-]+: ", part):
            part = _mail_as_text(part)
        part = part.removesuffix("\n") + "\n"
        if files := list(_files(part) if HUNK_HEADER.search(part) else read_collapsed(part)):
            head = _END_OF_MESSAGE.split(part, maxsplit=1)[0]
            message = _LOG_HEADER.sub("", head.split("Subject: ", 1)[-1]).strip()
            yield Change(commit[1] if commit else "", message, files)


def _mail_as_text(mail: str) -> str:
    """The subject, the body and the attachments, out of their transfer encodings."""
    message = email.message_from_bytes(mail.encode(), policy=email.policy.default)
    bodies = (part.get_payload(decode=True) for part in message.walk())
    texts = [body.decode(errors="replace") for body in bodies if isinstance(body, bytes)]
    return tidy("\n".join([f"Subject: {message['subject'] or ''}\n", *texts]))


def _files(text: str) -> Iterator[FileChange]:
    parts = HUNK_HEADER.split(text)
    header, file = parts[0], None
    for at in range(1, len(parts), 4):
        if (path := old_path(header)) or file is None:
            if file:
                yield file
            file = FileChange(path or "", [])
        line, old_count, new_count, body = parts[at : at + 4]
        hunk, header = _hunk(int(line), int(old_count or 1), int(new_count or 1), body)
        file.hunks.append(hunk)
    if file:
        yield file


def _hunk(first_line: int, old_count: int, new_count: int, body: str) -> tuple[Hunk, str]:
    """A hunk and the text after it. Only its counts tell a removed line from a signature or the next header."""
    old: list[str] = []
    new: list[str] = []
    lines = body.split("\n")
    used = 0
    for line in lines:
        mark = line[:1] or " "  # editors and mailers strip the space from an empty line
        if (len(old) >= old_count and len(new) >= new_count) or mark not in " -+\\":
            break
        if mark in " -":
            old.append(line[1:] + "\n")
        if mark in " +":
            new.append(line[1:] + "\n")
        used += 1
    return Hunk(first_line, "".join(old), "".join(new)), "\n".join(lines[used:])
