"""What `--fix` makes of all the files of a scan. It is worked out in memory, so a patch shows just the same."""

from collections.abc import Mapping

from typomine.errors import TypomineError
from typomine.model.decisions.fixes import Draft, fix_all, fixable
from typomine.model.findings import Finding
from typomine.scan.fixing.renaming import Renamer
from typomine.scan.fixing.rewriting import Correction, Original
from typomine.scan.results import FileFindings, Problem, Report


def corrections(report: Report, unsafe: bool = False) -> list[Correction]:
    """One for each file that changes or has findings. Those that cannot be read again join the report's problems."""
    if (context := report.context) is None:
        return []
    originals: dict[str, Original] = {}
    drafts: dict[str, Draft] = {}

    def start(file: FileFindings) -> None:
        originals[file.absolute] = original = Original(file)
        drafts[file.absolute] = Draft(original.text, file.findings)

    def choose(drafts: Mapping[str, Draft]) -> dict[str, list[Finding]]:
        chosen = Renamer(context, set(report.checked), originals, start).choose(drafts) if unsafe else fixable(drafts)
        return {path: [*filter(originals[path].can_take, findings)] for path, findings in chosen.items()}

    def check(changed: dict[str, str]) -> dict[str, list[Finding]]:
        # The fewer uses of a word are left in the tree, the surer it is that they are mistakes.
        gone = {finding.word.lower() for path in changed for finding in drafts[path].applied}
        contents = {
            path: originals[path].encoded(draft.text)
            for path, draft in drafts.items()
            if draft.applied or any(finding.word.lower() in gone for finding in draft.findings)
        }
        return {path: [] for path in contents} | {file.absolute: file.findings for file in context.check(contents)}

    for file in report.files:
        try:
            start(file)
        except TypomineError as error:
            report.problems.append(Problem(file.path, f"not fixed: {error}"))
    fix_all(drafts, check, choose)
    return [originals[path].changed_to(draft.text, draft.applied, draft.findings) for path, draft in drafts.items()]
