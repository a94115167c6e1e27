"""The datasets bundled with scikit-learn. They are read from its data files, since importing it takes a second."""

from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np

from labreport.core.exceptions import InputError
from labreport.datasets.table import Table, make_pixel_names

BuiltinName = Literal["iris", "wine", "breast_cancer", "digits"]

_IRIS_FEATURES = "sepal_length sepal_width petal_length petal_width"
_WINE_FEATURES = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols "
    "proanthocyanins color_intensity hue od280_od315 proline"
)
_NUCLEUS_MEASUREMENTS = (
    "radius texture perimeter area smoothness compactness concavity concave_points symmetry fractal_dimension"
)
_CANCER_FEATURES = [
    template.format(name) for template in ("mean_{}", "{}_error", "worst_{}") for name in _NUCLEUS_MEASUREMENTS.split()
]
_DATASETS = {
    "iris": ("iris.csv", _IRIS_FEATURES.split(), ["setosa", "versicolor", "virginica"]),
    "wine": ("wine_data.csv", _WINE_FEATURES.split(), ["class_0", "class_1", "class_2"]),
    "breast_cancer": ("breast_cancer.csv", _CANCER_FEATURES, ["malignant", "benign"]),
    "digits": ("digits.csv.gz", make_pixel_names(64), list("0123456789")),
}
"""The file name, feature names and class names of each dataset."""


@cache
def load_builtin_table(name: BuiltinName) -> Table:
    """Read a bundled dataset as a table with its classes."""
    file_name, feature_names, class_names = _DATASETS[name]
    package = find_spec("sklearn")
    package_directory = Path(package.origin if package and package.origin else "").parent
    path = package_directory / "datasets" / "data" / file_name
    if not path.is_file():
        raise InputError(f"scikit-learn's copy of `{name}` is missing; reinstall scikit-learn")
    is_digits = name == "digits"
    *columns, y = np.loadtxt(path, delimiter=",", skiprows=0 if is_digits else 1, encoding="ascii").T
    table = Table.from_classes(name, columns, feature_names, class_names, y.astype(np.intp), "from scikit-learn")
    return replace(table, image_shape=(8, 8) if is_digits else None)
