"""Option values that describe the data are in the data's original units, and pass through the steps as the rows do."""

from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest
from scipy import stats
from sklearn import cluster, decomposition, pipeline, preprocessing

from labreport import Affine
from labreport.analysis.base import analyses
from labreport.classifiers.base import estimators
from labreport.classifiers.decision import Priors
from labreport.numerics.gaussian import Mixture
from labreport.preprocessing.pipeline import Pipeline, fit_steps
from tests.support.helpers import evaluate_estimator
from tests.support.preprocessing import make_steps, make_unstandardized_sample

INVERTIBLE_STEPS = [
    {"standardize": {}},
    {"pca": {"whiten": True}},
    {"standardize": {}, "select": {"count": 3}, "pca": {}},
]
COVARIANCE = [[90.0, 4.0, 0.0], [4.0, 1.5, 0.01], [0.0, 0.01, 0.02]]


def make_true_distributions(data):
    return tuple(Mixture(np.ones(1), mean[None], np.array([COVARIANCE])) for mean in data.means)


def compute_log_odds(estimator, data):
    scores = estimator.fit(data).scores(data.X)
    return scores[:, 0] - scores[:, 1]


@pytest.mark.parametrize("step_options", INVERTIBLE_STEPS)
@pytest.mark.parametrize(
    ("method", "options"),
    [
        (
            "known_gaussian",
            {"known": {"c0": {"mean": [165, 60, -5], "covariance": COVARIANCE}, "c1": {"mean": 61, "covariance": 900}}},
        ),
        ("bayes_mean", {"prior_mean": [160, 61, -5], "prior_variance": [4, 0.1, 0.001], "covariance": COVARIANCE}),
        ("bayes_mean", {"prior_variance": 0.5}),
        ("optimal", {}),
    ],
)
def test_invertible_steps_leave_the_log_odds_unchanged(method, options, step_options):
    data = make_unstandardized_sample(0)
    data = replace(data, truth=make_true_distributions(data))
    estimator = estimators[method](**options)
    pipeline_estimator = Pipeline(steps=make_steps(step_options), estimator=estimator)
    assert compute_log_odds(pipeline_estimator, data) == pytest.approx(compute_log_odds(estimator, data))


@pytest.mark.parametrize("seed", range(3))
def test_known_densities_are_mapped_by_the_projection_of_each_fold(seed):
    data = make_unstandardized_sample(seed)
    known = {name: {"mean": data.means[c].tolist(), "covariance": COVARIANCE} for c, name in enumerate(data.classes)}
    estimator = Pipeline(
        steps=make_steps({"pca": {"components": 1}}), estimator=estimators["known_gaussian"](known=known)
    )
    expected = []
    for i, x in enumerate(data.X):
        axis = decomposition.PCA(1).fit(np.delete(data.X, i, axis=0)).components_[0]
        scores = stats.norm(data.means @ axis, np.sqrt(axis @ COVARIANCE @ axis)).logpdf(x @ axis)
        expected.append(scores[0] - scores[1])
    outcome = evaluate_estimator(estimator, data, "loo", Priors("equal"))
    assert outcome.scores[:, 0] - outcome.scores[:, 1] == pytest.approx(np.array(expected)[outcome.rows])


@pytest.mark.parametrize("seed", range(3))
def test_starts_pass_through_the_steps_as_in_scikit_learn(seed):
    data = make_unstandardized_sample(seed)
    _, reduced = fit_steps(make_steps({"standardize": {}, "pca": {"components": 2}}), data)
    finding = analyses["kmeans"](clusters=3, starts=data.X[:3].tolist()).run(reduced)
    Y = pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(2)).fit_transform(data.X)
    assert finding.criterion == pytest.approx(cluster.KMeans(3, init=Y[:3], n_init=1, tol=0).fit(Y).inertia_)


