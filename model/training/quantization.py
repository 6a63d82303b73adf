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
    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach().T
        self.scales = nn.Buffer(weight.abs().amax(0).clamp(min=1e-8) / LARGEST_WEIGHT)
        self.rounded: Tensor = nn.Buffer((weight / self.scales).round().to(torch.int8).contiguous())
        self.step, self.zero = map(nn.Buffer, Range.of(sample))
        self.no_zero = nn.Buffer(torch.tensor(0, dtype=torch.int8))
        self.offsets: Tensor = nn.Buffer(0 * self.scales if layer.bias is None else layer.bias.detach())

    @property
    def operands(self) -> tuple[Tensor, ...]:
        return self.rounded, self.scales, self.step, self.zero, self.no_zero, self.offsets

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Product.apply(inputs, *self.operands)
        return outputs


class Int8Convolution(Int8Layer):
    """Its outputs start at zero, so rounding them is also the ReLU."""

    def __init__(self, layer: nn.Linear, sample: Tensor, outputs: Tensor) -> None:
        super().__init__(layer, sample)
        self.rounded = self.rounded.unflatten(0, (3, -1)).permute(2, 1, 0).contiguous()
        self.offsets = (self.offsets / self.scales / self.step).round().clamp(-(2**30), 2**30).to(torch.int32)
        self.output_step, self.output_zero = map(nn.Buffer, Range.of(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Convolved.apply(inputs, *self.operands, self.output_step, self.output_zero)
        return outputs


def quantize(parts: list[nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace each linear layer inside the parts, with a range that suits the inputs that it gets in the sample."""
    layers = [
        (owner, name, layer) for part in parts for owner in part.modules() for name, layer in owner.named_children()
    ]
    linears = [(owner, name, layer) for owner, name, layer in layers if isinstance(layer, nn.Linear)]
    large = [(owner, name, layer) for owner, name, layer in linears if min(layer.weight.shape) > 16]
    in_int8: dict[nn.Module, Int8Layer] = {}

    def watch(layer: nn.Linear, inputs: tuple[Tensor], outputs: Tensor) -> None:
        is_convolution = isinstance(layer, Convolution)
        in_int8[layer] = Int8Convolution(layer, *inputs, outputs) if is_convolution else Int8Layer(layer, *inputs)

    for _, _, layer in large:
        layer.register_forward_hook(watch)
    with torch.no_grad():
        run_on_sample()
    for owner, name, layer in large:
        setattr(owner, name, in_int8[layer])
