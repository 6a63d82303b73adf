"""Rebuild levels.txt.xz from a folder of SCOWL lists, such as that of Debian's `scowl` package."""

import lzma
import sys
from pathlib import Path

LARGEST = 80  # the list above it holds many misspellings


def main(scowl: Path) -> None:
    levels: dict[str, int] = {}
    for path in scowl.iterdir():
        size = int(path.suffix[1:])
        if size > LARGEST or "variant_3" in path.name:
            continue
        level = size if path.stem.endswith(("-words", "-contractions")) else size + 100
        for word in path.read_text(errors="replace").lower().split():
            is_possessive = word.endswith("'s") and "contractions" not in path.name
            if word.isascii() and word.replace("'", "").isalpha() and not is_possessive:
                levels[word] = min(level, levels.get(word, level), key=lambda known: (known % 100 > 60, known))
    rows = "".join(f"{word} {level}\n" for word, level in sorted(levels.items()))
    Path(__file__).with_name("levels.txt.xz").write_bytes(lzma.compress(rows.encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
