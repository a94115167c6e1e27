"""The ranges of the risk and metrics over all resolutions of tied rows."""

import json
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import labreport
from labreport.comparison.item_extraction import extract_run_items
from labreport.results.records import TieRecord
from tests.support.comparison import build_tied_spec, compare_specs
from tests.support.helpers import build_spec

CONFUSION_METRICS = ["precision", "recall", "specificity", "f1"]


def add_random_ties(run, rng):
    """Return `run` with four rows of its evaluation tied with other classes."""
    evaluation = run.evaluations["resubstitution"]
    rows = [
        (y_true, y_pred)
        for y_true, counts in evaluation.confusion.items()
        for y_pred, count in counts.items()
        for _ in range(count)
    ]
    ties = []
    for y_true, y_pred in rng.permutation(rows)[:4].tolist():
        tied_classes = rng.permutation([name for name in run.classes if name != y_pred])[: rng.integers(1, 3)].tolist()
        ties.append(TieRecord(dataset="d", row=len(ties), truth=y_true, classes=[y_pred, *tied_classes]))
    return run.model_copy(update={"evaluations": {"resubstitution": evaluation.model_copy(update={"ties": ties})}})


def iter_confusions(evaluation):
    """Yield the confusion matrix of every resolution of the ties."""
    for predictions in product(*(tie.classes for tie in evaluation.ties)):
        counts = {y_true: dict(row) for y_true, row in evaluation.confusion.items()}
        for tie, y_pred in zip(evaluation.ties, predictions, strict=True):
            counts[tie.truth][tie.classes[0]] -= 1
            counts[tie.truth][y_pred] += 1
        yield np.array([list(row.values()) for row in counts.values()])


@pytest.mark.parametrize("seed", range(8))
def test_range_equals_the_extremes_of_an_exhaustive_search(workspace, seed):
    rng = np.random.default_rng(seed)
    classes = "ABC"[: 2 + seed % 2]
    rows = [[1e6 + c + int(rng.integers(4)), name] for c, name in enumerate(classes) for _ in range(2 + 3 * c)]
    loss = rng.integers(1, 9, (len(classes),) * 2) * (1 - np.eye(len(classes)))
    loss_by_class = {
        name: dict(zip(classes, row, strict=True)) for name, row in zip(classes, loss.tolist(), strict=True)
    }
    experiment = f"loss: {loss_by_class}\nmetrics: {CONFUSION_METRICS}"
    spec = build_spec(json.dumps({"label": 2, "rows": rows}), "{nearest_mean: }", experiment)
    run = add_random_ties(workspace.run_spec(spec).runs[0], rng)

    matrices = list(iter_confusions(run.evaluations["resubstitution"]))
    outcomes = [SimpleNamespace(confusion=matrix, sizes=matrix.sum(axis=1), rows=rows) for matrix in matrices]
    with np.errstate(all="ignore"):
        values_by_kind = {
            name: [labreport.metrics[name]().of(outcome, None) for outcome in outcomes] for name in CONFUSION_METRICS
        }
    values_by_kind["evaluation"] = [[(matrix * loss).sum() / len(rows)] for matrix in matrices]

    items = {item.kind: item for item in extract_run_items(run, 0)}
    for kind, values in values_by_kind.items():
        actual = list(items[kind].quantity.ranges(run, items[kind].name).values())
        expected = np.transpose([np.fmin.reduce(values), np.fmax.reduce(values)])
        np.testing.assert_allclose(actual, expected, atol=1e-12)


def test_risk_and_metrics_agree_when_class_order_resolves_a_tie_differently(workspace):
    assert compare_specs(workspace, build_tied_spec("[A, B]"), build_tied_spec("[B, A]")).same
