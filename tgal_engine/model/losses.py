"""The terms of the encoder's loss. `membership` is animals x steps x regions x communities."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def reconstruction(edge_logits: Tensor, graphs: Tensor) -> Tensor:
    """Cross-entropy of the decoder's edges against those of the graphs."""
    return functional.binary_cross_entropy_with_logits(edge_logits, graphs.sign())


def modularity(membership: Tensor, graphs: Tensor) -> Tensor:
    """Newman's Q of soft communities, for each animal and step."""
    degree = graphs.sum(-1, keepdim=True)
    twice_edges = degree.sum((-2, -1)).clamp_min(1e-6)
    inside = (membership * (graphs @ membership)).sum((-2, -1))
    expected = (degree * membership).sum(-2).square().sum(-1) / twice_edges
    return (inside - expected) / twice_edges


def collapse(membership: Tensor) -> Tensor:
    """0 when communities are equal in size, and sqrt(C) - 1 when one holds every region."""
    return (math.sqrt(membership.shape[-1]) * membership.mean(-2).norm(dim=-1) - 1).mean()


def switching(membership: Tensor) -> Tensor:
    """The chance that a region's community differs from one step to the next."""
    changes = 1 - (membership[:, 1:] * membership[:, :-1]).sum(-1)
    return changes.sum() / max(changes.numel(), 1)


def fooled(logits: Tensor) -> Tensor:
    """Cross-entropy of the discriminator's logits against the answer 'from the prior'."""
    return functional.softplus(-logits).mean()


def recovery(log_membership: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy against the one-hot membership of generated networks."""
    return -torch.sum(log_membership * truth, -1).mean()
