"""Where training runs, and in which precision."""

from datetime import timedelta

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

LONGEST_WAIT = timedelta(hours=12)  # of the other processes, while the main one prepares the shards


def has_fast_bf16() -> bool:
    """Hardware without it emulates bf16, which is some 30 times slower than fp32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def make_accelerator() -> Accelerator:
    return Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="bf16" if has_fast_bf16() else "no",
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),  # each stage trains a part of the network
            InitProcessGroupKwargs(timeout=LONGEST_WAIT),
        ],
    )


def device_name() -> str:
    return str(torch.cuda.get_device_name()) if torch.cuda.is_available() else "cpu"
