"""Everything that a user can choose, with its default and its allowed range."""

from dataclasses import dataclass

from tgal_engine.errors import TgalError
from tgal_engine.limits import MAX_COMMUNITIES, MAX_EPOCHS, MAX_STEPS, MAX_VOLUMES

MEASURES = {"coherence": "Coherence", "pearson": "Pearson correlation", "partial": "Partial correlation"}
METHODS = ("tgal",)
DEVICES = ("auto", "cuda", "mps", "cpu")
DEFAULT_STEPS = 6
TR_RANGE = (0.01, 60.0)
MAX_SEED = 2**31 - 1


def _check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise TgalError(f"{name} must be from {low:,} to {high:,}, not {value}.")


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise TgalError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")


@dataclass(frozen=True)
class NetworkSettings:
    """How runs become connectivity matrices. `None` leaves a value to the study."""

    measure: str = "coherence"
    steps: int | None = None
    tr: float | None = None
    injection: int | None = None
    injection_step: int | None = None
    band_low: float = 0.01
    band_high: float = 0.1

    def __post_init__(self) -> None:
        _check_choice("The measure", self.measure, tuple(MEASURES))
        _check_range("The number of steps", self.steps, 1, MAX_STEPS)
        _check_range("The TR, in seconds,", self.tr, *TR_RANGE)
        _check_range("The number of volumes before the injection", self.injection, 1, MAX_VOLUMES)
        _check_range("The number of steps before the injection", self.injection_step, 1, MAX_STEPS)
        if self.injection is not None and self.injection_step is not None:
            raise TgalError("Give the injection in volumes or in steps, not both.")
        if not 0 <= self.band_low < self.band_high:
            raise TgalError(f"The band must rise from low to high, not {self.band_low} to {self.band_high} Hz.")


@dataclass(frozen=True)
class ModelSettings:
    """How matrices become communities. `communities=None` chooses their number from the data."""

    communities: int | None = None
    epochs: int = 20
    density: float = 0.1
    learning_rate: float = 0.005
    seed: int = 0
    device: str = "auto"
    method: str = "tgal"

    def __post_init__(self) -> None:
        _check_range("The number of communities", self.communities, 2, MAX_COMMUNITIES)
        _check_range("The number of epochs", self.epochs, 1, MAX_EPOCHS)
        _check_range("The share of edges kept", self.density, 0.01, 0.5)
        _check_range("The learning rate", self.learning_rate, 0.00001, 0.1)
        _check_range("The seed", self.seed, 0, MAX_SEED)
        _check_choice("The device", self.device, DEVICES)
        _check_choice("The method", self.method, METHODS)
