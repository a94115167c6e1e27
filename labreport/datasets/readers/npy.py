"""The reader of NumPy's .npy and .npz files."""

import zlib
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from labreport.core.exceptions import InputError
from labreport.datasets.readers.arrays import NamedArrays, VariableReader
from labreport.datasets.readers.compression import check_archive_size
from labreport.datasets.table import readers


@readers.register("numpy")
class NumpyReader(VariableReader):
    """A NumPy array, or an archive of them. Pickled objects are never loaded."""

    suffixes = (".npy", ".npz")

    def load_arrays(self, path: Path) -> NamedArrays:
        """Load the numeric and string arrays. Each field of a structured array becomes a separate array."""
        try:
            with path.open("rb") as file:
                contents = np.load(file, allow_pickle=False)
                if isinstance(contents, np.ndarray):
                    members = {path.stem: contents}
                else:
                    check_archive_size(contents.zip)
                    members = dict(contents)
        except (ValueError, EOFError, BadZipFile, TokenError, zlib.error) as error:
            cause = "holds pickled objects, which could run code" if "pickle" in str(error) else f"is damaged ({error})"
            raise InputError(f"this file {cause}; save arrays of plain numbers or strings") from None
        arrays = dict[str, np.ndarray]()
        for name, member in members.items():
            if not isinstance(member, np.ndarray):
                continue
            if member.dtype.names:
                arrays |= {field: member[field] for field in member.dtype.names}
            else:
                arrays[name] = member
        return {name: array for name, array in arrays.items() if array.dtype.kind in "biufUS"}
