"""Sweeps expand to the expected runs, and dotted keys set nested options."""

from labreport.execution.loading import load_prepared_plan
from tests.support.helpers import build_spec


def collect_run_ids(workspace, estimators):
    return [run.id for run in workspace.run_spec(build_spec(estimators=estimators)).runs]


def collect_step_settings(workspace, estimators, sweep):
    """Return each estimator's name and swept values, with the options of its only step."""
    experiment = f"steps: {{pick: {{method: select, count: 1, search: backward}}}}\nsweep: {sweep}"
    prepared_plan = load_prepared_plan(
        workspace.write_file("lab.yaml", build_spec(estimators=estimators, experiment=experiment)), None
    )
    return [
        (estimator.name, estimator.swept, estimator.steps[0].settings)
        for instance in prepared_plan.instances
        for estimator in instance.config.estimators
    ]


def test_a_mapping_sweeps_the_cartesian_product(workspace):
    run_ids = collect_run_ids(workspace, "{knn: {sweep: {k: [1, 3], metric: [euclidean, manhattan]}}}")
    assert run_ids == [f"e/knn[k={k}, metric={metric}]" for k in (1, 3) for metric in ("euclidean", "manhattan")]


def test_a_list_sweeps_one_combination_per_item(workspace):
    run_ids = collect_run_ids(workspace, "{knn: {k: 5, sweep: [{k: 1, metric: manhattan}, {metric: chebyshev}]}}")
    assert run_ids == ["e/knn[k=1, metric=manhattan]", "e/knn[metric=chebyshev]"]


def test_sweeping_one_estimators_option_does_not_repeat_other_estimators(workspace):
    sweep = "sweep: {estimators.parzen.h: [1, 2], features: [[x], [x, y]]}"
    runs = workspace.run_spec(build_spec(estimators="{parzen: , mse: }", experiment=sweep)).runs
    actual = sorted((run.method, run.settings.get("h"), len(run.features)) for run in runs)
    assert actual == [(method, h, d) for method, h in [("mse", None), ("parzen", 1), ("parzen", 2)] for d in (1, 2)]


def test_a_dotted_key_changes_one_option_of_a_shared_step_for_one_estimator(workspace):
    assert collect_step_settings(workspace, "{fisher: , mse: }", "{estimators.fisher.steps.pick.count: [2]}") == [
        ("fisher", {"steps.pick.count": 2}, {"count": 2, "search": "backward"}),
        ("mse", {}, {"count": 1, "search": "backward"}),
    ]


def test_estimator_and_experiment_keys_for_one_step_are_combined(workspace):
    sweep = "{estimators.mse.steps.pick.count: [2], steps.pick.search: [forward, individual]}"
    assert [settings for _, _, settings in collect_step_settings(workspace, "{mse: }", sweep)] == [
        {"count": 2, "search": "forward"},
        {"count": 2, "search": "individual"},
    ]


def test_an_estimator_ignores_the_sweep_of_a_step_that_it_replaces(workspace):
    estimators = "{mse: {steps: {pick: {method: select, count: 2}}}}"
    actual = collect_step_settings(workspace, estimators, "{steps.pick.count: [1, 2]}")
    assert actual == [("mse", {}, {"count": 2, "search": "forward"})]


def test_the_candidate_limit_applies_to_the_total_over_a_sweep(workspace):
    values = list(range(1, 401))
    spec = build_spec(
        estimators=f"{{gaussian: {{sweep: {{ridge: {values}}}, tune: {{steps.pca.components: {values}}}}}}}"
    )
    assert "160,000 candidates or more, and the limit is 100,000" in workspace.get_error_message(spec)


def test_a_dotted_key_sets_dataset_and_evaluation_options(workspace):
    sweep = (
        "evaluation: {kfold: }\nsweep: [{datasets.d.row_range: 1-8, evaluation.kfold.k: 2}, {evaluation.kfold.k: 5}]"
    )
    runs = workspace.run_spec(build_spec(experiment=sweep)).runs
    assert [(run.evaluations["kfold"].n, run.evaluations["kfold"].fits) for run in runs] == [(8, 2), (10, 5)]


def test_an_option_cannot_be_swept_by_both_estimator_and_experiment(workspace):
    spec = build_spec(estimators="{knn: {sweep: {k: [1]}}}", experiment="sweep: {estimators.knn.k: [3]}")
    assert "swept here and by the experiment" in workspace.get_error_message(spec)
