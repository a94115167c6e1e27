"""Caching of parsed tables, within a job and, for small files, across jobs."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from labreport.core.exceptions import InputError, Location, error_context
from labreport.datasets.table import Reader, Table, check_cell_count
from labreport.utils.file_input import check_file_size

MAX_SHARED_FILE_BYTES = 2_000_000
"""The size of the largest file that is cached across jobs."""


class TableCache:
    """The parsed tables of one job, in which several datasets or sweep values may share a file."""

    def __init__(self) -> None:
        self._tables: dict[tuple[type[Reader], str, Path], Table] = {}

    def read(self, reader: Reader, path: Path) -> Table:
        """Return the table that `reader` parses from `path`, from the cache if possible."""
        key = (type(reader), reader.model_dump_json(), path)
        if key not in self._tables:
            check_file_size(path)
            digest = _hash_small_file(path)
            self._tables[key] = _read_cached_table(*key, digest) if digest else _read_table(reader, path)
        return self._tables[key]


def _hash_small_file(path: Path) -> bytes | None:
    """Return the digest of the file's content, or None if the file is large or unreadable."""
    with suppress(OSError):  # `_read_table` reports the error.
        if path.stat().st_size <= MAX_SHARED_FILE_BYTES:
            return hashlib.sha256(path.read_bytes()).digest()
    return None


@lru_cache(maxsize=32)
def _read_cached_table(reader_class: type[Reader], options_json: str, path: Path, digest: bytes) -> Table:
    """Cache a table across jobs, since grading and preview read the same files repeatedly.

    `digest` is only part of the cache key, so that a modified file is read again.
    """
    return _read_table(reader_class.model_validate_json(options_json), path)


def _read_table(reader: Reader, path: Path) -> Table:
    with error_context(Location(str(path))):
        try:
            table = reader.read(path)
        except OSError as error:
            raise InputError(f"cannot read the file: {error.strerror or error}") from None
        if not len(table) or not table.columns:
            raise InputError("there are no rows of data here")
    check_cell_count(path, len(table), len(table.columns))
    return table
