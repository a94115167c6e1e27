"""Express a run on a submission's own component axes, which may be negated or listed in ascending order."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labreport.comparison.items import ResultItem
from labreport.comparison.values import Answer
from labreport.core.arrays import Floats, Mask
from labreport.grading.answer_key import AnswerKey
from labreport.results.records import RunRecord

AnswersByItem = Mapping[ResultItem, Mapping[str, Answer]]
AnswersByStep = Mapping[tuple[int | None, str], Mapping[str, Answer]]
"""One run's answers, by step index and kind. The index is None for the model."""

POINT_KINDS = ("centre", "centres", "means")
"""The fitted quantities whose last dimension holds coordinates."""


def find_axis_map(
    item: ResultItem, run: RunRecord, answers: AnswersByItem, answer_key: AnswerKey
) -> tuple[RunRecord, Floats | None]:
    """Return `run` on the submission's axes, and the signed permutation P for which a point x becomes xP.

    `run` is the run of `item`, or another solution of it. P is None if no step has eigenvectors.
    """
    if not run.steps:
        return run, None
    sibling_answers = {
        (sibling.step, sibling.kind): answers.get(sibling, {}) for sibling in answer_key.list_siblings(item)
    }
    axis_map = None
    steps = {}
    for index, (name, parameters) in enumerate(run.model.get("steps", {}).items()):
        steps[name] = parameters = _transform_values(parameters, axis_map)
        if "eigenvectors" in parameters:
            vectors = np.array(parameters["eigenvectors"], dtype=float)
            axis_map, is_unanswered = _match_vectors(vectors, sibling_answers, index)
            steps[name] = parameters | {"eigenvectors": (axis_map.T @ vectors).tolist()}
        elif "scale" not in parameters:  # Only standardization keeps the axes.
            axis_map = None
    if axis_map is not None and is_unanswered.any():
        inferred_signs = _infer_signs(_transform_values(run.model, axis_map), sibling_answers, len(axis_map))
        axis_map = axis_map * np.where(is_unanswered, inferred_signs, 1)
    # A classifier's values are in the original features.
    model = run.model if run.evaluations else _transform_values(run.model, axis_map)
    return run.model_copy(update={"model": model | {"steps": steps}}), axis_map


def _match_vectors(vectors: Floats, answers: AnswersByStep, step_index: int) -> tuple[Floats, Mask]:
    """Return the signed permutation from `vectors` to the submitted eigenvectors, and a mask of those not given."""
    submitted = np.zeros_like(vectors)
    for index in range(len(vectors)):
        answer = answers.get((step_index, "eigenvectors"), {}).get(f"vector.{index + 1}")
        if answer and answer.values.size == vectors.shape[1]:
            submitted[index] = np.nan_to_num(answer.values)
    products = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)) @ submitted.T
    permutation = np.eye(len(vectors))
    eigenvalues = answers.get((step_index, "eigenvalues"), {}).get("value")
    is_ascending = eigenvalues is not None and (np.diff(eigenvalues.values) >= 0).all()
    if is_ascending and np.abs(products[::-1]).trace() > np.abs(products).trace():
        permutation = permutation[::-1]
    return permutation * np.where(products < 0, -1, 1), np.asarray(~submitted.any(axis=1))


def _infer_signs(model: Mapping[str, Any], answers: AnswersByStep, axis_count: int) -> Floats:
    """Return the sign of each axis that best fits the submitted cluster centers or class means."""
    from scipy.optimize import linear_sum_assignment

    products = np.zeros(axis_count)
    centers = answers.get((None, "centres"), {}).get("value")
    if centers and centers.values.size == np.size(model["centres"]) and np.isfinite(centers.values).all():
        expected = np.array(model["centres"], dtype=float)
        submitted = centers.values.reshape(expected.shape)
        # Clusters are in any order, so rows are paired by their magnitudes.
        distances = np.abs(np.abs(expected)[:, None] - np.abs(submitted)).clip(max=1e100).sum(axis=2)
        products += (expected * submitted[linear_sum_assignment(distances)[1]]).sum(axis=0)
    for class_name, answer in answers.get((None, "means"), {}).items():
        if isinstance(model["means"], dict) and answer.values.size == np.size(model["means"][class_name]) == axis_count:
            products += answer.values * model["means"][class_name]
    return np.where(products < 0, -1.0, 1.0)


def _transform_values(values: Mapping[str, Any], axis_map: Floats | None) -> dict[str, Any]:
    """Return the fitted `values` with their coordinates multiplied by `axis_map`."""
    if axis_map is None:
        return dict(values)
    return {kind: _transform_value(kind, value, axis_map) for kind, value in values.items()}


def _transform_value(kind: str, value: Any, axis_map: Floats) -> Any:
    """Return one fitted quantity on the new axes. One without coordinates is unchanged."""
    kind = kind.rpartition("_")[2]  # `posterior_means` is transformed as `means` is.
    if kind not in (*POINT_KINDS, "eigenvectors", "scale", "covariances"):
        return value
    if isinstance(value, dict):
        return {name: _transform_value(kind, element, axis_map) for name, element in value.items()}
    array = np.array(value, dtype=float)
    if kind == "covariances":
        return (axis_map.T @ array @ axis_map).tolist() if array.shape[-2:] == axis_map.shape else value
    if array.shape[-1:] != axis_map.shape[:1]:
        return value
    return (array @ (np.abs(axis_map) if kind == "scale" else axis_map)).tolist()
