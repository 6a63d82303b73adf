"""Files whose exact text someone else depends on, going by their names."""

import re

from typomine.repositories.vendored import is_vendored

_DOCUMENT = r"(?:\.(?:txt|md|markdown|rst|html?|adoc|rtf))?"
_TESTS = r"(?!docs?/)(?:.*/)?(?:t|tests?|testsuite|__tests__|[^/]*[-_.]tests?)/(?:.*/)?"
# Each matches a whole path from the project's root, in lower case.
ROLES = {
    "licence": r"(?:.*/)?(?:[^/]*[-_. ])?(?:(?:un)?licen[cs]es?|copying\d?|copyright|notices?|patents|eula|cla|dco"
    rf"|[al]?gpl(?:-?v?\d)?|ofl)(?:[-_.](?:mit|bsd|apache|lesser|lib|[al]?gpl|third|3rd|v?\d)[^/]*)?{_DOCUMENT}"
    r"|(?:.*/)?(?:licen[cs]es/[^/]*\.(?:txt|md)|licen[cs]e[-_][^/.]*(?:\.txt|\.md)?)",
    "log": r"(?:.*/)?(?:[^/]*\.(?:log|out)(?:\.\d+|\.txt)?|logs?/[^/]*\.txt|(?:[^/]*[-_])?log\.txt)",
    "test data": r"(?:.*/)?(?:test[-_]?(?:data|files|cases|resources|inputs?)|(?:[^/]*[-_])?fixtures?_*|_*snapshots_+"
    r"|goldens?|expected|corpus|corpora|cassettes|baselines)/.*"
    r"|(?:.*/)?(?:[^/]*[-_.])?(?:golden|expected|approved|verified|snap)\.(?:[^/.]*\.)?(?:txt|md|rst|html?|xml|sql|ya?ml)"
    r"|.*\.(?:golden|expected|approved|verified|snap)\.[^/]*"
    rf"|{_TESTS}(?:(?:data|resources|inputs?|outputs?|snapshots?|samples?|files|cases|assets|ui)/.*"
    r"|(?!readme)[^/]*\.(?:txt|html?|xml|md|rst))",
    "migration": r"(?:.*/)?(?:migrations?|migrate|alembic/versions|(?:db|liquibase)/changelogs?)/"
    r"(?:(?:.*/)?v?\d[^/]*(?:/.*)?|.*\.(?:sql|xml|ya?ml)|(?:.*/)?[0-9a-f]{12}_[^/]*)"
    r"|(?:.*/)?(?:(?:[vu][\d._]+|r)__[^/]*|[^/]*\.(?:up|down))\.sql",
    "list that a tool reads": r"(?:.*/)?(?:(?:[^/]*[-_])?(?:requirements|constraints|robots|\w*words|wordlist)"
    r"(?:[-_][^/]*)?\.txt)",
}
_ROLE = re.compile("|".join(ROLES.values()), re.DOTALL)
_LONGEST_PATH = 500


def is_kept_as_written(path: str) -> bool:
    """Whether a path from the project's root is of others' code, or has one of the ROLES."""
    path = path.replace("\\", "/").removeprefix("./")
    return len(path) > _LONGEST_PATH or is_vendored(path) or _ROLE.fullmatch(path.lower()) is not None
