"""The figure of class densities and thresholds."""

import labreport
from tests.support.helpers import REPOSITORY_ROOT


def test_caption_explains_that_losses_move_thresholds(tmp_path):
    page = labreport.run(REPOSITORY_ROOT / "specs" / "01-gaussian-bayes.yaml", tmp_path, "html").page
    assert "The losses move the thresholds" in page
