"""A label image and the table that names its regions."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tgal_engine.data.regions import Atlas, LabelVolume, Region, Regions
from tgal_engine.errors import FileError
from tgal_engine.io.images import Image, open_image
from tgal_engine.io.text_tables import column_key, parse_integer, read_records, read_text
from tgal_engine.limits import MAX_ATLAS_VOXELS, MAX_REGIONS, MIN_REGIONS
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.wording import count_of

COLUMNS = {
    "id": ("index", "id", "region", "label", "value", "number"),
    "name": ("name", "regionname", "roiname", "regionofinterest", "roi", "structure", "label", "region"),
    "system": ("system", "network"),
    "hemisphere": ("hemisphere", "side"),
}
SIDES = {"l": "L", "left": "L", "lh": "L", "r": "R", "right": "R", "rh": "R"}
# An index, three colour values, three display flags, and the name in quotes.
ITK_SNAP_LINE = re.compile(r'^ *(-?\d+)(?:[ \t]+[\d.]+){6}[ \t]+"(.*)"', re.MULTILINE)
SCHEMATIC_MARK = "TGAL schematic atlas"
SLAB_VOXELS = 2**21
LABEL_TOLERANCE = 1e-3


def read_atlas(image: Path | None, table: Path | None, report: Report = silent) -> Atlas | None:
    """With an image, its labels are the regions, and the table only names them."""
    named = read_label_table(table) if table else Regions([])
    if image is None:
        return Atlas(named) if named else None
    volume = _read_volume(open_image(image), report)
    ids = volume.ids().tolist()
    if not MIN_REGIONS <= len(ids) <= MAX_REGIONS:
        found = count_of(len(ids), "different value")
        raise FileError(image, f"it has {found}, but an atlas has {MIN_REGIONS} to {MAX_REGIONS:,} labels.")
    known = {region.id: region for region in named}
    if table and not known.keys() & ids:
        raise FileError(table, f"it names none of the labels in {image.name}.")
    return Atlas(Regions(known.get(label, Region(label, f"Region {label}")) for label in ids), volume)


def read_label_table(path: Path) -> Regions:
    """An ITK-SNAP label file, or a table with an index and a name on each row. Label 0 is background."""
    regions = [Region(int(label), name.strip()) for label, name in ITK_SNAP_LINE.findall(read_text(path))]
    if not regions:
        for line, record in read_records(path, COLUMNS, ("id", "name")):
            label = parse_integer(path, line, "index", record["id"])
            if label is None:
                raise FileError(path, f"line {line} has no index.")
            name = _with_side(record["name"] or f"Region {label}", record["hemisphere"])
            regions.append(Region(label, name, record["system"]))
    table = Regions(region for region in regions if region.id != 0)
    repeated = table.ids[1:][np.diff(table.ids) == 0]
    if repeated.size:
        raise FileError(path, f"the label {repeated[0]} is listed twice.")
    return table


def _with_side(name: str, hemisphere: str) -> str:
    side = SIDES.get(column_key(hemisphere))
    said = {SIDES.get(word) for word in re.split(r"[\W_]+", name.casefold())}
    return f"{name} {side}" if side and side not in said else name


def _read_volume(image: Image, report: Report) -> LabelVolume:
    if len(image.shape) != 3:
        raise FileError(image.path, f"an atlas is a 3D image of labels, but this one has {len(image.shape)} axes.")
    voxels = math.prod(image.shape)
    if voxels > MAX_ATLAS_VOXELS:
        raise FileError(image.path, f"it has more than the limit of {MAX_ATLAS_VOXELS:,} voxels.")

    def slabs() -> Iterator[np.ndarray]:
        for done, stored in enumerate(image.pieces(SLAB_VOXELS)):
            report(Progress("Reading the atlas", done * SLAB_VOXELS, voxels))
            values = image.scaled(stored)
            if values.dtype.kind == "f":
                values = np.where(np.isfinite(values), values, 0)
                if np.abs(values - np.rint(values)).max() > LABEL_TOLERANCE:
                    cause = "its values are not whole numbers, so they are not labels"
                    raise FileError(image.path, f"{cause}. Resample an atlas with nearest-neighbour interpolation.")
                values = np.rint(values)
            yield values

    schematic = image.header["descrip"].item().startswith(SCHEMATIC_MARK.encode())
    return LabelVolume.from_slabs(slabs(), image.shape, image.affine, schematic)
