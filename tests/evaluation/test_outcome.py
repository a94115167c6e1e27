"""The decisions, rejections and risk that an evaluation counts."""

import pytest

from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Costs, Priors
from labreport.evaluation.base import FitContext, protocols
from labreport.evaluation.outcome import compute_outcome
from tests.support.evaluation import count_neighbor_votes, disable_fast_paths, generate_costs
from tests.support.helpers import build_spec, make_blobs

SEEDS = range(4)
FAST_LOO_METHODS = [("gaussian", {}), ("parzen", {"h": 1})]


def evaluate_with_costs(estimator, data, costs, protocol="loo"):
    fold_scores = protocols[protocol]().score(FitContext(estimator, data), data)
    return compute_outcome(fold_scores, data, Priors(), costs)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("method", "options"), FAST_LOO_METHODS)
def test_fast_leave_one_out_matches_refitting_under_costs(seed, method, options):
    data = make_blobs(seed, c=3, spread=0.8, decimals=1)
    estimator = estimators[method](**options)
    costs = generate_costs(seed, 3, reject=0.6)
    actual = evaluate_with_costs(estimator, data, costs)
    expected = evaluate_with_costs(disable_fast_paths(estimator), data, costs)
    assert actual.decided.tolist() == expected.decided.tolist()
    assert actual.rejected.tolist() == expected.rejected.tolist()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("method", "options"), FAST_LOO_METHODS)
def test_each_row_is_either_rejected_or_in_the_confusion_matrix(seed, method, options):
    data = make_blobs(seed, c=3, spread=0.8, decimals=1)
    outcome = evaluate_with_costs(estimators[method](**options), data, generate_costs(seed, 3, reject=0.6))
    assert outcome.confusion.sum() + outcome.rejected.sum() == outcome.sizes.sum() == len(data.y)


@pytest.mark.parametrize("protocol", ["loo", "resubstitution"])
@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_vote_fraction_equal_to_the_threshold_is_not_rejected(seed, class_count, protocol):
    data = make_blobs(seed, c=class_count, spread=0.6, size=30)
    votes = count_neighbor_votes(data, protocol, k=5)
    for min_votes in (3, 4, 5):
        outcome = evaluate_with_costs(estimators["knn"](k=5), data, Costs(reject=min_votes / 5), protocol)
        assert outcome.rejected.tolist() == (votes.max(axis=1) < min_votes).tolist()


def test_the_risk_indexes_the_loss_by_true_class_first(workspace):
    (run,) = workspace.run_spec(build_spec(estimators="{fisher: }", experiment="loss: {A: {B: 1}, B: {A: 7}}")).runs
    evaluation = run.evaluations["resubstitution"]
    assert evaluation.errors_by_class == {"A": 0, "B": 1}
    assert evaluation.risk == pytest.approx(0.7)
