"""Selecting and pooling the rows from which a distribution is estimated."""

from dataclasses import replace

import numpy as np

from labreport.core.exceptions import InputError
from labreport.numerics.gaussian import Mixture
from labreport.numerics.sample import Sample


def select_first_rows(data: Sample, n: int | None) -> Sample:
    """Select the first `n` rows of each class, or all the rows if `n` is None."""
    if n is None:
        return data
    smallest_count = data.counts.min()
    if n > smallest_count:
        subject = f"class `{data.classes[data.counts.argmin()]}`" if len(data.classes) > 1 else "the data"
        raise InputError(f"`rows` is {n}, but {subject} has only {smallest_count}")
    return data.take(np.concatenate([np.flatnonzero(data.y == c)[:n] for c in range(len(data.classes))]))


def merge_classes(data: Sample) -> Sample:
    """Merge all the classes into one, whose true density is the mixture of theirs by class size.

    The classes are interleaved, so that the first rows are a representative sample even if the file is sorted by class.
    """
    relative_positions = np.empty(len(data.y))
    for c, n in enumerate(data.counts):
        relative_positions[data.y == c] = (np.arange(n) + 0.5) / n
    truth = (_mix_true_densities(data),) if data.truth else ()
    return replace(
        data,
        X=data.X[relative_positions.argsort(kind="stable")],
        y=np.zeros_like(data.y),
        classes=("all",),
        truth=truth,
    )


def _mix_true_densities(data: Sample) -> Mixture:
    return Mixture(
        np.concatenate([mixture.weights * n / len(data.y) for mixture, n in zip(data.truth, data.counts, strict=True)]),
        np.concatenate([mixture.means for mixture in data.truth]),
        np.concatenate([mixture.covariances for mixture in data.truth]),
    )
