"""Mapping option values from the data's original units to the features that the steps produce.

In the shapes below, the data has d features before the steps and k after them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from labreport.core.arrays import Floats
from labreport.core.exceptions import OptionError


class FittedStep(Protocol):
    """The part of `Transform` that maps option values."""

    def apply(self, X: Floats) -> Floats:
        """Map rows of (n, d) to (n, k)."""

    def map_means(self, means: Floats) -> Floats | None:
        """Map means of (..., d) to (..., k), or return None if the step is not affine."""

    def map_covariances(self, covariances: Floats) -> Floats | None:
        """Map covariances of (..., d, d) to (..., k, k), or return None if the step cannot."""


@dataclass(frozen=True, eq=False)
class DataUnits:
    """The fitted steps that a sample's rows have passed through. Without steps, every mapping is the identity.

    Each method takes the name of the option that it maps, so that an error is reported at that key of the spec.
    """

    features: tuple[str, ...] = ()
    """The feature names before the steps; empty if there are no steps."""
    transforms: Mapping[str, FittedStep] = field(default_factory=dict)

    def map_points(self, points: Floats, option: str) -> Floats:
        """Map points of (..., d) to (..., k), exactly as the rows were mapped."""
        points = np.asarray(points, dtype=float)
        rows = points.reshape(-1, points.shape[-1])
        for name, transform in self.transforms.items():
            rows = np.asarray(transform.apply(rows), dtype=float)
            if not np.isfinite(rows).all():
                raise OptionError(f"the step `{name}` maps a point of `{option}` to a value that is not finite", option)
        return rows.reshape(*points.shape[:-1], rows.shape[-1])

    def map_means(self, means: Floats, option: str) -> Floats:
        """Map means of (..., d) to (..., k). Every step must be affine."""
        means = np.asarray(means, dtype=float)
        for name, transform in self.transforms.items():
            means = _require_mapped(transform.map_means(means), "mean", name, option)
        return means

    def map_covariances(self, covariances: Floats, option: str) -> Floats:
        """Map covariance matrices of (..., d, d) to (..., k, k). Every step must be affine."""
        covariances = np.asarray(covariances, dtype=float)
        for name, transform in self.transforms.items():
            covariances = _require_mapped(transform.map_covariances(covariances), "covariance", name, option)
        return covariances

    @property
    def size_hint(self) -> str:
        """The suffix for an error message about the size of an option value."""
        return " (values are in the data's own features, before the steps)" if self.transforms else ""


def _require_mapped(value: Floats | None, quantity: str, step_name: str, option: str) -> Floats:
    if value is None:
        raise OptionError(
            f"`{option}` is in the data's own units, and the step `{step_name}` cannot map a {quantity} to its "
            "output features, which takes an affine map of full column rank. "
            "Remove the step, or apply it to the data file and give the value in the resulting units",
            option,
        )
    return value
