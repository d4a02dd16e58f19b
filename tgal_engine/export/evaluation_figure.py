"""An evaluation on one page: the methods, the ablations, and the classification."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from tgal_engine.data.evaluation import SCORES, SECTIONS, Entry, Evaluation
from tgal_engine.data.project import Project
from tgal_engine.palette import METHOD_COLOURS, RIVAL_COLOUR

GUIDE: dict[str, Any] = {"color": "0.55", "linewidth": 0.8, "linestyle": "--"}


def draw_evaluation(project: Project) -> Figure:
    evaluation, study = project.evaluation, project.study
    assert evaluation is not None
    assert project.networks is not None
    sections = evaluation.sections()
    heights = [len(entries) + 3 for entries in sections.values()] + [14] * bool(evaluation.classifications)
    figure = Figure(figsize=(10, 0.22 * sum(heights) + 0.6), layout="constrained")
    name = textwrap.shorten(study.name, 70, placeholder="…") + (" (simulated data)" if study.simulated else "")
    against = f"\nNMI and F1 are against {evaluation.reference}" if evaluation.reference else ""
    figure.suptitle(name + against, parse_math=False)
    rows = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()
    for row, (section, entries) in zip(rows, sections.items(), strict=False):
        _draw_section(row, SECTIONS[section], entries)
    if evaluation.classifications:
        rows[-1].suptitle("Treated against control, leaving one animal out", x=0.01, ha="left", weight="bold")
        roc, *by_step = rows[-1].subplots(1, 3)
        _draw_roc(roc, evaluation)
        for axes, (score, title) in zip(
            by_step, {"balanced_accuracy": "Balanced accuracy", "auc": "AUC"}.items(), strict=True
        ):
            _draw_steps(axes, evaluation, score, project.networks.steps_before_injection)
            axes.set_ylabel(title)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_section(row: SubFigure, title: str, entries: list[Entry]) -> None:
    scores = [score for score in entries[0].score_names if score != "communities"]
    row.suptitle(title, x=0.01, ha="left", weight="bold")
    colours = [METHOD_COLOURS[0]] + [RIVAL_COLOUR] * (len(entries) - 1)
    for axes, score in zip(row.subplots(1, len(scores), sharey=True), scores, strict=True):
        means, spreads = np.transpose([(entry.mean(score), entry.spread(score)) for entry in entries])
        bars = axes.barh([entry.name for entry in entries], means, xerr=np.nan_to_num(spreads), color=colours)
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
        axes.set(xlim=(0, 1.35), xticks=(0, 0.5, 1), xlabel=SCORES[score], ylim=(len(entries) - 0.4, -0.6))


def _draw_roc(axes: Axes, evaluation: Evaluation) -> None:
    axes.plot((0, 1), (0, 1), **GUIDE)
    for (method, (whole, *_)), colour, width in zip(
        evaluation.by_method().items(), METHOD_COLOURS, (3.5, 1.5), strict=True
    ):
        label = f"{method}, AUC {whole.scores['auc']:.2f}"
        axes.plot(whole.false_positive_rates, whole.true_positive_rates, color=colour, linewidth=width, label=label)
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.legend(frameon=False, title="All steps")


def _draw_steps(axes: Axes, evaluation: Evaluation, score: str, before: int | None) -> None:
    axes.axhline(0.5, **GUIDE)
    for results, colour, size in zip(evaluation.by_method().values(), METHOD_COLOURS, (8, 4), strict=True):
        values = [each.scores[score] for each in results[1:] or results]
        axes.plot(range(1, len(values) + 1), values, "o-", color=colour, markersize=size)
    if before:
        axes.axvline(before + 0.5, color="0.2", linewidth=0.8)
        axes.text(before + 0.5, 0.02, " injection", fontsize=8)
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set(xlabel="Step", ylim=(0, 1.05))
