"""The Muon optimizer (Jordan et al., 2024). torch's own works in bf16, which is 100 times slower on many CPUs."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Wide matrices with their singular values moved close to one."""
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices.float()


def _wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(_wide(matrix).shape, []).append(matrix)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            if matrices := [matrix for matrix in group["params"] if matrix.grad is not None]:
                gradients = torch.stack([_wide(matrix.grad) for matrix in matrices])
                momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
                updates = _orthogonal(gradients.lerp(momentum.lerp_(gradients, 1 - MOMENTUM), MOMENTUM))
                size = 0.2 * gradients.shape[2] ** 0.5  # so that AdamW's rates carry over
                torch._foreach_mul_(matrices, 1 - group["lr"] * group["decay"])
                torch._foreach_add_(list(map(_wide, matrices)), updates.unbind(), alpha=-group["lr"] * size)
