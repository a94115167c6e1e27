"""The Neyman–Pearson limit holds for rows that were not trained on."""

import numpy as np
import pytest
from scipy.special import logsumexp

from labreport.classifiers.base import estimators
from labreport.core.exceptions import InputError
from labreport.evaluation.base import protocols
from labreport.evaluation.neyman_pearson import NeymanPearson
from labreport.evaluation.tuning import TunedEstimator
from labreport.preprocessing.base import steps
from labreport.preprocessing.pipeline import Pipeline
from tests.support.helpers import build_spec, make_blobs, make_sample, run_command

LIMIT = 0.1


def generate_sample(seed, class_size, d):
    y = np.repeat([0, 1], class_size)
    return make_sample(np.random.default_rng(seed).normal(size=(len(y), d)) + 2 / np.sqrt(d) * y[:, None], y)


def limit_error(estimator, limited_class=0):
    return NeymanPearson(estimator=estimator, limited_class=limited_class, limit=LIMIT)


@pytest.mark.parametrize(
    ("rule", "d"),
    [
        (limit_error(estimators["parzen"](h=0.1)), 2),
        (limit_error(estimators["parzen"](h=0.1), limited_class=1), 2),
        (limit_error(estimators["knn"](k=1)), 2),
        (limit_error(estimators["knn"](k=3), limited_class=1), 2),
        (limit_error(estimators["knn_density"](k=1)), 2),
        (limit_error(estimators["tree"]()), 2),
        (limit_error(estimators["svm"](gamma=5, C=100)), 2),
        (limit_error(estimators["gaussian"]()), 20),
        (limit_error(Pipeline(steps={"z": steps["standardize"]()}, estimator=estimators["parzen"](h=0.1))), 2),
        (TunedEstimator(candidates=[limit_error(estimators["parzen"](h=0.1))], protocol=protocols["kfold"]()), 2),
    ],
)
def test_limit_holds_on_new_rows(rule, d):
    limited_class = rule.candidates[0].limited_class if isinstance(rule, TunedEstimator) else rule.limited_class
    test_rows = generate_sample(99, 500, d).groups[limited_class]
    models = [rule.fit(generate_sample(seed, 80, d)) for seed in range(8)]
    assert np.mean([model.scores(test_rows).argmax(axis=1) != limited_class for model in models]) < LIMIT + 0.02


def test_parzen_threshold_is_the_quantile_of_leave_one_out_scores():
    data = make_blobs(0, size=30, spread=0.5)
    exponents = -((data.X[:, None] - data.X) ** 2).sum(axis=2) / (2 * 0.5**2)
    np.fill_diagonal(exponents, -np.inf)
    first, second = (
        logsumexp(exponents[:, data.y == c], axis=1) - np.log(data.counts[c] - (data.y == c)) for c in (0, 1)
    )
    log_ratios = first - second
    lowest_accepted = np.sort(log_ratios[data.y == 0])[2]  # (2 + 1)/(30 + 1) ≤ LIMIT
    expected = (lowest_accepted + log_ratios[log_ratios < lowest_accepted].max()) / 2
    assert limit_error(estimators["parzen"](h=0.5)).fit(data).threshold == pytest.approx(expected)


@pytest.mark.parametrize("limited_class", [0, 1])
def test_unattainable_limit_gives_every_row_to_the_limited_class(limited_class):
    data = make_sample(np.arange(20), np.arange(20) % 2)
    model = limit_error(estimators["knn"](k=1), limited_class).fit(data)
    assert (model.scores(data.X).argmax(axis=1) == limited_class).all()


def test_report_renders_an_infinite_threshold(workspace):
    spec = build_spec(estimators="{knn: {k: 1}}", experiment="neyman_pearson: {B: 0.01}\nmetrics: [auc]")
    files = {file.suffix: file.read_text("utf-8") for file in workspace.run_spec(spec, ["json", "html"]).files}
    assert '"neyman_pearson_threshold": null' in files[".json"]
    assert "every row is given to the limited class" in files[".html"]


def test_results_with_an_infinite_threshold_can_be_compared(workspace):
    (results_file,) = workspace.run_spec(
        build_spec(estimators="{knn: {k: 1}}", experiment="neyman_pearson: {B: 0.01}")
    ).files
    assert run_command("diff", results_file, results_file).returncode == 0


def test_class_of_one_row_is_refused():
    with pytest.raises(InputError, match="needs 2 training rows of each class, but class `c1` has 1"):
        limit_error(estimators["knn"](k=1)).fit(make_sample([1, 2, 3], [0, 0, 1]))
