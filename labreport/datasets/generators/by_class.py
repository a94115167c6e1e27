"""The base of the generators that have one distribution for each class, and the allocation of class sizes."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from labreport.core import limits
from labreport.core.arrays import Floats
from labreport.core.options import Count, Number, Options, Positive, ensure_list, parse_fraction
from labreport.datasets.generators.base import Generator, check_requested_size

Probability = Annotated[Positive, Field(le=1), BeforeValidator(parse_fraction, json_schema_input_type=float | str)]
BoundedNumber = Annotated[Number, Field(ge=-limits.MAX_MAGNITUDE, le=limits.MAX_MAGNITUDE)]
Vector = Annotated[
    list[BoundedNumber], Field(min_length=1), BeforeValidator(ensure_list, json_schema_input_type=float | list[float])
]


def normalize_probabilities(optional_values: Iterable[float | None], option_name: str) -> Floats:
    """Validate the values of `option_name`, and rescale them to sum to 1. If all are None, they are equal."""
    values = list(optional_values)
    provided_values = [value for value in values if value is not None]
    if provided_values:
        if len(provided_values) < len(values):
            raise ValueError(f"gives `{option_name}` for some and not for others; give it for all or for none")
        total = math.fsum(provided_values)
        if abs(total - 1) > 1e-6:
            raise ValueError(
                f"has `{option_name}` values that sum to {total:.6g}, not to 1. Fractions such as `1/3` are allowed"
            )
    weights = np.array(provided_values or [1.0] * len(values))
    return np.asarray(weights / math.fsum(weights))


class ClassDistribution(Options):
    """One class of generated data."""

    n: Count | None = None
    """How many rows it has."""
    prior: Probability | None = None
    """Instead, its probability: each of the generator's `n` rows then has its class drawn at random."""

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of features."""

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw rows of this class, with shape (n, dimension)."""


class ClassGenerator(Generator):
    """A generator with one distribution for each class."""

    n: Count | None = None
    """The total number of rows. Class sizes follow `prior`, or are proportional to each class's `n`, or are equal."""
    classes: Mapping[str, ClassDistribution]

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        distributions = self.classes.values()
        dimensions = {distribution.dimension for distribution in distributions}
        if len(dimensions) > 1:
            raise ValueError(f"has classes of {min(dimensions)} and of {max(dimensions)} features; they must agree")
        class_sizes = [distribution.n for distribution in distributions if distribution.n]
        priors = [distribution.prior for distribution in distributions]
        if class_sizes and (len(class_sizes) < len(distributions) or any(priors)):
            raise ValueError("needs either an `n` for every class, or one `n` in all and a `prior` for every class")
        if not (class_sizes or self.n):
            raise ValueError("needs `n`: the number of rows in all, or one for each class")
        normalize_probabilities(priors, "prior")
        check_requested_size(max(self.n or 0, sum(class_sizes)), dimensions.pop())
        return self

    def draw(self, rng: np.random.Generator) -> dict[str, Floats]:
        """Draw each class from a separate random stream, so that a smaller sample is a prefix of a larger one."""
        size_rng, *class_rngs = rng.spawn(len(self.classes) + 1)
        class_sizes = self._compute_class_sizes(size_rng)
        return {
            name: distribution.draw(class_sizes[index], class_rngs[index])
            for index, (name, distribution) in enumerate(self.classes.items())
        }

    def _compute_class_sizes(self, rng: np.random.Generator) -> list[int]:
        """Return multinomial sizes if the classes have priors, and otherwise sizes proportional to their `n`."""
        priors = [distribution.prior for distribution in self.classes.values()]
        if self.n and all(priors):
            y = sample_categorical(normalize_probabilities(priors, "prior"), self.n, rng)
            return [int(size) for size in np.bincount(y, minlength=len(priors))]
        weights = [distribution.n or 1 for distribution in self.classes.values()]
        return divide_proportionally(self.n or sum(weights), weights)


def sample_categorical(probabilities: Floats, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `n` indices into `probabilities` by inverse transform sampling."""
    return np.searchsorted(probabilities.cumsum()[:-1], rng.random(n), side="right")


def divide_proportionally(n: int, weights: list[int]) -> list[int]:
    """Return integers that sum to `n` and are proportional to `weights`, by the largest remainder method."""
    total_weight = sum(weights)
    sizes = [n * weight // total_weight for weight in weights]
    indices_by_remainder = sorted(range(len(weights)), key=lambda index: -(n * weights[index] % total_weight))
    for index in indices_by_remainder[: n - sum(sizes)]:
        sizes[index] += 1
    return sizes
