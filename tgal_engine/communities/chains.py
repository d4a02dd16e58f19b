"""Each region of each animal as a hidden Markov chain over the communities.

What is expected of a region is learned from the other animals only: counting its own data twice would overfit.
"""

import numpy as np

MAX_SWITCH_CHANCE = 0.95
FIRST_SWITCH_RATE = 0.1
MAX_RESPONSES = 3
POWER_ITERATIONS = 15
OPEN_DEGREE = 0.5
MIN_RESPONSE_SHARE = 0.1
# Weights of the wider pattern against a single record, in regions, animals or moves.
CONFORMITY_SHRINKAGE = 10.0
RESPONSE_SHRINKAGE = 0.3
STRAY_SHRINKAGE = 0.3
DESTINATION_SHRINKAGE = 5.0
# A count near this many moves is halved. Lone moves are mostly noise, and would otherwise vouch for each other.
LONE_MOVES = 1.5
LONE_REGIONS = 2.0


def forward_backward(likelihood: np.ndarray, start: np.ndarray, into: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each community at each step, and of a move into it at each transition.

    `into` is subjects x (steps - 1) x N x C: the chance of a move into each community from any other.
    """
    steps = likelihood.shape[1]
    stay = 1 - into.sum(-1, keepdims=True)
    forward, scale = np.empty_like(likelihood), np.empty_like(likelihood[..., :1])
    for step in range(steps):
        expected = stay[:, step - 1] * forward[:, step - 1] + into[:, step - 1] if step else start
        joint = expected * likelihood[:, step]
        scale[:, step] = joint.sum(-1, keepdims=True)
        forward[:, step] = joint / scale[:, step]
    backward, moves = np.ones_like(likelihood), np.empty_like(likelihood[:, 1:])
    for step in reversed(range(steps - 1)):
        ahead = likelihood[:, step + 1] * backward[:, step + 1] / scale[:, step + 1]
        arriving = into[:, step] * ahead
        backward[:, step] = stay[:, step] * ahead + arriving.sum(-1, keepdims=True)
        moves[:, step] = arriving * (1 - forward[:, step])
    return np.minimum(forward * backward, 1), moves


def from_others(counts: np.ndarray) -> np.ndarray:
    """For each animal, the sum over all the others."""
    return np.maximum(counts.sum(0) - counts, 0)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(-1, keepdims=True)


def _discounted(counts: np.ndarray, lone: float) -> np.ndarray:
    return counts**2 / (counts + lone)


class Starts:
    """Where regions start: in the others' usual community, in any of theirs, or anywhere, in each animal's own mix."""

    def __init__(self, first: np.ndarray) -> None:
        self._mix = np.full((len(first), 3), 1 / 3, np.float32)
        self._expect(first)

    def learn(self, first: np.ndarray) -> None:
        """Takes the first step's probabilities, subjects x N x C."""
        credit = self._mix * np.einsum("ksnc,snc->sk", self._sources, first / self.chances)
        self._mix = _shares(credit + CONFORMITY_SHRINKAGE * _shares(credit.sum(0) + 1))
        self._expect(first)

    def _expect(self, first: np.ndarray) -> None:
        anywhere = _shares(first.sum((0, 1)) + 1)
        theirs = _shares(from_others(first) + 1e-3 * anywhere)
        self._sources = np.stack([_shares(theirs**4), theirs, np.broadcast_to(anywhere, first.shape)])
        self.chances = np.einsum("ksnc,sk->snc", self._sources, self._mix)


class Switches:
    """When regions move, and where to. A move belongs to a response or is a stray.

    A response is a set of moves that animals share, such as a drug's onset or its wearing off. Each
    animal shows each response to its own degree at each transition, so neither groups nor timing are assumed.
    """

    def __init__(self, probabilities: np.ndarray, max_stray_rate: float) -> None:
        subjects, steps, regions, count = probabilities.shape
        self._max_stray_rate = max_stray_rate
        self._strays = np.full((subjects, steps - 1, 1, count), FIRST_SWITCH_RATE / count, np.float32)
        self._degrees = np.zeros((subjects, steps - 1, 0), np.float32)
        self._responses = np.zeros((subjects, 0, regions * count), np.float32)
        self._rates = np.broadcast_to(self._strays, probabilities[:, 1:].shape)

    @property
    def chances(self) -> np.ndarray:
        return self._rates * np.minimum(MAX_SWITCH_CHANCE / self._rates.sum(-1, keepdims=True), 1)

    def learn(self, probabilities: np.ndarray, moves: np.ndarray, sceptical: bool) -> None:
        """One round of expectation-maximisation. Until `sceptical`, every animal stays open to every response."""
        # A region that already sits in a community has no chance to move there.
        free = 1 - probabilities[:, :-1]
        flat = (*moves.shape[:2], -1)
        if self._degrees.size:
            surprise = moves / self._rates
            strays = self._strays * surprise.sum(2, keepdims=True)
            credited = self._responses * (self._degrees.mT @ surprise.reshape(flat))
            self._learn_degrees(surprise.reshape(flat), free.reshape(flat))
        else:
            self._degrees = _first_degrees(moves.reshape(flat))
            strays = 0.2 * moves.sum(2, keepdims=True)
            credited = 0.8 * _shares(self._degrees).mT @ moves.reshape(flat)
        if not sceptical:
            self._degrees = np.maximum(self._degrees, OPEN_DEGREE * self._degrees.mean(0) ** 0.5)
        chances = from_others(self._degrees.mT @ free.reshape(flat))
        self._responses = (_discounted(from_others(credited), LONE_MOVES) + 1e-6) / (chances + RESPONSE_SHRINKAGE)
        self._learn_strays(strays, free.sum(2, keepdims=True))
        self._rates = (self._degrees @ self._responses).reshape(moves.shape) + self._strays + 1e-9

    def _learn_degrees(self, surprise: np.ndarray, free: np.ndarray) -> None:
        seen, expected = self._degrees * (surprise @ self._responses.mT), free @ self._responses.mT
        overall = seen.sum((0, 1)) / (expected.sum((0, 1)) + 1e-6)
        degrees = (_discounted(seen, LONE_REGIONS) + 0.02 * overall + 1e-6) / (expected + 1)
        self._degrees = degrees / degrees.max((0, 1))

    def _learn_strays(self, strays: np.ndarray, free: np.ndarray) -> None:
        destination = _shares(strays + DESTINATION_SHRINKAGE * _shares(strays.sum((0, 1)) + 1 / strays.shape[-1]))
        seen, chances = strays.sum(-1, keepdims=True), (free * destination).sum(-1, keepdims=True) + 1
        overall = (seen.sum() + 0.5) / chances.sum()
        rate = (seen + STRAY_SHRINKAGE) / (chances + STRAY_SHRINKAGE / overall)
        self._strays = destination * np.minimum(rate, self._max_stray_rate)


def _first_degrees(moves: np.ndarray) -> np.ndarray:
    """Subjects x transitions x responses, from the leading patterns in which animals' moves agree."""

    def agreement(degrees: np.ndarray) -> np.ndarray:
        """The product with the overlap of every two events in different animals."""
        return np.einsum("stm,sm->st", moves, from_others(np.einsum("st,stm->sm", degrees, moves)))

    found: list[tuple[float, np.ndarray]] = []
    for _ in range(MAX_RESPONSES):
        degrees = np.ones(moves.shape[:2], np.float32)
        for _ in range(POWER_ITERATIONS):
            product = agreement(degrees) - sum(size * (old * degrees).sum() * old for size, old in found)
            product = np.maximum(product, 0) + 1e-9
            size = float(np.linalg.norm(product))
            degrees = product / size
        if found and size < MIN_RESPONSE_SHARE * found[0][0]:
            break
        found.append((size, degrees))
    return np.stack([degrees / degrees.max() + 0.02 for _, degrees in found], -1)
