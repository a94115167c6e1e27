"""Checks that apply to every clustering method."""

import numpy as np
import pytest

from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs

OPTIONS_BY_METHOD = {"kmeans": {}, "fuzzy": {}, "hierarchical": {}, "mixture": {}, "spectral": {"width": 1.0}}
SEPARATED_CLASSES = make_blobs(3, d=3, c=3, spread=30)

pytestmark = pytest.mark.parametrize("method", OPTIONS_BY_METHOD)


def test_separated_classes_become_clusters_numbered_by_their_first_rows(method):
    data = SEPARATED_CLASSES
    result = run_analysis(method, data, clusters=3, **OPTIONS_BY_METHOD[method])
    class_order = list(dict.fromkeys(data.y))
    assert result["labels"].tolist() == [class_order.index(c) + 1 for c in data.y]
    assert result["centres"] == pytest.approx(data.means[class_order], abs=0.01)
    assert result["sizes"].tolist() == data.counts[class_order].tolist()


def test_separated_classes_have_perfect_agreement_scores(method):
    result = run_analysis(method, SEPARATED_CLASSES, clusters=3, **OPTIONS_BY_METHOD[method])
    np.testing.assert_allclose([result[key] for key in ("accuracy", "nmi", "adjusted_rand")], 1)


def test_unlabeled_data_has_no_accuracy(method):
    data = make_unlabeled_sample(SEPARATED_CLASSES.X)
    assert "accuracy" not in run_analysis(method, data, clusters=1, **OPTIONS_BY_METHOD[method])
