import numpy as np
import pytest
import torch

from typomine.errors import TypomineError
from typomine.model.checker import Checker
from typomine.model.network.runtime import runtime_for
from typomine.model.training.devices import has_fast_bf16

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(("flags", "fast"), [({"avx512_bf16": True}, True), ({"amx_bf16": True}, True), ({}, False)])
def test_a_cpu_uses_bf16_only_where_it_is_native(flags, fast, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True} | flags)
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
def test_the_gpu_agrees_with_the_cpu(model, judge_inputs):
    on_gpu, on_cpu = (runtime_for(model, device).judge(judge_inputs) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=2e-3)
    text = "The previous server recieves the request. This buffer is smaller then the the current message."
    on_gpu, on_cpu = (
        [(each.offset, each.word, each.suggestions) for each in Checker(model, device=device).check(text)]
        for device in ("cuda", "cpu")
    )
    assert on_gpu == on_cpu != []
