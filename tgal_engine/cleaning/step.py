"""Cleans one step on its own, so that nothing that happens later can reach it."""

import math
from collections.abc import Sequence

import numpy as np

RANK_TOLERANCE = 1e-8
GAP_MEMORY = 0.7  # how much of a volume's value carries into a censored one beside it
Band = range  # of cosines: the k-th has k half cycles in the step


def band_of(length: int, tr: float, low: float, high: float) -> Band:
    span = 2 * length * tr
    return range(max(math.ceil(low * span - 1e-9), 1), min(math.floor(high * span + 1e-9), length - 1) + 1)


def clean_step(
    signals: np.ndarray, usable: np.ndarray, regressors: np.ndarray, breaks: Sequence[int], band: Band | None
) -> np.ndarray:
    """Takes and gives volumes x N. Volumes that are not `usable` are ignored, and bridged in what is given back.

    The regressors are filtered just as the signals are before they are fitted. The filter is a projection,
    so that equals one joint fit, and neither brings back what the other removed. `breaks` are the volumes
    at which a new run begins, with a level and a drift of its own.
    """
    regions, trends = signals.shape[1], _trends(len(signals), breaks)
    both = np.c_[signals, regressors]
    both = bridge_gaps(_without(both, trends, usable), usable)
    if band is None and not regressors.size:
        return both
    if band is not None:
        both, trends = band_pass(both, band), np.c_[trends[:, :1], band_pass(trends[:, 1:], band)]
        both = _without(both, trends, usable)
    # A fit that used up most of the degrees of freedom would leave only noise.
    freedom = int((len(band) + 1 if band is not None else len(usable)) * usable.mean()) - trends.shape[1]
    sizes = np.maximum(
        np.linalg.norm(both[usable, regions:], axis=0), RANK_TOLERANCE * np.abs(regressors[usable]).max(0)
    )
    nuisance = both[:, regions:] / np.maximum(sizes, 1e-300)
    return bridge_gaps(_without(both[:, :regions], nuisance, usable, max(freedom // 2, 0)), usable)


def band_pass(values: np.ndarray, band: Band) -> np.ndarray:
    """Keeps the band's terms of the discrete cosine transform, which is the Fourier transform of a mirrored copy."""
    spectrum = np.fft.rfft(np.r_[values, values[::-1]], axis=0)
    spectrum[: band.start] = spectrum[band.stop :] = 0
    return np.fft.irfft(spectrum, axis=0)[: len(values)]


def bridge_gaps(values: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """A short gap is nearly a straight line between its ends. A long one falls to zero, and so invents no slow wave."""
    if usable.all():
        return values
    kept, gaps = np.flatnonzero(usable), np.flatnonzero(~usable)
    after = np.searchsorted(kept, gaps)
    left, right = kept[np.maximum(after - 1, 0)], kept[np.minimum(after, len(kept) - 1)]
    a = np.where(left < gaps, GAP_MEMORY ** np.abs(gaps - left), 0)[:, None]
    b = np.where(right > gaps, GAP_MEMORY ** np.abs(right - gaps), 0)[:, None]
    bridged = values.copy()
    bridged[gaps] = (a * (1 - b**2) * values[left] + b * (1 - a**2) * values[right]) / (1 - (a * b) ** 2)
    return bridged


def _trends(length: int, breaks: Sequence[int]) -> np.ndarray:
    line = np.c_[np.ones(length), np.linspace(-1, 1, length)]
    return np.hstack([line * (np.arange(length) >= start)[:, None] for start in (0, *breaks)])


def _without(values: np.ndarray, design: np.ndarray, usable: np.ndarray, most: int | None = None) -> np.ndarray:
    """What a least-squares fit to the usable volumes leaves, using at most the design's `most` largest components."""
    if not design.size:
        return values
    basis, sizes, directions = np.linalg.svd(design[usable], full_matrices=False)
    rank = len(sizes[sizes > 1e-6][:most])
    weights = directions[:rank].T / sizes[:rank] @ (basis[:, :rank].T @ values[usable])
    return values - design @ weights
