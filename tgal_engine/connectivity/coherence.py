"""Magnitude-squared coherence by Welch's method, averaged over a band."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Half-overlapping segments a quarter of a step long make seven. With one, coherence is 1 everywhere.
SEGMENTS_END_TO_END = 4
MIN_SEGMENT = 8
MIN_FREQUENCIES = 2
HANN_OVERLAP_CORRELATION = 1 / 6


@dataclass(frozen=True)
class Welch:
    segment: int  # volumes
    segments: int
    bins: tuple[int, ...]  # the Fourier frequencies inside the band

    @property
    def noise_floor(self) -> float:
        """The mean coherence of unrelated signals: one over the number of independent segments."""
        return (1 + 2 * (1 - 1 / self.segments) * HANN_OVERLAP_CORRELATION**2) / self.segments


def plan_welch(length: int, tr: float, low: float, high: float) -> Welch | None:
    """The segments for a step of `length` volumes, or `None` if it is too short to resolve the band."""
    segment = length // SEGMENTS_END_TO_END
    # A segment gains nothing by outlasting the band's slowest cycle; more segments lower the noise.
    if low > 0:
        segment = min(segment, max(math.ceil(max(1 / low, MIN_FREQUENCIES / (high - low)) / tr), MIN_SEGMENT) + 1)
    segment -= segment % 2
    if segment < MIN_SEGMENT:
        return None
    first = max(math.ceil(low * tr * segment - 1e-9), 1)
    last = min(math.floor(high * tr * segment + 1e-9), segment // 2)
    if last - first + 1 < MIN_FREQUENCIES:
        return None
    return Welch(segment, (length - segment) // (segment // 2) + 1, tuple(range(first, last + 1)))


def coherence(signals: np.ndarray, welch: Welch) -> np.ndarray:
    """Takes volumes x N."""
    segments = sliding_window_view(signals, welch.segment, axis=0)[:: welch.segment // 2]
    window = np.hanning(welch.segment + 1)[:-1]
    spectra = np.fft.rfft((segments - segments.mean(-1, keepdims=True)) * window)[..., welch.bins]
    spectra /= np.maximum(np.linalg.norm(spectra, axis=0), 1e-300)
    total = np.zeros((signals.shape[1],) * 2, np.float32)
    for spectrum in np.ascontiguousarray(np.moveaxis(spectra, -1, 0), np.complex64):
        cross = spectrum.T @ spectrum.conj()
        total += cross.real**2 + cross.imag**2
    return np.minimum(total / len(welch.bins), 1)
