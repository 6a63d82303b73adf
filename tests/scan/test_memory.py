import tracemalloc

import typomine


def test_a_scan_does_not_keep_the_text_of_each_file_with_a_finding(tmp_path):
    def peak_megabytes(files):
        (folder := tmp_path / str(files)).mkdir()
        for number in range(files):
            (folder / f"{number}.py").write_text("recieve_message = 1\n" + (" " * 99 + "\n") * 10_000)
        tracemalloc.start()
        try:
            assert len(typomine.scan(folder, cache=False, workers=1, quick=True)) == files
            return tracemalloc.get_traced_memory()[1] / 1e6
        finally:
            tracemalloc.stop()

    assert peak_megabytes(60) < peak_megabytes(10) + 20
