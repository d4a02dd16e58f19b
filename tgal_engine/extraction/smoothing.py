"""Gaussian smoothing inside a mask, so that what lies outside the brain cannot reach a region."""

import math

import numpy as np

WIDTHS_PER_SIGMA = math.sqrt(8 * math.log(2))
TRUNCATION = 4  # sigmas


class Smoother:
    def __init__(self, voxels: np.ndarray, grid: tuple[int, ...], affine: np.ndarray, width: float) -> None:
        """`voxels` are the mask's flat indices, and `width` the full width at half maximum in `affine`'s units."""
        places = np.array(np.unravel_index(voxels, grid, order="F"))
        places -= places.min(1, keepdims=True)
        self._box = tuple(places.max(1) + 1)
        self._places = np.ravel_multi_index(tuple(places), self._box, order="F")
        sigmas = width / WIDTHS_PER_SIGMA / np.linalg.norm(affine[:3, :3], axis=0)
        self._kernels = [_kernel(size, sigma) for size, sigma in zip(self._box, sigmas, strict=True)]
        self._weights = self._blur(np.ones((1, len(voxels)), np.float32))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Takes and gives volumes x the mask's voxels."""
        finite = np.isfinite(values)
        if finite.all():
            return self._blur(values) / self._weights
        blurred = self._blur(np.where(finite, values, 0))
        return np.divide(blurred, self._blur(finite), out=np.full_like(blurred, np.nan), where=finite)

    def _blur(self, values: np.ndarray) -> np.ndarray:
        (x, y, z), (along_x, along_y, along_z) = self._box, self._kernels
        box = np.zeros((len(values), x * y * z), np.float32)
        box[:, self._places] = values
        box = along_y @ (box.reshape(-1, x) @ along_x).reshape(-1, y, x)
        return (along_z @ box.reshape(-1, z, y * x)).reshape(len(values), -1)[:, self._places]


def _kernel(size: int, sigma: float) -> np.ndarray:
    distances = np.abs(np.arange(size)[:, None] - np.arange(size))
    return (np.exp(-0.5 * (distances / sigma) ** 2) * (distances <= int(TRUNCATION * sigma + 0.5))).astype(np.float32)
