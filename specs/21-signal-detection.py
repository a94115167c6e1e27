"""Signal detection: yes/no trials, the discriminability that they imply, and theoretical ROC curves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.special import ndtr, ndtri

import labreport
from labreport import Floats


@labreport.generators.register("trials")
class Trials(labreport.Generator):
    """The answers, 1 for yes, of an observer who says yes when a noisy impression passes a criterion."""

    n: int = Field(500, ge=1, le=1_000_000)
    """The trials with the signal, and those without."""
    d: float
    """How far the signal shifts the impression, in standard deviations."""
    criterion: float
    """The impression above which the answer is yes."""

    def draw(self, rng: np.random.Generator) -> dict[str, Floats]:
        means = {"signal": self.d, "noise": 0}
        return {name: (rng.normal(m, 1, (self.n, 1)) > self.criterion).astype(float) for name, m in means.items()}


@dataclass
class Observer(labreport.Finding):
    hits: float
    false_alarms: float
    curves: list[float]

    @property
    def d(self) -> float:
        return float(ndtri(self.hits) - ndtri(self.false_alarms))

    def parameters(self) -> dict[str, float]:
        return {"hit_rate": self.hits, "false_alarm_rate": self.false_alarms, "discriminability": self.d}

    def plots(self) -> Iterator[labreport.Plot]:
        plot = labreport.Plot("Theoretical ROC curves, and the one through the observer's point.", shape=0.85)
        criteria = np.linspace(-5, 8, 200)
        for i, d in enumerate([self.d, *self.curves]):
            plot.axes[0].plot(ndtr(-criteria), ndtr(d - criteria), label=f"d' = {d:.3g}", **plot.line(i))
        plot.axes[0].plot(self.false_alarms, self.hits, "ko", label="Observer")
        plot.labels("False-alarm rate", "Hit rate")
        yield plot


@labreport.analyses.register("discriminability")
class Discriminability(labreport.Analysis):
    """Recovers d' from yes/no answers, as the normal quantile of the hit rate less that of the false-alarm rate."""

    wording = {"en": {"title": "Discriminability"}, "zh-CN": {"title": "可分辨性"}, "zh-TW": {"title": "可辨別度"}}

    curves: list[float] = Field([0, 1, 2, 3])
    """The values of d' whose curves are drawn for comparison."""

    def run(self, data: labreport.Sample) -> Observer:
        rates = data.means.ravel()
        if len(rates) != 2 or not ((rates > 0) & (rates < 1)).all():
            raise labreport.InputError("it needs one column of answers, with both 0 and 1 in each of two classes")
        return Observer(rates[0], rates[1], self.curves)
