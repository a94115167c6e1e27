"""Nonparametric density estimation.

If k of the N rows fall in a region of volume V around x,

    p(x) ≈ k / (N·V)

A histogram fixes the regions, Parzen's window fixes V around each x, and the kₙ-nearest-neighbor estimate fixes k.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from labreport.analysis.base import Analysis, Finding, analyses
from labreport.analysis.sampling import merge_classes, select_first_rows
from labreport.classifiers.base import ClassScores, DensityModel, Model
from labreport.classifiers.decision import REJECTED, UNDECIDED, ZERO_ONE_COSTS, Costs, decide
from labreport.classifiers.nonparametric.knn_density import KNNDensity
from labreport.classifiers.nonparametric.parzen import Parzen
from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError, OptionError
from labreport.core.options import Count, Number, Positive
from labreport.numerics.kernels import WindowShape
from labreport.numerics.rounding import LOG_TIE_TOLERANCE
from labreport.numerics.sample import Sample


@dataclass(eq=False)
class Histogram(DensityModel):
    """A histogram for each class, whose bins are cubes with a corner at the origin. A bin includes its lower edges."""

    data: Sample
    widths: list[float]

    def scores(self, X: Floats) -> Floats:
        """Return the (n, c) log densities at X."""
        scores = np.empty((len(X), len(self.widths)))
        for c, (rows, h) in enumerate(zip(self.data.groups, self.widths, strict=True)):
            # In floats 0.3/0.1 is just under 3, which would put 0.3 in the bin below.
            corners = np.floor((np.vstack([rows, X]) / h).round(9))
            bins = np.unique(corners, axis=0, return_inverse=True)[1].ravel()
            counts = np.bincount(bins[: len(rows)], minlength=len(bins))[bins[len(rows) :]]
            with np.errstate(divide="ignore"):
                scores[:, c] = np.log(counts / len(rows)) - X.shape[1] * math.log(h)
        return scores

    def parameters(self) -> dict[str, Any]:
        """Return the bin width of each class."""
        return {"widths": dict(zip(self.data.classes, self.widths, strict=True))}


@dataclass(frozen=True, eq=False)
class DensityEstimates(Finding):
    """The estimated class densities, with the query points at which the report tabulates them."""

    data: Sample
    """The rows that were used."""
    model: Model
    points: Floats
    """(m, d): those of `at`, after the steps."""
    original_points: Floats
    """The same points in the data's own units."""
    priors: Floats
    costs: Costs = ZERO_ONE_COSTS

    def apply_priors(self, priors: Floats) -> "DensityEstimates":
        """Return a copy whose posteriors use `priors`."""
        return replace(self, priors=priors)

    def apply_costs(self, costs: Costs) -> "DensityEstimates":
        """Return a copy whose decisions use `costs`."""
        return replace(self, costs=costs)

    def compute_densities(self, X: Floats) -> Floats:
        """Return the (m, c) densities at X. A nearest-neighbor estimate is unbounded, so it is capped."""
        return np.exp(np.minimum(self.model.scores(X), 600))

    def compute_true_densities(self, X: Floats) -> Floats | None:
        """Return the (m, c) true densities at X, or None if they are unknown."""
        if not self.data.truth:
            return None
        return np.exp([mixture.compute_log_density(X) for mixture in self.data.truth]).T

    @cached_property
    def posteriors(self) -> Floats:
        """The (m, c) posteriors at the query points, with NaN where every density is zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            log_joint = self.model.scores(self.points) + np.log(self.priors)
            return np.asarray(np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True)))

    @property
    def decisions(self) -> list[str | None]:
        """The decision at each point under the experiment's `loss` and `reject`."""
        return self.classify_points(self.costs)

    def classify_points(self, costs: Costs) -> list[str | None]:
        """Return each point's class of least risk, REJECTED, or None where every density is zero."""
        decisions = decide(ClassScores(self.model.scores(self.points), 1.0, LOG_TIE_TOLERANCE), self.priors, costs)
        class_names = list[str | None]()
        for label, is_rejected in zip(decisions.labels, decisions.rejected, strict=True):
            if label == UNDECIDED:
                class_names.append(None)
            else:
                class_names.append(REJECTED if is_rejected else self.data.classes[label])
        return class_names

    def parameters(self) -> dict[str, Any]:
        """Return the class sizes, the model's parameters, and the values at any query points."""

        def key_by_class(values: Any) -> dict[str, Any]:
            return dict(zip(self.data.classes, values, strict=True))

        parameters = {"rows": key_by_class(self.data.counts)} | self.model.parameters()
        if len(self.points):
            parameters["densities"] = key_by_class(self.compute_densities(self.points).T)
            if len(self.data.classes) > 1:
                parameters |= {"posteriors": key_by_class(self.posteriors.T), "decisions": self.decisions}
        return parameters


