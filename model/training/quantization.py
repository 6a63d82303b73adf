"""The network's large matrices in int8. Every scale is fixed at export, so no text affects the rounding of another."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from typomine.model.network.layers import Convolution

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


class _Convolved(torch.autograd.Function):
    """The same for a convolution, which is over twice as fast as a product with each word's neighbours copied in."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, *weight_and_scales: Tensor) -> Tensor:
        return inputs.clone()

    @staticmethod
    def symbolic(
        graph: Any, inputs: Any, weight: Any, scales: Any, step: Any, zero: Any, no_zero: Any, bias: Any, *out: Any
    ) -> Any:
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        operands = rounded, step, zero, weight, scales, no_zero, *out, bias
        convolved = graph.op("com.microsoft::QLinearConv", *operands, pads_i=[1, 1], channels_last_i=1)
        return graph.op("DequantizeLinear", convolved, *out).setType(inputs.type())


class Range(NamedTuple):
    """How the values of a tensor map onto a byte."""

    step: Tensor
    zero: Tensor

    @classmethod
    def of(cls, sample: Tensor) -> "Range":
        values = sample.flatten()
        low, high = (float(values.topk(int(CLIPPED * len(values)) + 1, largest=top)[0][-1]) for top in (False, True))
        low, step = min(low, 0), max(max(high, 0) - min(low, 0), 1e-6) / 255
        return cls(torch.tensor(step), torch.tensor(round(-low / step), dtype=torch.uint8))


class Int8Layer(nn.Module):
    def __init__(self, layer: nn.Linear, inputs: Range, outputs: Range) -> None:
        super().__init__()
        weight = layer.weight.detach().T
        scales = weight.abs().amax(0).clamp(min=1e-8) / LARGEST_WEIGHT
        rounded, bias = (
            (weight / scales).round().to(torch.int8),
            0 * scales if layer.bias is None else layer.bias.detach(),
        )
        self.operator: type[torch.autograd.Function] = _Product
        of_outputs = {}
        if isinstance(layer, Convolution):  # whose outputs start at zero, so that rounding them is also the ReLU
            self.operator, of_outputs = _Convolved, {"output_step": outputs.step, "output_zero": outputs.zero}
            rounded = rounded.unflatten(0, (3, -1)).permute(2, 1, 0)
            bias = (bias / scales / inputs.step).round().clamp(-(2**30), 2**30).to(torch.int32)
        operands = {"rounded": rounded.contiguous(), "scales": scales, **inputs._asdict()}
        operands |= {"no_zero": torch.tensor(0, dtype=torch.int8), "offsets": bias, **of_outputs}
        for name, tensor in operands.items():
            self.register_buffer(name, tensor)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.operator.apply(inputs, *self._buffers.values())
        return outputs


def quantize(parts: list[nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace each linear layer inside the parts, with a range that suits the inputs that it gets in the sample."""
    layers = [
        (owner, name, layer) for part in parts for owner in part.modules() for name, layer in owner.named_children()
    ]
    linears = [(owner, name, layer) for owner, name, layer in layers if isinstance(layer, nn.Linear)]
    ranges: dict[nn.Module, tuple[Range, Range]] = {}

    def watch(layer: nn.Module, inputs: tuple[Tensor], outputs: Tensor) -> None:
        ranges[layer] = Range.of(inputs[0]), Range.of(outputs)

    for _, _, layer in linears:
        layer.register_forward_hook(watch)
    with torch.no_grad():
        run_on_sample()
    for owner, name, layer in linears:
        if min(layer.weight.shape) > 16:
            setattr(owner, name, Int8Layer(layer, *ranges[layer]))
