"""Turns the network's assignments into whole trajectories, with a probability for each step.

Each region of each animal is a hidden Markov chain over the communities. What is expected of a
region is learned from the other animals only: counting its own data twice would overfit.
"""

from dataclasses import dataclass

import numpy as np

from tgal_engine.communities.profiles import Profiles
from tgal_engine.progress import Progress, Report, silent

ROUNDS = 12
FIRST_SWITCH_RATE = 0.05
MAX_SWITCH_RATE = 0.9
# The weight of the wider pattern against a region's own record, in animals or in moves.
START_SHRINKAGE = 2.0
DESTINATION_SHRINKAGE = 1.0
SWITCH_SHRINKAGE = 0.3
TIMING_SHRINKAGE = 1.0
MAX_LOG_ODDS = 30.0


@dataclass(frozen=True)
class Chains:
    start: np.ndarray  # subjects x N x C
    destination: np.ndarray  # subjects x N x C
    rate: np.ndarray  # subjects x (steps - 1): how much an animal switches at each transition
    readiness: np.ndarray  # subjects x (steps - 1) x N: a region's multiple of that rate

    def switching(self) -> np.ndarray:
        """Subjects x (steps - 1) x N x C: the chance of a move into each community from any other."""
        chance = np.minimum(self.rate[:, :, None] * self.readiness, MAX_SWITCH_RATE)
        return chance[..., None] * self.destination[:, None]


def decode(profiles: Profiles, probabilities: np.ndarray, report: Report = silent) -> np.ndarray:
    """Refines subjects x steps x N x C probabilities, keeping the meaning of each label."""
    subjects, steps, regions, count = probabilities.shape
    chains = Chains(
        start=_from_others(probabilities[:, 0], START_SHRINKAGE),
        destination=np.full((subjects, regions, count), 1 / count),
        rate=np.full((subjects, steps - 1), FIRST_SWITCH_RATE),
        readiness=np.ones((subjects, steps - 1, regions)),
    )
    for done in range(ROUNDS):
        report(Progress("Following regions through time", done, ROUNDS))
        likelihood = _likelihood(profiles, probabilities)
        probabilities, moves = forward_backward(likelihood, chains.start, chains.switching())
        chains = _reestimate(chains, probabilities, moves)
    return probabilities.astype(np.float32)


def _likelihood(profiles: Profiles, probabilities: np.ndarray) -> np.ndarray:
    """How well each community explains a region: members and outsiders as two Gaussians."""
    present = profiles.present[..., None]
    members = (probabilities * present).astype(np.float32)
    outsiders = present - members
    others = np.maximum(members.sum(2, keepdims=True) - members, 0)
    # One imagined member with no connectivity keeps a tiny community from giving wild evidence.
    evidence = profiles.centred @ members / (others + 1)

    def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = (values * weights).sum((1, 2, 3), keepdims=True)
        return total / np.maximum(weights.sum((1, 2, 3), keepdims=True), 1e-6)

    inside, outside = mean(evidence, members), mean(evidence, outsiders)
    # Members vary more than outsiders. A pooled variance is overconfident, and invents switches.
    variance = np.maximum(mean((evidence - inside) ** 2, members), mean((evidence - outside) ** 2, outsiders))
    log_odds = (np.maximum(inside - outside, 0) / (variance + 1e-6) * evidence * present).astype(np.float64)
    return np.exp(np.maximum(log_odds - log_odds.max(-1, keepdims=True), -MAX_LOG_ODDS))


def forward_backward(likelihood: np.ndarray, start: np.ndarray, into: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each community at each step, and of a move into it at each transition."""
    steps = likelihood.shape[1]
    stay = 1 - into.sum(-1, keepdims=True)
    forward, scale = np.empty_like(likelihood), np.empty((*likelihood.shape[:-1], 1))
    for step in range(steps):
        expected = stay[:, step - 1] * forward[:, step - 1] + into[:, step - 1] if step else start
        joint = expected * likelihood[:, step]
        scale[:, step] = joint.sum(-1, keepdims=True)
        forward[:, step] = joint / scale[:, step]
    backward, moves = np.ones_like(likelihood), np.empty_like(into)
    for step in reversed(range(steps - 1)):
        ahead = likelihood[:, step + 1] * backward[:, step + 1] / scale[:, step + 1]
        arriving = into[:, step] * ahead
        backward[:, step] = stay[:, step] * ahead + arriving.sum(-1, keepdims=True)
        moves[:, step] = arriving * (1 - forward[:, step])
    return forward * backward, moves


def _reestimate(chains: Chains, probabilities: np.ndarray, moves: np.ndarray) -> Chains:
    start = _from_others(probabilities[:, 0], START_SHRINKAGE)
    destination = _from_others(moves.sum(1), DESTINATION_SHRINKAGE)
    moved = moves.sum(-1)
    # A region that already sits in its usual destination has had no chance to move there.
    could_move = 1 - (probabilities[:, :-1] * chains.destination[:, None]).sum(-1)
    rate = (moved.sum(2) + 0.01) / ((could_move * chains.readiness).sum(2) + 1)
    seen, expected = (own.sum(0) - own for own in (moved, could_move * rate[:, :, None]))
    overall = (seen.sum(1, keepdims=True) + SWITCH_SHRINKAGE) / (expected.sum(1, keepdims=True) + SWITCH_SHRINKAGE)
    readiness = overall * (seen + TIMING_SHRINKAGE) / (overall * expected + TIMING_SHRINKAGE)
    return Chains(start, destination, rate, readiness)


def _from_others(counts: np.ndarray, shrinkage: float) -> np.ndarray:
    """Each region's distribution over communities in the other animals, shrunk towards the study's."""
    study = counts.sum((0, 1)) + 1
    pooled = np.maximum(counts.sum(0) - counts, 0) + shrinkage * study / study.sum()
    return pooled / pooled.sum(-1, keepdims=True)
