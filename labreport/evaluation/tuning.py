"""Choosing among estimators by a protocol that sees only the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from labreport.classifiers.base import Estimator
from labreport.classifiers.decision import UNDECIDED, Costs, Priors
from labreport.classifiers.wrappers import Wrapper
from labreport.core.arrays import Floats
from labreport.evaluation.base import FitContext, Protocol
from labreport.evaluation.outcome import Outcome, compute_outcome
from labreport.numerics.sample import Sample
from labreport.utils.progress import track_progress


@dataclass(frozen=True, eq=False)
class TunedModel(Wrapper):
    """The model of the best candidate, fitted to the whole training set."""

    best_index: int
    """The index of the best candidate."""
    losses: Floats
    """Each candidate's error rate, or its mean loss if there is a loss matrix."""


class TunedEstimator(Estimator):
    """An estimator that evaluates its candidates within the training rows, and keeps the best."""

    candidates: list[Estimator]
    protocol: Protocol
    priors: Priors = Priors()
    costs: Costs = Costs()

    def fit(self, data: Sample) -> TunedModel:
        """Select the candidate with the least mean loss under `protocol`. Of equal candidates, the first wins."""
        fit_contexts = [FitContext(candidate, data, data.seed) for candidate in self.candidates]
        costs = replace(self.costs, reject=None)  # Otherwise the candidate that rejects most rows would win.
        loss_matrix = costs.get_loss_matrix(len(data.classes))
        candidate_folds = track_progress(self.protocol.score_candidates(fit_contexts), len(fit_contexts), "Tuning")
        outcomes = (compute_outcome(folds, data, self.priors, costs) for folds in candidate_folds)
        losses = np.array([_compute_mean_loss(outcome, loss_matrix) for outcome in outcomes])
        best_index = int(losses.round(12).argmin())
        return TunedModel(fit_contexts[best_index].model, best_index, losses)


def _compute_mean_loss(outcome: Outcome, loss_matrix: Floats) -> float:
    """Compute the risk. A row where every density is zero gets its class's costliest error, instead of raising."""
    costliest_labels = loss_matrix.argmax(axis=1)[outcome.truth]
    labels = np.where(outcome.decided == UNDECIDED, costliest_labels, outcome.decided)
    return replace(outcome, decided=labels).compute_risk(loss_matrix)
