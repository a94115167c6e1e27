"""Selection of the causes that are true of a submission.

Pairing gives each item of the key its nearest unused candidate, which may belong to an unrelated run.
"""

from labreport.comparison.items import ResultItem
from labreport.comparison.values import Answer, ComputedAnswers
from labreport.grading.models import ABSENT, Grade, Verdict


def explain_verdicts(grade: Grade) -> dict[ResultItem, Verdict]:
    """Return the verdict on each item that lost points. An item that was paired with an unrelated run is `ABSENT`."""
    if not grade.verdicts:
        return {}
    verdicts = {item: grade.get_verdict(item) for item in grade.key.result_items if item in grade.key.scored_items}
    matched_methods = {
        item.signature["method"]
        for item, verdict in grade.verdicts.items()
        if verdict.answers and all(cause.kind != "method" for cause in verdict.causes)
    }
    return {
        item: ABSENT if _is_unrelated(item, verdict, grade, matched_methods) else verdict
        for item, verdict in verdicts.items()
        if verdict.fraction < 1 and not verdict.needs_review
    }


def _is_unrelated(item: ResultItem, verdict: Verdict, grade: Grade, matched_methods: set[str]) -> bool:
    """Return whether the paired run cannot be identified as the student's attempt at `item`."""
    structural_causes = [cause for cause in verdict.causes if not cause.is_minor]
    if not structural_causes:
        return False
    if len(verdict.causes) > 1:
        return True
    (cause,) = structural_causes
    if cause.kind in ("protocol", "test"):
        return grade.key.is_hidden(item)  # No evaluation in a submission is an attempt at a hidden test.
    if cause.kind == "method":
        # The other method answers another part of the key, or this run was submitted without this item.
        siblings = (
            grade.get_verdict(sibling) for sibling in grade.key.list_siblings(item) if sibling.step == item.step
        )
        return cause.actual in matched_methods or any(sibling.answers and not sibling.causes for sibling in siblings)
    return False


def get_sheet_answers(verdict: Verdict) -> dict[str, Answer]:
    """Return the answers that were typed into an answer sheet, by cell name. A spec's values are omitted."""
    return {} if isinstance(verdict.answers, ComputedAnswers) else dict(verdict.answers)
