import networkx
import numpy as np
import pytest
import torch

from tgal_engine import ModelSettings
from tgal_engine.model import losses
from tgal_engine.model.layers import KEY_WIDTH, LEAK, TemporalAttention, TopologicalAttention, initialise
from tgal_engine.model.network import AttentionEncoder
from tgal_engine.model.optimiser import Optimiser
from tgal_engine.model.parts import component_weights
from tgal_engine.model.prior import Prior

WIDTH = 8


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def ready(module):
    initialise(module, [0])
    return module


def symmetric(*shape):
    half = torch.rand(*shape, shape[-1]) * (torch.rand(*shape, shape[-1]) < 0.4)
    return half + half.mT


def test_topological_attention_is_a_softmax_over_neighbours():
    layer, hidden, graph = (
        ready(TopologicalAttention(1, WIDTH)),
        torch.randn(1, WIDTH, 1, 1, 7),
        symmetric(7) + torch.eye(7),
    )
    projected = layer.project(hidden).squeeze().T
    attention = (graph.log() + 4 * torch.tanh(projected[:, -1] / 4)).softmax(-1)
    expected = torch.nn.functional.leaky_relu(attention @ projected[:, :-1], LEAK)
    torch.testing.assert_close(layer(hidden, graph[None, None]).squeeze().T, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("causal", [False, True])
def test_temporal_attention_and_its_gradient_match_torch(causal):
    layer, hidden = ready(TemporalAttention(1, WIDTH, 5)), torch.randn(1, WIDTH, 2, 5, 7, requires_grad=True)
    torch.nn.init.normal_(layer.bias)
    allowed = torch.ones(5, 5).tril() if causal else torch.ones(5, 5)
    parts = layer.project(hidden).transpose(1, 4).movedim(1, 2).split([KEY_WIDTH, KEY_WIDTH, WIDTH], -1)
    attended = torch.nn.functional.scaled_dot_product_attention(*parts, layer.bias.squeeze() + allowed.log())
    both, direction = (layer(hidden, causal), hidden + attended.movedim(2, 1).transpose(1, 4)), torch.randn_like(hidden)
    torch.testing.assert_close(*both)
    torch.testing.assert_close(*(torch.autograd.grad(out, [hidden, layer.bias], direction) for out in both))


def test_animals_in_a_batch_do_not_affect_each_other():
    encoder, features, graphs = ready(AttentionEncoder(1, 9, WIDTH, 4)), torch.randn(3, 4, 9, 9), symmetric(3, 4, 9)
    torch.testing.assert_close(encoder(features, graphs)[:, :, 1:2], encoder(features[1:2], graphs[1:2]))


@pytest.mark.parametrize("seed", range(5))
def test_modularity_matches_networkx(seed):
    torch.manual_seed(seed)
    graph, labels = symmetric(15).fill_diagonal_(0), np.arange(15) % 3
    parts = [np.flatnonzero(labels == c).tolist() for c in range(3)]
    expected = networkx.community.modularity(networkx.from_numpy_array(graph.numpy()), parts)
    found = losses.modularity(torch.eye(3)[labels].T[None, :, None, None], graph[None, None])
    assert found.item() == pytest.approx(expected, abs=1e-6)


def test_the_gradient_of_modularity_is_that_of_its_definition():
    graph, codes = symmetric(15), torch.randn(3, 15, requires_grad=True)
    degree = graph.sum(0)
    gains = (graph - degree.outer(degree) / degree.sum()) / degree.sum()
    defined = (codes.softmax(0) @ gains @ codes.softmax(0).T).trace()
    found = losses.modularity(codes.softmax(0)[None, :, None, None], graph[None, None])
    torch.testing.assert_close(*(torch.autograd.grad(value, codes) for value in (found, defined)))


def test_collapse_runs_from_equal_sizes_to_one_community():
    assert losses.collapse(torch.eye(4).repeat(1, 3)[None]).item() == pytest.approx(0)
    assert losses.collapse(torch.eye(4)[None, :, [0] * 12]).item() == pytest.approx(1)


@pytest.mark.parametrize(("name", "kind"), [("adamw", torch.optim.AdamW), ("adam", torch.optim.Adam)])
def test_optimiser_matches_torch(name, kind):
    ours, theirs = (torch.linspace(-1, 1, 6)[None].requires_grad_() for _ in range(2))
    optimiser = Optimiser([ours], ModelSettings(learning_rate=0.05, optimiser=name, weight_decay=0.5))
    reference = kind([theirs], 0.05, weight_decay=0.5)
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
