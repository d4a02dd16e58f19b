"""Each stage beside the tool that users would otherwise take, in one run: python -m tests.benchmarks.peers"""

import tempfile
import time
from pathlib import Path

import igraph
import leidenalg
import nibabel
import numpy as np
from nilearn.maskers import NiftiLabelsMasker
from scipy import signal
from sklearn.metrics import f1_score
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.planted import write_table
from tgal_engine import load_study, simulate_example
from tgal_engine.communities.profiles import build_profiles
from tgal_engine.data.project import Project
from tgal_engine.pipeline.fitting import train_project, with_networks

LEIDEN_GRID = [(coupling, resolution) for coupling in (1, 2, 4) for resolution in (1, 1.5)]


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def compare(stage, ours, peer, theirs):
    print(f"{stage}: {ours:.2f} s; {peer}: {theirs:.2f} s; ratio {theirs / ours:.1f}")


def extraction(study, folder):
    labels = study.volume.dense()
    scan = np.zeros((*labels.shape, 400), np.int16, order="F")
    for volume in range(scan.shape[-1]):
        scan[..., volume][labels > 0] = np.random.default_rng(volume).integers(900, 1100, np.count_nonzero(labels))
    for name, data in (("atlas.nii.gz", labels), ("scan.nii.gz", scan)):
        nibabel.Nifti1Image(data, study.volume.affine).to_filename(folder / name)
    ours, seconds = timed(lambda: load_study(write_table(folder, ["scan.nii.gz"])).subjects[0].data)
    masker = NiftiLabelsMasker(folder / "atlas.nii.gz", standardize=None)
    theirs, peer_seconds = timed(lambda: masker.fit_transform(folder / "scan.nii.gz"))
    compare(f"Signals from a {scan.shape} scan", seconds, "nilearn", peer_seconds)
    print(f"  largest difference {np.abs(ours - theirs).max():.1g}")


def coherence(study):
    def with_scipy():
        for subject in study.subjects:
            for step in np.split(subject.data[1:-1].T, 6, axis=1):
                signal.coherence(step[:, None], step[None], 1 / subject.tr, nperseg=32)

    project, seconds = timed(lambda: with_networks(Project(study)))
    compare("Coherence of the example", seconds, "SciPy", timed(with_scipy)[1])
    return project


def leiden(graphs, coupling, resolution):
    layers = [igraph.Graph.Weighted_Adjacency(graph, mode="max") for graph in graphs]
    for layer in layers:
        layer.vs["id"] = range(layer.vcount())
    kind = leidenalg.RBConfigurationVertexPartition
    return leidenalg.find_partition_temporal(layers, kind, coupling, resolution_parameter=resolution, seed=0)[0]


def scores(truth, found):
    each = np.mean([nmi(truth[index], found[index]) for index in np.ndindex(truth.shape[:2])])
    return round(float(each), 4), round(f1_score(*((np.diff(x, axis=1) != 0).ravel() for x in (truth, found))), 3)


def communities(project, truth):
    result, seconds = timed(lambda: train_project(project).result)
    graphs = build_profiles(project.networks.matrices, project.model_settings.density).graphs
    passes = [timed(lambda s=setting: np.array([leiden(own, *s) for own in graphs])) for setting in LEIDEN_GRID]
    compare("Communities, with torch's import", seconds, "one Leiden pass", np.median([took for _, took in passes]))
    best = np.max([scores(truth, found) for found, _ in passes], axis=0).tolist()
    print(f"  NMI and switch F1: {scores(truth, result.labels)}; Leiden's best of {len(passes)} settings: {best}")


if __name__ == "__main__":
    example = simulate_example()
    with tempfile.TemporaryDirectory() as scratch:
        extraction(example.study, Path(scratch))
    communities(coherence(example.study), example.truth)
