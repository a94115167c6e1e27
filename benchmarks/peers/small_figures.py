"""The small job as a plain script: its numbers and its two plots. The notebook and the Quarto document use it too."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from small_errors import X, errors, models, y

grid = np.meshgrid(*np.linspace(X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, 100).T)
points = np.column_stack([axis.ravel() for axis in grid])
decided = {name: (model.predict(points) == y[0]).reshape(grid[0].shape) for name, model in models.items()}


def scatter(axes: Axes) -> None:
    for kind in np.unique(y):
        axes.scatter(*X[y == kind].T, s=12, label=kind)
    axes.set(xlabel="x1", ylabel="x2")


def boundaries() -> Figure:
    figure, axes = plt.subplots(layout="constrained")
    scatter(axes)
    for i, (name, region) in enumerate(decided.items(), 2):
        axes.contour(*grid, region, [0.5], colors=f"C{i}")
        axes.plot([], [], color=f"C{i}", label=name)
    axes.legend()
    return figure


def regions() -> Figure:
    figure, panels = plt.subplots(1, len(models), figsize=(9, 3), layout="constrained")
    for axes, (name, model) in zip(panels, models.items(), strict=True):
        axes.contourf(*grid, decided[name], [-0.5, 0.5, 1.5], alpha=0.2)
        scatter(axes)
        axes.scatter(*X[model.predict(X) != y].T, s=60, facecolors="none", edgecolors="black")
        axes.set_title(name)
    return figure


if __name__ == "__main__":
    print(errors)
    boundaries().savefig("boundaries.png")
    regions().savefig("regions.png")
