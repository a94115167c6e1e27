"""Gaussian classes: x = μ + Lz, where LLᵀ = Σ and z is standard normal.

The Cholesky factor L is unique, so every platform draws the same rows. The factors of an SVD are not.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from labreport.core import limits
from labreport.core.arrays import Floats
from labreport.core.options import Options
from labreport.datasets.generators.base import generators
from labreport.datasets.generators.by_class import (
    BoundedNumber,
    ClassDistribution,
    ClassGenerator,
    Probability,
    Vector,
    normalize_probabilities,
    sample_categorical,
)
from labreport.datasets.spec import ClassName, DistinctClassKeys
from labreport.numerics.covariance_options import validate_covariance
from labreport.numerics.gaussian import Mixture

Covariance = BoundedNumber | list[BoundedNumber] | list[list[BoundedNumber]]
MAX_FEATURE_COUNT = 1_000


def _expand_covariance(covariance: Covariance, d: int) -> Floats:
    """Convert one variance, a list of variances or a nested list to a matrix of shape (d, d)."""
    rows = covariance if isinstance(covariance, list) else [covariance] * d
    if len(rows) != d or any(isinstance(row, list) and len(row) != d for row in rows):
        raise ValueError(f"has a mean of length {d}, so its covariance is a number, {d} variances or {d} × {d}")
    values = np.array(rows, dtype=float)
    return values if values.ndim == 2 else np.diag(values)


class Component(Options):
    """One Gaussian of a mixture."""

    weight: Probability | None = None
    """Its probability. By default, the same for all."""
    mean: Vector
    """A number for each feature."""
    covariance: Covariance = 1.0
    """One variance for all features, a variance for each, or the matrix."""


class GaussianClass(ClassDistribution):
    """A Gaussian, or a mixture of them."""

    mean: Vector | None = None
    """A number for each feature."""
    covariance: Covariance | None = None
    """One variance for all features, a variance for each, or the matrix. By default, 1."""
    components: Annotated[list[Component], Field(min_length=1)] | None = None
    """Instead, the Gaussians of a mixture, each with its `weight`, `mean` and `covariance`."""

    @model_validator(mode="after")
    def _check_distribution(self) -> Self:
        if (self.mean is None) == (self.components is None) or (self.components and self.covariance is not None):
            raise ValueError("needs either `mean` and `covariance`, or `components`")
        if len({len(component.mean) for component in self.resolved_components}) > 1:
            raise ValueError("has components whose means differ in length")
        if (
            self.dimension > MAX_FEATURE_COUNT
            or len(self.resolved_components) * self.dimension**2 > limits.MAX_CELL_COUNT
        ):
            raise ValueError(
                f"is past the limit of {MAX_FEATURE_COUNT:,} features and {limits.MAX_CELL_COUNT:,} covariances"
            )
        for covariance in self.to_mixture().covariances:
            try:
                validate_covariance(covariance)
            except ValueError as error:
                raise ValueError(f"has a covariance that {error}") from None
        return self

    @property
    def resolved_components(self) -> list[Component]:
        """The mixture components. A single Gaussian is a mixture with one component."""
        covariance = 1.0 if self.covariance is None else self.covariance
        return self.components or [Component.model_construct(mean=self.mean or [], covariance=covariance)]

    @property
    def dimension(self) -> int:
        """The length of the mean."""
        return len(self.resolved_components[0].mean)

    def to_mixture(self) -> Mixture:
        """Convert the options to arrays of weights, means and covariances."""
        return Mixture(
            normalize_probabilities((component.weight for component in self.resolved_components), "weight"),
            np.array([component.mean for component in self.resolved_components], dtype=float),
            np.array(
                [_expand_covariance(component.covariance, self.dimension) for component in self.resolved_components]
            ),
        )

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw each row's component and then its values, with shape (n, dimension)."""
        mixture = self.to_mixture()
        component_rng, noise_rng = rng.spawn(2)
        component_indices = sample_categorical(mixture.weights, n, component_rng)
        X = noise_rng.standard_normal((n, self.dimension))
        for k, L in enumerate(np.linalg.cholesky(mixture.covariances)):
            is_member = component_indices == k
            X[is_member] = mixture.means[k] + X[is_member] @ L.T
        return X


@generators.register("gaussian")
class GaussianGenerator(ClassGenerator):
    """Each class is a Gaussian or a mixture of Gaussians."""

    classes: Annotated[
        dict[ClassName, GaussianClass], DistinctClassKeys, Field(min_length=1, max_length=limits.MAX_CLASS_COUNT)
    ]
    """Class to its `n` or `prior`, and its `mean` and `covariance` or its `components`."""

    def get_true_distributions(self) -> dict[str, Mixture]:
        """Return the distribution of each class."""
        return {name: distribution.to_mixture() for name, distribution in self.classes.items()}
