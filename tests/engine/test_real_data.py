from functools import partial

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi

from tests.planted import plant
from tests.real_data import ALCOHOL_RATS, WAXHOLM, WAXHOLM_NAMES, mirror_shares, needs_real_data, paint_waxholm
from tgal_engine import ModelSettings, analyse, load_study

pytestmark = needs_real_data


def test_real_rats_have_mirror_symmetric_communities():
    study = load_study(ALCOHOL_RATS)
    assert (len(study.subjects), study.problems, study.regions[1].name) == (38, (), "r_Insular.Cortex")
    mirror, any_two = mirror_shares(analyse(study, model=ModelSettings(communities=6)).result.labels)
    assert mirror >= 0.7
    assert any_two <= 0.3


def test_communities_painted_into_waxholm_are_found(tmp_path):
    planting = partial(plant, animals=2, communities=7, length=64, movers=20)
    table, ids, signals, truth = paint_waxholm(tmp_path, planting, stride=20)
    study = load_study(table, WAXHOLM, WAXHOLM_NAMES)
    assert study.regions.ids.tolist() == ids.tolist()
    assert "Prelimbic area" in [region.name for region in study.regions]
    np.testing.assert_allclose([subject.data for subject in study.subjects], signals, atol=0.01)
    assert nmi(truth.ravel(), analyse(study).result.labels.ravel()) >= 0.9
