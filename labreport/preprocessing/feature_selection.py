"""Feature selection by the scatter criterion J = tr(S_w⁻¹S_b)."""

from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError
from labreport.core.options import Count
from labreport.numerics.rounding import ROUNDING_TOLERANCE
from labreport.numerics.sample import Sample
from labreport.preprocessing.base import Affine, Step, steps
from labreport.preprocessing.linear import compute_within_between_covariances
from labreport.utils.progress import track_progress

RIDGE = 1e-12
"""Added to the diagonal of the normalized S_w, so that J is defined for dependent features."""


@steps.register("select")
class FeatureSelection(Step):
    """Keeps the features that best separate the classes. Of equally good choices, the earliest is made."""

    uses_labels: ClassVar[bool] = True

    count: Count
    """How many features to keep."""
    search: Literal["individual", "forward", "backward"] = "forward"
    """The best taken one by one, sequential forward selection, or sequential backward selection."""

    def fit(self, data: Sample) -> Affine:
        """Search for `count` features, and return the transform that selects them."""
        d = len(data.features)
        if self.count > d:
            raise InputError(f"`count` is {self.count}, and there are only {d} features")
        J = _Criterion(data)
        if self.search == "individual":
            selected = sorted(range(d), key=lambda j: -J([j]))[: self.count]
        elif self.search == "forward":
            selected = []
            for _ in track_progress(range(self.count), self.count, "Features"):
                selected = max(([*selected, j] for j in J.list_best_additions(selected)), key=J)
        else:
            selected = list(range(d))
            for _ in track_progress(range(d - self.count), d - self.count, "Features"):
                removals = reversed(J.list_best_removals(selected))  # On a tie, the last feature is removed.
                subsets = [[i for i in selected if i != j] for j in removals]
                selected = max(subsets, key=J)
        names = tuple(data.features[j] for j in selected)
        return Affine(np.zeros(d), np.eye(d)[:, selected], {"selected": names, "criterion": J(selected)}, names)


class _Criterion:
    """The criterion J of any subset of the features.

    One linear solve approximates J after every single addition or removal, so the search evaluates J exactly only for
    the changes that could be the best.
    """

    def __init__(self, data: Sample) -> None:
        S_w, S_b = compute_within_between_covariances(data)
        # J does not depend on the units. After division by `total_sd`, one small ridge suits every feature.
        total_sd = np.sqrt(np.diag(S_w + S_b))
        self.is_varying = total_sd > 0
        units = np.where(total_sd > 0, total_sd, 1)
        self.S_w = S_w / np.outer(units, units) + RIDGE * np.eye(len(units))
        self.S_b = S_b / np.outer(units, units)

    def __call__(self, selected: list[int]) -> float:
        """Compute J of the `selected` features, to ten digits so that rounding does not break ties."""
        block = np.ix_(selected, selected)
        return float(f"{np.trace(np.linalg.solve(self.S_w[block], self.S_b[block])):.9e}")

    def list_best_additions(self, selected: list[int]) -> list[int]:
        """List the features whose addition may raise J most. A feature adds the J of its residual on `selected`."""
        unselected = sorted(set(range(len(self.S_w))) - set(selected))
        block = np.ix_(selected, selected)
        cross = np.ix_(selected, unselected)
        B = np.linalg.solve(self.S_w[block], self.S_w[cross])
        within = self.S_w[unselected, unselected] - (self.S_w[cross] * B).sum(axis=0)
        between = self.S_b[unselected, unselected] - ((2 * self.S_b[cross] - self.S_b[block] @ B) * B).sum(axis=0)
        return self._select_near_best(unselected, between / np.maximum(within, RIDGE), self(selected))

    def list_best_removals(self, selected: list[int]) -> list[int]:
        """List the features whose removal may lower J least. With A = S_w⁻¹, feature j removes (A S_b A)ⱼⱼ / Aⱼⱼ."""
        block = np.ix_(selected, selected)
        A = np.linalg.inv(self.S_w[block])
        return self._select_near_best(selected, -(A @ self.S_b[block] * A).sum(axis=1) / np.diag(A), self(selected))

    def _select_near_best(self, features: list[int], changes: Floats, J: float) -> list[int]:
        error_bound = self._relative_error * (abs(J) + np.abs(changes).max()) + 1e-30
        return [features[i] for i in np.flatnonzero(changes >= changes.max() - error_bound)]

    @cached_property
    def _relative_error(self) -> float:
        """A generous bound on the relative error of J. Dependent features make it so large that none is ruled out."""
        values = np.linalg.eigvalsh(self.S_w[np.ix_(self.is_varying, self.is_varying)])
        return float(1e-8 + 1000 * ROUNDING_TOLERANCE * values.max(initial=1) / max(values.min(initial=1), RIDGE))
