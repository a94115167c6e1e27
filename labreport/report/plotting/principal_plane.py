"""The plane of the first two principal components, on which scatter plots show more than two features."""

import numpy as np

from labreport.core.arrays import Floats
from labreport.i18n.number_format import format_percent
from labreport.i18n.translator import Translator


def find_principal_plane(X_centered: Floats) -> tuple[Floats, Floats]:
    """Find the two leading principal directions of `X_centered`, of shape (n_samples, n_features).

    Returns the directions, of shape (n_features, 2), and the fraction of the variance along each, of shape (2,).
    The largest element of each direction is positive, so that the plot does not depend on the LAPACK build.
    """
    # With a row of zeros appended, even a single sample gives two directions.
    padded_rows = np.vstack([X_centered, np.zeros(X_centered.shape[1])])
    _, singular_values, directions = np.linalg.svd(padded_rows, full_matrices=False)
    signs = np.sign(directions[[0, 1], np.abs(directions[:2]).argmax(axis=1)])
    variance_fractions = singular_values[:2] ** 2 / ((singular_values**2).sum() or 1)
    return directions[:2].T * signs, variance_fractions


def format_component_labels(translator: Translator, variance_fractions: Floats) -> list[str]:
    """Return the axis label of each principal component, with its fraction of the variance."""
    return [
        translator.translate("figures.component", i=i, share=format_percent(fraction))
        for i, fraction in enumerate(variance_fractions, 1)
    ]
