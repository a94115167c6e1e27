"""The generator of classes that are uniform over axis-aligned boxes."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from labreport.core import limits
from labreport.core.arrays import Floats
from labreport.datasets.generators.base import generators
from labreport.datasets.generators.by_class import ClassDistribution, ClassGenerator, Vector
from labreport.datasets.spec import ClassName, DistinctClassKeys


class Box(ClassDistribution):
    """A uniform distribution between two corners."""

    low: Vector
    """The least value of each feature."""
    high: Vector
    """The greatest value of each feature."""

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if len(self.low) != len(self.high) or not np.less(self.low, self.high).all():
            raise ValueError("needs `low` and `high` of one length, with `low` below `high` in every feature")
        return self

    @property
    def dimension(self) -> int:
        """The length of `low` and `high`."""
        return len(self.low)

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw uniform rows between `low` and `high`, with shape (n, dimension)."""
        return rng.uniform(self.low, self.high, (n, self.dimension))


@generators.register("uniform")
class UniformGenerator(ClassGenerator):
    """Each class is uniform over an interval, a rectangle or a box."""

    classes: Annotated[dict[ClassName, Box], DistinctClassKeys, Field(min_length=1, max_length=limits.MAX_CLASS_COUNT)]
    """Class to its `n` or `prior`, and its corners `low` and `high`."""
