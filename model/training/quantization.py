"""The network's large matrices in int8. Every scale is fixed at export, so no text affects the rounding of another."""

from collections.abc import Callable, Iterable
from itertools import batched
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.gate import Residuals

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


class _Residuals(torch.autograd.Function):
    """The same for the gate's layers. The states stay bytes, since widening them would cost more than convolving."""

    @staticmethod
    def forward(_: Any, states: Tensor, *mask_and_operands: Tensor) -> Tensor:
        return states.clone()

    @staticmethod
    def symbolic(graph: Any, states: Any, mask: Any, *operands: Any) -> Any:
        layers = list(batched(operands, len(Int8Convolution.OPERANDS)))
        rounded = graph.op("QuantizeLinear", states, *layers[0][2:4])
        for weight, scales, step, zero, no_zero, bias, *ranges in layers:
            inputs, of_outputs, of_sums = (rounded, step, zero), ranges[:2], ranges[2:]
            given = *inputs, weight, scales, no_zero, *of_outputs, bias
            outputs = graph.op("com.microsoft::QLinearConv", *given, pads_i=[1, 1], channels_last_i=1)
            masked = graph.op("Min", outputs, mask)  # which is 0 at a break, and else 255
            rounded = graph.op("com.microsoft::QLinearAdd", *inputs, masked, *of_outputs, *of_sums)
        return graph.op("DequantizeLinear", rounded, *of_sums).setType(states.type())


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
    OPERANDS: ClassVar[tuple[str, ...]] = ("rounded", "scales", "step", "zero", "no_zero", "offsets")

    def __init__(self, layer: nn.Linear, inputs: Range) -> None:
        super().__init__()
        weight = layer.weight.detach().T
        self.scales = nn.Buffer(weight.abs().amax(0).clamp(min=1e-8) / LARGEST_WEIGHT)
        self.rounded: Tensor = nn.Buffer((weight / self.scales).round().to(torch.int8).contiguous())
        self.step, self.zero = map(nn.Buffer, inputs)
        self.no_zero = nn.Buffer(torch.tensor(0, dtype=torch.int8))
        self.offsets: Tensor = nn.Buffer(0 * self.scales if layer.bias is None else layer.bias.detach())

    @property
    def operands(self) -> list[Tensor]:
        return [self.get_buffer(name) for name in self.OPERANDS]

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Product.apply(inputs, *self.operands)
        return outputs


class Int8Convolution(Int8Layer):
    """Its outputs start at zero, so rounding them is also the ReLU. `sums` is the range of inputs plus outputs."""

    OPERANDS = (*Int8Layer.OPERANDS, "output_step", "output_zero", "sum_step", "sum_zero")

    def __init__(self, layer: nn.Linear, inputs: Range, outputs: Range, sums: Range) -> None:
        super().__init__(layer, inputs)
        self.rounded = self.rounded.unflatten(0, (3, -1)).permute(2, 1, 0).contiguous()
        self.offsets = (self.offsets / self.scales / self.step).round().clamp(-(2**30), 2**30).to(torch.int32)
        self.output_step, self.output_zero, self.sum_step, self.sum_zero = map(nn.Buffer, (*outputs, *sums))


class Int8Residuals(nn.ModuleList):
    def __init__(self, layers: Iterable[nn.Linear], states: Tensor, is_present: Tensor, row_styles: Tensor) -> None:
        super().__init__()
        present = is_present[row_styles, None]
        states, self.size = states * present, states.shape[-1]
        for layer in layers:
            added = layer(states) * present
            self.append(Int8Convolution(layer, *map(Range.of, (states, added, states + added))))
            states = states + added

    @property
    def operands(self) -> list[Tensor]:
        return [layer.get_buffer(name) for layer in self for name in Int8Convolution.OPERANDS]

    def forward(self, states: Tensor, is_present: Tensor, row_styles: Tensor) -> Tensor:
        states = states * functional.embedding(row_styles, is_present.float()[:, None])
        mask = functional.embedding(row_styles, (is_present[:, None] * torch.full([self.size], 255)).to(torch.uint8))
        outputs: Tensor = _Residuals.apply(states, mask, *self.operands)
        return outputs


def quantize(parts: list[nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace the large layers inside the parts, with ranges that suit the inputs that they get in the sample."""
    layers = [
        (owner, name, layer)
        for part in parts
        for owner in part.modules()
        for name, layer in owner.named_children()
        if isinstance(layer, Residuals) or (type(layer) is nn.Linear and min(layer.weight.shape) > 16)
    ]
    in_int8: dict[nn.Module, nn.Module] = {}

    def watch(layer: Any, inputs: tuple[Tensor, ...]) -> None:
        is_stack = isinstance(layer, Residuals)
        in_int8[layer] = Int8Residuals(layer, *inputs) if is_stack else Int8Layer(layer, Range.of(*inputs))

    for _, _, layer in layers:
        layer.register_forward_pre_hook(watch)
    with torch.no_grad():
        run_on_sample()
    for owner, name, layer in layers:
        setattr(owner, name, in_int8[layer])
