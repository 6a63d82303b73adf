from pathlib import Path

import numpy as np
import pytest
import torch

from typomine.errors import TypomineError
from typomine.model.checker import Checker
from typomine.model.network.runtime import GRAPHS, runtime_for
from typomine.model.network.torch_runtime import TorchRuntime, load_network
from typomine.model.training import loop
from typomine.model.training.devices import has_fast_bf16
from typomine.model.training.feed import feed

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(("flags", "fast"), [({"avx512_bf16": True}, True), ({"amx_bf16": True}, True), ({}, False)])
def test_a_cpu_uses_bf16_only_where_it_is_native(flags, fast, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True} | flags, raising=False)
    assert has_fast_bf16() == fast


def test_a_device_that_is_not_there_is_a_clear_error(model):
    with pytest.raises(TypomineError, match=r"no CUDA device|unknown device"):
        Checker(model, device="cuda:99")


@needs_cuda
def test_training_runs_on_the_gpu(typomine, shards, quick, tmp_path):
    torch.cuda.reset_peak_memory_stats()
    result = typomine("train", "--data", shards, "--recipe", quick, "--out", tmp_path / "model")
    assert " × cuda" in result.out
    assert torch.cuda.max_memory_allocated() > 0


@needs_cuda
def test_the_gpu_agrees_with_the_cpu(model, logits_by):
    exact, on_gpu = logits_by(TorchRuntime(load_network(model))), logits_by(runtime_for(model, "cuda", GRAPHS))
    for part, logits in exact.items():
        np.testing.assert_allclose(on_gpu[part], logits, atol=5e-3)
    text = "The previous server recieves the request. This buffer is smaller then the the current message."
    on_gpu, on_cpu = (
        [(each.offset, each.word, each.suggestions) for each in Checker(model, device=device).check(text)]
        for device in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu != []


@needs_cuda
@pytest.mark.filterwarnings("ignore:Synchronization debug mode is a prototype")
def test_no_step_waits_for_the_gpu(typomine, shards, quick, tmp_path, monkeypatch):
    watched = []

    def watching(*arguments):
        """Each stage's second and third step. A point of the curve does wait, but comes later."""
        for step, batch in enumerate(feed(*arguments)):
            torch.cuda.set_sync_debug_mode("error" if step in (1, 2) else "default")
            watched.append(step in (1, 2))
            yield batch

    monkeypatch.setattr(loop, "feed", watching)
    try:
        typomine("train", "--data", shards, "--recipe", quick, "--out", tmp_path / "model")
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert sum(watched) == 6


@needs_cuda
def test_a_model_of_format_1_runs_on_the_gpu():
    stored = Path(__file__).parents[2] / "stored" / "format-1"
    text = (stored / "model-input.md").read_text()
    on_gpu, on_cpu = (
        [each.word for each in Checker(stored / "model", device=on).check(text)] for on in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu != []
