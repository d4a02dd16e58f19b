"""Tables of how good each animal's data are, and of what became of the atlas's labels."""

import math
from collections.abc import Sequence
from pathlib import Path

from tgal_engine.data.study import Study
from tgal_engine.export.tables import write_marked
from tgal_engine.io.text_tables import as_text
from tgal_engine.quality.assessment import Quality
from tgal_engine.settings import NetworkSettings

QUALITY_COLUMNS = (
    "subject group volumes usable_by_step mean_fd max_fd tsnr coverage s1_s1 s1_cingulate network flags excluded"
)
REGION_COLUMNS = "region name system x y z atlas_labels left_out"


def _figure(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.4g}"


def write_quality(path: Path, study: Study, qualities: Sequence[Quality], settings: NetworkSettings) -> None:
    reasons = dict(settings.excluded)
    rows = (
        (
            *map(as_text, (own.subject, own.group)),
            own.length,
            " ".join(map(str, own.usable)),
            *map(
                _figure,
                (own.mean_displacement, own.max_displacement, own.tsnr, own.coverage, own.across, own.cingulate),
            ),
            own.network,
            "; ".join(own.flags),
            as_text(reasons.get(own.subject, "")),
        )
        for own in qualities
    )
    write_marked(path, QUALITY_COLUMNS, rows, study)


def write_regions(path: Path, study: Study) -> None:
    """The study's regions, and then what was left out with the reason."""
    kept = [
        (
            region.id,
            *map(as_text, (region.name, region.system)),
            *map(_figure, region.centre or (math.nan,) * 3),
            " ".join(map(str, region.labels or [region.id])),
            "",
        )
        for region in study.regions
    ]
    lost = [("", as_text(loss.name), "", *["n/a"] * 3, loss.label, loss.reason) for loss in study.lost]
    write_marked(path, REGION_COLUMNS, [*kept, *lost], study)
