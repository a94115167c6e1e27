"""Executing a spec: the reuse of fits, and the errors and notices of a run."""

from labreport.classifiers.parametric.gaussian import Gaussian
from tests.support.helpers import build_spec

PRIOR_SWEEP_SPEC = build_spec(
    estimators="{gaussian: }",
    experiment="sweep: {priors: [equal, {A: 0.01, B: 0.99}, {A: 0.99, B: 0.01}]}\nevaluation: {kfold: }",
)
UNCONVERGED_SPEC = build_spec(estimators="{perceptron: {max_updates: 3}}", experiment="evaluation: {loo: }")


def test_a_sweep_over_priors_reuses_the_fits(workspace, monkeypatch):
    training_sizes = []
    original_fit = Gaussian.fit

    def record_fit(self, data):
        training_sizes.append(len(data.y))
        return original_fit(self, data)

    monkeypatch.setattr(Gaussian, "fit", record_fit)
    workspace.run_spec(PRIOR_SWEEP_SPEC)
    assert sorted(training_sizes) == [8] * 5 + [10]


def test_a_sweep_over_priors_changes_the_decisions(workspace):
    runs = workspace.run_spec(PRIOR_SWEEP_SPEC).runs
    assert len({str(run.evaluations["kfold"].confusion) for run in runs}) > 1


def test_an_error_in_a_fold_names_the_protocol_at_the_line_of_the_estimator(workspace):
    message = workspace.get_error_message(build_spec(estimators="{knn: {k: 10}}", experiment="evaluation: {loo: }"))
    assert message.startswith("lab.yaml:6:")
    assert "under `loo`: `k` is 10, but there are only 9 training rows" in message


def test_a_row_with_zero_density_in_every_class_is_an_error_at_its_line(workspace):
    message = workspace.get_error_message(build_spec(estimators="{parzen: {h: 0.1, window: box}}"))
    assert message.startswith("points.csv:12: `parzen` gives every class density zero")


def test_empty_prior_classifies_a_row_with_zero_density_by_the_priors(workspace):
    spec = build_spec(estimators="{parzen: {h: 0.1, window: box, empty: prior}}", experiment="priors: {A: 0.4, B: 0.6}")
    (run,) = workspace.run_spec(spec).runs
    assert run.predictions == {"d": ["B"]}


def test_unconverged_fits_are_recorded_in_the_results(workspace):
    (run,) = workspace.run_spec(UNCONVERGED_SPEC).runs
    assert run.model["converged"] is False
    assert run.model["updates"] == 3
    assert run.evaluations["loo"].unconverged_fits > 0


def test_unconverged_fits_are_stated_in_the_report(workspace):
    assert "did not converge" in workspace.run_spec(UNCONVERGED_SPEC, "html").page


def test_unconverged_fits_produce_a_notice(workspace):
    assert "without converging" in workspace.run_spec(UNCONVERGED_SPEC).notices[0]


def test_the_training_file_under_another_dataset_name_counts_as_training_rows(workspace):
    spec = build_spec(experiment="evaluation: {holdout: {data: e}}\nfigures: {}")
    spec = spec.replace("datasets:", "datasets:\n  e: {file: points.csv, label: kind}")
    assert "10 of its 10 rows are in the training set" in workspace.run_spec(spec, "html").page
