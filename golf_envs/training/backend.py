"""The networks' array operations in torch."""

import warnings
from functools import cache
from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from golf_envs.agents.networks.base import Backend
from golf_envs.core.jit import kernel

_BLOCK = 32


@kernel
def _sum_rows(places: np.ndarray, table: np.ndarray, bias: np.ndarray, sums: np.ndarray) -> None:
    """Four rows at a time, since storing a sum costs more than adding to it."""
    fours = places.shape[1] // 4 * 4
    for row in range(len(places)):
        total, at = sums[row], places[row]
        for unit in range(len(total)):
            total[unit] = bias[unit]
        for first in range(0, fours, 4):
            one, two = table[at[first]], table[at[first + 1]]
            three, four = table[at[first + 2]], table[at[first + 3]]
            for unit in range(len(total)):
                total[unit] += (one[unit] + two[unit]) + (three[unit] + four[unit])
        for index in range(fours, len(at)):
            one = table[at[index]]
            for unit in range(len(total)):
                total[unit] += one[unit]


@kernel
def _spread_rows(places: np.ndarray, gradients: np.ndarray, table: np.ndarray) -> None:
    """Column by column, so that the few rows of the table that each can name stay in the cache."""
    for start in range(0, len(places), _BLOCK):
        for index in range(places.shape[1]):
            for row in range(start, min(start + _BLOCK, len(places))):
                part, gradient = table[places[row, index]], gradients[row]
                for unit in range(len(gradient)):
                    part[unit] += gradient[unit]


class _OneHotLinear(torch.autograd.Function):
    """Touches only the weights of inputs that are 1: a twelfth of them in Golf.

    Torch's `embedding_bag` is as quick forward on a CPU, but three to six times slower backward.
    """

    @staticmethod
    def forward(context: Any, weight: Tensor, bias: Tensor, places: np.ndarray) -> Tensor:
        context.places, context.inputs = places, weight.shape[1]
        table, sums = weight.detach().T.contiguous(), torch.empty(len(places), len(weight))
        _sum_rows(places, table.numpy(), bias.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(context: Any, gradients: Any) -> Any:
        table = torch.zeros(context.inputs, gradients.shape[1])
        _spread_rows(context.places, gradients.contiguous().numpy(), table.numpy())
        return table.T, gradients.sum(0), None


def single_precision(values: np.ndarray) -> np.ndarray:
    """Apple's MPS has no float64, so arrays are cast before they go to a device."""
    return values.astype(np.float32) if values.dtype == np.float64 else values


@cache
def _has_bfloat16(device: str) -> bool:
    if device != "cpu":
        return device == "cuda"
    try:
        return bool(get_host_cpu_features().get("avx512bf16"))
    except RuntimeError:  # LLVM cannot list every processor's features.
        return False


class TorchBackend(Backend):
    """Hidden layers run in `precision`, and outputs always in float32."""

    def __init__(self, weights: Any, device: torch.device, precision: str) -> None:
        super().__init__(weights)
        if precision == "auto":
            precision = "bfloat16" if _has_bfloat16(device.type) else "float32"
        self.device, self.precision = device, getattr(torch, precision)

    def array(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(single_precision(values), device=self.device)

    def linear(self, layer: str, inputs: Tensor) -> Tensor:
        weight, bias = self.weights[f"{layer}_weight"], self.weights[f"{layer}_bias"]
        return nn.functional.linear(inputs.float(), weight, bias)

    def hidden(self, layer: str, inputs: Tensor, scale: float = 1.0) -> Tensor:
        weight, bias = self.weights[f"{layer}_weight"], self.weights[f"{layer}_bias"]
        operands = (inputs, weight if scale == 1 else weight * scale, bias)
        return nn.functional.linear(*(each.to(self.precision) for each in operands)).relu_()

    def one_hot_hidden(self, layer: str, places: np.ndarray) -> Tensor:
        weight, bias = self.weights[f"{layer}_weight"], self.weights[f"{layer}_bias"]
        if self.device.type == "cpu":
            sums = _OneHotLinear.apply(weight, bias, np.ascontiguousarray(places, np.uint32))
            return sums.relu_()
        inputs = weight.new_zeros(len(places), weight.shape[1], dtype=self.precision)
        return self.hidden(layer, inputs.scatter_(1, self.array(places).long(), 1))

    def lstm(self, layer: str, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """`inputs` holds a sequence for each row of memory, one after another."""
        kinds = ("input_weight", "state_weight", "input_bias", "state_bias")
        with warnings.catch_warnings():  # cuDNN would like the weights in one block.
            warnings.filterwarnings("ignore", "RNN module weights")
            outputs, *states = torch.lstm(
                inputs.float().view(len(memory), -1, inputs.shape[1]),
                [each.contiguous() for each in memory[None].chunk(2, dim=2)],
                [self.weights[f"{layer}_{kind}"] for kind in kinds],
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=torch.is_grad_enabled(),
                bidirectional=False,
                batch_first=True,
            )
        return outputs.flatten(0, 1), torch.cat(states, 2)[0]

    def numbers(self, values: Tensor) -> Tensor:
        return values.to(self.precision)

    def join(self, *parts: Tensor) -> Tensor:
        return torch.cat(parts, -1)

    def roll(self, values: Tensor, places: int) -> Tensor:
        return values.roll(places, 1)

    def softmax_by_row(self, scores: Tensor, rows: Tensor, count: int) -> Tensor:
        highest = scores.new_zeros(count).scatter_reduce(
            0, rows, scores.detach(), "amax", include_self=False
        )
        odds = (scores - highest.index_select(0, rows)).exp()
        return odds / self.sum_by_row(odds, rows, count).index_select(0, rows)

    def sum_by_row(self, values: Tensor, rows: Tensor, count: int) -> Tensor:
        return values.new_zeros(count).scatter_add(0, rows, values)

    def max_by_row(self, values: Tensor, rows: Tensor, count: int) -> Tensor:
        return values.new_zeros(count).scatter_reduce(0, rows, values, "amax")

    def log(self, values: Tensor) -> Tensor:
        return values.log()

    def stop_gradient(self, values: Tensor) -> Tensor:
        return values.detach()
