"""The generators of two-dimensional classes that are not linearly separable."""

from abc import abstractmethod
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from labreport.core import limits
from labreport.core.arrays import Floats
from labreport.core.options import Count, NonNegative, Positive
from labreport.datasets.generators.base import Generator, check_requested_size, generators
from labreport.datasets.generators.by_class import divide_proportionally
from labreport.datasets.spec import ClassName
from labreport.numerics.gaussian import Mixture


class Shape(Generator):
    """A generator that adds Gaussian noise to points on one curve for each class."""

    n: Count = 200
    """The total number of rows, divided equally among the classes."""
    noise: NonNegative = Field(0.1, le=1e6)
    """The standard deviation of the Gaussian noise on each feature."""
    classes: list[ClassName] = Field(["a", "b"], min_length=2, max_length=2)
    """The names of the two classes."""

    @model_validator(mode="after")
    def _check_classes_and_size(self) -> Self:
        if len(set(self.classes)) < len(self.classes):
            raise ValueError("names one class twice")
        check_requested_size(self.n, 2)
        return self

    @abstractmethod
    def compute_curve(self, class_index: int, t: Floats) -> Floats:
        """Return the noise-free points of a class, with shape (n, 2), for the n curve parameters t in [0, 1)."""

    def draw(self, rng: np.random.Generator) -> dict[str, Floats]:
        """Draw uniform curve parameters and Gaussian noise, from separate random streams for each class."""
        class_sizes = divide_proportionally(self.n, [1] * len(self.classes))
        rows_by_class = {}
        for class_index, name in enumerate(self.classes):
            curve_rng, noise_rng = rng.spawn(2)
            noise = self.noise * noise_rng.standard_normal((class_sizes[class_index], 2))
            rows_by_class[name] = self.compute_curve(class_index, curve_rng.random(class_sizes[class_index])) + noise
        return rows_by_class


def _compute_circle_points(turns: Floats) -> Floats:
    """Return the points of the unit circle at the angles 2π · `turns`, with shape (n, 2)."""
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


@generators.register("moons")
class Moons(Shape):
    """Two interlocking half circles of radius 1."""

    def compute_curve(self, class_index: int, t: Floats) -> Floats:
        """Return the upper half circle for the first class, and a shifted lower half circle for the second."""
        half_circle = _compute_circle_points(t / 2)
        return np.array([1.0, 0.5]) - half_circle if class_index else half_circle


@generators.register("circles")
class Circles(Shape):
    """A circle of radius 1, and the second class on a smaller one inside it."""

    radius: Positive = Field(0.5, lt=1)
    """The radius of the inner circle."""

    def compute_curve(self, class_index: int, t: Floats) -> Floats:
        """Return the unit circle for the first class, and the inner circle for the second."""
        return self.radius**class_index * _compute_circle_points(t)


@generators.register("spirals")
class Spirals(Shape):
    """Interleaved spirals, one for each class, whose radius grows from 0.1 to 1."""

    noise: NonNegative = Field(0.03, le=1e6)
    """The standard deviation of the Gaussian noise on each feature."""
    classes: list[ClassName] = Field(["a", "b"], min_length=2, max_length=limits.MAX_CLASS_COUNT)
    """The name of each arm's class."""
    turns: Positive = Field(1.5, le=1000)
    """The number of revolutions of each arm."""

    def compute_curve(self, class_index: int, t: Floats) -> Floats:
        """Return an Archimedean spiral, rotated so that the arms are evenly spaced."""
        return (0.1 + 0.9 * t[:, None]) * _compute_circle_points(self.turns * t + class_index / len(self.classes))


@generators.register("xor")
class Xor(Shape):
    """Four clusters at (±1, ±1). The first class has those whose coordinates agree in sign."""

    noise: NonNegative = Field(0.4, le=1e6)
    """The standard deviation of the Gaussian noise on each feature."""

    def compute_curve(self, class_index: int, t: Floats) -> Floats:
        """Return the class's first cluster center where t < 0.5, and its second center elsewhere."""
        first, second = self._get_centers(class_index)
        return np.asarray(np.where(t[:, None] < 0.5, first, second))

    def get_true_distributions(self) -> dict[str, Mixture]:
        """Return a mixture of two Gaussians for each class, or an empty mapping if there is no noise."""
        covariances = np.array([self.noise**2 * np.eye(2)] * 2)
        mixtures = {
            name: Mixture(np.full(2, 0.5), self._get_centers(class_index), covariances)
            for class_index, name in enumerate(self.classes)
        }
        return mixtures if covariances.any() else {}

    def _get_centers(self, class_index: int) -> Floats:
        return np.outer([1.0, -1.0], [1, -1 if class_index else 1])
