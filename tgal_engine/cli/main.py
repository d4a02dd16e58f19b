"""Arguments, exit codes and error messages. The engine is imported only once a command needs it."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tgal_engine.cli.console import ConsoleReport
from tgal_engine.errors import TgalError
from tgal_engine.settings import DEFAULT_STEPS, DEVICES, MEASURES, METHODS, ModelSettings, NetworkSettings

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
    networks, model, add = NetworkSettings(), ModelSettings(), command.add_argument
    add("--tr", type=float, metavar="SECONDS", help="time between volumes (default: table, sidecar, then header)")
    add("--steps", type=int, help=f"equal time steps in each run (default: {DEFAULT_STEPS})")
    injection = command.add_mutually_exclusive_group().add_argument
    injection("--injection", type=int, metavar="VOLUMES", help="volumes acquired before the drug")
    injection("--injection-step", type=int, metavar="STEPS", help="steps before the drug, for a study of matrices")
    add("--measure", type=str.lower, choices=MEASURES, default=networks.measure, help="(default: %(default)s)")
    band = networks.band_low, networks.band_high
    add("--band", type=float, nargs=2, metavar=("LOW", "HIGH"), default=band, help="for coherence, in Hz %(default)s")
    add("--communities", type=_communities, metavar="auto|COUNT", help="how many to find (default: auto)")
    add("--method", type=str.lower, choices=METHODS, default=model.method, help="(default: %(default)s)")
    add("--epochs", type=int, default=model.epochs, help="passes over the study in training (default: %(default)s)")
    add("--density", type=float, default=model.density, help="share of edges in the graphs (default: %(default)s)")
    add("--seed", type=int, default=model.seed, help="one seed gives one result (default: %(default)s)")
    add("--device", type=str.lower, choices=DEVICES, default=model.device, help="(default: %(default)s)")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tgal", description="Find how brain communities change over time in fMRI.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    example = commands.add_parser("example", help="write a simulated study")
    example.add_argument("folder", type=Path, metavar="DIR")
    example.add_argument("--volumes", action="store_true", help="write 4D NIfTI scans, not region signals")
    run = commands.add_parser("run", help="find a study's communities")
    _add_study_arguments(run)
    _add_analysis_arguments(run)
    _add_study_arguments(commands.add_parser("extract", help="write the region signals of a study's scans"))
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
