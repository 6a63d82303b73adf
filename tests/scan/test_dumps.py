from typomine.repositories.files import SIZE_LIMIT
from typomine.scan.incremental.reader import File, FileReader
from typomine.scan.results import Skip


def test_a_dump_past_the_size_limit_is_passed_over_and_a_document_is_an_error(tmp_path):
    for name in ("grid.JSON", "book.md"):
        (tmp_path / name).write_bytes(b"[1, 2]\n" * (SIZE_LIMIT // 7 + 1))
    dump, book = (FileReader(f"{tmp_path}/").read(File(name)).file for name in ("grid.JSON", "book.md"))
    assert (dump.skip, dump.problem) == (Skip.DATA, None)
    assert "larger than the limit" in book.problem
