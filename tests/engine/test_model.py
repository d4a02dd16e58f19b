import subprocess
import sys
from dataclasses import replace

import networkx
import numpy as np
import pytest
import torch
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.planted import plant, study_of
from tgal_engine.communities.profiles import build_profiles
from tgal_engine.errors import Cancelled, TgalError
from tgal_engine.model import device, losses, training
from tgal_engine.model.network import WIDTH, Encoder, TemporalAttention, TopologicalAttention
from tgal_engine.model.optimiser import WEIGHT_DECAY, Optimiser
from tgal_engine.model.prior import Prior, component_weights
from tgal_engine.pipeline.fitting import analyse
from tgal_engine.pipeline.networks import build_networks
from tgal_engine.settings import ModelSettings

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def planted():
    signals, truth = plant(animals=6, regions=40, communities=4, length=120)
    return build_profiles(build_networks(study_of(signals)).matrices, 0.1), truth


def test_topological_attention_is_a_softmax_over_neighbours():
    layer, hidden = TopologicalAttention(), torch.randn(1, 1, 7, WIDTH)
    graph = torch.rand(7, 7) * (torch.rand(7, 7) < 0.5) + torch.eye(7)
    projected = layer.project(hidden)[0, 0]
    attention = (graph.log() + 4 * torch.tanh(projected[:, -1] / 4)).softmax(-1)
    expected = hidden + torch.nn.functional.elu(attention @ projected[:, :-1])
    torch.testing.assert_close(layer(hidden, graph[None, None]), expected, atol=1e-4, rtol=1e-4)


def test_temporal_attention_matches_torch():
    layer, hidden = TemporalAttention(5), torch.randn(2, 7, 5, WIDTH)
    torch.nn.init.normal_(layer.bias)
    attended = torch.nn.functional.scaled_dot_product_attention(*layer.project(hidden).chunk(3, -1), layer.bias.T)
    torch.testing.assert_close(layer(hidden), hidden + attended)


def test_animals_in_a_batch_do_not_affect_each_other():
    encoder, features, graphs = Encoder(9, 4, 3), torch.randn(3, 4, 9, 9), torch.rand(3, 4, 9, 9)
    torch.testing.assert_close(encoder(features, graphs)[1:2], encoder(features[1:2], graphs[1:2]))


@pytest.mark.parametrize("seed", range(5))
def test_modularity_matches_networkx(seed):
    rng = np.random.default_rng(seed)
    upper, labels = np.triu(rng.random((15, 15)) * (rng.random((15, 15)) < 0.4), 1), np.arange(15) % 3
    parts = [np.flatnonzero(labels == c).tolist() for c in range(3)]
    expected = networkx.community.modularity(networkx.from_numpy_array(upper + upper.T), parts)
    found = losses.modularity(torch.tensor(np.eye(3)[labels]), torch.tensor(upper + upper.T))
    assert found.item() == pytest.approx(expected)


def test_collapse_runs_from_equal_sizes_to_one_community():
    assert losses.collapse(torch.eye(4).repeat(3, 1)).item() == pytest.approx(0)
    assert losses.collapse(torch.eye(4)[[0] * 12]).item() == pytest.approx(1)


def test_optimiser_matches_torch():
    ours, theirs = (torch.linspace(-1, 1, 6).requires_grad_() for _ in range(2))
    optimiser, reference = Optimiser([ours], 0.05), torch.optim.AdamW([theirs], 0.05, weight_decay=WEIGHT_DECAY)
    for _ in range(20):
        optimiser.descend((ours - 3).square().sum())
        reference.zero_grad()
        (theirs - 3).square().sum().backward()
        reference.step()
    torch.testing.assert_close(ours, theirs)


def test_prior_is_a_mixture_weighted_by_system_sizes():
    template = np.array([1] * 5 + [2] * 3 + [0] * 2)
    weights = component_weights([10, 60, 30], template, 3)
    assert weights == pytest.approx([0.1, 0.6, 0.3])
    assert component_weights([], template, 3) == pytest.approx([1 / 3] * 3)
    codes = Prior(weights, template, 1.0, 0.1, torch.Generator().manual_seed(0)).codes(20_000)
    assert np.bincount(codes.argmax(1)) / 20_000 == pytest.approx(weights, abs=0.02)


