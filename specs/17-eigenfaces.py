"""Eigenface matching: the nearest gallery image, rank-N curves, pairs of matches, and turning strangers away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

import labreport
from labreport import Floats


@dataclass
class Gallery(labreport.Model):
    groups: list[Floats]

    def scores(self, X: Floats) -> Floats:
        return -np.column_stack([cdist(X, rows).min(axis=1) for rows in self.groups])


@labreport.estimators.register("best_match")
class BestMatch(labreport.Estimator):
    """Ranks the identities by their nearest gallery image. After whitening, the distance is Mahalanobis's."""

    wording = {"en": {"title": "Best match"}, "zh-CN": {"title": "最佳匹配"}, "zh-TW": {"title": "最佳比對"}}

    def fit(self, data: labreport.Sample) -> Gallery:
        return Gallery(data.groups)


@dataclass
class Admissions(labreport.Finding):
    strangers: Floats
    known: Floats
    """The shares of each that are admitted, as the threshold rises."""

    def parameters(self) -> dict[str, float]:
        return {"area_under_curve": float(np.trapezoid(self.known, self.strangers))}

    def plots(self) -> Iterator[labreport.Plot]:
        plot = labreport.Plot("The ROC curve of a threshold on the distance to the best match.", shape=0.85)
        plot.axes[0].plot([0, 1], [0, 1], color="0.8", linewidth=0.6)
        plot.axes[0].plot(self.strangers, self.known, **plot.line(0))
        plot.labels("Strangers admitted", "Known probes admitted")
        yield plot


@labreport.analyses.register("strangers")
class Strangers(labreport.Analysis):
    """Makes eigenfaces of the known identities alone, and admits a probe whose best match among them is near."""

    wording = {
        "en": {"title": "Stranger rejection"},
        "zh-CN": {"title": "陌生人拒识"},
        "zh-TW": {"title": "陌生人拒識"},
    }

    known: int = Field(ge=1)
    """How many identities, from the first, are known."""
    gallery: int = Field(ge=2)
    """How many rows, from the first, are the gallery. The rest are probes."""
    variance: float = Field(0.95, gt=0, lt=1)
    """The share of the variance that the eigenfaces keep."""

    def run(self, data: labreport.Sample) -> Admissions:
        known, probe = data.y < self.known, np.arange(len(data.y)) >= self.gallery
        enrolled = data.take(known & ~probe)
        space = labreport.steps["pca"].model_validate({"components": self.variance, "whiten": True}).fit(enrolled)
        distance = cdist(space.apply(data.X[probe]), space.apply(enrolled.X)).min(axis=1)
        return Admissions(*labreport.roc(-distance, known[probe])[:2])


@labreport.figures.register("ranks")
class Ranks(labreport.Figure):
    """The cumulative match curve of each run."""

    def draw(self, view: labreport.View) -> Iterator[labreport.Plot]:
        plot = labreport.Plot("The share of probes whose identity is among the first N.", shape=0.6)
        for i, run in enumerate(view.runs):
            outcome = next(iter(run.evaluations.values())).outcome
            own = np.take_along_axis(outcome.scores, outcome.truth[:, None], axis=1)
            rank, N = (outcome.scores >= own).sum(axis=1), np.arange(1, outcome.scores.shape[1] + 1)
            found = 100 * (rank[:, None] <= N).mean(axis=0)
            plot.axes[0].plot(N, found, marker=".", label=view.names.run(run), **plot.line(i))
        plot.labels("Rank N", "Identified (%)")
        yield plot


@labreport.figures.register("matches")
class Matches(labreport.Figure):
    """Probes of the first run, each beside its best match: five that are right, and five that are wrong."""

    def draw(self, view: labreport.View) -> Iterator[labreport.Plot]:
        run, gallery = view.runs[0], view.setup.train
        tested, model = next(iter(run.evaluations.values())), run.classifier.model
        space = model.apply if isinstance(model, labreport.PipelineModel) else np.asarray
        for kind, chosen in {"Right": ~tested.outcome.wrong, "Wrong": tested.outcome.wrong}.items():
            images, titles = [], []
            for row in tested.outcome.rows[chosen][:5]:
                best = cdist(space(tested.rows.X[[row]]), space(gallery.X)).argmin()
                images += [tested.rows.X[row], gallery.X[best]]
                titles += [f"probe {gallery.classes[tested.rows.y[row]]}", f"match {gallery.classes[gallery.y[best]]}"]
            if images:
                yield labreport.image_grid(view, f"{kind} matches: {view.names.run(run)}.", images, titles)
