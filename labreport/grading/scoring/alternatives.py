"""Select the solution that submitted values are compared with, where the key's is one of several correct ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from labreport.comparison.items import ResultItem
from labreport.grading.answer_key import AnswerKey
from labreport.grading.scoring.axes import AnswersByItem, find_axis_map
from labreport.grading.scoring.clusterings import (
    compare_criterion,
    is_optimizing_clustering,
    refine_submitted_clustering,
    restart_clustering,
)
from labreport.results.records import RunRecord


@dataclass
class Alternatives:
    """The correct solutions that fit a submission better than the key's own."""

    replacements: dict[ResultItem, ResultItem] = field(default_factory=dict)
    """Maps an item of the key to the same item of the selected solution."""
    improved_items: set[ResultItem] = field(default_factory=set)
    """The items whose selected clustering has a better criterion than the key's."""
    unverified_items: set[ResultItem] = field(default_factory=set)
    """The items of clusterings whose claim to a better criterion can be neither confirmed nor refuted."""


def find_alternatives(answers: AnswersByItem, answer_key: AnswerKey) -> Alternatives:
    """Find the component axes and the clusterings under which the most `answers` are correct."""
    alternatives = Alternatives()
    for items in answer_key.item_groups:
        first_item = items[0]
        can_differ = is_optimizing_clustering(first_item) or (
            first_item.run.steps and (first_item.step is not None or first_item.analysis)
        )
        if can_differ and _count_wrong_cells(items, first_item.run, answers, answer_key):
            _select_solution(items, answers, answer_key, alternatives)
    return alternatives


def _select_solution(
    items: Sequence[ResultItem], answers: AnswersByItem, answer_key: AnswerKey, alternatives: Alternatives
) -> None:
    """Add the best solution for `items`, which belong to one model or one step, to `alternatives`."""
    first_item = items[0]
    is_clustering = is_optimizing_clustering(first_item)
    values = {item.kind: answers[item]["value"] for item in items if "value" in answers.get(item, {})}
    solutions = [first_item.run]
    refined_runs = []
    if is_clustering:
        axis_map = find_axis_map(first_item, first_item.run, answers, answer_key)[1]
        refined_runs = refine_submitted_clustering(first_item, values, axis_map, answer_key)
        candidates = [*refined_runs, restart_clustering(first_item, answer_key)]
        solutions += [run for run in candidates if run and compare_criterion(first_item, run.model["criterion"]) >= 0]
    solutions += [find_axis_map(first_item, run, answers, answer_key)[0] for run in solutions if run.steps]
    # The key's own solution is first, so it wins a tie.
    best_run = min(solutions, key=lambda run: _count_wrong_cells(items, run, answers, answer_key))
    if best_run is not first_item.run:
        alternatives.replacements |= {item: replace(item, run=best_run) for item in items}
    if is_clustering and compare_criterion(first_item, best_run.model["criterion"]) > 0:
        alternatives.improved_items.update(items)
    if is_clustering and _has_unverified_claim(items, best_run, refined_runs, answers, answer_key):
        alternatives.unverified_items.update(items)


def _has_unverified_claim(
    items: Sequence[ResultItem],
    best_run: RunRecord,
    refined_runs: Sequence[RunRecord],
    answers: AnswersByItem,
    answer_key: AnswerKey,
) -> bool:
    """Return whether the submitted criterion is better than the key's, and is neither confirmed nor refuted."""
    answered_items = {item.kind: item for item in items if answers.get(item)}
    if "criterion" not in answered_items:
        return False
    item = answered_items["criterion"]
    claim = answers[item]["value"].values
    if claim.size != 1 or compare_criterion(item, claim[0]) <= 0:
        return False
    # Correct centers or labels determine the criterion, so they either confirm the claim or refute it.
    decisive_items = [answered_items[kind] for kind in ("criterion", "centres", "labels") if kind in answered_items]
    if any(not _count_wrong_cells([decisive_item], best_run, answers, answer_key) for decisive_item in decisive_items):
        return False
    # Iterating never worsens the criterion, so a claim that beats the refined clustering is false.
    return all(compare_criterion(replace(item, run=run), claim[0]) <= 0 for run in refined_runs)


def _count_wrong_cells(
    items: Sequence[ResultItem], run: RunRecord, answers: AnswersByItem, answer_key: AnswerKey
) -> int:
    """Count the answered cells of `items` that differ from the values of `run`."""
    wrong_count = 0
    for item in items:
        expected = item if run is item.run else replace(item, run=run)
        cells = [cell for cell in answers.get(item, {}) if cell in item.cells]
        wrong_count += sum(
            not expected.is_correct(cell, answers[item], answer_key.get_tolerance(item)) for cell in cells
        )
    return wrong_count
