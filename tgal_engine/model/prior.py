"""The brain-system prior: codes for the adversary, and networks to augment training."""

from statistics import NormalDist

import numpy as np
import torch
from torch import Tensor

SEPARATION = 5.0  # a component's mean along its own axis, in standard deviations
MAX_REDRAWN = 0.5  # a generated animal takes up to this share of its regions from the prior
REDRAWN_BETWEEN_STEPS = 0.01
NOISE_MATRICES = 32  # drawn once: fresh noise would cost more than the update that it feeds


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
        self.template_membership = self._one_hot[self._template]
        # Blocks and noise together have unit variance, as the study's own matrices do.
        together = float((weights**2).sum())
        scale = (1 + contrast**2 * together * (1 - together)) ** -0.5
        noise = self._normal(NOISE_MATRICES, len(template), len(template))
        self._noise, self._contrast = (noise + noise.mT) * (scale / 2**0.5), scale * contrast
        self._threshold = NormalDist().inv_cdf(1 - density)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self._generator.device)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self._generator.device)

    def _components(self, *shape: int) -> Tensor:
        return (self._uniform(*shape, 1) > self._edges).sum(-1)

    def codes(self, count: int, mixture: bool = True) -> Tensor:
        noise = self._normal(count, len(self._one_hot))
        return SEPARATION * self._one_hot[self._components(count)] + noise if mixture else noise

    def signals(self, truth: Tensor, volumes: int) -> Tensor:
        """Standardised signals in which the members of each community follow one source."""
        sources = self._normal(*truth.shape[:2], truth.shape[-1], volumes)
        return (truth @ sources + self._normal(*truth.shape[:-1], volumes)) / 2**0.5

    def networks(self, animals: int, steps: int) -> tuple[Tensor, Tensor, Tensor]:
        """Features, graphs and one-hot membership of animals that vary around the study's template."""
        regions = len(self._template)
        drawn = self._components(animals, steps, regions)
        chance = self._uniform(animals, steps, regions)
        labels = [torch.where(chance[:, 0] < MAX_REDRAWN * self._uniform(animals, 1), drawn[:, 0], self._template)]
        for step in range(1, steps):
            labels.append(torch.where(chance[:, step] < REDRAWN_BETWEEN_STEPS, drawn[:, step], labels[-1]))
        truth = self._one_hot[torch.stack(labels, 1)]

        loadings = (truth - truth.mean(-2, keepdim=True)).flatten(0, 1)
        drawn = (self._uniform(animals * steps) * NOISE_MATRICES).long()
        features = self._noise.index_select(0, drawn).baddbmm_(loadings, loadings.mT, alpha=self._contrast)
        features.diagonal(dim1=1, dim2=2).zero_()
        features = features.unflatten(0, (animals, steps))
        return features, (features > self._threshold).float(), truth
