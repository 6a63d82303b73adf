import ast
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["spans", "repositories", "data_pipeline", "model", "scan", "serve", "commands"]
MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_bytes()) for name in LAYERS for path in (ROOT / name).rglob("*.py")
}


def imported_layers(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                package, layer, *_ = f"{name}.".split(".")
                if package == "typomine" and layer in LAYERS:
                    yield layer


def test_imports_point_up_the_list_of_layers():
    upward = [
        (path, layer)
        for path, tree in MODULES.items()
        for layer in imported_layers(tree)
        if LAYERS.index(layer) > LAYERS.index(path.parts[0])
    ]
    assert upward == []


def test_checking_needs_nothing_of_the_harvest():
    users = {path for path, tree in MODULES.items() if "data_pipeline" in imported_layers(tree)}
    allowed = ("data_pipeline", "commands", "model/training", "model/evaluation")
    assert [path for path in users if not path.as_posix().startswith(allowed)] == []


def test_no_folder_holds_more_than_fourteen_modules():
    sizes = Counter(path.parent for path in MODULES if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 14] == []


def test_no_two_public_classes_share_a_name():
    # The schemas name the API's JSON objects after what they are the JSON of.
    trees = (tree for path, tree in MODULES.items() if path.name != "schemas.py")
    classes = (node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(classes).items() if count > 1 and name[0] != "_"] == []


def test_the_wheel_lists_every_package():
    packages = {".".join(["typomine", *path.parent.parts]) for path in MODULES if path.name == "__init__.py"}
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == packages | {"typomine"}


def test_tests_mirror_the_source():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    assert [folder for folder in folders if not (ROOT / folder).is_dir()] == [Path("stored")]
