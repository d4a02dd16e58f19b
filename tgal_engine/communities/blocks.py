"""A matrix seen as blocks between communities: which of them have fused, and what they leave unexplained."""

import numpy as np

from tgal_engine.communities.chains import forward_backward, from_others
from tgal_engine.communities.scores import one_hot

APART = 0.6  # the least that two communities' contrast is taken to be, as a share of their inner contrast
CONTRAST_ERROR = 0.12  # of a block's mean, as such a share, however many regions it has
REGION_ERROR = 0.4  # of one region's mean with a block
FUSION_ODDS = 0.01  # in animals; the other animals soon outweigh it
FUSION_ROUNDS = 3
ABSORBED_ODDS = 8.0  # log odds
MIN_EXPLAINED = 0.15  # of the variance; over any less, a misfit would mostly be noise
MIN_BRIDGE = 3  # regions; a smaller community cannot fuse two others


def _block_sums(matrices: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The connectivity, and the number of ordered pairs, between every two communities."""
    sizes = members.sum(-2, keepdims=True)
    return members.mT @ (matrices @ members), np.maximum(sizes.mT * sizes - members.mT @ members, 1e-3)


def fusions(matrices: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Subjects x steps x C x C: the chance that two communities are as connected to each other as within.

    No single region gains by crossing over between them, so the regions' chains cannot find this.
    """
    sizes, count = members.sum(2), members.shape[-1]
    first, second = np.triu_indices(count, 1)
    smaller = np.minimum(sizes[..., first], sizes[..., second])
    log_odds = _fusion_evidence(*_block_sums(matrices, members), smaller) + ABSORBED_ODDS * _absorbed(members)
    chances = np.ones((*sizes.shape, count), np.float32)
    chances[..., first, second] = chances[..., second, first] = _follow_fusions(log_odds)
    return chances


def levelled(evidence: np.ndarray, fused: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The same evidence for communities that are fused, so that their members do not drift between them."""
    weights = fused * (members.sum(2)[..., None] + 1)
    return np.exp(np.log(evidence) @ (weights / weights.sum(-2, keepdims=True)))


def fuse(matrices: np.ndarray, present: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Gives fused communities the label of the larger."""
    members, count = probabilities * present[..., None], probabilities.shape[-1]
    sizes, chances = members.sum(2), fusions(matrices, members)
    fused = np.triu(chances > 0.5, 1) & (sizes[..., None] > 0.5) & (sizes[..., None, :] > 0.5)
    overall, result = sizes.sum((0, 1)), probabilities.copy()
    for at in zip(*np.nonzero(fused.any((-2, -1))), strict=True):
        label = np.arange(count)
        for both in np.argwhere(fused[at])[np.argsort(-chances[at][fused[at]])]:
            if np.all((label[both] == both) | (sizes[at][both] >= MIN_BRIDGE)):
                lost, kept = sorted(label[both], key=overall.__getitem__)
                label[label == lost] = kept
        result[at] = result[at] @ one_hot(label, count)
    return result


def _fusion_evidence(sums: np.ndarray, pairs: np.ndarray, smaller: np.ndarray) -> np.ndarray:
    """Log odds for each pair of communities. The matrices have unit variance, which bounds their noise."""
    first, second = np.triu_indices(sums.shape[-1], 1)
    inner, inner_pairs = (np.diagonal(each, axis1=-2, axis2=-1) for each in (sums, pairs))
    between, between_pairs = sums[..., first, second], pairs[..., first, second]
    within_pairs = inner_pairs[..., first] + inner_pairs[..., second]
    within = (inner[..., first] + inner[..., second]) / within_pairs
    contrast = np.maximum(within - between.sum(-1, keepdims=True) / between_pairs.sum(-1, keepdims=True), 0)
    uneven = CONTRAST_ERROR**2 + REGION_ERROR**2 / np.maximum(smaller, 1e-3)
    variance = 1 / between_pairs + 2 / within_pairs + uneven * contrast**2
    gap, apart = within - between / between_pairs, APART * contrast
    return np.clip(apart * (apart - 2 * gap) / (2 * variance), -20, 20)


def _absorbed(members: np.ndarray) -> np.ndarray:
    """For each pair of communities, whether one is empty and its usual members are in the other."""
    usual = members.sum((0, 1))
    holds = (usual / np.maximum(usual.sum(0), 1e-6)).T @ members
    absorbed = (members.sum(2) < 0.5)[..., None] & (holds > 2 / 3)
    return (absorbed | absorbed.mT)[..., *np.triu_indices(members.shape[-1], 1)]


def _follow_fusions(log_odds: np.ndarray) -> np.ndarray:
    """Each pair of communities is a chain of two states: apart and fused."""
    likelihood = np.stack([np.ones_like(log_odds), np.exp(log_odds)], -1)
    fused, moves, animals = np.zeros_like(log_odds), np.zeros_like(likelihood[:, 1:]), len(log_odds) + 1
    for _ in range(FUSION_ROUNDS):
        start, seen = (from_others(fused[:, 0]) + FUSION_ODDS) / animals, from_others(moves)
        at_any_step = seen.sum(1, keepdims=True) / max(seen.shape[1], 1)
        into = (seen / 2 + at_any_step / 4 + FUSION_ODDS * np.array([5, 0.5])) / animals
        states, moves = forward_backward(likelihood, np.stack([1 - start, start], -1), into)
        fused = states[..., 1]
    return fused


def misfit(matrices: np.ndarray, present: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The lasting structure that blocks miss, over that which they explain: a typical animal's own, and that shared.

    Noise does not repeat from step to step, so it counts as neither. With one animal, both are the whole.
    """
    subjects, steps, regions = present.shape
    if steps < 2:
        return 0, 0
    means = np.empty((subjects, regions, regions), np.float32)
    explained, missed = np.empty((2, subjects))
    for subject, each in enumerate(matrices):
        members = one_hot(labels[subject]) * present[subject, ..., None]
        sums, pairs = _block_sums(each, members)
        fit = members @ (sums / pairs) @ members.mT * (1 - np.eye(regions, dtype=np.float32))
        # A region may follow its community more or less closely, and still belong to it.
        loading = ((each - fit) * fit).sum(1, keepdims=True) / np.maximum((fit**2).sum(1, keepdims=True), 1e-6)
        residual = each - fit * (1 + loading + loading.mT)
        means[subject], explained[subject], missed[subject] = residual.mean(0), _lasting(fit), _lasting(residual)
    shared = ((means.sum(0) - means) * means).mean((1, 2)) / max(subjects - 1, 1)
    own, scale = np.median(missed - shared), max(explained.mean(), MIN_EXPLAINED)
    return own / scale, (shared.mean() if subjects > 1 else own) / scale


def _lasting(matrices: np.ndarray) -> float:
    """The mean product of different steps' values."""
    steps = len(matrices)
    return float((matrices.sum(0) ** 2 - (matrices**2).sum(0)).mean()) / (steps * (steps - 1))
