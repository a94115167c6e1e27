"""Helpers that run an analysis without a spec."""

from dataclasses import replace

import numpy as np

from labreport.analysis.base import analyses
from tests.support.helpers import make_sample


def run_analysis(method, data, **options):
    """Run the registered analysis `method` on `data`, and return the parameters of its finding."""
    return analyses[method](**options).run(data).parameters()


def make_unlabeled_sample(X):
    """Return a `Sample` whose rows all belong to the class `all`."""
    return replace(make_sample(X, np.zeros(len(X), int)), classes=("all",))
