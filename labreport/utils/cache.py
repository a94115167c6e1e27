"""A disk cache for content that is slow to render. A missing or corrupt entry is recomputed.

`repr(key)` must cover every input of the content, except labreport's source and catalogs, whose hash is part of
each file name. The key None disables caching. A file holds a SHA-256 checksum followed by the content.
"""

import hashlib
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

MAX_FILE_COUNT = 4000
MAX_TOTAL_BYTES = 200_000_000
CHECKSUM_LENGTH = 32


def get_or_compute(key: object, compute: Callable[[], bytes]) -> bytes:
    """Return the content cached under `key`. On a miss, call `compute` and cache its result."""
    content = cache_get(key)
    return cache_set(key, compute()) if content is None else content


def cache_get(key: object) -> bytes | None:
    """Return the content cached under `key`, or None if it is missing or corrupt."""
    if key is None:
        return None
    path = _get_entry_path(key)
    with suppress(OSError):
        entry = path.read_bytes()
        content = entry[CHECKSUM_LENGTH:]
        if entry[:CHECKSUM_LENGTH] == _compute_checksum(path.name, content):
            return content
    return None


def cache_set(key: object, content: bytes) -> bytes:
    """Cache `content` under `key`, ignoring write errors, and return `content`."""
    if key is None:
        return content
    path = _get_entry_path(key)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary_path = path.with_suffix(f".{secrets.token_hex(4)}")
        temporary_path.write_bytes(_compute_checksum(path.name, content) + content)
        temporary_path.replace(path)
        # Prune after about one write in 256, and after every large file.
        if path.name.startswith("00") or len(content) > MAX_TOTAL_BYTES / 256:
            _prune_oldest_entries(path.parent)
    return content


def get_cache_directory() -> Path:
    """Return the directory of the entries, under `LABREPORT_CACHE` or the user's cache directory."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("LABREPORT_CACHE") or user_cache_path("labreport", appauthor=False)) / "drawings"


def _get_entry_path(key: object) -> Path:
    versioned_key = repr((_hash_package_files(), key)).encode(errors="backslashreplace")
    return get_cache_directory() / hashlib.sha256(versioned_key).hexdigest()[:32]


def _compute_checksum(file_name: str, content: bytes) -> bytes:
    return hashlib.sha256(file_name.encode() + content).digest()


def _prune_oldest_entries(directory: Path) -> None:
    """Delete all but the newest files that fit within `MAX_FILE_COUNT` and `MAX_TOTAL_BYTES`."""
    entries = [(path.stat(), path) for path in directory.iterdir()]
    entries.sort(key=lambda entry: -entry[0].st_mtime)
    total_bytes = 0
    for file_count, (file_stat, path) in enumerate(entries, 1):
        total_bytes += file_stat.st_size
        if file_count > MAX_FILE_COUNT or total_bytes > MAX_TOTAL_BYTES:
            path.unlink()


@cache
def _hash_package_files() -> str:
    """Hash the source and the catalogs, so that any change to labreport invalidates the cache."""
    from labreport.utils.file_input import get_resource_path

    paths = sorted({*Path(__file__).parents[1].rglob("*.py"), *get_resource_path("templates").rglob("*.toml")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
