"""A schematic rat atlas: each voxel goes to the likeliest of 150 Gaussians measured on Waxholm."""

import csv

import numpy as np
from scipy import ndimage

from tgal_engine.data.atlas import Atlas
from tgal_engine.data.regions import Region, Regions
from tgal_engine.data.volume import LabelVolume
from tgal_engine.resources import resource_path

VOXEL = 0.25  # mm
HALF_SHAPE = (36, 128, 56)  # the right hemisphere; the left is its mirror
CORNER = (VOXEL / 2, -17.5, -4.5)
CORE_RADIUS = 0.8  # standard deviations
CORE_CLAIM = 1e6  # above any density; where two cores meet, the smaller region wins
SMOOTHING = 0.5  # mm
OUTLINE_DENSITY = 0.3  # the summed density is near 1 inside the brain


def schematic_atlas() -> Atlas:
    """Odd labels are on the left, and each even label is the mirror of the one before it."""
    with resource_path("schematic_atlas.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    points = np.indices(HALF_SHAPE, np.float32).reshape(3, -1) * VOXEL + np.array(CORNER, np.float32)[:, None]
    total, highest = np.zeros((2, points.shape[1]), np.float32)
    likeliest = np.zeros(points.shape[1], np.int32)
    for pair, row in enumerate(rows):
        density, distance = _gaussian(row, points)
        total += density
        # Each region keeps its core, or a thin one such as CA2 would vanish inside its neighbours.
        claim = np.where(distance < CORE_RADIUS, CORE_CLAIM / float(row["volume"]), density)
        likeliest[claim > highest] = pair
        np.maximum(highest, claim, out=highest)
    inside = ndimage.gaussian_filter(total.reshape(HALF_SHAPE), SMOOTHING / VOXEL) > OUTLINE_DENSITY
    right = 2 * likeliest.reshape(HALF_SHAPE) + 2
    labels = np.concatenate([((right - 1) * inside)[::-1], right * inside])

    affine = np.diag([VOXEL, VOXEL, VOXEL, 1])
    affine[:3, 3] = (CORNER[0] - HALF_SHAPE[0] * VOXEL, *CORNER[1:])
    volume = LabelVolume.from_slabs([labels.ravel("F")], labels.shape, affine, schematic=True)
    centres = volume.centres().tolist()
    regions = Regions(
        Region(2 * pair + number, f"{row['name']} {side}", row["system"], tuple(centres[2 * pair + number - 1]))
        for pair, row in enumerate(rows)
        for number, side in ((1, "L"), (2, "R"))
    )
    return Atlas(regions, volume)


def _gaussian(row: dict[str, str], points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A density whose integral is the region's volume, and the distance from its centre in deviations."""
    covariance = np.array([[float(row["".join(sorted(a + b))]) for b in "xyz"] for a in "xyz"])
    centre = np.array([[float(row[axis])] for axis in "xyz"], np.float32)
    whitened = np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32) @ (points - centre)
    peak = float(row["volume"]) / float(np.sqrt(np.linalg.det(2 * np.pi * covariance)))
    distance = np.linalg.norm(whitened, axis=0)
    return peak * np.exp(np.maximum(-0.5 * distance**2, -60)), distance
