"""Confidence intervals and McNemar's test, against SciPy."""

import pytest
from scipy import stats

from labreport.evaluation.significance import McNemar, compute_wilson_interval


@pytest.mark.parametrize(("error_count", "n"), [(0, 15), (38, 300), (7, 7)])
def test_wilson_interval_matches_scipy(error_count, n):
    expected = stats.binomtest(error_count, n).proportion_ci(method="wilson")
    assert compute_wilson_interval(error_count, n) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("b", "c"), [(0, 1), (3, 3), (2, 12), (40, 19), (5100, 4900)])
def test_mcnemar_matches_scipy(b, c):
    assert McNemar(b, c).p_value == pytest.approx(stats.binomtest(b, b + c).pvalue)
