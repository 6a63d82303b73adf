import pytest

from typomine.repositories.roles import is_kept_as_written

KEPT = """
LICENSE COPYING.LESSER docs/licence.rst LICENSE-APACHE LICENSES/MIT.txt THIRD_PARTY_NOTICES.md lib/vendor/a.rs
build.log app.log.1 logs/run.txt pkg/testdata/a.go tests/fixtures/a.py src/test/resources/a.sql tests/out/a.txt
a/__snapshots__/a.js a.golden.md report.approved.txt expected.md app/migrations/0002_add.py db/migrate/2020_add.rb
db/migration/V7__add.sql sql/V1.2__add.sql sql/001_add.up.sql alembic/versions/1a2b3c4d5e6f_add.py requirements-dev.txt
"""
FIXED = """
README.md CHANGELOG.md src/license.go src/log.c src/logs/reader.py tests/test_a.py tests/README.md docs/testing.md
docs/tests/guide.md src/migration/runner.ts docs/migrations/guide.md tests/test_fixtures.py src/expected.rs
"""


@pytest.mark.parametrize("path", KEPT.split())
def test_kept(path):
    assert is_kept_as_written(path)


@pytest.mark.parametrize("path", FIXED.split())
def test_fixed(path):
    assert not is_kept_as_written(path)
