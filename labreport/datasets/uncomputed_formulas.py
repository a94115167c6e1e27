"""Rejection of spreadsheet formulas without a computed value in the columns that a spec uses."""

from collections.abc import Iterable

import numpy as np

from labreport.core.arrays import Ints
from labreport.core.exceptions import InputError
from labreport.datasets.table import Column, Table

UNCOMPUTED_CELL = "#FORMULA!"
"""Replaces a formula without a value, so that it is read neither as a missing value nor as zero."""


def describe_uncomputed_cell(column_number: int) -> str:
    """Return the error message for an uncomputed formula in the column `column_number`, counted from 1."""
    return (
        f"the formula in column {column_number} has no computed value. Open the workbook in a spreadsheet "
        "program, recalculate all formulas and save it, or write values in place of the formulas"
    )


def check_computed(table: Table, columns: Iterable[Column], advice: str = "", row_indices: Ints | None = None) -> None:
    """Raise InputError at the first uncomputed formula of `columns`, in `row_indices` or else in any row.

    `advice` is appended to the message.
    """
    for column in columns:
        if column.texts is None or UNCOMPUTED_CELL not in column.texts:
            continue
        uncomputed_rows = np.flatnonzero(column.cells == column.texts.index(UNCOMPUTED_CELL))
        if row_indices is not None:
            uncomputed_rows = np.intersect1d(uncomputed_rows, row_indices)
        if len(uncomputed_rows):
            raise InputError(
                describe_uncomputed_cell(column.position) + advice, table.get_location(uncomputed_rows[0], column)
            )
