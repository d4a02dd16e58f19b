"""What each command does. Each returns the problems of the animals that it left out."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from tgal_engine.cli.console import ConsoleReport
from tgal_engine.data.project import Project
from tgal_engine.data.study import Problem
from tgal_engine.evaluation import experiments
from tgal_engine.export.evaluation import summarise, write_evaluation
from tgal_engine.export.results import describe, protect_earlier_result, write_extraction, write_results
from tgal_engine.io.files import require_folder
from tgal_engine.io.project_file import open_project
from tgal_engine.io.truth import with_truth
from tgal_engine.pipeline.fitting import train_project, with_networks
from tgal_engine.pipeline.loading import load_study
from tgal_engine.settings import PRESET_REPEATS, PRESETS, EvaluationSettings, ModelSettings, NetworkSettings

Problems = tuple[Problem, ...]


def example(arguments: Namespace, report: ConsoleReport) -> Problems:
    from tgal_engine.example.files import write_example  # SciPy's import would slow the other commands

    table = write_example(arguments.folder, arguments.volumes, report=report)
    report.say(f"Wrote a simulated study: {table}")
    return ()


def run(arguments: Namespace, report: ConsoleReport) -> Problems:
    given = vars(arguments)
    networks = NetworkSettings(
        **{name: given[name] for name in ("measure", "steps", "tr", "injection", "injection_step")},
        band_low=arguments.band[0],
        band_high=arguments.band[1],
    )
    model = _model_settings(arguments, ModelSettings())
    require_folder(arguments.out)
    study = load_study(arguments.study, arguments.atlas, arguments.labels, report)
    project = with_networks(Project(study, network_settings=networks, model_settings=model), report)
    protect_earlier_result(arguments.out, project.problems)
    project = train_project(project, report)
    write_results(project, arguments.out, report)
    return _conclude(project, arguments, report)


def extract(arguments: Namespace, report: ConsoleReport) -> Problems:
    require_folder(arguments.out)
    study = load_study(arguments.study, arguments.atlas, arguments.labels, report)
    write_extraction(study, arguments.out, report)
    return _conclude(Project(study), arguments, report)


def evaluate(arguments: Namespace, report: ConsoleReport) -> Problems:
    require_folder(arguments.out)
    project = open_project(arguments.project, report)
    if arguments.truth:
        project = replace(project, study=with_truth(project.study, arguments.truth))
    # A project may come from a computer with another device.
    model = _model_settings(arguments, replace(project.model_settings, device="auto"))
    repeats = PRESET_REPEATS[arguments.preset or "default"] if arguments.repeats is None else arguments.repeats
    settings = EvaluationSettings(model, repeats, arguments.permutations, arguments.control)
    project = experiments.evaluate(project, settings, report)
    write_evaluation(project, arguments.out, report)
    for line in (*summarise(project), f"Wrote {arguments.out}"):
        report.say(line)
    return ()


def _model_settings(arguments: Namespace, usual: ModelSettings) -> ModelSettings:
    given = {name: value for name, value in vars(arguments).items() if name in vars(usual)}
    return replace(PRESETS[arguments.preset] if arguments.preset else usual, **given)


def _conclude(project: Project, arguments: Namespace, report: ConsoleReport) -> Problems:
    for line in (*describe(project), f"Wrote {arguments.out}"):
        report.say(line)
    return project.problems


COMMANDS: dict[str, Callable[[Namespace, ConsoleReport], Problems]] = {
    "example": example,
    "run": run,
    "extract": extract,
    "evaluate": evaluate,
}
