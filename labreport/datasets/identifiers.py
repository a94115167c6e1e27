"""Heuristics that distinguish row numbers and identifiers from measurements."""

import re

import numpy as np

from labreport.core.arrays import Floats
from labreport.datasets.loader import DatasetFile
from labreport.datasets.table import Column, has_fractions
from labreport.utils.text import normalize_name

_IDENTIFIER_NAME = re.compile(
    r"(.*[ _.-])?(id|no|idx|index)\.?|#|rows?|num|number|(row|sample|student|case|code) ?_?(id|no|number)|unnamed: \d+"
    r"|.*(编号|編號|序号|序號|学号|學號|工号|工號|座號|考号|行号|列號|号码|號碼)"
)
_SAMPLE_NAME = re.compile(r"n|nr|sample|specimen|obs|item|case|subject|student|样本|樣本|样品|樣品|个体|個體")
"""A column of 1, 2, 3... with such a name is a row counter."""
_MEASUREMENT_NAME = re.compile(r"[xyzt]_?\d*|time|age|year")
"""A column with such a name is a measurement, whatever its values."""


def is_row_counter(column: Column, dataset_file: DatasetFile, is_only_candidate: bool) -> bool:
    """Return whether `column` numbers the rows 1, 2, 3..., possibly restarting with each class.

    `is_only_candidate` means that the file has no other column that could be a feature.
    """
    name = normalize_name(column.name or "")
    values = column.numbers
    if not values[0].is_integer() or _MEASUREMENT_NAME.fullmatch(name):
        return False
    if has_fractions(values[:1000]) or not _is_consecutive(values, dataset_file):
        return False
    if _has_identifier_name(column) or _SAMPLE_NAME.fullmatch(name) or (dataset_file.table.has_names and not name):
        return True
    first_row_number = dataset_file.row_numbers[0]
    starts_at_first_row = values[0] in (0, 1, first_row_number - 1, first_row_number)
    # The values of a few rows could be consecutive by chance.
    return len(values) >= 10 and starts_at_first_row and not is_only_candidate


def _is_consecutive(values: Floats, dataset_file: DatasetFile) -> bool:
    """Return whether each value increases by 1, increases as the row number does, or restarts with a new class."""
    if not np.isfinite(values).all():
        return False
    increments = np.diff(values)
    is_restart = (values[1:] == values[0]) & (np.diff(dataset_file.labels.name_indices) != 0)
    is_regular = (increments == 1) | (increments == np.diff(dataset_file.row_numbers)) | is_restart
    return bool(is_regular.all() and 2 * is_restart.sum() < len(values))


def is_probable_identifier(column: Column) -> bool:
    """Return whether the name or the values of `column` suggest an identifier, such as a student number."""
    if has_fractions(column.numbers[:1000]) or _MEASUREMENT_NAME.fullmatch(normalize_name(column.name or "")):
        return False
    values = column.numbers[np.isfinite(column.numbers)]
    n = len(values)
    if not n:
        return False
    if _has_identifier_name(column) or (column.position == 1 and _is_mostly_consecutive(values)):
        return True
    sorted_values = np.sort(values)
    distinct_count = 1 + np.count_nonzero(np.diff(sorted_values))
    value_range = sorted_values[-1] - sorted_values[0]
    if distinct_count < 0.8 * n or sorted_values[0] < 0 or has_fractions(values):
        return False
    has_many_digits = n >= 5 and np.median(sorted_values) >= 1e5
    is_increasing = n >= 10 and (np.diff(values) > 0).all() and (column.position == 1 or value_range < 2 * n)
    is_shuffled_counter = n >= 10 and distinct_count == n and value_range < 1.3 * n
    return bool(has_many_digits or is_increasing or is_shuffled_counter)


def _is_mostly_consecutive(values: Floats) -> bool:
    """Return whether `values` could be row numbers after some rows were deleted."""
    if len(values) < 4 or values[0] not in (0, 1):
        return False
    increments = np.diff(values)
    min_fraction = 0.6 if len(values) >= 10 else 1
    return bool(increments.all() and np.mean(increments == 1) >= min_fraction)


def _has_identifier_name(column: Column) -> bool:
    name = column.name or ""
    return bool(_IDENTIFIER_NAME.fullmatch(normalize_name(name)) or re.search("[a-z](ID|Id|No)$", name))
