"""Reference computations for the tests of decisions, protocols and metrics."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from labreport.classifiers.base import Estimator
from labreport.classifiers.decision import Costs


def compute_joint_densities(data, X):
    """Return P(ω) p(x|ω) under the maximum-likelihood Gaussians of `data`, of shape (len(X), n_classes)."""
    densities = [multivariate_normal(rows.mean(axis=0), np.cov(rows.T, ddof=0)).pdf(X) for rows in data.groups]
    return np.transpose(densities) * data.counts / len(data.y)


def generate_costs(seed, class_count, reject=None):
    """Return `Costs` with a random loss matrix for up to four classes, whose diagonal is not all zero."""
    loss = np.random.default_rng(seed).uniform(1, 9, (class_count, class_count))
    np.fill_diagonal(loss, [0.5, -2, 0, 0][:class_count])
    return Costs(tuple(map(tuple, loss)), reject)


def count_neighbor_votes(data, protocol, k):
    """Return the integer votes of each row's `k` nearest neighbors, of shape (n_samples, n_classes)."""
    neighbor_indices = cdist(data.X, data.X).argsort(axis=1)
    if protocol == "loo":
        neighbor_indices = neighbor_indices[:, 1:]
    return data.membership[neighbor_indices[:, :k]].sum(axis=1)


def disable_fast_paths(estimator):
    """Return an estimator that has only the `fit` of `estimator`, so that leave-one-out refits it for each row."""

    class RefittingEstimator(Estimator):
        def fit(self, data):
            return estimator.fit(data)

    return RefittingEstimator()
