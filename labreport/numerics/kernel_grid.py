"""Sums of Gaussian windows in one or two dimensions, in time linear in the number of rows.

A Gaussian is the convolution of two narrower ones. Along each axis, in units of h,

    exp(−(x − p)²/2) = √(2/π) ∫ exp(−(x − z)²) exp(−(z − p)²) dz

So the rows p are spread onto a lattice of nodes z once, and each query x gathers from the nodes. A sum over nodes
with spacing δ approximates the integral with a relative error of at most 2 exp(−π²/2δ²), which is 10⁻¹⁵ for δ = 3/8.
Every term is positive, so the total has the same relative error, which is comparable to rounding.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from labreport.core.arrays import Floats
from labreport.numerics.blocks import BLOCK_CELLS, map_blocks, split_into_blocks

NODE_SPACING = 3 / 8
"""δ, in units of h."""
MAX_OFFSET = 13.0
"""Offsets from a node are clipped to this, so that a product of four factors is still a normal float."""
MIN_MEAN_WINDOW = 1e-55
"""Clipped factors are below 10⁻⁷³, so they cannot affect a mean window value above this."""
MAX_NODES_PER_AXIS = 1000
"""With more nodes, the rounding of a position would affect the twelfth digit of a sum."""


class Lattice:
    """The lattice that covers `rows` of (n, d), for a Gaussian window of width `h`."""

    def __init__(self, rows: Floats, h: float) -> None:
        lower = rows.min(axis=0)
        upper = rows.max(axis=0)
        self._rows = rows
        self._h = h
        self._center = (lower + upper) / 2
        with np.errstate(over="ignore"):
            self._nodes_per_side = np.ceil(((upper - lower) / 2 / h + MAX_OFFSET) / NODE_SPACING)
            self._node_counts = 2 * self._nodes_per_side + 1

    def estimate_cost(self, query_count: int) -> float:
        """Return the cost of `compute_sums` as an equivalent number of pairs, or infinity if it is not applicable."""
        if len(self._node_counts) > 2 or self._node_counts.max() > MAX_NODES_PER_AXIS:
            return math.inf
        return (query_count + len(self._rows)) * self._cost_per_row

    def compute_sums(self, X: Floats) -> Floats:
        """Return Σₚ exp(−‖x − p‖²/2h²) for each row x of X of (m, d), or NaN where x is too far from every p."""

        def spread_rows(block: slice) -> Floats:
            first_factors, second_factors = self._compute_factors(self._rows[block])
            return first_factors.T @ second_factors

        def gather_sums(block: slice) -> Floats:
            first_factors, second_factors = self._compute_factors(X[block])
            return np.asarray(np.vecdot(first_factors @ node_values, second_factors))

        n = len(self._rows)
        node_values = sum(self._map_rows(spread_rows, n))
        sums = np.concatenate([np.empty(0), *self._map_rows(gather_sums, len(X))])
        sums *= (NODE_SPACING * math.sqrt(2 / math.pi)) ** X.shape[1]
        return np.where(sums > n * MIN_MEAN_WINDOW, sums, np.nan)

    @property
    def _cost_per_row(self) -> int:
        """The cost in exponentials. One exponential takes about as long as 100 multiplications in a matrix product."""
        return int(self._node_counts.sum() + self._node_counts.prod() / 100)

    def _map_rows(self, function: Callable[[slice], Floats], row_count: int) -> Iterator[Floats]:
        # Each block traverses the whole lattice, so it should have at least as many cells as the lattice.
        block_cells = max(BLOCK_CELLS, int(self._node_counts.prod()))
        row_blocks = split_into_blocks(row_count, int(self._node_counts.sum()), block_cells)
        return map_blocks(function, row_blocks, row_count * self._cost_per_row)

    def _compute_factors(self, X: Floats) -> list[Floats]:
        """Return exp(−(x − z)²) of (rows, nodes) for each of two axes. With one feature, the second is all ones."""
        factors = [np.ones((len(X), 1))] * 2
        with np.errstate(over="ignore"):
            positions = (X - self._center) / self._h
        for axis, nodes_per_side in enumerate(self._nodes_per_side):
            nodes = NODE_SPACING * np.arange(-nodes_per_side, nodes_per_side + 1)
            offsets = np.clip(positions[:, [axis]] - nodes, -MAX_OFFSET, MAX_OFFSET)
            factors[axis] = np.exp(-offsets * offsets, out=offsets)
        return factors
