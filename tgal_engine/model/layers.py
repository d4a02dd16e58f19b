"""Layers that hold the weights of several repeats, which then train as one batch and never mix.

Hidden tensors are repeats x features x animals x steps x regions. With regions last, every
operation runs along a long axis, and all repeats share one product with a graph.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

KEY_WIDTH = 4
LEAK = 0.2


def spread(hidden: Tensor, graphs: Tensor) -> Tensor:
    """Each region's sum over its neighbours. `graphs` is animals x steps x N x N, and symmetric."""
    summed = hidden.flatten(0, 1).flatten(1, 2).transpose(0, 1) @ graphs.flatten(0, 1)
    return summed.transpose(0, 1).view(hidden.shape)


def normalised(graphs: Tensor) -> Tensor:
    """The graphs with self-loops, over the root of both ends' degrees, as a graph convolution takes them."""
    looped = graphs + torch.eye(graphs.shape[-1], device=graphs.device)
    scale = looped.sum(-1, keepdim=True).rsqrt()
    return looped * scale * scale.mT


class Linear(nn.Module):
    def __init__(self, repeats: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(repeats, outputs, inputs))
        self.bias = nn.Parameter(torch.empty(repeats, outputs, 1))

    def forward(self, hidden: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.weight, hidden.flatten(2)).unflatten(2, hidden.shape[2:])


class Input(Linear):
    """Takes animals x steps x regions x features, the same for every repeat."""

    def forward(self, features: Tensor) -> Tensor:
        projected = torch.addmm(self.bias.flatten(0, 1), self.weight.flatten(0, 1), features.flatten(0, 2).T)
        return projected.view(*self.weight.shape[:2], *features.shape[:3])


class GraphConvolution(nn.Module):
    def __init__(self, project: Linear) -> None:
        super().__init__()
        self.project = project

    def forward(self, hidden: Tensor, normalised_graphs: Tensor) -> Tensor:
        projected, bias = self.project(hidden), self.project.bias[..., None, None]
        return spread(projected - bias, normalised_graphs) + bias


class TopologicalAttention(nn.Module):
    """Each region attends to its neighbours, in proportion to edge weight times a learned score.

    Scoring the neighbour alone makes the softmax over neighbours one matrix product.
    """

    def __init__(self, repeats: int, width: int) -> None:
        super().__init__()
        self.project = Linear(repeats, width, width + 1)

    def forward(self, hidden: Tensor, graphs: Tensor) -> Tensor:
        sizes = [hidden.shape[1], 1]
        values, score = self.project(hidden).split(sizes, 1)
        weight = torch.exp(4 * torch.tanh(score / 4))  # bounded, so that it cannot overflow
        summed, total = spread(torch.cat([weight * values, weight], 1), graphs).split(sizes, 1)
        return functional.leaky_relu(summed, LEAK) * (total + 1e-6).reciprocal()


class _Attend(torch.autograd.Function):
    """Adds the attended values, a step at a time: a product of tiny matrices is slow, and a broadcast one large."""

    @staticmethod
    def forward(context: Any, hidden: Tensor, attention: Tensor, value: Tensor) -> Tensor:
        context.save_for_backward(attention, value)
        return _mixed(hidden.clone(), attention, value)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        attention, value = context.saved_tensors
        to_attention = torch.stack([(gradient * one).sum(1) for one in value.split(1, 3)], 3)
        return gradient, to_attention, _mixed(torch.zeros_like(gradient), attention.transpose(2, 3), gradient)


def _mixed(total: Tensor, attention: Tensor, value: Tensor) -> Tensor:
    for weight, one in zip(attention.unsqueeze(1).unbind(4), value.split(1, 3), strict=True):
        total.addcmul_(weight, one)
    return total


class TemporalAttention(nn.Module):
    """Each region attends to itself at every step, or if `causal` at none that is later."""

    future: Tensor

    def __init__(self, repeats: int, width: int, steps: int) -> None:
        super().__init__()
        self.project = Linear(repeats, width, 2 * KEY_WIDTH + width)
        self.bias = nn.Parameter(torch.zeros(repeats, 1, steps, steps, 1))
        self.register_buffer("future", torch.full((steps, steps), -math.inf).triu(1)[..., None])

    def forward(self, hidden: Tensor, causal: bool = False) -> Tensor:
        query, key, value = self.project(hidden).split([KEY_WIDTH, KEY_WIDTH, hidden.shape[1]], 1)
        scores = (query.unsqueeze(4) * key.unsqueeze(3)).sum(1)
        bias = self.bias + self.future if causal else self.bias
        return _Attend.apply(hidden, torch.add(bias, scores, alpha=KEY_WIDTH**-0.5).softmax(3), value)


class Discriminator(nn.Sequential):
    """Three layers whose logit says that a code came from the prior, not from the encoder."""

    def __init__(self, repeats: int, inputs: int, width: int) -> None:
        super().__init__(
            Linear(repeats, inputs, width),
            nn.LeakyReLU(LEAK),
            Linear(repeats, width, width),
            nn.LeakyReLU(LEAK),
            Linear(repeats, width, 1),
        )


def initialise(module: nn.Module, seeds: Sequence[int]) -> None:
    """Draws each repeat's weights from a generator of its own, so that nothing else can disturb a seed."""
    for repeat, seed in enumerate(seeds):
        generator = torch.Generator().manual_seed(seed)
        for layer in module.modules():
            if isinstance(layer, Linear):
                bound = 1 / math.sqrt(layer.weight.shape[-1])
                for parameter in layer.parameters():
                    nn.init.uniform_(parameter[repeat], -bound, bound, generator=generator)
