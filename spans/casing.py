"""A correction in the letter case of the word that it replaces."""

import re


def in_case_of(written: str, right: str) -> str:
    """It also takes over a curly apostrophe."""
    right = re.sub(r"\bi\b", "I", right.replace("'", "’") if "’" in written else right)
    if len(written) > 1 and written.isupper():
        return right.upper()
    return right[:1].upper() + right[1:] if written[:1].isupper() else right
