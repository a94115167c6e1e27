"""Confidence intervals for an error rate, and a significance test for the difference between two."""

import math
from dataclasses import dataclass

import numpy as np

from labreport.evaluation.outcome import Outcome

Z_95 = 1.959963984540054
SIGNIFICANCE_LEVEL = 0.05


def compute_wilson_interval(errors: int, n: int) -> tuple[float, float]:
    """Compute the 95% Wilson score interval of errors/n."""
    center = (errors + Z_95**2 / 2) / (n + Z_95**2)
    half_width = Z_95 * math.sqrt(errors * (n - errors) / n + Z_95**2 / 4) / (n + Z_95**2)
    return max(0.0, center - half_width), min(1.0, center + half_width)


@dataclass(frozen=True)
class McNemar:
    """The exact two-sided test of two classifiers on the same rows."""

    only_first_wrong: int
    only_second_wrong: int

    @classmethod
    def from_outcomes(cls, first: Outcome, second: Outcome) -> "McNemar | None":
        """Count the discordant rows, or return None unless both outcomes tested the same rows once each."""
        has_repeated_rows = not np.diff(first.rows).all()  # `Outcome.rows` is sorted.
        if has_repeated_rows or not np.array_equal(first.rows, second.rows):
            return None
        return cls(int((first.wrong & ~second.wrong).sum()), int((second.wrong & ~first.wrong).sum()))

    @property
    def p_value(self) -> float:
        """The two-sided p-value under a binomial distribution with probability 1/2."""
        n = self.only_first_wrong + self.only_second_wrong
        k = np.arange(1, min(self.only_first_wrong, self.only_second_wrong) + 1)
        log_binomials = np.cumsum(np.log((n - k + 1) / k))
        return min(1.0, 2 * (0.5**n + float(np.exp(log_binomials - n * math.log(2)).sum())))
