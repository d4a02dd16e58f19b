"""What each part of the method adds, on the example: python -m tests.benchmarks.parts"""

from unittest.mock import patch

import numpy as np

from tests.benchmarks.peers import scores
from tgal_engine import ModelSettings, simulate_example
from tgal_engine.communities.decoding import decode
from tgal_engine.communities.profiles import build_profiles
from tgal_engine.communities.template import find_template
from tgal_engine.model import training
from tgal_engine.pipeline.networks import build_networks

if __name__ == "__main__":
    example, settings = simulate_example(), ModelSettings(communities=10)
    profiles = build_profiles(build_networks(example.study).matrices, settings.density)
    template = find_template(profiles.centred.mean((0, 1)), 10, np.random.default_rng(0))
    starts = {"template only": np.broadcast_to(np.eye(10)[template], (*example.truth.shape, 10))}
    for name, weights in {
        "network": {},
        "no adversary": {"adversarial": 0},
        "no augmentation": {"augmentation": 0},
    }.items():
        with patch.dict(training.WEIGHTS, weights):
            starts[name] = training.train(
                profiles, template, example.study.regions.system_sizes(), settings
            ).probabilities
    for name, start in starts.items():
        before, after = (scores(example.truth, each.argmax(-1)) for each in (start, decode(profiles, start)))
        print(f"{name}: NMI and switch F1 {before}; after decoding {after}")
