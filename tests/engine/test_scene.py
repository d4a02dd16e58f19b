import numpy as np
import pytest

from tgal_engine.example.atlas import schematic_atlas
from tgal_engine.scene.process import RendererProcess, RenderingUnavailable
from tgal_engine.scene.shot import Camera, Shot

FROM_ABOVE = Camera(180, 90)


@pytest.fixture(scope="module")
def atlas():
    return schematic_atlas()


@pytest.fixture
def renderer():
    process = RendererProcess()
    yield process
    process.close()


def test_the_schematic_atlas_is_a_symmetric_rat_brain(atlas):
    labels = atlas.volume.dense()
    assert atlas.volume.ids.tolist() == atlas.regions.ids.tolist() == list(range(1, 151))
    assert np.array_equal((labels + 1) // 2, (labels[::-1] + 1) // 2)
    assert 1800 < atlas.volume.labelled_volume() < 2600
    assert not any(np.take(labels, [0, -1], axis).any() for axis in range(3))


@pytest.mark.parametrize("flipped", [False, True])
def test_seen_from_above_left_is_left_and_the_nose_is_up(atlas, renderer, flipped):
    volume = atlas.volume
    if flipped:
        mirror = np.diag([-1.0, 1, 1, 1]) + np.eye(4, k=3) * (volume.shape[0] - 1)
        volume = volume.from_slabs([volume.dense()[::-1].ravel("F")], volume.shape, volume.affine @ mirror)
    renderer.load(volume, atlas.regions)
    colours = np.array([(255, 0, 0) if region.name.endswith(" L") else (0, 0, 255) for region in atlas.regions])
    shot = Shot(200, 300, FROM_ABOVE, colours)
    frame = renderer.render(shot)
    assert (frame[150, 70].argmax(), frame[150, 130].argmax(), frame[2, 2].tolist()) == (0, 2, [255, 255, 255])
    picked = [atlas.regions[renderer.pick(shot, *pixel)].name for pixel in ((92, 45), (120, 230))]
    assert picked == ["Olfactory bulb L", "Cerebellum R"]
    assert renderer.pick(shot, 2, 2) is None


def test_a_selected_deep_region_shows_through(atlas, renderer):
    row = [region.name for region in atlas.regions].index("Ventral thalamus L")
    colours = np.where(np.arange(150)[:, None] == row, (0, 255, 0), (128, 128, 128))
    renderer.load(atlas.volume, atlas.regions)
    frames = [renderer.render(Shot(200, 300, FROM_ABOVE, colours, selected=s)).astype(int) for s in (None, row)]
    hidden, shown = ((frame[..., 1] - frame[..., 0] > 80).sum() for frame in frames)
    assert hidden == 0
    assert shown > 100


def test_a_dead_renderer_is_an_error_not_a_crash(atlas, renderer):
    renderer.close()
    with pytest.raises(RenderingUnavailable):
        renderer.load(atlas.volume, atlas.regions)
