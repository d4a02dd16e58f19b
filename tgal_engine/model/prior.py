"""The brain-system prior: codes for the adversary, and networks to augment training."""

from statistics import NormalDist

import numpy as np
import torch
from torch import Tensor

SEPARATION = 5.0  # a component's mean along its own axis, in standard deviations
MAX_REDRAWN = 0.5  # a generated animal takes up to this share of its regions from the prior
REDRAWN_BETWEEN_STEPS = 0.05


def component_weights(system_sizes: list[int], template: np.ndarray, count: int) -> np.ndarray:
    """Mixture weights that follow the sizes of the anatomical systems, largest to largest.

    Systems and communities seldom agree in number, so the systems' cumulative size curve is cut
    into `count` equal parts. With fewer than two systems the weights are equal.
    """
    shares = np.r_[0, np.cumsum(sorted(system_sizes or [1], reverse=True))]
    cuts = np.interp(np.linspace(0, 1, count + 1), np.linspace(0, 1, len(shares)), shares / shares[-1])
    weights = np.empty(count)
    weights[np.argsort(-np.bincount(template, minlength=count), kind="stable")] = np.diff(cuts)
    return weights


def block_contrast(mean: np.ndarray, template: np.ndarray) -> float:
    """How much more connected members of one template community are than outsiders."""
    together = template[:, None] == template
    inside, outside = mean[together & ~np.eye(len(mean), dtype=bool)], mean[~together]
    return float(inside.mean() - outside.mean()) if inside.size and outside.size else 1.0


class Prior:
    """A Gaussian mixture with a component for each community."""

    def __init__(
        self, weights: np.ndarray, template: np.ndarray, contrast: float, density: float, generator: torch.Generator
    ) -> None:
        device = generator.device
        self._generator = generator
        self._edges = torch.tensor(np.cumsum(weights)[:-1], dtype=torch.float32, device=device)
        self._one_hot = torch.eye(len(weights), device=device)
        self._template = torch.tensor(template, device=device)
        self._off_diagonal = 1 - torch.eye(len(template), device=device)
        self._contrast = contrast
        self._threshold = NormalDist().inv_cdf(1 - density)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self._generator.device)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self._generator.device)

    def _components(self, *shape: int) -> Tensor:
        return (self._uniform(*shape, 1) > self._edges).sum(-1)

    def codes(self, count: int) -> Tensor:
        return SEPARATION * self._one_hot[self._components(count)] + self._normal(count, len(self._one_hot))

    def networks(self, animals: int, steps: int) -> tuple[Tensor, Tensor, Tensor]:
        """Features, graphs and one-hot membership of animals that vary around the study's template."""
        regions = len(self._template)
        drawn = self._components(animals, steps, regions)
        chance = self._uniform(animals, steps, regions)
        labels = [torch.where(chance[:, 0] < MAX_REDRAWN * self._uniform(animals, 1), drawn[:, 0], self._template)]
        for step in range(1, steps):
            labels.append(torch.where(chance[:, step] < REDRAWN_BETWEEN_STEPS, drawn[:, step], labels[-1]))
        truth = self._one_hot[torch.stack(labels, 1)]

        loadings = truth - truth.mean(-2, keepdim=True)
        noise = self._normal(animals, steps, regions, regions)
        features = (self._contrast * loadings @ loadings.mT + (noise + noise.mT) / 2**0.5) * self._off_diagonal
        features = features * features.square().mean((-2, -1), keepdim=True).rsqrt()
        return features, (features > self._threshold).float(), truth
