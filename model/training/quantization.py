"""The network's large matrices in int8. Every scale is fixed at export, so no text affects the rounding of another."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

# Seven bits: with eight, the sums of processors that lack VNNI can overflow.
LARGEST_WEIGHT = 63
CLIPPED = 1e-5  # the share of a layer's inputs, at each end, that may fall outside its range


class _Product(torch.autograd.Function):
    """Exports as two operators of onnxruntime. Only the shape of what it computes here matters."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, weight: Tensor, *scales_and_bias: Tensor) -> Tensor:
        return inputs @ weight.float()

    @staticmethod
    def symbolic(
        graph: Any, inputs: Any, weight: Any, scales: Any, step: Any, zero: Any, no_zero: Any, bias: Any
    ) -> Any:
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, step, scales, zero, no_zero, bias)
        return product.setType(inputs.type().with_sizes([None] * inputs.type().dim()))


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, low: float, high: float) -> None:
        super().__init__()
        weight, step = linear.weight.detach().T, max(high - low, 1e-6) / 255
        scales = weight.abs().amax(0).clamp(min=1e-8) / LARGEST_WEIGHT
        arguments = {
            "rounded": (weight / scales).round().to(torch.int8).contiguous(),
            "scales": scales,
            "step": torch.tensor(step),
            "zero": torch.tensor(round(-low / step), dtype=torch.uint8),
            "no_zero": torch.tensor(0, dtype=torch.int8),
            "offsets": 0 * scales if linear.bias is None else linear.bias.detach(),
        }
        for name, tensor in arguments.items():
            self.register_buffer(name, tensor)

    def forward(self, inputs: Tensor) -> Tensor:
        product: Tensor = _Product.apply(inputs, *self._buffers.values())
        return product


def quantize(parts: list[nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace each linear layer inside the parts, with a range that suits the inputs that it gets in the sample."""
    layers = [
        (owner, name, layer) for part in parts for owner in part.modules() for name, layer in owner.named_children()
    ]
    linears = [(owner, name, layer) for owner, name, layer in layers if isinstance(layer, nn.Linear)]
    ranges: dict[nn.Module, tuple[float, float]] = {}

    def watch(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        values = inputs[0].flatten()
        low, high = (values.topk(int(CLIPPED * len(values)) + 1, largest=top)[0][-1] for top in (False, True))
        ranges[layer] = min(float(low), 0), max(float(high), 0)

    for _, _, layer in linears:
        layer.register_forward_pre_hook(watch)
    with torch.no_grad():
        run_on_sample()
    for owner, name, layer in linears:
        if min(layer.weight.shape) > 16:
            setattr(owner, name, Int8Linear(layer, *ranges[layer]))
