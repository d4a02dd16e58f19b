"""Each region's mean signal, streamed out of a 4D scan."""

import math
from collections.abc import Callable

import numpy as np

from tgal_engine.data.regions import LabelVolume, Regions
from tgal_engine.errors import FileError
from tgal_engine.io.images import Image
from tgal_engine.limits import MAX_SCAN_VOXELS, MAX_VOLUMES

PIECE_VOXELS = 2**20
MIN_COVERAGE = 0.25  # of the atlas's volume; slabs of a few slices are common
MAX_FIELD_RATIO = 100  # of the two fields of view; voxel sizes multiplied by 10 give about 1000
REGISTER_FIRST = "Register the scan to the atlas first, and check that both headers use the same millimetres."


def extract_signals(
    scan: Image, regions: Regions, volume: LabelVolume, advanced: Callable[[float], None]
) -> np.ndarray:
    """Volumes x regions, with NaN for a region that the scan does not reach. `advanced` gets the share done."""
    _check_shape(scan)
    voxels, volumes = math.prod(scan.shape[:3]), scan.shape[3]
    rows = regions.rows_of(volume.sample(scan.shape[:3], scan.affine).ravel(order="F"))
    labelled = np.flatnonzero(rows >= 0)
    voxel_volume = abs(np.linalg.det(scan.affine))
    if voxels * voxel_volume > MAX_FIELD_RATIO * math.prod(volume.shape) * volume.voxel_volume:
        raise FileError(scan.path, f"it is many times the size of the atlas. {REGISTER_FIRST}")
    voxel_share = voxel_volume / volume.labelled_volume()
    _check_coverage(scan, len(labelled) * voxel_share)
    labelled = labelled[np.argsort(rows[labelled], kind="stable")]
    reached, starts, sizes = np.unique(rows[labelled], return_index=True, return_counts=True)

    signals, done = np.full((volumes, len(regions)), np.nan), 0
    with_signal = np.zeros(len(labelled), bool)
    for piece in scan.pieces(voxels * max(PIECE_VOXELS // voxels, 1)):
        advanced(done / volumes)
        values = piece.reshape(-1, voxels).take(labelled, axis=1)
        if np.count_nonzero(with_signal) * voxel_share < MIN_COVERAGE:
            with_signal |= (np.isfinite(values) & (values != 0)).any(0)
        signals[done : done + len(values), reached] = scan.scaled(_means(values, starts, sizes))
        done += len(values)
    _check_coverage(scan, np.count_nonzero(with_signal) * voxel_share)
    return signals


def _check_shape(scan: Image) -> None:
    if len(scan.shape) != 4:
        raise FileError(scan.path, f"it is a {len(scan.shape)}D image, but a run is 4D: a series of volumes.")
    if math.prod(scan.shape[:3]) > MAX_SCAN_VOXELS or scan.shape[3] > MAX_VOLUMES:
        limit = f"{MAX_SCAN_VOXELS:,} voxels and {MAX_VOLUMES:,} volumes"
        raise FileError(scan.path, f"it is {' x '.join(map(str, scan.shape))}, past the limit of {limit}.")


def _check_coverage(scan: Image, coverage: float) -> None:
    if coverage < MIN_COVERAGE:
        raise FileError(scan.path, f"its signal covers only {coverage:.0%} of the atlas. {REGISTER_FIRST}")


def _means(values: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Means over runs of columns, leaving out voxels that are not finite."""
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        values, sizes = np.where(finite, values, 0), np.add.reduceat(finite, starts, axis=1, dtype=np.int64)
    with np.errstate(invalid="ignore"):
        return np.add.reduceat(values, starts, axis=1, dtype=np.float64) / sizes
