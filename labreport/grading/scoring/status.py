"""The status of a submission that has no gradable result."""

from collections.abc import Sequence

from labreport.comparison.items import ResultItem
from labreport.grading.execution.messages import SubmissionResult


def determine_ungraded_status(result: SubmissionResult, items: Sequence[ResultItem]) -> str:
    """Return the status of a submission whose `items` and answer sheets were not graded."""
    if result.needs_code:
        return "needs code"
    return "not accepted" if items or result.sheets else "broken"
