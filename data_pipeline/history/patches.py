"""Patch files as changes: `git diff`, `git log -p`, `format-patch` and mbox."""

import email
import email.policy
import re
from collections.abc import Iterator

from typomine.data_pipeline.history.changes import Change, FileChange, tidy
from typomine.data_pipeline.history.collapsed import read_collapsed
from typomine.repositories.diffs import HUNK_HEADER, parse_diff
from typomine.repositories.git import OBJECT_NAME

_NEXT_CHANGE = re.compile(rf"^(?=From \S+ +\w{{3}} \w{{3}} +\d|commit {OBJECT_NAME}\b)", re.MULTILINE)
_COMMIT = re.compile(rf"^(?:From|commit)\W+({OBJECT_NAME})\b", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"(?<!\S)(?:---\s|diff --git |@@ -\d)")
_LOG_HEADER = re.compile(rf"^(?:commit {OBJECT_NAME}|Merge:|Author:|Date:).*", re.MULTILINE)


def read_patches(text: str) -> Iterator[Change]:
    """The changes in a text with LF line ends. `commit` is empty where the patch names none."""
    for part in _NEXT_CHANGE.split(text):
        commit = _COMMIT.search(part)
        if re.match(r"From .*\n[\w-]+: |From: .*\n[\w-]+: ", part):
            part = _mail_as_text(part)
        part = part.removesuffix("\n") + "\n"
        if files := list(map(FileChange.of, parse_diff(part)) if HUNK_HEADER.search(part) else read_collapsed(part)):
            head = _END_OF_MESSAGE.split(part, maxsplit=1)[0]
            message = _LOG_HEADER.sub("", head.split("Subject: ", 1)[-1]).strip()
            yield Change(commit[1] if commit else "", message, files)


def _mail_as_text(mail: str) -> str:
    """The subject, the body and the attachments, out of their transfer encodings."""
    message = email.message_from_bytes(mail.encode(), policy=email.policy.default)
    bodies = (part.get_payload(decode=True) for part in message.walk())
    texts = [body.decode(errors="replace") for body in bodies if isinstance(body, bytes)]
    return tidy("\n".join([f"Subject: {message['subject'] or ''}\n", *texts]))
