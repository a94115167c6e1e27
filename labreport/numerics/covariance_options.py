"""Validation of the means and covariances in a spec, and their conversion to arrays.

A covariance may be written as one variance σ², which means σ²I, as a list of variances, or as a matrix.
"""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from labreport.core.arrays import Floats
from labreport.core.exceptions import InputError, OptionError, format_names
from labreport.core.options import Number
from labreport.numerics.covariance import MIN_EIGENVALUE
from labreport.numerics.sample import Sample


def build_covariance(value: Any, d: int) -> Floats:
    """Return the (d, d) matrix for one variance, a list of d variances, or a nested list.

    Raise ValueError unless the matrix is symmetric and positive definite. The message has no subject, so that the
    caller can prefix the option's name.
    """
    entries = np.array(value, dtype=object)
    is_ragged = any(isinstance(entry, list) for entry in entries.flat)
    if is_ragged or entries.shape not in ((), (d,), (d, d)):
        raise ValueError(f"should be one variance, a list of {d} variances, or a square {d} × {d} matrix")
    matrix = entries.astype(float)
    if matrix.ndim < 2:
        matrix = matrix * np.eye(d)
    validate_covariance(matrix)
    return matrix


def validate_covariance(matrix: Floats) -> None:
    """Raise ValueError unless the (d, d) matrix is symmetric and positive definite, in any units."""
    variances = np.diag(matrix)
    if (variances <= 0).any():
        raise ValueError(f"is not positive definite: each variance must be greater than 0, not {variances.min():g}")
    if np.count_nonzero(matrix) == len(matrix):
        return
    scale = np.sqrt(variances)
    correlation = matrix / np.outer(scale, scale)
    if not np.allclose(correlation, correlation.T, rtol=1e-5, atol=1e-9):
        raise ValueError("is not symmetric")
    if np.linalg.eigvalsh(correlation)[0] < MIN_EIGENVALUE:
        raise ValueError("is not positive definite: its covariances are too large for its variances")


def _validate_covariance_option(value: Any) -> Any:
    """Validate a covariance before the number of features is known."""
    d = len(value) if isinstance(value, list) else 1
    if d == 0:
        raise ValueError("should be one variance, a list of variances, or a square matrix")
    build_covariance(value, d)
    return value


Mean = Number | list[Number]
Covariance = Annotated[Number | list[Number] | list[list[Number]], AfterValidator(_validate_covariance_option)]


def convert_mean(value: Mean, data: Sample, option: str, description: str = "") -> Floats:
    """Convert a mean in the data's original units to a vector in the features of `data`.

    One number applies to every feature. `description` names the value in errors, if `option` holds several values.
    """
    _check_size(value, data, option, description)
    return data.units.map_means(np.full(len(data.original_features), value, dtype=float), option)


def convert_covariance(value: Covariance, data: Sample, option: str, description: str = "") -> Floats:
    """Validate a covariance in the data's original units, and convert it to a matrix in the features of `data`."""
    _check_size(value, data, option, description)
    try:
        matrix = build_covariance(value, len(data.original_features))
    except ValueError as error:
        subject = description or f"`{option}`"
        raise OptionError(f"{subject} {error}", option) from None
    return data.units.map_covariances(matrix, option)


def expand_by_class(value: Any, data: Sample, option: str) -> list[Any]:
    """Return an option's value for each class, from one shared value or a mapping by class name."""
    if not isinstance(value, dict):
        return [value] * len(data.classes)
    missing_classes = [name for name in data.classes if name not in value]
    if missing_classes:
        raise InputError(f"`{option}` needs an entry for every class: it lacks {format_names(missing_classes)}")
    return [value[name] for name in data.classes]


def _check_size(value: Any, data: Sample, option: str, description: str) -> None:
    d = len(data.original_features)
    if isinstance(value, list) and len(value) != d:
        subject = description or f"`{option}`"
        message = f"{subject} has size {len(value)}, but the number of features is {d}{data.units.size_hint}"
        raise OptionError(message, option)
