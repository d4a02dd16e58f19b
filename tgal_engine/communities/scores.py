"""How good a partition is. Labels are ... x N and graphs ... x N x N; a score has the leading axes."""

import numpy as np


def one_hot(labels: np.ndarray, count: int | None = None) -> np.ndarray:
    return np.eye(count or labels.max() + 1, dtype=np.float32)[labels]


def counts(labels: np.ndarray) -> np.ndarray:
    """How many communities have members."""
    return one_hot(labels).any(-2).sum(-1)


def block_fit(matrix: np.ndarray, labels: np.ndarray, pairs: np.ndarray | None = None) -> float:
    """The correlation, over pairs of regions, between connectivity and sharing a community.

    Unlike modularity, it does not favour merging small communities that are plainly apart.
    """
    pairs = ~np.eye(labels.shape[-1], dtype=bool) if pairs is None else pairs
    together, values = (labels[..., :, None] == labels[..., None, :])[..., pairs], matrix[..., pairs]
    spread = together.std() * values.std() if pairs.any() else 0
    return float(((together - together.mean()) * values).mean() / spread) if spread > 0 else 0.0


def modularity(graphs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    inside, volume = weights_of(graphs, one_hot(labels))
    total = volume.sum(-1, keepdims=True)
    return (inside / total - (volume / total) ** 2).sum(-1)


def conductance(graphs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The share of a community's edge weight that leaves it, as a mean over communities."""
    inside, volume = weights_of(graphs, one_hot(labels))
    return np.mean(1 - inside / np.maximum(volume, 1e-12), -1, where=volume > 0)


def weights_of(graphs: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each community's weight inside itself, and in all."""
    to_community = graphs @ members
    return (to_community * members).sum(-2, dtype=float), to_community.sum(-2, dtype=float)


def nmi(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mutual information over the mean of the two entropies."""
    joint = _overlaps(truth, labels) / labels.shape[-1]
    apart = _entropy(joint.sum(-1)) + _entropy(joint.sum(-2))
    shared = np.maximum(apart - _entropy(joint).sum(-1), 0)
    return np.divide(2 * shared, apart, out=np.ones_like(apart), where=apart > 1e-12)


def pairwise_f1(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The F1 score of the pairs of regions that are placed together."""
    overlaps = _overlaps(truth, labels)
    either = _pairs(overlaps.sum(-1)) + _pairs(overlaps.sum(-2))
    return np.divide(2 * _pairs(overlaps).sum(-1), either, out=np.ones_like(either), where=either > 0)


def switch_f1(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The F1 score of which regions change community at which step. Takes subjects x steps x N."""
    moved, said = np.diff(truth, axis=1) != 0, np.diff(labels, axis=1) != 0
    return 2 * (moved & said).sum() / max(moved.sum() + said.sum(), 1)


def _overlaps(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (one_hot(truth).mT @ one_hot(labels)).astype(float)


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(-1)


def _pairs(sizes: np.ndarray) -> np.ndarray:
    return (sizes * (sizes - 1) / 2).sum(-1)
