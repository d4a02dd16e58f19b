"""Other people's data, which the project never stores. Tests that need them skip where they are absent."""

import os
from pathlib import Path

import nibabel
import numpy as np
import pytest

from tests.planted import write_table

FOLDER = Path(os.environ.get("TGAL_REAL_DATA", Path(__file__).parents[2] / "shared" / "data"))
ALCOHOL_RATS = FOLDER / "alcohol_rats" / "study.tsv"
WAXHOLM = FOLDER / "waxholm" / "WHS_v4_labels_39um.nii.gz"
WAXHOLM_NAMES = FOLDER / "waxholm" / "WHS_SD_rat_atlas_v4.label"

needs_real_data = pytest.mark.skipif(not FOLDER.is_dir(), reason="no real data: set TGAL_REAL_DATA")


def mirror_shares(labels):
    """How often a region and its mirror share a community, and how often any two regions do."""
    regions = labels.shape[-1]
    together = labels[..., :, None] == labels[..., None, :]
    return (labels[..., ::2] == labels[..., 1::2]).mean(), together[..., ~np.eye(regions, dtype=bool)].mean()


def paint_waxholm(folder, plant, stride=14):
    """Scans on every `stride`-th Waxholm voxel, mirrored and with permuted axes; with their ids, signals and truth."""
    atlas = nibabel.load(WAXHOLM)
    labels = np.asarray(atlas.dataobj)[::stride, ::stride, ::stride]
    ids = np.setdiff1d(labels, [0])
    signals, truth = plant(regions=len(ids))
    files = []
    for animal, series in enumerate(signals):
        by_label = np.zeros((ids.max() + 1, len(series)), np.float32)
        by_label[ids] = series.T
        scan = nibabel.Nifti1Image(by_label[labels], atlas.affine @ np.diag([stride] * 3 + [1]))
        files.append(f"rat{animal}.nii")
        scan.as_reoriented([[0, -1], [2, 1], [1, 1]]).to_filename(folder / files[-1])
    return write_table(folder, files, tr=2), ids, signals, truth
