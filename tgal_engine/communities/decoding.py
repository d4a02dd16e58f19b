"""Turns the network's assignments into whole trajectories, with a probability for each step."""

import numpy as np

from tgal_engine.communities.alignment import align
from tgal_engine.communities.blocks import fuse, misfit
from tgal_engine.communities.chains import Starts, Switches, forward_backward
from tgal_engine.communities.evidence import Reading, likelihood
from tgal_engine.communities.graded import ModularitySearch
from tgal_engine.communities.profiles import Profiles
from tgal_engine.communities.scores import one_hot
from tgal_engine.progress import Progress, Report, silent

ROUNDS = 14
BLOCKS = Reading(padding=3, tightness=0.25, confidence=0.8)
GRADED = Reading(padding=20, tightness=0, confidence=0.55)
MAX_MISFIT = 0.1
MIN_CONFORMITY = 0.5  # the share of an animal's regions that are in their usual community


def decode(profiles: Profiles, probabilities: np.ndarray, seed: int = 0, report: Report = silent) -> np.ndarray:
    """Refines subjects x steps x N x C probabilities.

    Communities are first read as blocks. An animal that blocks fit badly starts again from a partition
    of its own, and if most still fit badly, the study is read by modularity.
    """
    centred, present, count = profiles.centred, profiles.present, probabilities.shape[-1]
    decoded = _follow(centred, present, probabilities, BLOCKS, report)
    misfits = misfit(centred, present, decoded.argmax(-1))
    conformity = (decoded.argmax(-1) == decoded.sum((0, 1)).argmax(-1)).mean((1, 2))
    badly = (misfits > 2 * MAX_MISFIT) | (conformity < MIN_CONFORMITY)
    if badly.any() or np.median(misfits) > MAX_MISFIT:
        search = ModularitySearch(centred, count, np.random.default_rng(seed))
        own = np.broadcast_to(one_hot(search.partitions(probabilities.mean(1), report), count), decoded.shape)
        renamed = one_hot(align(own[:, :1].argmax(-1), decoded.mean((0, 1))), count)
        decoded = _follow(centred, present, np.where(badly[:, None, None, None], renamed, decoded), BLOCKS, report)
        if np.median(misfit(centred, present, decoded.argmax(-1))) > MAX_MISFIT:
            return _follow(search.matrices(), present, own, GRADED, report)
    return fuse(centred, present, decoded)


def _follow(
    matrices: np.ndarray, present: np.ndarray, probabilities: np.ndarray, reading: Reading, report: Report
) -> np.ndarray:
    starts, switches = Starts(probabilities[:, 0]), Switches(probabilities)
    for done in range(ROUNDS):
        report(Progress("Following regions through time", done, ROUNDS))
        # Graded matrices already hold what the other animals say.
        start = starts.chances if reading is BLOCKS else np.ones(1, np.float32)
        evidence = likelihood(matrices, present, probabilities, reading)
        probabilities, moves = forward_backward(evidence, start, switches.chances)
        starts.learn(probabilities[:, 0])
        # The first round's moves mostly correct the start.
        if done and moves.size:
            switches.learn(probabilities, moves)
    return probabilities
