"""The encoder, decoder and discriminator. Tensors are animals x steps x regions x features."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32


class TopologicalAttention(nn.Module):
    """Each region attends to its neighbours, in proportion to edge weight times a learned score.

    Scoring the neighbour alone makes the softmax over neighbours one matrix product.
    """

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, WIDTH + 1)

    def forward(self, hidden: Tensor, graphs: Tensor) -> Tensor:
        values, score = self.project(hidden).split([WIDTH, 1], -1)
        weight = torch.exp(4 * torch.tanh(score / 4))  # bounded, so that it cannot overflow
        summed, total = (graphs @ torch.cat([weight * values, weight], -1)).split([WIDTH, 1], -1)
        return hidden + functional.elu(summed / (total + 1e-6))


class TemporalAttention(nn.Module):
    """Each region attends to itself at every step, with a learned bias for each pair of steps."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.bias = nn.Parameter(torch.zeros(steps, steps))

    def forward(self, hidden: Tensor) -> Tensor:
        """Takes animals x regions x steps x features."""
        query, key, value = self.project(hidden).chunk(3, -1)
        # Keys run down the columns: a softmax over a short last axis is slow on CPUs.
        attention = (key @ query.mT / math.sqrt(WIDTH) + self.bias).softmax(-2)
        return hidden + attention.mT @ value


class Encoder(nn.Module):
    """Connectivity profiles and graphs to codes Z, whose softmax is community membership."""

    def __init__(self, regions: int, steps: int, communities: int) -> None:
        super().__init__()
        self.embed = nn.Linear(regions, WIDTH)
        self.topological = nn.ModuleList(TopologicalAttention() for _ in range(2))
        self.temporal = nn.ModuleList(TemporalAttention(steps) for _ in range(2))
        self.head = nn.Linear(WIDTH, communities)

    def forward(self, features: Tensor, graphs: Tensor) -> Tensor:
        hidden = self.embed(features)
        for layer in self.topological:
            hidden = layer(hidden, graphs)
        hidden = hidden.transpose(1, 2).contiguous()
        for layer in self.temporal:
            hidden = layer(hidden)
        return self.head(functional.layer_norm(hidden, (WIDTH,))).transpose(1, 2)


class Decoder(nn.Module):
    """Edge logits from the inner product of two regions' memberships."""

    def __init__(self, density: float) -> None:
        super().__init__()
        # It starts by giving outsiders half of the edges that chance would, and members even odds.
        outside = math.log(density / (2 - density))
        self.scale = nn.Parameter(torch.tensor(-outside))
        self.offset = nn.Parameter(torch.tensor(outside))

    def forward(self, rows: Tensor, columns: Tensor) -> Tensor:
        return self.scale * rows @ columns.mT + self.offset


class Discriminator(nn.Sequential):
    """Three layers whose logit says that a code came from the prior, not from the encoder."""

    def __init__(self, communities: int) -> None:
        super().__init__(
            nn.Linear(communities, WIDTH),
            nn.LeakyReLU(0.2),
            nn.Linear(WIDTH, WIDTH),
            nn.LeakyReLU(0.2),
            nn.Linear(WIDTH, 1),
        )


def initialise(module: nn.Module, generator: torch.Generator) -> None:
    """Draws the weights from a generator of their own, so that nothing else can disturb a seed."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            bound = 1 / math.sqrt(layer.in_features)
            for parameter in layer.parameters():
                nn.init.uniform_(parameter, -bound, bound, generator=generator)
