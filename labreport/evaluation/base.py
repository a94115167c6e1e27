"""The base class of evaluation protocols, which fit an estimator and score labeled test rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from labreport.classifiers.base import ClassScores, Estimator, Model
from labreport.core.arrays import Floats, Ints
from labreport.core.exceptions import InputError
from labreport.core.options import Options
from labreport.core.registry import Registry, find_registrations
from labreport.numerics.geometry import compute_row_order
from labreport.numerics.sample import Sample

PROBE_ROW_COUNT = 31
"""The training rows that every fold scores, so that pooling can measure the shift between folds."""


@dataclass(frozen=True, eq=False)
class FoldScores:
    """The class scores of one fold's test rows. They exclude the priors, so a sweep over priors can reuse them."""

    rows: Ints
    """(n,): the indices of the test rows."""
    class_scores: ClassScores
    counts: Ints
    """The class sizes of the training set: (c,), or (n, c) if each row had its own training set."""
    converged: bool = True
    refit: Callable[[int], "FoldScores"] | None = None
    """Set for closed-form leave-one-out. It scores one row by an actual refit."""
    repeat: int = 0
    """The index of the protocol's repeat that this fold belongs to."""
    score_precisely: Callable[[], "FoldScores"] | None = None
    """Set for approximate scores. It scores all the rows precisely, which is faster than refitting many of them."""
    probe_scores: Floats | None = None
    """The scores of `FitContext.probe_rows`, if the fold's model does not declare its `share_scores`."""


@dataclass(frozen=True, eq=False)
class FitContext:
    """An estimator that is bound to a training set, and is fitted on first use."""

    estimator: Estimator
    train: Sample
    seed: int = 0

    @cached_property
    def model(self) -> Model:
        """The model that is fitted to the whole training set."""
        return self._fit(self.train)

    @cached_property
    def probe_rows(self) -> Floats:
        """Up to PROBE_ROW_COUNT training rows, evenly spaced in sorted order so that row order has no effect."""
        X = self.train.X
        indices = np.linspace(0, len(X) - 1, min(len(X), PROBE_ROW_COUNT)).astype(int)
        return np.asarray(X[compute_row_order(X)[indices]])

    def score(self, test: Sample) -> FoldScores:
        """Score every row of `test` with the model of the whole training set."""
        return FoldScores(
            np.arange(len(test.y)), self.model.compute_class_scores(test.X), self.train.counts, self.model.converged
        )

    def score_fold(self, train_rows: Ints, test_rows: Ints, test: Sample | None = None) -> FoldScores:
        """Fit to `train_rows`, and score `test_rows`, which index `test` or else the training set."""
        fold_train = self.train.take(train_rows)
        if not fold_train.counts.all():
            class_index = fold_train.counts.argmin()
            raise InputError(
                f"class `{fold_train.classes[class_index]}` is too small: with {self.train.counts[class_index]} in "
                "all, no row of it is left to train on. Add rows, or leave it out of the experiment's `classes`"
            )
        model = self._fit(fold_train)
        class_scores = model.compute_class_scores((test or self.train).X[test_rows])
        fold = FoldScores(np.asarray(test_rows), class_scores, fold_train.counts, model.converged)
        if model.share_scores is None:
            return replace(fold, probe_scores=model.compute_class_scores(self.probe_rows).scores)
        return replace(fold, class_scores=replace(class_scores, share_scores=model.share_scores))

    def _fit(self, data: Sample) -> Model:
        model = self.estimator.fit(data)
        if not isinstance(model, Model):
            raise InputError(f"`fit` must return a labreport.Model, not {type(model).__name__}")
        return model


class Protocol(Options):
    """A way to estimate the error rate."""

    tests_training_rows: ClassVar[bool] = False
    """Whether the protocol tests the model on the rows that it was fitted to."""

    @property
    def test_data(self) -> str | None:
        """The name of the dataset to test on, or None for the training set."""
        return None

    @property
    def refits(self) -> bool:
        """Whether the protocol fits models of its own, instead of testing the model of the whole training set."""
        return not self.tests_training_rows and self.test_data is None

    @property
    def seeded(self) -> bool:
        """Whether the result depends on the spec's seed."""
        return self.refits

    def folds(self, data: Sample, rng: "np.random.Generator") -> Iterable[tuple[Ints, Ints]]:
        """Split the training set into folds. Most protocols need to define only this method.

        Parameters
        ----------
        data : Sample
            The training set.
        rng : numpy.random.Generator
            The source of all randomness in the split.

        Yields
        ------
        train_rows : ndarray of shape (n_train,)
            The indices of the rows to fit to.
        test_rows : ndarray of shape (n_test,)
            The indices of the rows to test.
        """
        raise InputError("a protocol must define `folds` or `score`")

    def score(self, fit_context: FitContext, test: Sample) -> list[FoldScores]:
        """Return the scores of each fold. `test` is the dataset that `test_data` names, or else the training set."""
        folds = self.folds(fit_context.train, np.random.default_rng(fit_context.seed))
        return [fit_context.score_fold(train_rows, test_rows) for train_rows, test_rows in folds]

    def score_candidates(self, fit_contexts: Sequence[FitContext]) -> Iterator[list[FoldScores]]:
        """Score each tuning candidate on one training set. The scores need only be precise enough for decisions."""
        return (self.score(fit_context, fit_context.train) for fit_context in fit_contexts)


protocols: Registry[Protocol] = Registry(
    "protocol", Protocol, "labreport.evaluation", find_registrations(__file__, "protocols")
)
