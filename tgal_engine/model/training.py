"""Trains TGAL on a whole study at once, so that a community means the same in every animal."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tgal_engine.communities.profiles import Profiles
from tgal_engine.errors import TgalError
from tgal_engine.model import losses
from tgal_engine.model.device import choose_device, describe, one_thread, replayed
from tgal_engine.model.network import Decoder, Discriminator, Encoder, initialise
from tgal_engine.model.optimiser import Optimiser
from tgal_engine.model.prior import Prior, block_contrast, component_weights
from tgal_engine.progress import Progress, Report, silent
from tgal_engine.settings import ModelSettings

# The encoder's loss is the weighted sum of these terms.
WEIGHTS = {
    "reconstruction": 1.0,
    "modularity": 1.0,
    "adversarial": 0.05,
    "augmentation": 1.0,
    "switching": 0.5,
}
TERMS = (*WEIGHTS, "discriminator")
COLLAPSE_WEIGHT = 0.5  # the paper's lambda
BATCH_ANIMALS = 4
GENERATED_ANIMALS = 1
MIN_UPDATES_PER_EPOCH = 4  # a small study is passed over more than once
SAMPLED_REGIONS = 24  # whose edges are reconstructed, and whose codes are judged, in one update


@dataclass(frozen=True)
class Training:
    probabilities: np.ndarray  # subjects x steps x N x C
    losses: dict[str, np.ndarray]  # each term's mean in each epoch
    device: str


class Trainer:
    """The networks, their optimisers and the study, all on one device."""

    def __init__(self, profiles: Profiles, prior: Prior, settings: ModelSettings, generator: torch.Generator) -> None:
        subjects, steps, regions = profiles.present.shape
        assert settings.communities is not None
        device = generator.device
        self.prior, self.generator = prior, generator
        self.features = torch.from_numpy(profiles.centred).to(device)
        self.graphs = torch.from_numpy(profiles.graphs).to(device)
        self.encoder = Encoder(regions, steps, settings.communities)
        self.decoder = Decoder(settings.density)
        self.discriminator = Discriminator(settings.communities)
        starting_weights = torch.Generator().manual_seed(settings.seed)
        for module in (self.encoder, self.decoder, self.discriminator):
            initialise(module, starting_weights)
            module.to(device)
        self._optimiser = Optimiser([*self.encoder.parameters(), *self.decoder.parameters()], settings.learning_rate)
        self._adversary = Optimiser(self.discriminator.parameters(), settings.learning_rate)
        self.batch = torch.zeros(min(BATCH_ANIMALS, subjects), dtype=torch.long, device=device)
        self._inputs = torch.empty((2, len(self.batch) + GENERATED_ANIMALS, steps, regions, regions), device=device)
        self.totals = torch.zeros(len(TERMS), device=device)

    def update(self) -> None:
        """One step for the encoder and one for the discriminator, on the animals in `batch`."""
        size = len(self.batch)
        all_features, all_graphs = self._inputs
        torch.index_select(self.features, 0, self.batch, out=all_features[:size])
        graphs = torch.index_select(self.graphs, 0, self.batch, out=all_graphs[:size])
        all_features[size:], all_graphs[size:], truth = self.prior.networks(GENERATED_ANIMALS, graphs.shape[1])
        codes, made_codes = self.encoder(all_features, all_graphs).split([size, GENERATED_ANIMALS])
        membership = codes.softmax(-1)
        regions = codes.shape[2]
        sampled = torch.rand(regions, generator=self.generator, device=codes.device).argsort()[:SAMPLED_REGIONS]
        sampled_codes = codes[:, :, sampled]
        judged = sampled_codes.flatten(0, 2)
        terms = {
            "reconstruction": losses.reconstruction(
                self.decoder(sampled_codes.softmax(-1), membership), graphs[:, :, sampled]
            ),
            "modularity": COLLAPSE_WEIGHT * losses.collapse(membership) - losses.modularity(membership, graphs).mean(),
            "adversarial": losses.fooled(self._judge(judged)),
            "augmentation": losses.recovery(made_codes.log_softmax(-1), truth),
            "switching": losses.switching(membership),
        }
        self._optimiser.descend(torch.stack([weight * terms[name] for name, weight in WEIGHTS.items()]).sum())
        real, fake = self._judge(torch.stack([self.prior.codes(len(judged)), judged.detach()]))
        terms["discriminator"] = (losses.fooled(real) + losses.fooled(-fake)) / 2
        self._adversary.descend(terms["discriminator"])
        self.totals += torch.stack([terms[name].detach() for name in TERMS])

    def _judge(self, codes: Tensor) -> Tensor:
        # A code's mean does not change its softmax, so the discriminator may not see it.
        return self.discriminator(codes - codes.mean(-1, keepdim=True))

    @torch.no_grad()
    def probabilities(self) -> np.ndarray:
        batches = zip(self.features.split(BATCH_ANIMALS), self.graphs.split(BATCH_ANIMALS), strict=True)
        return torch.cat([self.encoder(*batch).softmax(-1) for batch in batches]).cpu().numpy()


def train(
    profiles: Profiles, template: np.ndarray, system_sizes: list[int], settings: ModelSettings, report: Report = silent
) -> Training:
    """`settings.communities` must be a number by now; `template` labels each region with one of them."""
    assert settings.communities is not None
    device = choose_device(settings.device)
    name = describe(device)
    report(Progress("Training", 0, settings.epochs, device=name))
    weights = component_weights(system_sizes, template, settings.communities)
    contrast = block_contrast(profiles.centred.mean((0, 1)), template)
    try:
        with one_thread():
            generator = torch.Generator(device).manual_seed(settings.seed)
            prior = Prior(weights, template, contrast, settings.density, generator)
            trainer = Trainer(profiles, prior, settings, generator)
            history = _run_epochs(trainer, settings, report)
            return Training(trainer.probabilities(), dict(zip(TERMS, history.T, strict=True)), name)
    except torch.OutOfMemoryError as error:
        raise TgalError(f"The study does not fit in the memory of {name}. Choose the device 'cpu'.") from error


def _run_epochs(trainer: Trainer, settings: ModelSettings, report: Report) -> np.ndarray:
    subjects, size = len(trainer.features), len(trainer.batch)
    updates = max(math.ceil(subjects / size), MIN_UPDATES_PER_EPOCH)
    update = replayed(trainer.update, trainer.generator)
    rng = np.random.default_rng(settings.seed)
    history = np.empty((settings.epochs, len(TERMS)), np.float32)
    for epoch in range(settings.epochs):
        order = np.resize(rng.permutation(subjects), (updates, size))
        trainer.totals.zero_()
        for done, batch in enumerate(torch.from_numpy(order).to(trainer.batch.device)):
            report(Progress("Training", epoch + done / updates, settings.epochs))
            trainer.batch.copy_(batch)
            update()
        history[epoch] = trainer.totals.cpu().numpy() / updates
        if not np.isfinite(history[epoch]).all():
            raise TgalError(f"Training diverged in epoch {epoch + 1}. Lower the learning rate.")
        report(Progress("Training", epoch + 1, settings.epochs, dict(zip(TERMS, history[epoch].tolist(), strict=True))))
    return history
