"""TGAL's encoder and decoder."""

import math

import torch
from torch import Tensor, nn

from tgal_engine.model.layers import (
    KEY_WIDTH,
    GraphConvolution,
    Input,
    Linear,
    TemporalAttention,
    TopologicalAttention,
    normalised,
)


class AttentionEncoder(nn.Module):
    def __init__(self, repeats: int, features: int, width: int, steps: int, residual: bool = True) -> None:
        super().__init__()
        self._residual = residual
        self.embed = Input(repeats, features, width)
        self.topological = nn.ModuleList(TopologicalAttention(repeats, width) for _ in range(2))
        self.temporal = nn.ModuleList(TemporalAttention(repeats, width, steps) for _ in range(2))

    @torch.no_grad()
    def start_from(self, template: Tensor, head: Linear) -> None:
        """Makes the first codes a region's mean connectivity with each template community, averaged over its steps.

        From random weights, a short run can lose a small community for good.
        """
        count = template.shape[1]
        for parameter in (*self.parameters(), *head.parameters()):
            parameter.mul_(0.3)
        self.embed.weight[:, :count] = 3 * template.T / (template.sum(0)[:, None] + 3)
        head.weight.diagonal(dim1=1, dim2=2).add_(2)
        for layer in self.temporal:
            assert isinstance(layer, TemporalAttention)
            layer.project.weight[:, 2 * KEY_WIDTH :, :count].diagonal(dim1=1, dim2=2).add_(1)

    def forward(self, features: Tensor, graphs: Tensor, causal: bool = False) -> Tensor:
        hidden = self.embed(features)
        for layer in self.topological:
            hidden = hidden + layer(hidden, graphs) if self._residual else layer(hidden, graphs)
        for layer in self.temporal:
            hidden = layer(hidden, causal)
        return hidden


class ConvolutionEncoder(nn.Module):
    """The two graph convolutions of Kipf and Welling, which see each step alone."""

    def __init__(self, repeats: int, features: int, width: int) -> None:
        super().__init__()
        self.first = GraphConvolution(Input(repeats, features, 2 * width))
        self.second = GraphConvolution(Linear(repeats, 2 * width, width))

    def forward(self, features: Tensor, graphs: Tensor, causal: bool = False) -> Tensor:
        graphs = normalised(graphs)
        return self.second(self.first(features, graphs).relu(), graphs)


def unit_scale(hidden: Tensor) -> Tensor:
    return hidden * ((hidden * hidden).mean(1, keepdim=True) + 1e-6).rsqrt()


def inner_products(hidden: Tensor, rows: Tensor) -> Tensor:
    """Repeats x animals x steps x rows x N, between the regions in `rows` and all."""
    columns = hidden.movedim(1, 3)
    return columns.index_select(-1, rows).mT @ columns


class Decoder(nn.Module):
    """Edge logits from the inner product of two regions' memberships."""

    def __init__(self, repeats: int, density: float) -> None:
        super().__init__()
        # It starts by giving outsiders half of the edges that chance would, and members even odds.
        outside = math.log(density / (2 - density))
        self.scale = nn.Parameter(torch.full((repeats, 1, 1, 1, 1), -outside))
        self.offset = nn.Parameter(torch.full((repeats, 1, 1, 1, 1), outside))

    def forward(self, membership: Tensor, rows: Tensor) -> Tensor:
        return torch.addcmul(self.offset, self.scale, inner_products(membership, rows))