def test_generated_networks_hold_their_stated_communities():
    prior = Prior(np.ones(4) / 4, np.arange(60) % 4, 1.5, 0.1, torch.Generator().manual_seed(0))
    features, graphs, truth = prior.networks(8, 3)
    together = (truth @ truth.mT).bool()
    assert features[together].mean() > features[~together].mean() + 1
    assert graphs.mean().item() == pytest.approx(0.1, abs=0.03)
    assert 0.05 < (truth.argmax(-1) != torch.arange(60) % 4).float().mean() < 0.4


@pytest.mark.parametrize("where", DEVICES)
def test_the_network_alone_finds_more_than_its_template(planted, where):
    profiles, truth = planted
    trained = training.train(profiles, truth[0, 0], [], ModelSettings(communities=4, device=where))
    found = trained.probabilities.argmax(-1)
    assert nmi(truth.ravel(), found.ravel()) > 0.95
    moved = truth != truth[0, 0]
    assert (found == truth)[moved].mean() > 0.8
    for term in ("reconstruction", "modularity", "augmentation"):
        assert trained.losses[term][-1] < trained.losses[term][0]


@pytest.mark.parametrize("term", training.WEIGHTS)
def test_every_term_of_the_loss_shapes_the_encoder(planted, term, monkeypatch):
    profiles, truth = planted
    settings = ModelSettings(communities=4, epochs=2, device="cpu")
    whole = training.train(profiles, truth[0, 0], [], settings).probabilities
    monkeypatch.setitem(training.WEIGHTS, term, 0.0)
    assert np.abs(training.train(profiles, truth[0, 0], [], settings).probabilities - whole).max() > 1e-4


@pytest.mark.parametrize("where", DEVICES)
def test_one_seed_gives_one_result(where):
    study, settings = study_of(plant(noise=2)[0]), ModelSettings(communities=3, epochs=4, device=where)
    first = analyse(study, model=settings).result
    torch.manual_seed(99)
    again, other = (analyse(study, model=replace(settings, seed=seed)).result for seed in (0, 1))
    assert np.array_equal(first.probabilities, again.probabilities)
    assert np.array_equal(first.losses["adversarial"], again.losses["adversarial"])
    assert not np.array_equal(first.losses["adversarial"], other.losses["adversarial"])


@needs_cuda
def test_cuda_is_chosen_and_agrees_with_the_cpu():
    study = study_of(plant(animals=6, length=120)[0])
    on_gpu, on_cpu = (analyse(study, model=ModelSettings(device=where)).result for where in ("auto", "cpu"))
    assert on_gpu.device.startswith("CUDA")
    assert nmi(on_gpu.labels.ravel(), on_cpu.labels.ravel()) > 0.99


@needs_cuda
def test_a_replayed_cuda_graph_trains_as_plain_calls_do(planted, monkeypatch):
    profiles, truth = planted
    settings = ModelSettings(communities=4, epochs=3, device="cuda")
    replayed = training.train(profiles, truth[0, 0], [], settings)
    monkeypatch.setattr(training, "replayed", lambda update, generator: update)
    plain = training.train(profiles, truth[0, 0], [], settings)
    np.testing.assert_allclose(replayed.probabilities, plain.probabilities, atol=1e-3)


@pytest.mark.parametrize("where", DEVICES)
def test_training_can_be_cancelled_and_started_again(planted, where):
    profiles, truth = planted
    settings = ModelSettings(communities=4, epochs=3, device=where)

    def cancel(progress):
        if progress.done > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        training.train(profiles, truth[0, 0], [], settings, cancel)
    assert len(training.train(profiles, truth[0, 0], [], settings).losses["modularity"]) == 3


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_devices_are_taken_in_order(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert device.choose_device("auto").type == chosen


def test_an_absent_device_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(TgalError, match="no CUDA device"):
        device.choose_device("cuda")


def test_training_needs_no_qt_and_never_loads_the_compiler(request):
    script = """
import sys
from tests.planted import plant, study_of
from tgal_engine import ModelSettings, analyse
analyse(study_of(plant()[0]), model=ModelSettings(epochs=1))
print([name for name in ("torch._dynamo", "PySide6", "vtkmodules") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=request.config.rootpath)
    assert done.stdout.strip() == "[]", done.stderr
