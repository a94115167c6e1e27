"""Inverting steps that only select, shift and scale features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labreport.core.arrays import Floats, Ints
from labreport.preprocessing.base import Affine, Transform


@dataclass(frozen=True, eq=False)
class Rescaling:
    """Output feature j of the steps is the data's feature `feature_indices[j]`, with x = scale · y + offset."""

    feature_indices: Ints
    scale: Floats
    offset: Floats

    @property
    def keeps_units(self) -> bool:
        """Whether the steps change no value, as when they only select features."""
        return bool((self.scale == 1).all() and not self.offset.any())

    def restore_points(self, points: Floats) -> Floats:
        """Convert points of (..., k) from the output of the steps to the data's own units."""
        shifted = points * self.scale + self.offset
        # Without this, a coordinate of 0 would come back as a rounding error such as 4e-16.
        return np.where(np.abs(shifted) <= 1e-12 * np.abs(self.offset), 0.0, shifted)


def find_rescaling(transforms: Sequence[Transform], output_count: int) -> Rescaling | None:
    """Compose the inverse of `transforms`, or return None if one of them makes new features."""
    indices = np.arange(output_count)
    scale = np.ones(output_count)
    offset = np.zeros(output_count)
    for transform in reversed(transforms):
        if not isinstance(transform, Affine) or not transform.names:
            return None
        columns = transform.W[:, indices]
        if (np.count_nonzero(columns, axis=0) != 1).any():
            return None
        indices = np.abs(columns).argmax(axis=0)
        factors = columns.sum(axis=0)
        scale = scale / factors
        offset = offset / factors + np.broadcast_to(transform.centre, len(columns))[indices]
    return Rescaling(indices, scale, offset)
