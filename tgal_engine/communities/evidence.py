"""What one step's matrix says about each region's community."""

from dataclasses import dataclass

import numpy as np

TAIL = 25.0  # log odds grow more slowly past about this, since noise has heavier tails than a Gaussian
LOADING_TRUST = 0.35  # how far a region's coupling in the other steps scales its evidence in this one


@dataclass(frozen=True)
class Reading:
    """How matrices are read as evidence."""

    # Imagined members with no connectivity. With few, a community is judged by its mean; with many, by its sum.
    padding: float
    # How much more a region must show to join a community that is unusually tight in this step.
    tightness: float
    # Scales the log odds: the members' own labels are uncertain, and a region's steps not quite independent.
    confidence: float


def likelihood(matrices: np.ndarray, present: np.ndarray, probabilities: np.ndarray, reading: Reading) -> np.ndarray:
    """Subjects x steps x N x C, scaled to a largest value of 1. Members and outsiders are two Gaussians."""
    present = present[..., None]
    members = probabilities * present
    others = np.maximum(members.sum(2, keepdims=True) - members, 0)
    summed = matrices @ members
    affinity = summed / (others + reading.padding)

    inside, inside_variance = _moments(affinity, members)
    outside, outside_variance = _moments(affinity, present - members)
    slope = reading.confidence * max(inside - outside, 1e-3) / max((inside_variance + outside_variance) / 2, 1e-6)

    own = (affinity * members).sum(-1, keepdims=True) / max(inside, 1e-6)
    loading = (own.sum(1, keepdims=True) - own + 1) / np.maximum(present.sum(1, keepdims=True, dtype=np.float32), 1)
    gain = np.maximum(1 + LOADING_TRUST * (loading - 1), 0.2)

    # Each community's inner connectivity without the region itself, against the step's usual one.
    links = summed * members
    tightness = (links.sum(2, keepdims=True) - 2 * links) / (others**2 + 1)
    with_data = np.maximum(present.sum(2, keepdims=True, dtype=np.float32), 1)
    usual = (tightness * members).sum((2, 3), keepdims=True) / with_data
    excess = (tightness - usual) * others / (others + 2)

    log_odds = slope * (gain * affinity - reading.tightness * excess) * present
    return (1 + (log_odds.max(-1, keepdims=True) - log_odds) / TAIL) ** -TAIL + 1e-13


def _moments(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    weighted, total = values * weights, max(float(weights.sum()), 1e-6)
    mean = float(weighted.sum()) / total
    return mean, float((weighted * values).sum()) / total - mean**2
