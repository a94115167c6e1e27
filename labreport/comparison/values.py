"""Answers: submitted values, with the precision to which they were given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labreport.comparison.number_parsing import parse_typed_numbers
from labreport.core.arrays import Floats, Mask
from labreport.spec.grading import Tolerance
from labreport.utils.text import clean_text

MAX_ROUNDING_ERROR = 0.05
"""The largest relative error that rounding may explain, however few digits were typed: about two significant digits."""
MAX_FORMATTED_ELEMENT_COUNT = 12


class UniformTolerance(Tolerance):
    """A tolerance whose `absolute` applies to every value, even if it is 1 or more."""

    @classmethod
    def from_tolerance(cls, tolerance: Tolerance) -> "UniformTolerance":
        """Copy the limits of `tolerance`."""
        return cls(absolute=tolerance.absolute, relative=tolerance.relative)

    @property
    def absolute_for_real_values(self) -> float:
        """The same as `absolute`."""
        return self.absolute


@dataclass(frozen=True, eq=False)
class Answer:
    """The submitted value of one cell."""

    text: str
    values: Floats
    """Shape (n_values,). Empty if the answer is not numeric."""
    resolution: Floats
    """Shape (n_values,). The magnitude of each value's last digit, or 0 if it is exact."""

    @classmethod
    def from_value(cls, value: Any) -> "Answer":
        """Create an exact answer from a value that a run computed."""
        values = flatten_numbers(value)
        return cls(format_cell_value(value), values, np.zeros_like(values))

    @classmethod
    def from_text(cls, text: str, count: int | None = None, features: Sequence[str] = ()) -> "Answer":
        """Parse typed text such as `12.7%`, `38/300`, MATLAB's `[1 2; 3 4]` or a linear formula in `features`."""
        cleaned_text = clean_text(text)
        values, resolution = np.array(parse_typed_numbers(cleaned_text, count, features)).reshape(-1, 2).T
        return cls(cleaned_text, values, resolution)

    def compute_bounds(self, tolerance: Tolerance, magnitude: Floats | None = None) -> tuple[Floats, Floats]:
        """Return the lower and upper bounds of the true values, whether the typed ones were rounded or truncated.

        Relative errors refer to `magnitude`, which defaults to the absolute values.
        """
        if magnitude is None:
            magnitude = np.abs(self.values)
        margin = tolerance.absolute_for_real_values + tolerance.relative * magnitude
        rounding_error = np.minimum(self.resolution * 0.5, MAX_ROUNDING_ERROR * magnitude) + margin
        truncation_error = np.minimum(self.resolution * 0.999, MAX_ROUNDING_ERROR * magnitude) + margin
        below = np.where(self.values < 0, truncation_error, rounding_error)
        above = np.where(self.values > 0, truncation_error, rounding_error)
        return self.values - below, self.values + above

    def matches(self, expected: Any, tolerance: Tolerance) -> bool:
        """Return whether all values are near `expected`, or whether the text equals a nonnumeric `expected`."""
        expected_values = flatten_numbers(expected)
        if not expected_values.size:
            return self.text == format_cell_value(expected)
        return self.values.size == expected_values.size and bool(self.is_near(expected_values, tolerance).all())

    def is_near(self, expected_values: Floats, tolerance: Tolerance) -> Mask:
        """Compare elementwise. An entry that is negligible relative to the largest entry may be typed as zero."""
        magnitude = np.where(np.isnan(expected_values), 0.0, np.abs(expected_values))
        low, high = self.compute_bounds(tolerance, np.maximum(magnitude, magnitude.max() / 100))
        return ((low <= expected_values) & (expected_values <= high)) | (np.isnan(low) & np.isnan(expected_values))

    def is_multiple_of(self, expected: Floats, tolerance: Tolerance) -> bool:
        """Return whether one positive factor brings every value of `expected` within the answer's bounds."""
        if self.values.size != expected.size or not self.values.any() or not expected.any():
            return self.values.size == expected.size and not self.values.any() and not expected.any()
        scale = np.abs(self.values).max()
        absolute = tolerance.absolute_for_real_values * scale / np.abs(expected).max()
        scaled_tolerance = UniformTolerance.model_construct(absolute=absolute, relative=tolerance.relative)
        low, high = self.compute_bounds(scaled_tolerance, np.maximum(np.abs(self.values), scale / 1e4))
        is_zero = expected == 0
        divisor = np.where(is_zero, 1, expected)
        # Each nonzero entry allows an interval of factors, and the intervals must share a positive factor.
        min_factors, max_factors = np.sort([low / divisor, high / divisor], axis=0)[:, ~is_zero]
        zeros_match = (low[is_zero] <= 0).all() and (high[is_zero] >= 0).all()
        return bool(zeros_match and max(min_factors.max(), 1e-300) <= max_factors.min())


class ComputedAnswers(Mapping[str, Answer]):
    """A run's cells as answers. They are created lazily, since most cells equal the expected value exactly."""

    def __init__(self, cells: Mapping[str, Any]) -> None:
        self.cells = cells

    def __getitem__(self, cell: str) -> Answer:
        return Answer.from_value(self.cells[cell])

    def __contains__(self, cell: object) -> bool:
        return cell in self.cells

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


def flatten_numbers(value: Any) -> Floats:
    """Return `value` as an array of shape (n_values,), which is empty if `value` is not numeric."""
    try:
        return np.empty(0) if isinstance(value, str) else np.asarray(value, dtype=float).ravel()
    except (TypeError, ValueError):
        return np.empty(0)


def format_cell_value(value: Any) -> str:
    """Format a cell's value with six significant digits, truncating long lists."""
    if isinstance(value, list | np.ndarray):
        suffix = ", ..." if len(value) > MAX_FORMATTED_ELEMENT_COUNT else ""
        return f"[{', '.join(map(format_cell_value, value[:MAX_FORMATTED_ELEMENT_COUNT]))}{suffix}]"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)
