"""One run's connectivity at each step, by any of the measures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tgal_engine.connectivity.coherence import coherence, plan_welch
from tgal_engine.data.project import StepLayout
from tgal_engine.settings import NetworkSettings

MIN_CORRELATION_VOLUMES = 10
FLAT = 1e-9  # of a signal's size: below this, what detrending leaves is rounding error
SHRINKAGE_RANGE = (1e-6, 0.95)  # none may not be invertible, and full shrinkage leaves an empty matrix
Estimator = Callable[[np.ndarray], np.ndarray]


def choose_estimator(settings: NetworkSettings, length: int, tr: float | None) -> Estimator | None:
    """`None` if steps of `length` volumes are too short for the measure. Coherence needs the TR."""
    if settings.measure == "coherence":
        assert tr is not None
        welch = plan_welch(length, tr, settings.band_low, settings.band_high)
        return partial(coherence, welch=welch) if welch else None
    if length < MIN_CORRELATION_VOLUMES:
        return None
    return pearson if settings.measure == "pearson" else partial_correlation


def connectivity_by_step(signals: np.ndarray, layout: StepLayout, estimate: Estimator) -> np.ndarray:
    """Steps x N x N. A region that is flat or has gaps in a step is NaN there.

    Each step is detrended on its own. A drug's slow response would otherwise lift every
    connection, and a trend fitted across the injection would carry it into the baseline.
    """
    regions = signals.shape[1]
    matrices = np.full((layout.steps, regions, regions), np.nan, np.float32)
    for matrix, window in zip(matrices, np.split(signals[layout.first : layout.end], layout.steps), strict=True):
        residual = detrend(window)
        spread = residual.std(0)
        usable = spread > FLAT * np.abs(window).max(0)
        if usable.sum() > 1:
            estimated = estimate(residual[:, usable] / spread[usable])
            matrix[np.ix_(usable, usable)] = (estimated + estimated.T) / 2
            matrix[usable, usable] = 1
    return matrices


def detrend(signals: np.ndarray) -> np.ndarray:
    time = np.linspace(-1, 1, len(signals))[:, None]
    centred = signals - signals.mean(0)
    return centred - time * (time * centred).sum(0) / (time**2).sum()


def pearson(standardised: np.ndarray) -> np.ndarray:
    return np.clip(standardised.T @ standardised / len(standardised), -1, 1)


def partial_correlation(standardised: np.ndarray) -> np.ndarray:
    """With Ledoit-Wolf shrinkage, since a step often has fewer volumes than there are regions."""
    volumes, regions = standardised.shape
    correlation, identity = pearson(standardised), np.eye(regions)
    sampling_error = (((standardised**2).sum(1) ** 2).mean() - (correlation**2).sum()) / volumes
    shrinkage = np.clip(sampling_error / max(((correlation - identity) ** 2).sum(), 1e-12), *SHRINKAGE_RANGE)
    precision = np.linalg.inv((1 - shrinkage) * correlation + shrinkage * identity)
    scale = np.sqrt(np.diag(precision))
    return 2 * identity - precision / np.outer(scale, scale)
