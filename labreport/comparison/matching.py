"""Pairing of the items of two results by their signatures, independently of their names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from labreport.comparison.causes import Cause, find_causes
from labreport.comparison.items import ResultItem, is_on_training_rows
from labreport.datasets.array_fingerprints import have_same_rows
from labreport.spec.grading import Tolerance

MAX_DISTANCE = 5.0
"""Items whose causes add up to a greater distance are not paired."""
NAME_WEIGHT = 0.3
"""The distance that a shared name subtracts. It is too small to outweigh a cause."""
MAX_EXHAUSTIVE_PAIR_COUNT = 2500
"""If one kind of item has more possible pairs, each item is compared only with its nearest candidates."""
MIN_CANDIDATE_COUNT = 4


@dataclass(frozen=True, eq=False)
class ItemPair:
    """An expected item, its counterpart if it has one, and the result of comparing them."""

    expected: ResultItem
    actual: ResultItem | None = None
    causes: tuple[Cause, ...] = ()
    agrees: bool = False


def pair_items(
    expected_items: Sequence[ResultItem],
    actual_items: Sequence[ResultItem],
    get_tolerance: Callable[[ResultItem], Tolerance],
    any_separator: bool = False,
    has_student_code: bool = False,
) -> tuple[list[ItemPair], list[ResultItem]]:
    """Return a pair for each of `expected_items`, and the `actual_items` that remain unpaired.

    Items with equal identities pair first, then items whose values agree, and then the nearest by distance.
    With `any_separator`, any separating hyperplane agrees with an expected item that has multiple solutions.
    With `has_student_code`, an unregistered method may pair with any expected method.
    """
    unpaired = {item.identity: item for item in actual_items}
    pairs = dict[ResultItem, ItemPair]()
    for expected in expected_items:
        if identical := unpaired.pop(expected.identity, None):
            pairs[expected] = _compare_items(expected, identical, (), get_tolerance(expected), any_separator)

    candidates = []
    remaining_items = [item for item in expected_items if item not in pairs]
    for expected, actual in _iter_candidates(remaining_items, unpaired.values()):
        causes = _find_relevant_causes(expected, actual, as_any_method=has_student_code and not actual.is_built_in)
        shared_name_count = sum(a == b for a, b in zip(_list_names(expected), _list_names(actual), strict=True))
        distance = sum(cause.distance for cause in causes) - NAME_WEIGHT * shared_name_count
        if distance <= MAX_DISTANCE:
            pair = _compare_items(expected, actual, causes, get_tolerance(expected), any_separator)
            candidates.append(((not pair.agrees, distance), pair, actual))

    for _, pair, actual in sorted(candidates, key=lambda candidate: candidate[0]):
        if pair.expected not in pairs and actual.identity in unpaired:
            pairs[pair.expected] = pair
            del unpaired[actual.identity]
    return [pairs.get(item) or ItemPair(item) for item in expected_items], list(unpaired.values())


def _find_relevant_causes(expected: ResultItem, actual: ResultItem, as_any_method: bool) -> tuple[Cause, ...]:
    """Return the differences of `actual`, except for different or missing labels if `expected` does not use labels."""
    causes = find_causes(expected, actual, as_any_method)
    if expected.uses_labels or not have_same_rows(expected.run.class_prints.values(), actual.run.class_prints.values()):
        return causes
    return tuple(cause for cause in causes if cause.kind not in ("data", "classes", "features"))


def _list_names(item: ResultItem) -> tuple[str, ...]:
    return item.run.experiment, item.run.estimator, item.name


def _iter_candidates(
    expected_items: Iterable[ResultItem], actual_items: Iterable[ResultItem]
) -> Iterator[tuple[ResultItem, ResultItem]]:
    """Yield the (expected, actual) combinations of the same kind that are worth comparing."""
    items_by_kind = dict[str, tuple[list[ResultItem], list[ResultItem]]]()
    for side, items in enumerate((expected_items, actual_items)):
        for item in items:
            items_by_kind.setdefault(item.kind, ([], []))[side].append(item)
    for expected, actual in items_by_kind.values():
        if len(expected) * len(actual) <= MAX_EXHAUSTIVE_PAIR_COUNT:
            yield from product(expected, actual)
        else:
            candidate_count = max(MIN_CANDIDATE_COUNT, MAX_EXHAUSTIVE_PAIR_COUNT // len(expected))
            yield from _iter_nearest(expected, actual, min(len(actual), candidate_count))


def _iter_nearest(
    expected: list[ResultItem], actual: list[ResultItem], count: int
) -> Iterator[tuple[ResultItem, ResultItem]]:
    """Yield each expected item with the `count` actual items that differ in the fewest signature entries and names.

    The relative position in the two lists breaks ties.
    """
    items = [*expected, *actual]
    signature_keys = sorted({key for item in items for key in item.signature})
    rows = ([*map(item.signature.get, signature_keys), *_list_names(item)] for item in items)
    codes = dict[str, int]()
    encoded = np.array([[codes.setdefault(repr(value), len(codes)) for value in row] for row in rows])
    weights = np.array([1.0] * len(signature_keys) + [NAME_WEIGHT] * len(_list_names(expected[0])))
    positions = np.arange(len(actual)) / len(actual)
    for index, item in enumerate(expected):
        differs = encoded[len(expected) :] != encoded[index]
        distances = differs @ weights + np.abs(positions - index / len(expected)) / 100
        nearest_indices = np.sort(np.argpartition(distances, count - 1)[:count])
        yield from ((item, actual[nearest_index]) for nearest_index in nearest_indices)


def _compare_items(
    expected: ResultItem, actual: ResultItem, causes: tuple[Cause, ...], tolerance: Tolerance, any_separator: bool
) -> ItemPair:
    """Pair two items. They can agree only if all `causes` are minor."""
    if not all(cause.is_minor for cause in causes):
        return ItemPair(expected, actual, causes)
    if (
        any_separator
        and expected.has_multiple_solutions
        and "weights" in actual.run.model
        and is_reported_separator(actual)
    ):
        return ItemPair(expected, actual, agrees=True)
    return ItemPair(expected, actual, causes, expected.matches_item(actual, tolerance))


def is_reported_separator(item: ResultItem) -> bool:
    """Return whether the run of `item` has no training error, or converged without finding the classes inseparable."""
    model = item.inner_model
    evaluations = item.run.evaluations.values()
    has_no_errors = any(
        not evaluation.errors and is_on_training_rows(evaluation, item.run) for evaluation in evaluations
    )
    return has_no_errors or bool(model.get("converged") and model.get("separable", True))
