"""The Bayes rule with a Parzen window estimate of each class's density.

    p(x|ωᵢ) = 1/Nᵢ · Σₖ φ((x − xₖ)/h) / hᵈ

The window φ is a density, so the estimate is one too. `numerics.kernels` defines the four windows and the sum.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from labreport.classifiers.base import ClassScores, DensityModel, Estimator, estimators
from labreport.classifiers.nonparametric.parzen_fast_paths import ParzenEvaluator
from labreport.core.arrays import Floats
from labreport.core.options import Positive
from labreport.numerics.geometry import compute_row_order
from labreport.numerics.kernels import Window, WindowShape
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample


@estimators.register("parzen")
class Parzen(Estimator):
    """The Bayes classifier with a Parzen window estimate of each class's density."""

    h: Positive
    """The window's width: the Gaussian's σ, the box's side, the exponential's scale, or the radius."""
    window: WindowShape = "gaussian"
    """The window's shape. All but the box depend on Euclidean distance alone."""
    shrink: Literal["none", "sqrt_n"] = "none"
    """`sqrt_n` gives each class the width h/√N, where N is its number of rows."""
    empty: Literal["error", "prior"] = "error"
    """How to treat a row that is outside every window: `prior` assigns it to the class with the highest prior."""

    @property
    def phi(self) -> Window:
        """The window function φ."""
        return Window(self.window, self.h, shrinks=self.shrink == "sqrt_n")

    def fit(self, data: Sample) -> "ParzenModel":
        """Store each class's rows, sorted so that the order of the input cannot change the rounding of a sum."""
        return ParzenModel(self, data.classes, [rows[compute_row_order(rows)] for rows in data.groups])

    def score_leave_one_out(self, data: Sample) -> ClassScores:
        """Omit each row's term from its class's sum."""
        scores = ParzenEvaluator(self.phi).compute_leave_one_out(data)
        # Omitting a term can change the rounding of a sum, but the box window's counts are exact.
        error_bound = 0.0 if self.window == "box" else LOG_TIE_TOLERANCE
        return self.build_class_scores(scores, error_bound)

    @classmethod
    def score_candidates_leave_one_out(cls, candidates: Sequence[Self], data: Sample) -> Iterator[ClassScores]:
        """Yield approximate scores for the candidates that can share distances, and exact scores for the others."""
        approximations = ParzenEvaluator.approximate_leave_one_out([candidate.phi for candidate in candidates], data)
        for candidate, approximation in zip(candidates, approximations, strict=True):
            yield approximation or candidate.score_leave_one_out(data)

    def build_class_scores(self, scores: Floats, error_bound: float = 0.0) -> ClassScores:
        """Apply the option `empty` to log densities of (n, c) in place, and attach the tie tolerance."""
        if self.empty == "prior":
            scores[np.isneginf(scores).all(axis=1)] = 0.0
        # Smooth windows have no tolerance: on rounded data, such as heights, a margin of 3e-14 can be genuine.
        tolerance = 0.0 if self.phi.is_smooth else LOG_TIE_TOLERANCE
        return ClassScores(scores, prior_weight=1.0, tolerance=tolerance, error_bound=error_bound)

    def get_zero_density_advice(self) -> str:
        """Suggest the options that give a row outside every window a decision."""
        return (
            f"No training row is within the window at `h: {self.h:g}`. Use a larger `h` or `window: gaussian`, "
            "or add `empty: prior` to assign such rows to the class with the highest prior"
        )

    def get_unused_options(self, quantity: str, d: int, c: int, parameters: Mapping[str, Any]) -> set[str]:
        """Return `empty`, which only replaces an error, and for the widths also `window`."""
        return {"window", "empty"} if quantity == "widths" else {"empty"}


@dataclass(eq=False)
class ParzenModel(DensityModel):
    """The training rows of each class, and the window that is centered on them."""

    options: Parzen
    classes: tuple[str, ...]
    groups: list[Floats]

    def scores(self, X: Floats) -> Floats:
        """Return ln p(x|ωᵢ) of (n, c)."""
        return ParzenEvaluator(self.options.phi).compute_log_densities(X, self.groups)

    def compute_class_scores(self, X: Floats) -> ClassScores:
        """Return the log densities after applying the option `empty`."""
        return self.options.build_class_scores(self.scores(X))

    def parameters(self) -> dict[str, Any]:
        """Return the window width of each class."""
        widths = [self.options.phi.compute_width(len(rows)) for rows in self.groups]
        return {"widths": dict(zip(self.classes, widths, strict=True))}
