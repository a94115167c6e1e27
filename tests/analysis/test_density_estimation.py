"""Nonparametric density estimates and their decisions, against SciPy and NumPy."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import labreport
from tests.support.analyses import make_unlabeled_sample, run_analysis
from tests.support.helpers import make_blobs

POINTS_2D = [[0, 0], [1, -1], [-2, 0.5]]
BIN_EDGES = np.arange(-20, 20) / 2

VALUES_BY_CLASS = {"a": [0.0, 1.0, 2.0], "b": [3.0, 5.0]}
POINTS_1D = np.linspace(-1, 6, 15)
LOSS = {"a": {"b": 1}, "b": {"a": 9}}


def run_parzen(data):
    """Estimate the densities at POINTS_2D from 9 rows of each class, with the window width 3/√9 = 1."""
    return run_analysis("density", data, h=3, shrink="sqrt_n", rows=9, at=POINTS_2D)


def compute_parzen_densities(data):
    """Return the densities that `run_parzen` must give, of shape (n_classes, n_points)."""
    return np.array([[multivariate_normal(x, 1).pdf(rows[:9]).mean() for x in POINTS_2D] for rows in data.groups])


def run_histogram(data):
    """Estimate the densities at one point in each bin of BIN_EDGES."""
    return run_analysis("density", data, estimate="histogram", h=0.5, at=(BIN_EDGES[:-1] + 0.2).tolist())


def build_density_spec(**experiment_keys):
    rows = [[x, label] for label, values in VALUES_BY_CLASS.items() for x in values]
    experiment = {"train": "d", "figures": {}, "analyses": {"density": {"h": 1, "at": POINTS_1D.tolist()}}}
    return {
        "datasets": {"d": {"rows": rows, "columns": ["x", "label"], "label": "label"}},
        "experiments": {"e": experiment | experiment_keys},
    }


def compute_posteriors():
    """Return P(b|x) at POINTS_1D under the empirical priors."""
    joint = {label: norm.pdf(POINTS_1D[:, None], values).sum(axis=1) for label, values in VALUES_BY_CLASS.items()}
    return joint["b"] / (joint["a"] + joint["b"])


def test_parzen_densities_are_means_of_gaussian_windows():
    data = make_blobs(4)
    assert np.array(list(run_parzen(data)["densities"].values())) == pytest.approx(compute_parzen_densities(data))


def test_posteriors_follow_bayes_rule():
    data = make_blobs(4)
    joint = compute_parzen_densities(data) * data.counts[:, None]
    assert np.array(list(run_parzen(data)["posteriors"].values())) == pytest.approx(joint / joint.sum(axis=0))


def test_decisions_maximize_the_posterior():
    data = make_blobs(4)
    joint = compute_parzen_densities(data) * data.counts[:, None]
    assert run_parzen(data)["decisions"] == [data.classes[c] for c in joint.argmax(axis=0)]


def test_the_knn_density_is_k_over_n_times_the_volume():
    data = make_blobs(4)
    radii = [np.sort(np.linalg.norm(data.X - x, axis=1))[3] for x in POINTS_2D]
    result = run_analysis("density", data, estimate="knn_density", k=4, pooled=True, at=POINTS_2D)
    assert result["densities"]["all"] == pytest.approx(4 / (len(data.X) * np.pi * np.square(radii)))


def test_the_histogram_matches_numpy():
    data = make_blobs(2, d=1)
    expected, _ = np.histogram(data.groups[1], BIN_EDGES, density=True)
    assert run_histogram(data)["densities"]["c1"] == pytest.approx(expected)


def test_a_point_in_an_empty_bin_has_no_decision():
    assert run_histogram(make_blobs(2, d=1))["decisions"][0] is None


def test_a_bin_includes_its_lower_edge():
    result = run_analysis("density", make_unlabeled_sample([0.3]), estimate="histogram", h=0.1, at=[0.29, 0.35])
    assert result["densities"]["all"] == pytest.approx([0, 10])


@pytest.mark.parametrize(("options", "message"), [({}, "give points in `at`"), ({"at": [1, 2, 3]}, "a list of points")])
def test_missing_or_invalid_points_are_rejected(options, message):
    with pytest.raises(labreport.InputError, match=message):
        run_analysis("density", make_blobs(0, d=3), h=1, **options)


def test_decisions_minimize_the_risk(tmp_path):
    (run,) = labreport.run(build_density_spec(loss=LOSS), tmp_path, "json").runs
    assert run.model["decisions"] == ["b" if posterior > 0.1 else "a" for posterior in compute_posteriors()]


def test_each_swept_threshold_rejects_the_points_below_it(tmp_path):
    thresholds = [0.7, 0.95]
    runs = labreport.run(build_density_spec(sweep={"reject": thresholds}), tmp_path, "json").runs
    highest_posteriors = np.maximum(compute_posteriors(), 1 - compute_posteriors())
    for run, threshold in zip(runs, thresholds, strict=True):
        is_rejected = [decision == "(rejected)" for decision in run.model["decisions"]]
        assert is_rejected == (highest_posteriors < threshold).tolist()


@pytest.mark.parametrize("expected", [">Decision<", ">rejected<", "The loss matrix", "below 0.7 is rejected"])
def test_the_report_states_the_decisions_and_their_rule(tmp_path, expected):
    assert expected in labreport.run(build_density_spec(loss=LOSS, reject=0.7), tmp_path, "html").page
