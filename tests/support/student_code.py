"""A student's plug-in, and a check for the sandbox that runs it."""

import labreport
from labreport.grading.execution.sandbox import check_sandbox

FISHER_PLUGIN = """
import numpy as np, labreport
print("debug output")

@labreport.estimators.register("mine")
class Mine(labreport.Estimator):
    def fit(self, data):
        m1, m2 = data.means
        w = np.linalg.solve(sum(np.cov(rows.T) * (len(rows) - 1) for rows in data.groups), m1 - m2)
        return labreport.LinearModel.two_class(5 * w, -5 * w @ (m1 + m2) / 2)
"""


def is_sandbox_available():
    """Return whether bubblewrap can start a sandbox on this machine."""
    try:
        check_sandbox()
    except labreport.InputError:
        return False
    return True
