"""Where the model runs, and how an update is made cheap there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from tgal_engine.errors import TgalError

WARM_UP_UPDATES = 2


def choose_device(wanted: str) -> torch.device:
    """CUDA, then Apple's GPU, then the CPU, unless one of them is asked for."""
    available: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if wanted == "auto":
        wanted = next(name for name, found in available.items() if found())
    elif not available[wanted]():
        raise TgalError(f"PyTorch finds no {wanted.upper()} device on this computer. Choose the device 'auto'.")
    return torch.device(wanted)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads gain little on matrices this small, and stall badly when another program holds a core."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def replayed(update: Callable[[], None], generator: torch.Generator) -> Callable[[], None]:
    """On CUDA, records `update` once and replays it: launching its small kernels costs more than running them.

    `update` must read and write the same tensors on every call.
    """
    if generator.device.type != "cuda":
        return update
    graph, stream, calls = torch.cuda.CUDAGraph(), torch.cuda.Stream(), 0
    graph.register_generator_state(generator)

    def replay() -> None:
        nonlocal calls
        calls += 1
        if calls <= WARM_UP_UPDATES:
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                update()
            torch.cuda.current_stream().wait_stream(stream)
            return
        if calls == WARM_UP_UPDATES + 1:
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                update()
        graph.replay()

    return replay