def test_the_bayesian_mean_after_standardizing_is_the_standardized_bayesian_mean():
    data = make_unstandardized_sample(1)
    options = {"prior_mean": [160, 61, -5], "prior_covariance": [4, 0.1, 0.001], "known_covariance": COVARIANCE}
    analysis = analyses["parameters"](estimate="bayes", **options)
    _, standardized = fit_steps(make_steps({"standardize": {}}), data)
    expected = preprocessing.StandardScaler().fit(data.X).transform(analysis.run(data).posterior.means)
    assert analysis.run(standardized).posterior.means == pytest.approx(expected)


def test_densities_are_evaluated_at_the_standardized_points():
    data = make_unstandardized_sample(2)
    _, standardized = fit_steps(make_steps({"standardize": {}}), data)
    finding = analyses["density"](h=1, at=[[170, 60, -5]]).run(standardized)
    scaler = preprocessing.StandardScaler().fit(data.X)
    window = stats.multivariate_normal(scaler.transform([[170, 60, -5]])[0])
    expected = [window.pdf(scaler.transform(rows)).mean() for rows in data.groups]
    assert finding.compute_densities(finding.points)[0] == pytest.approx(expected)


def test_a_step_with_dependent_outputs_maps_no_covariance():
    assert Affine(np.zeros(2), np.ones((2, 2))).map_covariances(np.eye(2)) is None


LOGARITHM_PLUGIN = """
    import numpy as np
    import labreport

    class Logarithm(labreport.Transform):
        def apply(self, X):
            return np.log(X)

    @labreport.steps.register("logarithm")
    class LogarithmStep(labreport.Step):
        def fit(self, data):
            return Logarithm()
"""


@pytest.fixture
def plugin_paths(workspace):
    return [workspace.write_file("logarithm.py", dedent(LOGARITHM_PLUGIN))]


def build_step_spec(step, section, method, first_option, last_option):
    """Return a spec with `last_option` at line 10, column 9."""
    return f"""\
        datasets:
          d: {{file: points.csv, label: kind}}
        experiments:
          e:
            train: d
            steps: [{step}]
            {section}:
              {method}:
                {first_option}
                {last_option}
    """


@pytest.mark.parametrize(
    ("section", "method", "first_option", "last_option"),
    [
        ("estimators", "known_gaussian", "", "known: {A: {mean: 1, covariance: 1}, B: {mean: 3, covariance: 1}}"),
        ("estimators", "bayes_mean", "ridge: 0", "prior_variance: 1"),
        ("estimators", "bayes_mean", "tune: {ridge: [0, 1]}", "prior_variance: 1"),
        ("estimators", "bayes_mean", "prior_variance: 1", "prior_mean: 2"),
        ("analyses", "parameters", "sweep: [{estimate: bayes, prior_covariance: 1}]", "prior_mean: 2"),
        ("analyses", "kmeans", "clusters: 2", "starts: [[1, 2], [-3, 1]]"),
        ("analyses", "density", "h: 1", "at: [[0, 1]]"),
    ],
)
def test_a_value_that_a_step_cannot_map_is_rejected_at_its_key(
    workspace, plugin_paths, section, method, first_option, last_option
):
    message = workspace.get_error_message(
        build_step_spec("logarithm", section, method, first_option, last_option), plugins=plugin_paths
    )
    assert message.startswith("lab.yaml:10:9: ")
    assert "the step `logarithm`" in message


def test_points_pass_through_a_step_that_is_not_affine(workspace, plugin_paths):
    spec = build_step_spec("logarithm", "analyses", "kmeans", "clusters: 2", "starts: [[1, 2], [4, 1]]")
    (run,) = workspace.run_spec(spec, plugins=plugin_paths).runs
    assert np.array(run.model["starts"]["centres"][0]) == pytest.approx(np.log([[1, 2], [4, 1]]))


def test_starts_sized_for_the_reduced_features_are_rejected(workspace):
    message = workspace.get_error_message(
        build_step_spec("{pca: {components: 1}}", "analyses", "kmeans", "clusters: 2", "starts: [[0], [1]]")
    )
    assert message.startswith("lab.yaml:10:9: ")
    assert "before the steps" in message
