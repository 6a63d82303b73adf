import pytest

from typomine.repositories.vendored import is_minified, is_vendored, unminified_name


@pytest.mark.parametrize(
    "path", ["vendor/a.go", "src/pip/_vendor/a.py", "web/node_modules/", "Third-Party/x/a.c", "3rdparty/a", "deps/a.c"]
)
def test_the_usual_folders_are_vendored(path):
    assert is_vendored(path)


@pytest.mark.parametrize("path", ["vendor", "vendor.go", "app/vendors/a.rb", "my_vendor/a", "src/external/Api.java"])
def test_like_names_are_not(path):
    assert not is_vendored(path)


def test_minified_code_is_told_by_its_name_or_its_lines():
    packed = "/*! licence */\n" + "var a=1;" * 500
    assert is_minified("a.min.js") and is_minified("a-min.CSS") and is_minified("bundle.js", packed)
    assert not is_minified("admin.js", "var a = 1;\n" * 500)
    assert not is_minified("notes.md", packed)
    assert [*map(unminified_name, ["x/a.min.js", "a.min.md"])] == ["x/a.js", "a.min.md"]
