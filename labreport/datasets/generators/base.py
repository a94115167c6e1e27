"""The base class and registry of data generators, and the conversion of generated rows to a table."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from labreport.core import limits
from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError
from labreport.core.options import Options
from labreport.core.registry import Registry, find_registrations
from labreport.datasets.table import Table, check_cell_count
from labreport.numerics.gaussian import Mixture


class Generator(Options):
    """The base class of data generators.

    A subclass implements `draw`, and is registered with `labreport.generators.register`. Its fields are the
    parameters of the distribution and the number of rows, which a spec writes under `generate`.
    """

    @abstractmethod
    def draw(self, rng: "np.random.Generator") -> Mapping[str, Floats]:
        """Draw the rows of every class.

        Parameters
        ----------
        rng : numpy.random.Generator
            The only source of randomness that may be used, so that the rows are reproducible.

        Returns
        -------
        mapping of str to ndarray of shape (n_class_rows, n_features)
            The rows of each class, by class name, in the order of the classes.
        """

    def get_true_distributions(self) -> Mapping[str, Mixture]:
        """Return the true distribution of each class, if it is a Gaussian mixture.

        Returns
        -------
        mapping of str to Mixture
            The distributions by class name. The default is an empty mapping, which means that they are unknown.
        """
        return {}


generators: Registry[Generator] = Registry(
    "generator", Generator, "labreport.datasets.generators", find_registrations(__file__, "generators")
)


def check_requested_size(row_count: int, feature_count: int) -> None:
    """Raise ValueError if the table would exceed the size limits. Validators call this before any row is drawn."""
    if row_count * (feature_count + 1) > limits.MAX_CELL_COUNT or feature_count > limits.MAX_COLUMN_COUNT:
        raise ValueError(
            f"asks for more than the limit of {limits.MAX_CELL_COUNT:,} cells and {limits.MAX_COLUMN_COUNT:,} "
            "columns; draw fewer rows"
        )


def generate_table(generator: Generator, seed: int, draw_name: str, dataset_name: str) -> Table:
    """Draw a table. Each combination of `seed` and `draw_name` has an independent random stream."""
    spawn_key = np.frombuffer(hashlib.sha256(draw_name.encode(errors="replace")).digest(), "<u4").tolist()
    rows_by_class = generator.draw(np.random.default_rng(np.random.SeedSequence(seed, spawn_key=spawn_key)))
    matrices = [np.asarray(rows, dtype=float) for rows in rows_by_class.values()]
    if {matrix.ndim for matrix in matrices} != {2} or len({matrix.shape[1] for matrix in matrices}) != 1:
        raise InputError("a generator must give each class a matrix, and all of one width")
    X = np.concatenate(matrices)
    y = np.repeat(np.arange(len(matrices)), list(map(len, matrices)))
    if not X.size:
        raise InputError("the generator gave no rows")
    check_cell_count(dataset_name, *X.shape)
    columns = list(map(_round_feature, X.T))
    feature_names = [f"x{index + 1}" for index in range(X.shape[1])]
    class_names = list(map(str, rows_by_class))
    return Table.from_classes(dataset_name, columns, feature_names, class_names, y, f"drawn with seed {seed}")


def _round_feature(values: Floats) -> Floats:
    """Round to eight decimals, or to more if the range of `values` is small.

    The low bits of generated values vary between platforms, and fingerprints must not.
    """
    value_range = np.ptp(values) or 1.0
    if not np.abs(values).max() < 1e100 or value_range < 1e-100:
        return values
    return values.round(max(8, 6 - int(np.floor(np.log10(value_range)))))
