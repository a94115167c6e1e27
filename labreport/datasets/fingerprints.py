"""A hash of a table's values that is independent of the file format."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from labreport.core.arrays import Floats, Ints
from labreport.datasets.labeling.labels import Labels
from labreport.datasets.table import Column
from labreport.utils.text import normalize_name

_BLOCK_LENGTH = 1 << 15
"""The number of values that are copied at a time, so that a block fits in the CPU cache."""


def compute_fingerprint(columns: Sequence[Column], labels: Labels | None = None) -> str:
    """Return 16 hexadecimal digits of the SHA-256 digest of `labels` and the values of `columns`."""
    digest = hashlib.sha256()
    for chunk in _serialize_columns(columns, labels):
        digest.update(chunk)
    return digest.hexdigest()[:16]


def _serialize_columns(columns: Sequence[Column], labels: Labels | None) -> Iterator[memoryview]:
    if labels is not None:
        yield from _serialize_texts([*labels.names, "?"], labels.name_indices)
    for column in columns:
        if column.is_numeric:
            yield from _serialize_numbers(column.numbers)
        elif not column.is_blank:
            yield from _serialize_texts(*column.distinct_names)


def _serialize_numbers(values: Floats) -> Iterator[memoryview]:
    """Yield the bytes of `values`, with a single representation for zero and for a missing value."""
    for start in range(0, len(values), _BLOCK_LENGTH):
        block = values[start : start + _BLOCK_LENGTH] + 0.0  # Adding 0.0 copies the block and converts -0.0 to 0.0.
        block[np.isnan(block)] = np.inf
        yield block.astype("<f8", copy=False).data


def _serialize_texts(names: list[str], name_indices: Ints) -> Iterator[memoryview]:
    """Yield bytes that depend neither on letter case nor on the order of `names`."""
    normalized_names = [normalize_name(name) for name in names]
    rank_by_name = {name: rank for rank, name in enumerate(sorted(set(normalized_names)))}
    yield memoryview("\n".join(rank_by_name).encode())
    yield np.array([rank_by_name[name] for name in normalized_names], "<i4")[name_indices].data
