"""A digit recogniser's own parts: a representation that removes slant, and the routine that scores the result."""

import math

import numpy as np
from pydantic import Field
from scipy.ndimage import map_coordinates

import labreport
from labreport import Floats


class Upright(labreport.Transform):
    def apply(self, X: Floats) -> Floats:
        side = math.isqrt(X.shape[1])
        y, x = np.divmod(np.arange(side**2), side)
        ink = X / np.maximum(X.sum(axis=1, keepdims=True), 1e-12)
        dx, dy = x - (ink @ x)[:, None], y - (ink @ y)[:, None]
        slant = (ink * dx * dy).sum(axis=1) / np.maximum((ink * dy**2).sum(axis=1), 1e-12)
        # Each line of pixels slides sideways, until the ink's own axis is the image's middle column.
        source = x + (ink @ x - (side - 1) / 2)[:, None] + slant[:, None] * dy
        places = np.broadcast_arrays(np.arange(len(X))[:, None], y, source)
        return np.asarray(map_coordinates(X.reshape(-1, side, side), places, order=1, mode="grid-constant"))


@labreport.steps.register("deskew")
class Deskew(labreport.Step):
    """Shears and centres each square image, so that its ink stands upright."""

    wording = {"en": {"title": "Deskewing"}, "zh-CN": {"title": "倾斜校正"}, "zh-TW": {"title": "傾斜校正"}}

    def fit(self, data: labreport.Sample) -> Upright:
        if math.isqrt(len(data.features)) ** 2 != len(data.features):
            raise labreport.InputError("`deskew` needs all the pixels of a square image")
        return Upright()


@labreport.metrics.register("margin")
class Margin(labreport.Metric):
    """The target less the error rate. A recogniser passes if this is positive."""

    wording = {"en": {"title": "Margin to the target"}, "zh-CN": {"title": "达标余量"}, "zh-TW": {"title": "達標餘裕"}}

    target: float = Field(gt=0, lt=1)
    """The error rate to beat."""

    def of(self, outcome: labreport.Outcome, classifier: labreport.Classifier) -> float:
        return self.target - outcome.error_rate
