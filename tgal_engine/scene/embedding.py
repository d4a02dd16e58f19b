"""A flat map of the model's embeddings, on which near means alike. It is one map for every animal and step."""

import numpy as np

MAX_LANDMARKS = 120
LANDMARK_ROUNDS, PLACING_ROUNDS = 150, 25
SOFTENING = 0.15  # of the usual distance; it keeps the nearest landmark from deciding alone


class EmbeddingMap:
    """Landmarks are laid by stress majorisation that favours near pairs, and other points among them."""

    def __init__(self, embeddings: np.ndarray) -> None:
        """Takes subjects x steps x N x width."""
        means = embeddings.mean(0, dtype=np.float32).reshape(-1, embeddings.shape[-1])
        self._landmarks = means[np.random.default_rng(0).permutation(len(means))[:MAX_LANDMARKS]]
        centred, distances = self._landmarks - self._landmarks.mean(0), self._distances(self._landmarks)
        self._softening = SOFTENING * max(float(distances.mean()), 1e-9)
        self._places = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
        for _ in range(LANDMARK_ROUNDS):
            self._places = (self._places + self._improved(self._places, distances)) / 2
        self._low, self._span = self._places.min(0), np.maximum(np.ptp(self._places, axis=0), 1e-9)

    def place(self, embeddings: np.ndarray) -> np.ndarray:
        """From any leading axes x width to the same x 2, in which the landmarks span -0.85 to 0.85."""
        distances = self._distances(embeddings.reshape(-1, embeddings.shape[-1]))
        places = self._places[distances.argmin(1)]
        for _ in range(PLACING_ROUNDS):
            places = self._improved(places, distances)
        return np.clip(1.7 * (places - self._low) / self._span - 0.85, -1, 1).reshape(*embeddings.shape[:-1], 2)

    def _distances(self, points: np.ndarray) -> np.ndarray:
        squares = (points**2).sum(1)[:, None] + (self._landmarks**2).sum(1) - 2 * points @ self._landmarks.T
        return np.sqrt(np.maximum(squares, 0))

    def _improved(self, places: np.ndarray, distances: np.ndarray) -> np.ndarray:
        weights = (distances + self._softening) ** -2.0
        apart = np.hypot(*(places.T[:, :, None] - self._places.T[:, None]))
        pushes = weights * distances / np.maximum(apart, 1e-3 * self._softening)
        return ((weights - pushes) @ self._places + pushes.sum(1)[:, None] * places) / weights.sum(1)[:, None]
