"""NIfTI images, read a piece at a time so that none is ever held whole."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip

from tgal_engine.errors import FileError
from tgal_engine.io.files import reading
from tgal_engine.settings import TR_RANGE

SUFFIXES = (".nii", ".nii.gz", ".hdr", ".img")
SECONDS_PER_UNIT = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6, "unknown": 1.0}
KIND = "a NIfTI image"


def is_image(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


@dataclass(frozen=True, eq=False)
class Image:
    path: Path
    shape: tuple[int, ...]
    affine: np.ndarray
    header: Any
    proxy: Any

    def pieces(self, voxels: int) -> Iterator[np.ndarray]:
        """The stored values in file order, `voxels` at a time and not yet scaled."""
        source, dtype, total = Path(self.proxy.file_like), self.proxy.dtype, math.prod(self.shape)
        opener = igzip.open if source.suffix.lower() == ".gz" else open
        with reading(source, KIND), opener(source, "rb") as file:
            file.read(self.proxy.offset)
            for done in range(0, total, voxels):
                size = min(voxels, total - done) * dtype.itemsize
                if len(data := file.read(size)) < size:
                    raise FileError(source, f"the file is cut off: it ends {done / total:.0%} of the way through.")
                yield np.frombuffer(data, dtype)
            file.read(1)  # reaching the end is what makes gzip test its checksum

    def scaled(self, stored: np.ndarray) -> np.ndarray:
        slope, intercept = float(self.proxy.slope), float(self.proxy.inter)
        return stored if (slope, intercept) == (1, 0) else stored * slope + intercept

    def repetition_time(self) -> tuple[float | None, str]:
        """The TR in seconds and where it came from: a BIDS sidecar, else the header, else nowhere."""
        sidecar = self.path.with_name(Path(self.path.name.removesuffix(".gz")).stem + ".json")
        if sidecar.exists():
            with reading(sidecar, "a JSON sidecar"):
                if (stated := json.loads(sidecar.read_bytes()).get("RepetitionTime")) is not None:
                    if not TR_RANGE[0] <= float(stated) <= TR_RANGE[1]:
                        raise FileError(sidecar, f"a RepetitionTime of {stated} cannot be in seconds.")
                    return float(stated), "sidecar"
        with reading(self.path, KIND):
            unit, step = self.header.get_xyzt_units()[1], float(self.header["pixdim"][4])
        seconds = round(step * SECONDS_PER_UNIT.get(unit, 0), 6)
        # A bare 1 is what a header holds when no TR was ever put there.
        if (unit, step) == ("unknown", 1) or not TR_RANGE[0] <= seconds <= TR_RANGE[1]:
            return None, ""
        return seconds, "header"


def open_image(path: Path) -> Image:
    """Reads the header only."""
    import nibabel  # slow to import, and many studies have no image

    with reading(path, KIND):
        image = nibabel.load(path)
        if not isinstance(image, nibabel.Nifti1Pair):
            raise FileError(path, "it is not NIfTI, so it does not say which side is left. Convert it to NIfTI.")
        if image.get_data_dtype().kind not in "fiu":
            raise FileError(path, "its voxels are not real numbers.")
        affine = np.array(image.affine, float)
        if not np.isfinite(affine).all() or np.linalg.det(affine) == 0:
            raise FileError(path, "its header does not place the voxels in space.")
        shape = tuple(int(size) for size in image.shape)
        if min(shape) < 1:
            raise FileError(path, "the image is empty.")
        while len(shape) > 3 and shape[-1] == 1:
            shape = shape[:-1]
        return Image(path, shape, affine, image.header, image.dataobj)
