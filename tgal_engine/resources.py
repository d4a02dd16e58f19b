"""The one way to the files that ship with the app."""

from importlib.resources import files
from pathlib import Path


def resource_path(name: str) -> Path:
    return Path(str(files("tgal_resources") / name))
