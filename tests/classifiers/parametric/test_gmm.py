"""The Gaussian mixture classifier, against scikit-learn."""

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from tests.support.helpers import build_spec, fit_classifier, make_blobs


@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
def test_log_densities_match_sklearn(covariance):
    data = make_blobs(0, 3)
    covariance_type = covariance.removesuffix("onal")
    expected = [
        GaussianMixture(2, covariance_type=covariance_type, random_state=0).fit(rows).score_samples(data.X)
        for rows in data.groups
    ]
    assert fit_classifier("gmm", data, components=2, covariance=covariance).model.scores(data.X) == pytest.approx(
        np.transpose(expected)
    )


def test_more_components_than_rows_is_reported(workspace):
    assert "5 of the 6 training rows" in workspace.get_error_message(build_spec(estimators="{gmm: {components: 6}}"))
