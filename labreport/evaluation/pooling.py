"""Offsets that make the scores of different folds comparable, so that they can be ranked together.

A fold has fewer training rows of the classes that it tests. The class-frequency term of its scores
(`Model.share_scores`) therefore depends on the true class of the test rows: under leave-one-out, a constant classifier
would rank every row wrongly. Each fold's term is replaced by the mean of that term over all tested rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labreport.classifiers.decision import Priors
from labreport.core.arrays import Floats, Ints
from labreport.evaluation.base import FoldScores


@dataclass(frozen=True, eq=False)
class PoolingOffsets:
    """Two (n, c) terms to add to scores that include each fold's priors."""

    ranking: Floats
    """Removes the differences between the folds' class frequencies."""
    ties: Floats
    """Gives equal scores to rows with equal votes, which `ranking` alone would order by their true classes."""


def compute_pooling_offsets(folds: Sequence[FoldScores], priors: Priors, order: Ints | slice) -> PoolingOffsets | None:
    """Return the offsets of the folds' rows, indexed by `order`, or None if all folds have the same class sizes."""
    first_counts = np.atleast_2d(folds[0].counts)[0]
    if all((fold.counts == first_counts).all() for fold in folds):
        return None

    def center_terms(terms: Sequence[Floats | float]) -> Floats:
        pairs = zip(terms, folds, strict=True)
        row_terms = np.concatenate([np.broadcast_to(term, fold.class_scores.scores.shape) for term, fold in pairs])
        row_terms = np.where(np.isfinite(row_terms), row_terms, 0.0)
        return np.asarray(row_terms - row_terms.mean(axis=0))[order]

    prior_terms = center_terms([fold.class_scores.prior_weight * np.log(priors.compute(fold.counts)) for fold in folds])
    # Votes and window counts are divided by the class sizes, and this term multiplies them back.
    size_terms = center_terms([np.log(fold.counts) for fold in folds])
    probe_scores = [fold.probe_scores for fold in folds if fold.probe_scores is not None]
    if len(probe_scores) == len(folds):
        frequency_terms = center_terms(list(_measure_shifts(np.array(probe_scores))))
        has_posteriors = folds[0].class_scores.prior_weight == 1
        return PoolingOffsets(-prior_terms - frequency_terms, has_posteriors * size_terms - prior_terms)
    ranking = -prior_terms - center_terms([fold.class_scores.share_scores for fold in folds])
    return PoolingOffsets(ranking, ranking + size_terms)


def _measure_shifts(probe_scores: Floats) -> Floats:
    """Return each fold's constant shift, (folds, c), from its scores of the same rows, (folds, rows, c).

    Medians ignore the local changes that a fold's missing rows cause near themselves.
    """
    with np.errstate(invalid="ignore"):
        differences = probe_scores - np.median(probe_scores, axis=0)
    return np.asarray(np.median(np.where(np.isfinite(differences), differences, 0.0), axis=1))
