"""Everything that `tgal evaluate` leaves in its output folder."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from tgal_engine.data.evaluation import CLASS_SCORES, SCORES, SECTIONS, Classification, Entry, Evaluation
from tgal_engine.data.project import Project
from tgal_engine.errors import TgalError
from tgal_engine.io.files import writing
from tgal_engine.io.project_file import save_project
from tgal_engine.io.text_tables import write_rows
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.wording import count_of

EVALUATION_NAME = "evaluation.tgal"
CLASSIFICATION = "classification"


def _score_text(entry: Entry, score: str) -> str:
    digits, spread = 1 if score == "communities" else 3, entry.spread(score)
    return f"{entry.mean(score):.{digits}f}" + ("" if np.isnan(spread) else f" ± {spread:.{digits}f}")


def score_table(entries: Sequence[Entry], corner: str) -> list[tuple[str, ...]]:
    """Rows of text, with the headings first."""
    scores = entries[0].score_names
    rows = [(entry.name, *(_score_text(entry, score) for score in scores)) for entry in entries]
    return [(corner, *(SCORES[score] for score in scores)), *rows]


def class_table(classifications: Sequence[Classification]) -> list[tuple[str, ...]]:
    rows = [
        (str(each.step or "All"), each.method, *(f"{each.scores[s]:.{3 if s == 'p' else 2}f}" for s in CLASS_SCORES))
        for each in sorted(classifications, key=lambda each: each.step or 0)
    ]
    return [("Step", "Method", *CLASS_SCORES.values()), *rows]


def explain(evaluation: Evaluation, section: str) -> str:
    """How to read a section's figures."""
    repeats, model = evaluation.settings.repeats, evaluation.settings.model
    assert model is not None
    if section == "held_out":
        return (
            "Odd and even steps are fitted apart. Held-out modularity scores each fit on the other half, and agreement "
            "is the NMI between the two fits. They need no truth; read them together."
        )
    if section == CLASSIFICATION:
        return (
            "An SVM on the embeddings tells treated animals from controls, leaving one animal out. Chance is a "
            "balanced accuracy of 0.5, and p comes from shuffling the groups."
        )
    averaged = f"Mean ± standard deviation over {repeats} repeats" if repeats > 1 else "One repeat"
    against = f" NMI and F1 are against {evaluation.reference}." if evaluation.reference else ""
    return (
        f"{averaged}; {model.preset} preset, {count_of(model.epochs, 'epoch')}.{against} "
        "Fitting noise also raises modularity and lowers conductance."
    )


def summarise(project: Project) -> list[str]:
    """The evaluation as plain text."""
    evaluation, study = project.evaluation, project.study
    assert evaluation is not None
    lines = [study.name + (" (simulated data)" if study.simulated else ""), *evaluation.notes]
    for section, entries in evaluation.sections().items():
        lines += ["", explain(evaluation, section), *_columns(score_table(entries, SECTIONS[section]))]
    if evaluation.classifications:
        lines += ["", explain(evaluation, CLASSIFICATION), *_columns(class_table(evaluation.classifications))]
    return lines


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def write_evaluation(project: Project, folder: str | PathLike[str], report: Report = silent) -> None:
    folder, evaluation = Path(folder), project.evaluation
    if evaluation is None:
        raise TgalError("The project has no evaluation to write yet.")
    save_project(project, folder / EVALUATION_NAME, report)
    report(Progress("Writing tables"))
    mark = {"simulated": "yes"} if project.study.simulated else {}

    def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        rounded = ([round(cell, 6) if isinstance(cell, float) else cell for cell in row] for row in rows)
        write_rows(folder / name, (*header, *mark), ((*row, *mark.values()) for row in rounded))

    write(
        "scores.tsv",
        ("section", "name", "score", "mean", "sd", "repeats"),
        (
            (entry.section, entry.name, score, entry.mean(score), entry.spread(score), len(entry.scores[score]))
            for entries in evaluation.sections().values()
            for entry in entries
            for score in entry.score_names
        ),
    )
    classified = [((each.method, each.step or "all"), each) for each in evaluation.classifications]
    write(
        "classification.tsv",
        ("method", "step", *CLASS_SCORES),
        ((*key, *(each.scores[score] for score in CLASS_SCORES)) for key, each in classified),
    )
    write(
        "roc.tsv",
        ("method", "step", "false_positive_rate", "true_positive_rate"),
        (
            (*key, *point)
            for key, each in classified
            for point in zip(each.false_positive_rates, each.true_positive_rates, strict=True)
        ),
    )
    with writing(folder / "evaluation.txt") as file:
        file.write("".join(f"{line}\n" for line in summarise(project)).encode())
    report(Progress("Drawing the figure"))
    from tgal_engine.export.evaluation_figure import draw_evaluation  # matplotlib is slow to import

    with writing(folder / "evaluation.png") as file:
        draw_evaluation(project).savefig(file, format="png", dpi=300)
