"""Type aliases and conversions for path arguments."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

StrPath = str | PathLike[str]
StrPaths = StrPath | Iterable[StrPath]


def to_path_list(paths: StrPaths) -> list[Path]:
    """Convert one path or an iterable of paths to a list of `Path`."""
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
