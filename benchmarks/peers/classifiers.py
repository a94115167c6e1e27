"""The two density classifiers that scikit-learn lacks, built from its parts."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KernelDensity, NearestNeighbors


class ParzenClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, h: float = 1.0) -> None:
        self.h = h

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        self.densities_ = [KernelDensity(bandwidth=self.h).fit(X[y == c]) for c in self.classes_]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        scores = np.column_stack([density.score_samples(X) for density in self.densities_])
        return self.classes_[(scores + np.log(self.counts_)).argmax(axis=1)]


class KNNDensityClassifier(ClassifierMixin, BaseEstimator):
    """p(x|ω)P(ω) is proportional to k/V, with k = √N for each class."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        self.k_ = np.sqrt(counts).round().astype(int)
        self.searches_ = [
            NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X[y == c])
            for c, k in zip(self.classes_, self.k_, strict=True)
        ]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        radii = np.column_stack([search.kneighbors(X)[0][:, -1] for search in self.searches_])
        return self.classes_[(np.log(self.k_) - X.shape[1] * np.log(radii)).argmax(axis=1)]
