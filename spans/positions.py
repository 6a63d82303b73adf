"""Lines and columns. Texts are checked with LF line ends, and reported as they were saved."""


def with_plain_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


class Positions:
    """Converts offsets into `plain`, which must come in rising order."""

    def __init__(self, plain: str, original: str) -> None:
        self._plain = plain if "\n" in original else original  # reported lines end at LF only
        self._original = original
        self._offset = self._line_start = self._original_line_start = 0
        self._line = 1

    def of(self, offset: int) -> tuple[int, int, int]:
        """The line and column from 1, and the offset into the original."""
        if passed := self._plain.count("\n", self._offset, offset):
            self._line += passed
            self._line_start = self._plain.rfind("\n", self._offset, offset) + 1
            if len(self._plain) == len(self._original):
                self._original_line_start = self._line_start
            else:
                for _ in range(passed):
                    self._original_line_start = self._original.index("\n", self._original_line_start) + 1
        self._offset = offset
        column = offset - self._line_start
        return self._line, column + 1, self._original_line_start + column
