"""The labeled arrays that every classifier, preprocessing step and analysis is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from labreport.core.arrays import Floats, Ints, Mask
from labreport.numerics.gaussian import Mixture
from labreport.numerics.rounding import compute_mean_row
from labreport.numerics.unit_mapping import DataUnits


@dataclass(frozen=True, eq=False)
class Sample:
    """A labeled data set with n rows, d features and c classes.

    Parameters
    ----------
    X : ndarray of shape (n, d)
        The feature values.
    y : ndarray of shape (n,)
        The class of each row, as an index into `classes`.
    classes : tuple of str
        The class names.
    features : tuple of str
        The feature names.
    seed : int
        The seed for any random numbers that a fit draws.
    levels : mapping of int to tuple of str
        For each categorical feature, by column index, the values that the codes 0, 1, 2, ... represent.
    truth : tuple of Mixture
        The true distribution of each class if the rows were generated from Gaussians, and otherwise empty.
    units : DataUnits
        Maps option values from the data's original units to those of `X`.

    Attributes
    ----------
    counts : ndarray of shape (c,)
        The number of rows in each class.
    groups : list of ndarray of shape (counts[i], d)
        The rows of each class.
    means : ndarray of shape (c, d)
        The mean of each class.
    """

    X: Floats
    y: Ints
    classes: tuple[str, ...]
    features: tuple[str, ...]
    seed: int = 0
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    truth: tuple[Mixture, ...] = ()
    units: DataUnits = field(default_factory=DataUnits)

    @property
    def original_features(self) -> tuple[str, ...]:
        """The feature names before any steps. Option values that describe the data have one number for each."""
        return self.units.features or self.features

    @cached_property
    def counts(self) -> Ints:
        """(c,): the number of rows in each class."""
        return np.bincount(self.y, minlength=len(self.classes))

    @cached_property
    def groups(self) -> list[Floats]:
        """The rows of each class."""
        # Integer indexing is faster than a boolean mask.
        return [self.X[np.flatnonzero(self.y == class_index)] for class_index in range(len(self.classes))]

    @cached_property
    def means(self) -> Floats:
        """(c, d): the mean of each class."""
        return np.array([compute_mean_row(rows) for rows in self.groups])

    @property
    def membership(self) -> Mask:
        """(n, c): the one-hot encoding of the labels."""
        return np.equal.outer(self.y, np.arange(len(self.classes)))

    def take(self, rows: Ints | Mask) -> "Sample":
        """Select a subset of the rows.

        Parameters
        ----------
        rows : ndarray of int or bool
            Row indices, or a mask of shape (n,).

        Returns
        -------
        Sample
            The selected rows, with the same classes and features.
        """
        return replace(self, X=self.X[rows], y=self.y[rows])
