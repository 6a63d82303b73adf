"""Training, calibration and export. Needs the `train` extra."""

import sys

import torch

if not torch.cuda.is_available():
    # torch's optimizers import triton, which only a GPU can use, and whose bindings print pages of leaks at exit.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