@analyses.register("density")
class DensityEstimation(Analysis):
    """A histogram, Parzen or kₙ-nearest-neighbor estimate of each class's density."""

    estimate: Literal["histogram", "parzen", "knn_density"] = "parzen"
    """The kind of estimate."""
    h: Positive | None = None
    """The width of a bin or of the window. The histogram and Parzen's estimate need it."""
    window: WindowShape = "gaussian"
    """The shape of Parzen's window."""
    shrink: Literal["none", "sqrt_n"] = "none"
    """`sqrt_n` makes the width h/√N, where N is the number of rows used."""
    k: Count | Literal["sqrt_n"] = "sqrt_n"
    """The number of neighbors, for `knn_density`. `sqrt_n` is the whole number nearest √N."""
    rows: Count | None = None
    """Use only this many rows, from the start of each class or of the pooled rows."""
    pooled: bool = False
    """Estimate one density from all the rows, whatever their classes."""
    at: Annotated[list[Number] | list[list[Number]], Field(min_length=1)] | None = None
    """Points in the data's own units, for a table of densities and posteriors. More than two features need them."""

    @model_validator(mode="after")
    def _check_options_match_estimate(self) -> Self:
        if self.h is None and "h" in self.used_options:
            raise ValueError(f"`estimate: {self.estimate}` needs a width `h`")
        if self.h is None and self.shrink != "none":
            raise ValueError("`shrink` narrows a width; for `knn_density`, use `k: sqrt_n`")
        if self.k != "sqrt_n" and "k" not in self.used_options:
            raise ValueError("`k` is used only by `estimate: knn_density`")
        return self

    @property
    def used_options(self) -> tuple[str, ...]:
        """The names of the options that affect this kind of estimate."""
        return {"histogram": ("h", "shrink"), "parzen": ("window", "h", "shrink"), "knn_density": ("k",)}[self.estimate]

    @property
    def uses_priors(self) -> bool:
        """Whether posteriors are computed, which needs query points and separate classes."""
        return self.at is not None and not self.pooled

    @property
    def uses_costs(self) -> bool:
        """Whether decisions are made, which is whenever posteriors are computed."""
        return self.uses_priors

    def run(self, data: Sample) -> DensityEstimates:
        """Estimate the density of each class, or of the pooled rows."""
        data = merge_classes(data) if self.pooled else data
        sample = select_first_rows(data, self.rows)
        original_points = self._parse_query_points(data)
        points = data.units.map_points(original_points, "at") if self.at else np.empty((0, len(data.features)))
        return DensityEstimates(sample, self._fit_model(sample), points, original_points, data.counts / len(data.y))

    def _fit_model(self, data: Sample) -> Model:
        if self.h is None or "k" in self.used_options:
            return KNNDensity(k=self.k).fit(data)
        parzen = Parzen(h=self.h, window=self.window, shrink=self.shrink)
        if self.estimate == "histogram":
            return Histogram(data, [parzen.phi.compute_width(n) for n in data.counts.tolist()])
        return parzen.fit(data)

    def _parse_query_points(self, data: Sample) -> Floats:
        """Return `at` as an (m, d) array in the data's own units."""
        if self.at is None and len(data.features) > 2:
            raise InputError(
                f"a density of {len(data.features)} features cannot be drawn; "
                "choose two `features`, or give points in `at`"
            )
        d = len(data.original_features)
        points = [np.atleast_1d(point) for point in self.at or ()]
        if any(len(point) != d for point in points):
            message = f"`at` should be a list of points, each a list of one number for each feature, {d} in all"
            raise OptionError(message + data.units.size_hint, "at")
        return np.array(points, dtype=float).reshape(-1, d)
