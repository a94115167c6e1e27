"""The IDX format of MNIST: two zero bytes, a type code, the dimension count, the shape, and then the values."""

import gzip
import math
import zlib
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from labreport.core.exceptions import InputError
from labreport.datasets.readers.compression import check_uncompressed_size
from labreport.datasets.table import Reader, Table, check_cell_count, make_pixel_names, readers

_DTYPE_BY_CODE = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_GZIP_SIGNATURE = b"\x1f\x8b"


@readers.register("idx")
class IdxReader(Reader):
    """MNIST's files of images or labels, gzipped or not. Gray levels are scaled to the range 0 to 1."""

    suffixes = (".idx",)

    def read(self, path: Path) -> Table:
        """Read an array with one or two dimensions as rows, and one with three dimensions as images."""
        with path.open("rb") as file:
            is_compressed = file.read(2) == _GZIP_SIGNATURE
            file.seek(0)
            try:
                values = _read_array(gzip.GzipFile(fileobj=file) if is_compressed else file, path)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise InputError("this gzip file is damaged or truncated; download it again") from None
        columns = np.ascontiguousarray(values.reshape(len(values), -1).T)
        if values.ndim < 3:
            return Table.of(path, list(columns), form="idx")
        _, height, width = values.shape
        pixels = columns / 255 if values.dtype == np.uint8 else columns
        table = Table.of(path, list(pixels), make_pixel_names(height * width), f"idx, images of {height} × {width}")
        return replace(table, image_shape=(height, width))


def _read_array(file: BufferedIOBase, path: Path) -> np.ndarray:
    magic = file.read(4)
    if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in _DTYPE_BY_CODE or magic[3] not in (1, 2, 3):
        raise InputError("this is not an idx file of labels, rows or grayscale images")
    dtype = np.dtype(_DTYPE_BY_CODE[magic[2]])
    shape = [int.from_bytes(file.read(4), "big") for _ in range(magic[3])]
    check_cell_count(path, shape[0], math.prod(shape[1:]))
    byte_count = math.prod(shape) * dtype.itemsize
    check_uncompressed_size(byte_count)
    content = file.read(byte_count + 1) if byte_count else b""  # The extra byte detects trailing data.
    if not byte_count or len(content) != byte_count:
        raise InputError(f"the header declares {' × '.join(map(str, shape))} values, which does not match the content")
    return np.frombuffer(content, dtype).reshape(shape)
