"""The Neyman–Pearson threshold on the training rows, against exhaustive search."""

import pytest

from labreport.classifiers.base import estimators
from labreport.evaluation.neyman_pearson import NeymanPearson
from tests.support.evaluation import compute_joint_densities
from tests.support.helpers import evaluate_estimator, make_blobs


@pytest.mark.parametrize("limited_class", [0, 1])
@pytest.mark.parametrize("limit", [0, 0.1, 0.25])
def test_the_threshold_minimizes_the_other_error_within_the_limit(limited_class, limit):
    data = make_blobs(2, size=60, spread=0.5)
    other_class = 1 - limited_class
    rule = NeymanPearson(estimator=estimators["gaussian"](), limited_class=limited_class, limit=limit)
    errors = evaluate_estimator(rule, data, "resubstitution").errors
    joint = compute_joint_densities(data, data.X)
    ratios = joint[:, limited_class] / joint[:, other_class]
    feasible_thresholds = [t for t in ratios if (ratios[data.y == limited_class] < t).mean() <= limit]
    assert errors[limited_class] <= limit * data.counts[limited_class]
    assert errors[other_class] == min((ratios[data.y == other_class] >= t).sum() for t in feasible_thresholds)


def test_perfectly_separated_scores_give_no_errors():
    rule = NeymanPearson(estimator=estimators["knn"](k=1), limited_class=1, limit=0.1)
    assert evaluate_estimator(rule, make_blobs(0, spread=9), "resubstitution").errors.tolist() == [0, 0]
