"""Brain regions, and the label volume that places them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Region:
    id: int
    name: str
    system: str = ""


class Regions(tuple[Region, ...]):
    """Regions in ascending order of id. A region's position here is its row in every matrix."""

    def __new__(cls, regions: Iterable[Region]) -> Self:
        return super().__new__(cls, sorted(regions, key=lambda region: region.id))

    @property
    def ids(self) -> np.ndarray:
        return np.array([region.id for region in self], np.int64)

    def rows_of(self, ids: np.ndarray | Sequence[int]) -> np.ndarray:
        """The row of each id, or -1 for an id that is not one of these regions."""
        own = self.ids
        rows = np.minimum(np.searchsorted(own, ids), len(own) - 1)
        return np.where(own[rows] == ids, rows, -1)

    def system_sizes(self) -> list[int]:
        return list(Counter(region.system for region in self if region.system).values())

    def anatomical_order(self) -> np.ndarray:
        """Rows grouped by system, with the systems in order of first appearance."""
        rank = {system: place for place, system in enumerate(dict.fromkeys(region.system for region in self))}
        return np.argsort([rank[region.system] for region in self], kind="stable")


@dataclass(frozen=True, eq=False)
class LabelVolume:
    """A label image as runs of equal voxels, first axis fastest: Waxholm's 537 MB become a few dozen."""

    shape: tuple[int, int, int]
    affine: np.ndarray
    starts: np.ndarray  # the flat index at which each run begins
    labels: np.ndarray  # each run's label; 0 is background
    schematic: bool = False

    @classmethod
    def from_slabs(
        cls, slabs: Iterable[np.ndarray], shape: tuple[int, int, int], affine: np.ndarray, schematic: bool = False
    ) -> Self:
        """Takes the voxels as consecutive flat pieces."""
        starts, labels, offset = [], [], 0
        for slab in slabs:
            changes = np.r_[0, np.flatnonzero(slab[1:] != slab[:-1]) + 1]
            starts.append((changes + offset).astype(np.uint32))
            labels.append(slab[changes].astype(np.int32))
            offset += len(slab)
        return cls(shape, affine, np.concatenate(starts), np.concatenate(labels), schematic)

    @property
    def voxel_volume(self) -> float:
        return float(abs(np.linalg.det(self.affine)))

    def _lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=np.uint32(np.prod(self.shape)))

    def ids(self) -> np.ndarray:
        return np.setdiff1d(self.labels, [0])

    def labelled_volume(self) -> float:
        """In cubic millimetres."""
        return float(self._lengths()[self.labels != 0].sum()) * self.voxel_volume

    def dense(self) -> np.ndarray:
        return np.repeat(self.labels, self._lengths()).reshape(self.shape, order="F")

    def sample(self, shape: tuple[int, ...], affine: np.ndarray) -> np.ndarray:
        """The label nearest in world space to the centre of each voxel of another grid."""
        to_own = np.linalg.solve(self.affine, affine)
        plane = to_own[:3, :2] @ np.indices(shape[:2]).reshape(2, -1, order="F") + to_own[:3, 3:]
        bounds = np.array(self.shape)[:, None]
        sampled = np.zeros((shape[2], plane.shape[1]), np.int32)
        for k in range(shape[2]):
            # The small shift makes a centre that falls on a boundary go the same way in every orientation.
            voxels = np.floor(plane + k * to_own[:3, 2:3] + 0.501).astype(np.int64)
            inside = ((voxels >= 0) & (voxels < bounds)).all(0)
            flat = np.ravel_multi_index(tuple(voxels[:, inside]), self.shape, order="F").astype(np.uint32)
            sampled[k, inside] = self.labels[np.searchsorted(self.starts, flat, "right") - 1]
        return sampled.reshape(shape[::-1]).T

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest world coordinates of the labelled voxels."""
        labelled = self.labels != 0
        first = self.starts[labelled]
        ends = np.r_[first, first + self._lengths()[labelled] - 1]
        world = self.affine[:3, :3] @ np.array(np.unravel_index(ends, self.shape, order="F")) + self.affine[:3, 3:]
        return world.min(1), world.max(1)


@dataclass(frozen=True, eq=False)
class Atlas:
    regions: Regions
    volume: LabelVolume | None = None
