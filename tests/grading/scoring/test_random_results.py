"""Results that depend on the seed or on the order of the data."""

import numpy as np

import labreport
from tests.support.grading import compute_score_fractions, grade_class, list_flag_names
from tests.support.helpers import build_spec

MOONS_TEMPLATE = """
seed: SEED
datasets:
  TRAIN: {generate: &moons {method: moons, n: 40}}
  TEST: {generate: *moons}
experiments:
  e: {train: TRAIN, estimators: {fisher: }, evaluation: {holdout: {data: TEST}}}
"""


def test_data_order_excuses_random_results_but_not_explicit_starts(workspace):
    rng = np.random.default_rng(0)
    for name in "AB":
        workspace.write_file(f"{name}.txt", "\n".join(f"{x:.2f} {y:.2f}" for x, y in rng.normal(size=(15, 2))))
    analyses = (
        "analyses: {kmeans: {clusters: 5}, given: {method: kmeans, clusters: 3, starts: [[-1, 1], [0, 1], [1, 1]]}}"
    )
    key = build_spec("{files: {A: A.txt, B: B.txt}}", experiment=f"evaluation: {{kfold: {{k: 2}}}}\n{analyses}")
    workspace.write_file("class/files.yaml", key.replace("A: A.txt, B: B.txt", "B: B.txt, A: A.txt"))
    workspace.write_file("class/features.yaml", key.replace("train: d", "train: d\n    features: [2, 1]"))
    assert not labreport.diff(
        workspace.write_file("key.yaml", key), workspace.path / "class" / "files.yaml", workspace.path
    ).same
    wrong_estimators = {
        name: {item.run.estimator for item, verdict in student_grade.verdicts.items() if verdict.fraction < 1}
        for name, student_grade in grade_class(workspace, key).items()
    }
    assert wrong_estimators == {"files": set(), "features": {"given"}}


def test_generated_data_uses_the_keys_draws_under_any_name(workspace):
    def build_moons_spec(train, test, seed=0):
        return MOONS_TEMPLATE.replace("TRAIN", train).replace("TEST", test).replace("SEED", str(seed))

    specs = {
        "renamed": build_moons_spec("训练", "测试"),
        "reseeded": build_moons_spec("train", "test", seed=5),
        "crossed": build_moons_spec("test", "train"),
        "one_draw": build_moons_spec("a", "b").replace("*moons", "*moons, draw: a"),
    }
    for name, spec in specs.items():
        labreport.run(workspace.write_file(f"class/{name}/lab.yaml", spec), workspace.path / "class" / name, "json")
    grades = grade_class(workspace, build_moons_spec("train", "test"))
    assert compute_score_fractions(grades) == {"renamed": 1, "reseeded": 1, "crossed": 1, "one_draw": 0.75}
    assert not any(map(list_flag_names, grades.values()))
