"""Generated rows are reproducible, and follow the specified distribution."""

import numpy as np
import pytest
from scipy import stats

from labreport import InputError
from tests.support.datasets import load_training_contexts

GAUSSIAN_CLASS = {"mean": [1, -2, 0], "covariance": [[2, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 3]]}


MIXTURE_CLASS = {
    "components": [{"weight": "1/4", "mean": [-5, 0, 0]}, {"weight": 0.75, "mean": [5, 0, 1], "covariance": [1, 4, 9]}]
}


GAUSSIANS = {"method": "gaussian", "classes": {"b": {"n": 30, **MIXTURE_CLASS}, "a": {"n": 10, **GAUSSIAN_CLASS}}}


def draw_sample(generate=GAUSSIANS, seed=0, **keys):
    return load_training_contexts({"d": {"generate": generate, **keys}}, seed)[0].train


def draw_complex_points(method, **options):
    """Return the noise-free points of each class as complex numbers."""
    return [X @ [1, 1j] for X in draw_sample({"method": method, "noise": 0, **options}).groups]


def test_gaussian_rows_follow_their_distribution():
    data = draw_sample(n=80_000)
    assert (data.classes, data.features, data.counts.tolist()) == (("b", "a"), ("x1", "x2", "x3"), [60_000, 20_000])
    assert data.means[1] == pytest.approx(GAUSSIAN_CLASS["mean"], abs=0.05)
    assert np.cov(data.groups[1].T) == pytest.approx(np.array(GAUSSIAN_CLASS["covariance"]), abs=0.1)
    assert (
        stats.kstest(data.groups[0][:, 2], lambda x: stats.norm.cdf(x) / 4 + 0.75 * stats.norm.cdf(x, 1, 3)).pvalue
        > 0.001
    )


def test_priors_make_the_sizes_multinomial():
    generate = {
        "method": "gaussian",
        "n": 100,
        "classes": {"a": {"prior": 0.2, "mean": 0}, "b": {"prior": 0.8, "mean": 1}},
    }
    counts = np.array([draw_sample(generate, seed).counts for seed in range(100)])
    assert (counts.sum(axis=1) == 100).all()
    assert (counts[:, 0].mean(), counts[:, 0].std()) == pytest.approx((20, 4), abs=1.2)


def test_draw_defaults_to_the_dataset_name():
    assert np.array_equal(draw_sample().X, draw_sample(draw="d").X)


def test_another_seed_or_draw_gives_different_rows():
    assert not np.isin(draw_sample().X, [draw_sample(seed=1).X, draw_sample(draw=2).X]).any()


def test_smaller_sample_is_a_prefix_of_a_larger_one():
    assert np.array_equal(draw_sample(n=400).groups[0][:30], draw_sample().X[:30])


def test_datasets_with_one_generator_have_different_rows():
    datasets = {"d": {"generate": GAUSSIANS}, "t": {"generate": GAUSSIANS}}
    (training_context,) = load_training_contexts(datasets, evaluation={"holdout": {"data": "t"}})
    assert not np.isin(draw_sample().X, training_context.rows["t"].X).any()


def test_row_count_can_be_swept():
    contexts = load_training_contexts({"d": {"generate": GAUSSIANS}}, sweep={"datasets.d.generate.n": [8, 21]})
    assert [context.train.counts.tolist() for context in contexts] == [[6, 2], [16, 5]]


def test_sweep_of_an_overridden_row_count_is_rejected():
    with pytest.raises(InputError, match=r"sweep `datasets\.d\.n`"):
        load_training_contexts({"d": {"generate": GAUSSIANS, "n": 12}}, sweep={"datasets.d.generate.n": [8, 21]})


def test_true_distributions_follow_the_selected_classes_and_features():
    datasets = {"d": {"generate": GAUSSIANS}, "same": {"generate": GAUSSIANS, "n": 9}}
    (training_context,) = load_training_contexts(
        datasets, train=["d", "same"], classes=["a", "b"], features=["x3", "x2"]
    )
    gaussian, mixture = training_context.train.truth
    assert gaussian.means.tolist() == [[0, -2]]
    assert gaussian.covariances.tolist() == [[[3, 0.3], [0.3, 1]]]
    assert mixture.weights.tolist() == [0.25, 0.75]


def test_datasets_from_different_generators_have_no_true_distributions():
    shifted = {"method": "gaussian", "n": 9, "classes": {"b": MIXTURE_CLASS, "a": GAUSSIAN_CLASS | {"mean": [0, 0, 0]}}}
    datasets = {"d": {"generate": GAUSSIANS}, "other": {"generate": shifted}}
    assert load_training_contexts(datasets, train=["d", "other"])[0].train.truth == ()


def test_single_gaussian_class_has_a_true_distribution():
    datasets = {"d": {"generate": {"method": "gaussian", "n": 9, "classes": {"a": GAUSSIAN_CLASS}}}}
    (distribution,) = load_training_contexts(datasets, estimators={}, analyses={"parameters": None})[0].train.truth
    assert distribution.means.tolist() == [GAUSSIAN_CLASS["mean"]]


def test_moons_are_half_circles():
    upper, lower = draw_complex_points("moons")
    assert np.abs([upper, lower - 1 - 0.5j]) == pytest.approx(1)
    assert upper.imag.min() >= 0
    assert lower.imag.max() <= 0.5


def test_circles_have_the_specified_radii():
    assert np.abs(draw_complex_points("circles", radius=0.3)) / [[1], [0.3]] == pytest.approx(1)


def test_xor_class_is_the_product_of_the_coordinates():
    assert [set(z.real * z.imag) for z in draw_complex_points("xor")] == [{1}, {-1}]


def test_spiral_angle_is_linear_in_the_radius():
    for class_index, z in enumerate(draw_complex_points("spirals", classes=[1, 2, 3], turns=2)):
        expected_turns = 2 * (abs(z) - 0.1) / 0.9 + class_index / 3
        assert z / abs(z) == pytest.approx(np.exp(2j * np.pi * expected_turns), abs=1e-5)


def test_uniform_rows_follow_their_distribution():
    boxes = {"a": {"low": 0, "high": 1}, "b": {"low": 2, "high": 5}}
    X = draw_sample({"method": "uniform", "n": 2000, "classes": boxes}).groups[1]
    assert stats.kstest(X[:, 0], stats.uniform(2, 3).cdf).pvalue > 0.001
