"""Proposes a study table for a folder, and says what it leaves open."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tgal_engine.atlas.companions import table_named_like
from tgal_engine.discovery.companions import CENSOR_FILES, MOTION_FILES, Companions, inherited_sidecars
from tgal_engine.discovery.folder import Folder, read_folder
from tgal_engine.discovery.identity import identify
from tgal_engine.discovery.layouts import Layout, Run, find_layout
from tgal_engine.discovery.sheets import study_table_in, with_sheet_values
from tgal_engine.discovery.visits import FROM_NAMES, arrange_runs, arrange_steps
from tgal_engine.errors import FileError
from tgal_engine.io.drafts import Cell, Draft, DraftRow, read_draft
from tgal_engine.io.images import is_image, open_image
from tgal_engine.io.scans import FROM_HEADER, open_scan, sidecar_tr
from tgal_engine.io.series import one_file_per_image
from tgal_engine.io.study_table import exclusion_of
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.wording import count_of, natural_order, some_of

ATLAS_NAME = r"(atlas|label|dseg|parcel|annotation|\d+_?rois?\b|\d+roi|swanson|^rois?\.)[^/]*$|commonspace_labels/"
NOT_AN_ATLAS = re.compile(r"native|mask|probseg|template\.|(^|/)sub-[^/]*dseg|_fc_|warp", re.IGNORECASE)
MAX_ATLAS_CANDIDATES = 50
FOUND = "found in the folder"


def open_draft(path: Path, atlas: Path | None = None, labels: Path | None = None, report: Report = silent) -> Draft:
    """A study table as it is, or the one proposed for a folder; with the atlas that is given or lies beside it."""
    draft = (study_table_in(path) or _propose(read_folder(path, report), report)) if path.is_dir() else read_draft(path)
    beside = (draft.folder / name for name in ("atlas.nii.gz", "atlas.nii"))
    if image := atlas or next((file for file in beside if file.is_file()), None):
        return replace(draft, atlas=image, labels=labels, atlas_is_guess=False, atlas_choices=())
    return replace(draft, labels=labels or (None if draft.atlas else table_named_like(draft.folder / "atlas")))


def _propose(folder: Folder, report: Report) -> Draft:
    layout = find_layout(folder)
    if layout is None:
        hint = " AFNI's BRIK files are not read: convert them with 3dAFNItoNIFTI." * bool(folder.matching(r"\.brik"))
        raise FileError(folder.root, f"it holds no study table, 4D scans, volume series, signals or matrices.{hint}")
    runs = sorted(layout.runs, key=lambda run: natural_order(run.path))
    paths = [run.path for run in runs]
    identities, remarks = identify(paths, folder.root.resolve().name), list(layout.remarks)
    finders = {"confounds": Companions(folder, MOTION_FILES, paths), "censor": Companions(folder, CENSOR_FILES, paths)}
    sidecars, rows = folder.matching(r"(^|[/_])bold\.json$"), []
    for line, (run, identity) in enumerate(zip(runs, identities, strict=True), 2):
        report(Progress("Matching the files", line - 2, len(runs)))
        cells = {"subject": Cell(identity.animal, FROM_NAMES), "file": Cell(run.path.as_posix(), layout.name)}
        cells |= _stated(layout, run) | {"group": Cell(identity.group, FROM_NAMES), "tr": _tr(folder, run, sidecars)}
        for column, finder in finders.items():
            if len(found := [] if layout.single_matrices else finder.of(run.path, identity)) == 1:
                cells[column] = Cell(found[0].as_posix(), FOUND)
            elif found:
                names = some_of(file.as_posix() for file in found)
                remarks.append(
                    f"It is not clear which is the {column} file of {identity.animal}, so none is used: {names}."
                )
        rows.append(DraftRow(line, {column: cell for column, cell in cells.items() if cell.text}))
    rows = (arrange_steps if layout.single_matrices else arrange_runs)(rows, identities)
    rows, unmatched = with_sheet_values(rows, folder, {run.first for run in runs})
    rows = [DraftRow(line, row.cells) for line, row in enumerate(rows, 2)]
    atlases = tuple(folder.root / file for file in _atlases(folder))
    atlas = atlases[0] if len(atlases) == 1 else None
    return Draft(folder.root, folder.root, tuple(rows), atlas, None, layout.name, (*remarks, *unmatched), True, atlases)


def _stated(layout: Layout, run: Run) -> dict[str, Cell]:
    return {"cleaned": Cell("yes" * run.cleaned, layout.name), "exclude": Cell(run.exclude, layout.name)}


def _tr(folder: Folder, run: Run, sidecars: list[Path]) -> Cell:
    """A sidecar of the raw scan outranks the header, whose TR some tools reset."""
    tr, source = None, ""
    with suppress(FileError):  # reading the run will report it
        if run.path == run.first and is_image(run.first):
            tr, source = open_scan([folder.root / run.first]).repetition_time()
        for sidecar in (run.first, *inherited_sidecars(sidecars, run.first)) if source in ("", FROM_HEADER) else ():
            if stated := sidecar_tr(folder.root / sidecar):
                return Cell(f"{stated:g}", "sidecar")
    return Cell(f"{tr:g}" if tr else "", source)


def _atlases(folder: Folder) -> list[Path]:
    """The 3D images that are named like one. RABIES copies the same one into a folder for each scan."""
    named = [
        file for file in one_file_per_image(folder.matching(ATLAS_NAME)) if not NOT_AN_ATLAS.search(file.as_posix())
    ]
    copies = [file for file in named if "commonspace_labels" in file.parts]
    found = []
    for file in ([file for file in named if file not in copies] or copies[:1])[:MAX_ATLAS_CANDIDATES]:
        with suppress(FileError):
            found += [file] * (len(open_image(folder.root / file).shape) == 3)
    return found


def open_questions(draft: Draft) -> dict[str, str]:
    """What a person still has to supply or confirm, by column."""
    rows = [row for row in draft.rows if not exclusion_of(row)]
    animals = list(dict.fromkeys(row["subject"] for row in rows))
    questions = {}

    def lacking(column: str) -> str:
        known = {row["subject"] for row in rows if row[column]}
        return some_of(name for name in animals if name not in known) if known else "any animal"

    has_images = any(is_image(Path(row["file"])) for row in rows)
    if draft.atlas is None and (has_images or draft.atlas_choices):
        choices = some_of(file.name for file in draft.atlas_choices)
        questions["atlas"] = f"Which atlas? There are several: {choices}." if choices else "No atlas image was found."
    if len(animals) > 1 and (names := lacking("group")):
        questions["group"] = f"No group is known for {names}."
    if draft.layout and not any(row["step"] for row in rows) and (names := lacking("tr")):
        questions["tr"] = f"No TR is known for {names}."
    elif reset := [row for row in rows if row.cells.get("tr") == ("1", FROM_HEADER)]:
        questions["tr"] = f"The TR is exactly 1 s in {count_of(len(reset), 'header')}. Some tools reset it to that."
    if names := lacking("injection"):
        questions["injection"] = f"No time of injection is known for {names}."
    raw = [row for row in rows if not row["cleaned"]]
    if has_images and (unmoved := list(dict.fromkeys(row["subject"] for row in raw if not row["confounds"]))):
        questions["confounds"] = f"No motion file is known for {some_of(unmoved)}."
    return questions
