"""Skin detection: stand-in photographs, two colour spaces, a model of skin alone, and its two kinds of error."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

import labreport
from labreport import Floats


@labreport.generators.register("photograph")
class Photograph(labreport.Generator):
    """The RGB pixels of an imaginary photograph, split by its mask into skin and background."""

    pixels: int = Field(2000, ge=20, le=1_000_000)
    """How many there are. A quarter of them are skin."""
    light: float = Field(1.0, gt=0)
    """The brightness of the scene."""

    def draw(self, rng: np.random.Generator) -> dict[str, Floats]:
        n = self.pixels // 4
        colours = {"skin": rng.normal([200, 145, 115], 9, (n, 3)), "background": rng.normal(135, 42, (3 * n, 3))}
        shade = {name: self.light * rng.uniform(0.6, 1.1, (len(rgb), 1)) for name, rgb in colours.items()}
        return {name: (rgb * shade[name]).clip(1, 255) for name, rgb in colours.items()}


class Chromaticity(labreport.Transform):
    def apply(self, X: Floats) -> Floats:
        return np.asarray(X[:, :2] / np.maximum(X.sum(axis=1, keepdims=True), 1))


@labreport.steps.register("colour")
class Colour(labreport.Step):
    """Turns RGB into two coordinates of colour that leave out the brightness."""

    wording = {"en": {"title": "Colour space"}, "zh-CN": {"title": "颜色空间"}, "zh-TW": {"title": "色彩空間"}}

    space: Literal["rg", "CbCr"] = "rg"
    """R and G as shares of R + G + B, or the colour differences of YCbCr."""

    def fit(self, data: labreport.Sample) -> labreport.Transform:
        if self.space == "rg":
            return Chromaticity()
        return labreport.Affine(np.zeros(3), np.array([[-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]]).T)


@dataclass
class Ellipse(labreport.Model):
    mean: Floats
    covariance: Floats
    radius: float

    def scores(self, X: Floats) -> Floats:
        squared = ((X - self.mean) @ np.linalg.inv(self.covariance) * (X - self.mean)).sum(axis=1)
        return np.column_stack([self.radius**2 - squared, np.zeros(len(X))])

    def parameters(self) -> dict[str, Floats]:
        return {"mean": self.mean, "covariance": self.covariance}


@labreport.estimators.register("skin_model")
class SkinModel(labreport.Estimator):
    """Fits one Gaussian to the skin pixels, by maximum likelihood, and accepts a pixel where its density is high."""

    wording = {"en": {"title": "Skin model"}, "zh-CN": {"title": "肤色模型"}, "zh-TW": {"title": "膚色模型"}}

    radius: float = Field(2.5, gt=0)
    """The Mahalanobis distance at which the density falls to the threshold."""

    def fit(self, data: labreport.Sample) -> Ellipse:
        return Ellipse(data.means[0], np.cov(data.groups[0].T, bias=True), self.radius)


@labreport.figures.register("error_curves")
class ErrorCurves(labreport.Figure):
    """False negatives against false positives, with a panel for each evaluation."""

    def draw(self, view: labreport.View) -> Iterator[labreport.Plot]:
        names = list(view.runs[0].evaluations)
        plot = labreport.Plot("Skin missed against background accepted, as the threshold varies.", len(names))
        for axes, name in zip(plot.axes, names, strict=True):
            for i, run in enumerate(view.runs):
                outcome = run.evaluations[name].outcome
                false_positives, hits, _ = labreport.roc(outcome.favour(0), outcome.truth == 0)
                axes.plot(100 * false_positives, 100 * (1 - hits), label=view.names.run(run), **plot.line(i))
            axes.set(xlim=(0, 30), ylim=(0, 30))
        plot.titles([view.how(name) for name in names])
        plot.labels("False positives (%)", "False negatives (%)")
        yield plot
