"""The content hashes of an output directory's files, which distinguish unmodified outputs from the user's files."""

import hashlib
import json
import os
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

MANIFEST_NAME = ".labreport-manifest"

LEGACY_HASH_FILE = ".labreport"
"""Version 0.1 listed here, in each directory, the truncated hashes of the files that had no signature."""
LEGACY_HASH_LENGTH = 24

SIGNATURES = (b'"generator": "labreport"', b'name="generator" content="labreport', b"%labreport")
"""A signature near a file's start or end shows that labreport wrote it, but not that it is unmodified."""


class FileState(Enum):
    """The state of the file at an output's path."""

    ABSENT = auto()
    UNMODIFIED = auto()
    MODIFIED = auto()
    UNVERIFIED = auto()
    """It has a signature but no recorded hash: version 0.1 wrote it, or it was copied without the manifest."""
    FOREIGN = auto()
    """It has neither a signature nor a recorded hash, or is not a regular file."""


class Manifest:
    """The hashes that labreport has recorded for `output_directory`, by relative POSIX path."""

    def __init__(self, output_directory: Path) -> None:
        self.output_directory = output_directory
        self.hashes = _read_hashes(output_directory / MANIFEST_NAME)

    def get_state(self, name: str) -> FileState:
        """Compare the file `name` with its recorded hashes."""
        path = self.output_directory / name
        if not os.path.lexists(path):
            return FileState.ABSENT
        if path.is_symlink() or not path.is_file():
            return FileState.FOREIGN
        content = path.read_bytes()
        content_hash = _compute_hash(content)
        if name in self.hashes:
            return FileState.UNMODIFIED if content_hash in self.hashes[name] else FileState.MODIFIED
        if content_hash[:LEGACY_HASH_LENGTH].encode() in _read_legacy_hashes(path.parent):
            return FileState.UNMODIFIED
        if any(signature in content[:512] + content[-64:] for signature in SIGNATURES):
            return FileState.UNVERIFIED
        return FileState.FOREIGN

    def serialize_update(self, files: Mapping[str, bytes]) -> bytes:
        """Return the manifest to write before `files`.

        It also lists the unmodified versions that they replace, so it stays valid if the process is killed part way.
        """
        hashes = {name: values for name, values in self.hashes.items() if os.path.lexists(self.output_directory / name)}
        for name, content in files.items():
            valid_hashes = {_compute_hash(content)}
            if self.get_state(name) is FileState.UNMODIFIED:
                valid_hashes.add(_compute_hash((self.output_directory / name).read_bytes()))
            hashes[name] = sorted(valid_hashes)
        return json.dumps(hashes, indent=1, sort_keys=True).encode()


def _compute_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_hashes(path: Path) -> dict[str, list[str]]:
    """Treat a missing or corrupt manifest as empty, which marks no file as unmodified."""
    try:
        entries = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(entries, dict):
        return {}
    return {name: values for name, values in entries.items() if isinstance(values, list)}


def _read_legacy_hashes(directory: Path) -> list[bytes]:
    path = directory / LEGACY_HASH_FILE
    return path.read_bytes().split() if path.is_file() else []
