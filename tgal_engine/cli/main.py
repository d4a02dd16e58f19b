"""Arguments, exit codes and error messages. The engine is imported only once a command needs it."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tgal_engine.cli.console import ConsoleReport
from tgal_engine.errors import TgalError
from tgal_engine.settings import (
    DEFAULT_STEPS,
    DEVICES,
    MEASURES,
    METHODS,
    PRESETS,
    EvaluationSettings,
    ModelSettings,
    NetworkSettings,
)

INTERRUPTED = 130


def _communities(text: str) -> int | None:
    if text.lower() == "auto":
        return None
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is neither 'auto' nor a whole number")
    return int(text)


def _add_study_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("study", type=Path, metavar="STUDY", help="a table with the columns subject, group and file")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add("--atlas", type=Path, metavar="IMAGE", help="a label image (default: atlas.nii.gz beside the table)")
    add("--labels", type=Path, metavar="TABLE", help="the regions' names (default: atlas.tsv beside the table)")


def _add_analysis_arguments(command: argparse.ArgumentParser) -> None:
    networks, add = NetworkSettings(), command.add_argument
    add("--tr", type=float, metavar="SECONDS", help="time between volumes (default: table, sidecar, then header)")
    add("--steps", type=int, help=f"equal time steps in each run (default: {DEFAULT_STEPS})")
    injection = command.add_mutually_exclusive_group().add_argument
    injection("--injection", type=int, metavar="VOLUMES", help="volumes acquired before the drug")
    injection("--injection-step", type=int, metavar="STEPS", help="steps before the drug, for a study of matrices")
    add("--measure", type=str.lower, choices=MEASURES, default=networks.measure, help="(default: %(default)s)")
    band = networks.band_low, networks.band_high
    add("--band", type=float, nargs=2, metavar=("LOW", "HIGH"), default=band, help="for coherence, in Hz %(default)s")
    add("--method", type=str.lower, choices=METHODS, default=ModelSettings.method, help="(default: %(default)s)")


def _add_model_arguments(command: argparse.ArgumentParser, shown: ModelSettings | None) -> None:
    """An option that is not given is absent, and is left to the preset or the project."""

    def add(name: str, explanation: str, **options: Any) -> None:
        default = (getattr(shown, name) or ("auto" if name == "communities" else 0)) if shown else "the project's"
        command.add_argument(
            f"--{name}", default=argparse.SUPPRESS, help=f"{explanation} (default: {default})", **options
        )

    command.add_argument("--preset", type=str.lower, choices=PRESETS, help="a set of values for the options below")
    add("communities", "how many to find", type=_communities, metavar="auto|COUNT")
    add("epochs", "passes over the study in training", type=int)
    add("density", "share of edges in the graphs", type=float)
    add("seed", "one seed gives one result", type=int)
    add("device", "where to train", type=str.lower, choices=DEVICES)


def _add_evaluation_arguments(command: argparse.ArgumentParser) -> None:
    add, defaults = command.add_argument, EvaluationSettings()
    add("project", type=Path, metavar="PROJECT", help="a .tgal file, as `tgal run` writes")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add("--truth", type=Path, metavar="FILE", help="known communities: a table, or a .npy array")
    add("--control", metavar="GROUP", help="(default: the group called control, saline, vehicle or sham)")
    add("--repeats", type=int, help=f"of each method (default: {defaults.repeats}, or the preset's)")
    add("--permutations", type=int, default=defaults.permutations, help="for each p (default: %(default)s)")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tgal", description="Find how brain communities change over time in fMRI.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    example = commands.add_parser("example", help="write a simulated study")
    example.add_argument("folder", type=Path, metavar="DIR")
    example.add_argument("--volumes", action="store_true", help="write 4D NIfTI scans, not region signals")
    run = commands.add_parser("run", help="find a study's communities")
    _add_study_arguments(run)
    _add_analysis_arguments(run)
    _add_model_arguments(run, ModelSettings())
    _add_study_arguments(commands.add_parser("extract", help="write the region signals of a study's scans"))
    evaluate = commands.add_parser("evaluate", help="run the paper's experiments on a project")
    _add_evaluation_arguments(evaluate)
    _add_model_arguments(evaluate, None)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        from tgal_engine.cli.commands import COMMANDS

        with ConsoleReport(sys.stdout) as report:
            problems = COMMANDS[arguments.command](arguments, report)
    except TgalError as error:
        print(f"tgal: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("tgal: the computer ran out of memory.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tgal: interrupted.", file=sys.stderr)
        return INTERRUPTED
    for problem in problems:
        print(f"tgal: {problem}", file=sys.stderr)
    return 1 if problems else 0
