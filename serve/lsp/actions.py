"""A checked as diagnostics and code actions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from typomine.model.findings import Finding
from typomine.scan.allowances import dismissal
from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import RISKS, count, message, one_line
from typomine.serve.lsp.buffers import CheckedBuffer
from typomine.serve.lsp.positions import Ranges

ALLOW = "typomine.allow"
FIX_ALL = "source.fixAll.typomine"
QUICK_FIX = types.CodeActionKind.QuickFix.value
_MOST_OFFERED = 20  # findings, when a long stretch is selected


@dataclass
class Presentation:
    uri: str
    checked: CheckedBuffer
    codec: PositionCodec
    versioned: bool  # whether the client can refuse an edit that was made for an older text
    safe_fixes: list[Finding] | None = None  # found when first asked for

    @cached_property
    def diagnostics(self) -> list[types.Diagnostic]:
        severity = types.DiagnosticSeverity.Information
        return [
            types.Diagnostic(self._range(finding), message(finding), severity, finding.kind, source="typomine")
            for finding in self.checked.findings
        ]

    def at(self, asked: types.Range) -> list[tuple[Finding, types.Diagnostic]]:
        pairs = zip(self.checked.findings, self.diagnostics, strict=True)
        return [pair for pair in pairs if pair[1].range.start <= asked.end and asked.start <= pair[1].range.end]

    def quick_fixes(self, asked: types.Range) -> Iterator[types.CodeAction]:
        for finding, diagnostic in self.at(asked)[:_MOST_OFFERED]:
            word, risk = one_line(finding.word), f" ({RISKS[finding.span]})" if finding.span in RISKS else ""
            for suggestion in finding.suggestions:
                title = f"Change '{word}' to '{one_line(suggestion)}'" if suggestion else f"Delete '{word}'"
                edit = self._edit([replace(finding, suggestions=(suggestion,))])
                preferred = finding.sure and not risk and suggestion == finding.suggestions[0]
                yield types.CodeAction(printable(title + risk), QUICK_FIX, [diagnostic], preferred, edit=edit)
            if self.checked.buffer.path:
                entry = dismissal(self.checked.buffer.body, finding)
                title = printable(f"Allow '{entry}' in this project")
                command = types.Command(title, ALLOW, arguments=[self.uri, entry])
                yield types.CodeAction(title, QUICK_FIX, [diagnostic], command=command)

    def fix_all(self, fixes: list[Finding]) -> types.CodeAction:
        return types.CodeAction(
            f"Fix all that is safe ({count(len(fixes), 'change')})", FIX_ALL, edit=self._edit(fixes)
        )

    def _edit(self, fixes: Iterable[Finding]) -> types.WorkspaceEdit:
        edits = [types.TextEdit(self._range(fix), fix.suggestions[0]) for fix in fixes]
        if not self.versioned:
            return types.WorkspaceEdit(changes={self.uri: edits})
        document = types.OptionalVersionedTextDocumentIdentifier(self.uri, self.checked.buffer.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])

    def _range(self, finding: Finding) -> types.Range:
        start = finding.offset + len(self.checked.buffer.text) - len(self.checked.buffer.body)
        return self._ranges.of(start, start + len(finding.word))

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges(self.checked.buffer.text, self.codec)
