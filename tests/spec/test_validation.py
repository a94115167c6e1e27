"""Each error in a spec is reported once, with its location and its fix."""

import pytest

from tests.support.helpers import build_spec


@pytest.mark.parametrize(
    ("spec", "expected_location", "expected_text"),
    [
        (
            build_spec(estimators="{fisher: {treshold: prior}}"),
            "6:27",
            "unknown key `treshold` in `fisher`; did you mean `threshold`?",
        ),
        (build_spec(estimators="{fisher: {threshold: wieghted}}"), "6:38", "did you mean `weighted`?"),
        (build_spec(estimators="{fischer: }"), "6:18", "did you mean `fisher`?"),
        (build_spec(estimators="{mine: {method: os.system}}"), "6:33", "unknown method `os.system`"),
        (build_spec(estimators="{parzen: }"), "6:18", "`parzen` needs `h`"),
        (build_spec(estimators="{parzen: {h: 0}}"), "6:30", "`h` should be greater than 0, not `0`"),
        (build_spec(estimators="{parzen: {h: .nan}}"), "6:30", "finite"),
        (build_spec(estimators="{knn: {k: true}}"), "6:27", "should be a number"),
        (build_spec(estimators="{knn: {k: [1, 3]}}"), "6:27", "put the list under `sweep`"),
        (build_spec(estimators="{knn_density: {k: sqrt}}"), "6:35", "should be `sqrt_n` or a whole number"),
        (build_spec(estimators="{knn: 3}"), "6:23", "should be a mapping"),
        (build_spec(estimators="{knn: {sweep: {k: [1, 0]}}}"), "6:39", "at least 1"),
        (build_spec(estimators="{knn: {sweep: {k: 3}}}"), "6:35", "should be a list"),
        (build_spec(estimators="{}"), "6:17", "needs `estimators`"),
        (build_spec(experiment="priors: {A: 0.5, B: 0.6}"), "7:13", "sum to 1.1"),
        (build_spec(experiment="priors: {A: 0.5, C: 0.5}"), "7:25", "`C`, which is not a class"),
        (build_spec(experiment="priors: {A: 1}"), "7:13", "lacks `B`"),
        (build_spec(experiment="priors: {A: 1.5, B: -0.5}"), "7:25", "greater than 0"),
        (build_spec(experiment="priors: equals"), "7:13", "did you mean `equal`?"),
        (build_spec(experiment="features: [x, yy]"), "7:19", "did you mean `y`?"),
        (build_spec(experiment="features: [x, kind]"), "7:19", "is the label"),
        (build_spec(experiment="features: [x, 1]"), "7:19", "twice"),
        (build_spec(experiment="features: [0]"), "7:16", "counts columns from 1"),
        (build_spec(experiment="evaluation: {holdout: {data: dd}}"), "7:34", "no dataset `dd`; did you mean `d`?"),
        (build_spec(experiment="evaluation: {holdout: }"), "7:18", "exactly one of"),
        (build_spec(experiment="figures: {density: }"), "7:15", "needs one feature"),
        (build_spec(experiment="sweep: {estimators.fishr.ridge: [1]}"), "7:13", "did you mean `fisher`?"),
        (build_spec(experiment="train: d"), "7:5", "given twice, first on line 5"),
        (build_spec(top_level="language: zh"), "7:11", "`zh-CN`"),
        (build_spec(top_level="names: {colums: {}}"), "7:9", "did you mean `columns`?"),
        (build_spec(top_level="names: {columns: {xx: X}}"), "7:23", "did you mean `x`?"),
        (build_spec(top_level="title: !!python/object/apply:os.getcwd []"), "7:8", "plain data"),
        (build_spec("{fiel: points.csv}"), "2:7", "did you mean `file`?"),
        (build_spec("{file: point.csv}"), "2:13", "did you mean `points.csv`?"),
        (build_spec("{file: points.csv}"), "2:6", "`label: kind`"),
        ("datasets: [", "1:12", "not valid YAML"),
        ("", "1:1", "a spec is a mapping"),
    ],
)
def test_an_error_has_one_message_with_its_location_and_fix(workspace, spec, expected_location, expected_text):
    message = workspace.get_error_message(spec)
    assert message.startswith(f"lab.yaml:{expected_location}: ")
    assert expected_text in message
    assert "\n" not in message


def test_all_errors_are_reported_together_in_line_order(workspace):
    message = workspace.get_error_message("""\
        datasets:
          d: {file: points.csv, label: kind}
          other: {file: points.csv, lable: kind}
        experiments:
          one:
            train: d
            features: [x, z]
            estimators: {knn: {k: 0}, fisher: {treshold: prior}}
          two:
            train: missing
            priors: {A: 0.9, B: 0.9}
            estimators: {mse: }
            evaluation: {lo: }
    """)
    assert [line.split(":")[1] for line in message.splitlines()] == ["3", "7", "8", "8", "10", "11", "13"]


def test_priors_accept_fractions(workspace):
    (run,) = workspace.run_spec(build_spec(experiment="priors: {A: 1/3, B: 2/3}")).runs
    assert run.priors == {"A": 1 / 3, "B": 2 / 3}
