"""What users stored with a release opens whole in every later one."""

import shutil
from pathlib import Path

from typomine import Checker, scan
from typomine.data_pipeline.dataset import repositories_in
from typomine.model.network.transformer import TypomineModel
from typomine.spans.kinds import Span

STORED = Path(__file__).with_name("format-1")


def test_a_harvest_opens():
    [repository] = repositories_in(STORED / "harvest")
    assert sorted((pair["kind"], pair["wrong"], pair["right"]) for pair in repository.pairs()) == [
        ("nonword", "recieve", "receive"),
        ("realword", "then", "than"),
        ("repeat", "the the", "the"),
    ]
    texts, spans = repository.paragraphs()
    assert "receive" in " ".join(texts)
    assert set(spans) <= {Span.DOC, Span.COMMENT}
    assert b"receive" in repository.usage().spellings


def test_a_baseline_still_covers_its_findings(tmp_path):
    project = shutil.copytree(STORED / "project", tmp_path / "project")
    assert [finding.word for finding in scan(project, cache=False)] == ["recieve", "then"]
    (project / "typomine.toml").write_text("baseline = 'baseline.json'")
    assert scan(project, cache=False) == []


def test_a_model_finds_what_it_found_in_its_release(tmp_path):
    file, model = Path(shutil.copy(STORED / "model-input.md", tmp_path)), STORED / "model"
    for findings in (Checker(model).check(file.read_text(), file.name), scan(file, model=model, cache=False)):
        assert [(finding.line, finding.word, finding.suggestions[0]) for finding in findings] == [
            (1, "recieves", "receives"),
            (3, "then", "than"),
            (5, "docmuent", "document"),
            (7, "the the", "the"),
        ]


def test_a_models_network_opens_with_every_weight():
    _, loading = TypomineModel.from_pretrained(STORED / "model", output_loading_info=True)
    assert not any(loading.values())
