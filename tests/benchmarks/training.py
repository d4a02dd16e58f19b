"""Time for the whole fit and for one epoch, on each device: python -m tests.benchmarks.training"""

import time

import numpy as np
import torch
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.planted import plant, study_of
from tgal_engine import ModelSettings, analyse

SIZES = [(6, 59), (24, 150), (240, 150), (24, 500)]  # animals, regions


def measure(animals, regions, device):
    signals, truth = plant(animals=animals, regions=regions, communities=10, length=133, movers=regions // 10)
    epochs = []
    began = time.perf_counter()
    result = analyse(
        study_of(signals),
        model=ModelSettings(communities=10, device=device),
        report=lambda progress: progress.losses and epochs.append(time.perf_counter()),
    ).result
    whole, epoch = time.perf_counter() - began, np.median(np.diff(epochs))
    score = nmi(truth.ravel(), result.labels.ravel())
    print(
        f"{animals:4} x {regions:3}  {result.device}: fit {whole:.2f} s, epoch {1000 * epoch:.1f} ms, NMI {score:.3f}"
    )


if __name__ == "__main__":
    for device in ["cuda", "cpu"] if torch.cuda.is_available() else ["cpu"]:
        analyse(study_of(plant()[0]), model=ModelSettings(epochs=1, device=device))  # loads the device's libraries
        for size in SIZES:
            measure(*size, device)
