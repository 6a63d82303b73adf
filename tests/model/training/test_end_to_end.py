import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModel

from typomine.model.network.runtime import GRAPHS, OnnxRuntime
from typomine.model.network.torch_runtime import TorchRuntime, load_network
from typomine.model.network.transformer import TypomineModel

ROOT = Path(__file__).parents[3]


def test_a_trained_model_beats_an_untrained_one_on_a_repository_it_never_saw(
    typomine, harvest, shards, model, evaluate, tmp_path
):
    (tmp_path / "none.toml").write_text(
        'extends = "tiny"\ncloze.steps = 0\njudge.steps = 0\ngate.steps = 0\nscreen_share = 0'
    )
    typomine("train", "--data", shards, "--out", tmp_path / "untrained", "--recipe", tmp_path / "none.toml")
    trained, untrained = (evaluate(harvest, each, "--no-peers") for each in (model, tmp_path / "untrained"))
    assert (trained["repositories_are"], len(trained["repositories"]), len(trained["left_out"])) == ("held out", 1, 4)
    after, before = (figures["checkers"]["typomine"] for figures in (trained, untrained))
    assert after["kinds"]["nonword"]["fixes"] > 20
    assert after["kinds"]["nonword"]["corrected"] > 0.8
    assert after["kinds"]["all"]["corrected"] > before["kinds"]["all"]["corrected"] + 0.15
    assert after["alarms_per_10000_words"] < 10


def test_scan_uses_the_model(typomine, model, tmp_path):
    (tmp_path / "a.md").write_text("The previous server recieves the request of each client.\n")
    result = typomine("scan", tmp_path / "a.md", "--model", model, "--format", "json", "--no-cache", code=1)
    found = [json.loads(line) for line in result.out.splitlines()]
    assert [(each["word"], each["suggestions"][0]) for each in found] == [("recieves", "receives")]


def test_the_loss_of_every_stage_is_logged_and_falls(model):
    points = [json.loads(line) for line in (model / "curves.jsonl").read_text().splitlines()]
    for stage in ("screen", "cloze", "judge", "gate"):
        losses = [point["loss"] for point in points if point["stage"] == stage]
        assert losses[-1] < 0.9 * losses[0]


def test_onnx_in_int8_agrees_with_torch(model, logits_by):
    exact, rounded = logits_by(TorchRuntime(load_network(model))), logits_by(OnnxRuntime(model, GRAPHS))
    for part, logits in exact.items():
        assert np.abs(rounded[part] - logits).mean() < 0.03 * logits.std(), part
        assert np.abs(rounded[part] - logits).max() < 0.5 * logits.std(), part


def test_it_is_a_transformers_model(model):
    network, report = AutoModel.from_pretrained(model, output_loading_info=True)
    assert isinstance(network, TypomineModel)
    assert network.config.hidden_size == 32
    assert not any(report.values())


def test_the_folder_holds_no_pickle_and_all_its_files_are_equally_readable(model, tmp_path):
    (tmp_path / "plain").touch()
    assert {file.stat().st_mode for file in model.iterdir()} == {(tmp_path / "plain").stat().st_mode}
    assert {file.suffix for file in model.iterdir()} == {".json", ".jsonl", ".onnx", ".safetensors", ".npz", ".npy"}


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_the_scripts_are_the_commands(command):
    script = subprocess.run([sys.executable, ROOT / f"{command}.py", "--help"], capture_output=True, check=True)
    assert f"typomine {command}" in script.stdout.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_train_one_model(shards, quick, tmp_path, typomine):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # accelerate starts several processes only with --multi_gpu; without a GPU they fall back to the CPU.
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    loopback = ["--main_process_ip", "127.0.0.1", "--main_process_port", str(port)]
    train = [ROOT / "train.py", "--data", shards, "--recipe", quick, "--out", tmp_path / "two"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "HF_HOME": str(tmp_path)}
    run = subprocess.run(launch + loopback + train, capture_output=True, text=True, env=environment, timeout=300)
    assert run.returncode == 0, run.stderr
    assert "nanobind" not in run.stderr
    assert run.stdout.count(" on 2 × ") == run.stdout.count("The model is in") == 1
    again = subprocess.run(launch + loopback + train, capture_output=True, text=True, env=environment, timeout=300)
    assert (again.returncode, again.stdout.startswith("Resuming")) == (0, True), again.stderr

    typomine("train", "--data", shards, "--recipe", quick, "--out", tmp_path / "one")
    one, two = (load_network(tmp_path / name).hole.weight for name in ("one", "two"))
    assert 0 < (one - two).abs().max() < 0.05  # the same start, and the second process's batches as well
