"""Everything that `tgal compare` leaves in its output folder."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from tgal_engine.comparison.periods import Periods
from tgal_engine.comparison.sentences import checks, contrast_of, finding, method
from tgal_engine.data.comparison import BASELINE, CHANGE, NETWORKS, REGIONS, SCALES, Comparison, Table
from tgal_engine.data.project import Project
from tgal_engine.dynamics.measures import allegiance, role_of
from tgal_engine.errors import TgalError
from tgal_engine.io.files import writing
from tgal_engine.io.project_file import save_project
from tgal_engine.io.text_tables import as_text, write_rows
from tgal_engine.progress import Progress, Report, silent

COMPARISON_NAMES = ("comparison.tgal", "statistics.tsv")
FIGURES = ("effect", "ci_low", "ci_high", "p", "p_fdr", "p_fwe", "standardised")
CHECKS = ("motion_r", "holds_with_motion", "held", "tried")
Rows = Iterator[Sequence[object]]


def summarise(project: Project, every_table: bool = False) -> list[str]:
    comparison, study = project.comparison, project.study
    assert comparison is not None
    main = comparison.tables[0]
    lines = [study.name + " (simulated data)" * study.simulated, finding(comparison, main), *checks(comparison, main)]
    lines += method(comparison)
    if every_table and not comparison.too_small:
        lines += ["", "Each sentence below is corrected within itself, not for the others."]
        lines += [finding(comparison, table) for table in comparison.tables[1:]]
    return lines


def write_comparison(project: Project, folder: str | PathLike[str], report: Report = silent) -> None:
    folder, comparison, regions = Path(folder), project.comparison, project.study.regions
    if comparison is None:
        raise TgalError("The project has no comparison to write yet.")
    save_project(project, folder / COMPARISON_NAMES[0], report)
    mark = {"simulated": "yes"} if project.study.simulated else {}

    def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        report(Progress("Writing tables"))
        write_rows(folder / name, (*header, *mark), ((*map(_cell, row), *mark.values()) for row in rows))

    def numbers(table: Table) -> Sequence[int]:
        return regions.ids.tolist() if table.scale == REGIONS else range(1, len(table.names) + 1)

    extras = [name for name in CHECKS if name in comparison.tables[0].figures]
    for scale in SCALES:
        tables = [table for table in comparison.tables if table.scale == scale]
        header = ("measure", "region" if scale == REGIONS else "number", "name", *FIGURES, "contrast", *extras)
        rows = (row for table in tables for row in _statistics(comparison, table, numbers(table), extras))
        write(COMPARISON_NAMES[1] if scale == REGIONS else f"statistics_{scale}.tsv", header, rows)
        if scale != NETWORKS:
            rows = (row for table in tables for row in _outcomes(comparison, table, numbers(table)))
            write(f"outcomes_{scale}.tsv", (*header[:3], "animal", "group", "value"), rows)
    edges = comparison.table("connectivity", NETWORKS).edges
    assert edges is not None
    ends = [(int(item) + 1, regions[int(a)], regions[int(b)], effect) for item, a, b, effect in edges.tolist()]
    header = ("network", "region_1", "name_1", "region_2", "name_2", "effect")
    write("statistics_edges.tsv", header, ((item, a.id, a.name, b.id, b.name, effect) for item, a, b, effect in ends))
    regional = [table for table in comparison.tables if table.scale == REGIONS]
    header = ("subject", "group", "step", "region", "name", *(table.measure for table in regional), "role")
    write("measures.tsv", header, _measures(project, regional, report))
    with writing(folder / "allegiance.npy") as file:
        np.save(file, _allegiances(project))
    with writing(folder / "comparison.txt") as file:
        file.write("".join(f"{line}\n" for line in summarise(project, every_table=True)).encode())


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value + 0.0:.6g}"
    return as_text(value) if isinstance(value, str) else value


def _statistics(comparison: Comparison, table: Table, numbers: Sequence[int], extras: Sequence[str]) -> Rows:
    for item, (number, name) in enumerate(zip(numbers, table.names, strict=True)):
        figures, more = ([float(table.figures[own][item]) for own in names] for names in (FIGURES, extras))
        yield table.measure, number, name, *figures, contrast_of(comparison, table, item), *more


def _outcomes(comparison: Comparison, table: Table, numbers: Sequence[int]) -> Rows:
    for number, name, values in zip(numbers, table.names, table.outcomes.T.tolist(), strict=True):
        for animal, group, value in zip(comparison.animals, comparison.group_of, values, strict=True):
            yield table.measure, number, name, animal, comparison.groups[group], value


def _measures(project: Project, tables: Sequence[Table], report: Report) -> Rows:
    assert project.comparison is not None
    names, steps = [table.measure for table in tables], tables[0].course.shape[1]
    times = [*range(1, steps + 1), *(("before", "after") if len(tables[0].periods) > 1 else ("all",))]
    z, spread = names.index("within_module_z"), names.index("participation")
    for place, subject in enumerate(project.subjects):
        report(Progress("Writing tables", place, len(project.subjects)))
        values = np.stack([np.vstack([table.course[place], table.periods[:, place]]) for table in tables], -1)
        if CHANGE in names and project.comparison.design != BASELINE:
            values[steps, :, names.index(CHANGE)] = np.nan  # it spans both periods, and stands under 'after'
        for time, rows in zip(times, values.tolist(), strict=True):
            for region, own in zip(project.study.regions, rows, strict=True):
                role = "" if np.isnan(own[z]) else role_of(own[z], own[spread])
                yield subject.name, subject.group, time, region.id, region.name, *own, role


def _allegiances(project: Project) -> np.ndarray:
    assert project.networks is not None
    assert project.result is not None
    windows = Periods(project.networks.steps, project.networks.steps_before_injection, False).windows
    return np.array([[allegiance(own[window]) for window in windows] for own in project.result.labels])
