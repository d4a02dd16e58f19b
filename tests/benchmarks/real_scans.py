"""Accuracy on other people's data: python -m tests.benchmarks.real_scans"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.planted import plant
from tests.real_data import ALCOHOL_RATS, WAXHOLM, WAXHOLM_NAMES, mirror_shares, paint_waxholm
from tgal_engine import ModelSettings, ReadingSettings, analyse, load_study

if __name__ == "__main__":
    rats = load_study(ALCOHOL_RATS)
    for seed in range(3):
        mirror, any_two = mirror_shares(analyse(rats, model=ModelSettings(communities=6, seed=seed)).result.labels)
        print(f"Real rats, seed {seed}: mirror regions together {mirror:.1%}, any two {any_two:.1%}")
    with tempfile.TemporaryDirectory() as scratch:
        planting = partial(plant, animals=4, communities=8, length=100, noise=1.4, movers=30)
        table, ids, signals, truth = paint_waxholm(Path(scratch), planting)
        study = load_study(table, WAXHOLM, WAXHOLM_NAMES, reading=ReadingSettings(atlas_as_is=True))
    error = np.abs([subject.data for subject in study.subjects] - signals).max()
    score = nmi(truth.ravel(), analyse(study).result.labels.ravel())
    print(f"Planted in Waxholm, {len(ids)} regions: largest signal error {error:.1g}, NMI {score:.3f}")
