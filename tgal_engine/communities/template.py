"""One partition for the whole study. It fixes what each label means, and how many there are."""

import numpy as np

from tgal_engine.limits import MAX_COMMUNITIES
from tgal_engine.progress import Progress, Report, silent

RESTARTS = 8
MAX_SWEEPS = 30
MIN_MEAN_SIZE = 4  # regions; without a floor, real brains split down to mirror pairs
PATIENCE = 4  # counts tried past the best before the search ends


def find_template(mean: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Labels for the regions of a mean centred matrix: k-means on its leading eigenvectors."""
    return _cluster(_spectrum(mean)[:, : max(count - 1, 1)], count, rng)


def score_counts(centred: np.ndarray, rng: np.random.Generator, report: Report = silent) -> dict[int, float]:
    """Held-out fit for each number of communities: partition half of the matrices, score on the rest."""
    flat = centred.reshape(-1, *centred.shape[2:])
    # A chequerboard over animals and steps gives each half some of every animal and every step.
    odd = (np.indices(centred.shape[:2]).sum(0) % 2).ravel().astype(bool)
    # A study of one matrix has nothing to hold out, and is scored on itself.
    halves = [flat.mean(0, where=half[:, None, None]) for half in (odd, ~odd)] if odd.any() else [flat[0]] * 2
    spectra = [_spectrum(half) for half in halves]
    scores: dict[int, float] = {}
    for count in range(2, max(min(MAX_COMMUNITIES, flat.shape[-1] // MIN_MEAN_SIZE), 2) + 1):
        report(Progress("Choosing the number of communities"))
        fits = [_cluster(spectrum[:, : count - 1], count, rng) for spectrum in spectra]
        scores[count] = float(np.mean([_block_fit(m, fit) for m, fit in zip(halves[::-1], fits, strict=True)]))
        if count - best_count(scores) >= PATIENCE:
            break
    return scores


def best_count(scores: dict[int, float]) -> int:
    return max(scores, key=scores.__getitem__)


def _block_fit(matrix: np.ndarray, labels: np.ndarray) -> float:
    """The correlation, over pairs of regions, between connectivity and sharing a community.

    Modularity would not do here: it merges small communities that are plainly apart.
    """
    pairs = np.triu_indices(len(labels), 1)
    together, values = (labels[:, None] == labels)[pairs], matrix[pairs]
    spread = together.std() * values.std()
    return float(((together - together.mean()) * values).mean() / spread) if spread > 0 else 0.0


def _spectrum(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    # The diagonal is empty, which lowers every eigenvalue; the median stands in for that shift.
    return (vectors * np.sqrt(np.maximum(values - np.median(values), 1e-9)))[:, ::-1]


def _cluster(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """K-means on directions, since a weakly connected region belongs with its strong partners."""
    points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    best_labels, best_fit = np.zeros(len(points), int), -np.inf
    for _ in range(RESTARTS):
        similarity = points @ _spread_centres(points, count, rng).T
        labels = similarity.argmax(1)
        for _ in range(MAX_SWEEPS):
            centres = np.eye(count)[labels].T @ points
            similarity = points @ (centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)).T
            previous, labels = labels, similarity.argmax(1)
            if np.array_equal(previous, labels):
                break
        if (fit := similarity.max(1).sum()) > best_fit:
            best_labels, best_fit = labels, fit
    return best_labels


def _spread_centres(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: each centre is the best of a few drawn far from those already chosen."""
    chosen = [int(rng.integers(len(points)))]
    distance = 1 - points @ points[chosen[0]]
    for _ in range(count - 1):
        weight = np.maximum(distance, 1e-12)
        candidates = rng.choice(len(points), 4, p=weight / weight.sum())
        trials = np.minimum(distance, 1 - points[candidates] @ points.T)
        winner = trials.sum(1).argmin()
        chosen.append(int(candidates[winner]))
        distance = trials[winner]
    return points[chosen]
