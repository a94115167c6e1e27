"""Type aliases for NumPy arrays. Each function's docstring gives the shapes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
"""An array of `float64` values, of any shape."""

Ints = NDArray[np.intp]
"""An array of indices or counts."""

Mask = NDArray[np.bool_]
"""A Boolean array."""
