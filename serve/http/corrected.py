"""A text with the changes that `typomine scan --fix` would make to it."""

import pickle
import subprocess
import sys
import threading
from dataclasses import replace

from typomine.model.decisions.fix_guards import safe_fixes
from typomine.model.findings import Finding, apply
from typomine.serve.http.correction import Query

# The guards parse Python. That holds the interpreter's lock throughout, for seconds on the worst large file, and would
# stop every other request. So a file above this many characters is guarded in a process of its own.
LARGE = 20_000
_PARSING = threading.Lock()  # the guards change the warning filters, which all threads share


def corrected(query: Query, findings: list[Finding]) -> str:
    text, filename = query.document
    mark = query.text[: len(query.text) - len(text)]  # Python's parser refuses a byte-order mark
    fixes = [replace(finding, offset=finding.offset - len(mark)) for finding in findings if finding.fixable]
    return mark + _fixed(text, filename, fixes)


def _fixed(text: str, filename: str | None, fixes: list[Finding]) -> str:
    if not fixes or filename is None:
        return apply(text, fixes)
    if len(text) <= LARGE:
        with _PARSING:
            return _guarded(text, filename, fixes)
    command, arguments = [sys.executable, "-P", "-m", __name__], pickle.dumps((text, filename, fixes))
    # In its own session, it outlives a Ctrl-C, as the request does.
    child = subprocess.run(command, input=arguments, capture_output=True, check=True, start_new_session=True)
    return child.stdout.decode()


def _guarded(text: str, filename: str, fixes: list[Finding]) -> str:
    return apply(text, safe_fixes(text, filename, fixes))


if __name__ == "__main__":
    sys.stdout.buffer.write(_guarded(*pickle.load(sys.stdin.buffer)).encode())
