"""Equal steps, laid outward from the injection so that none crosses it."""

from tgal_engine.data.project import StepLayout


def steps_before(volumes: int, injection: int, steps: int) -> int:
    """How many steps go before the injection so that the steps are longest."""
    return max(range(1, steps), key=lambda before: min(injection / before, (volumes - injection) / (steps - before)))


def lay_steps(volumes: int, steps: int, injection: int | None = None, before: int = 0) -> StepLayout:
    """With an injection, `before` steps end at it. Without one, the steps start with the run."""
    if injection is None:
        return StepLayout(0, volumes // steps, steps, volumes)
    length = min(injection // before, (volumes - injection) // (steps - before))
    return StepLayout(injection - before * length, length, steps, volumes)
