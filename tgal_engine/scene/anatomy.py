"""An atlas on an upright grid of even size, whatever its own axes and resolution."""

from dataclasses import dataclass

import numpy as np

from tgal_engine.data.regions import LabelVolume, Regions

BRAIN_VOXELS = 110_000
MAX_GRID_VOXELS = 4_000_000
MARGIN = 5


@dataclass(frozen=True, eq=False)
class Anatomy:
    rows: np.ndarray  # each voxel's row in the regions, or -1
    origin: np.ndarray
    spacing: float
    coarseness: np.ndarray  # the atlas's own voxel size along each world axis, in voxels of this grid

    @classmethod
    def of(cls, volume: LabelVolume, regions: Regions) -> "Anatomy":
        low, high = volume.bounds()
        spacing = max(volume.labelled_volume() / BRAIN_VOXELS, np.prod(high - low) / MAX_GRID_VOXELS) ** (1 / 3)
        coarseness = np.abs(volume.affine[:3, :3]).max(1) / spacing
        margin = (MARGIN + coarseness) * spacing
        affine = np.diag([spacing, spacing, spacing, 1])
        affine[:3, 3] = low - margin
        shape = tuple(np.ceil((high - low + 2 * margin) / spacing).astype(int) + 1)
        return cls(regions.rows_of(volume.sample(shape, affine)), affine[:3, 3], float(spacing), coarseness)
