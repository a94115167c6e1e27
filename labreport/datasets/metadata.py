"""The NOTE.toml file in a data directory, which describes the data's provenance for the report."""

import tomllib
from pathlib import Path

from labreport.core.exceptions import InputError, Location
from labreport.datasets.loader import Dataset
from labreport.utils.file_input import read_text

NOTE_FILENAME = "NOTE.toml"
MAX_NOTE_BYTES = 100_000


def read_dataset_notes(dataset: Dataset, language: str) -> list[str]:
    """Return the distinct notes about the dataset's files, in `language` or else in English.

    A note that lists `fingerprints` applies only to files with that content, not to files that have replaced them.
    """
    texts = []
    for dataset_file in dataset.files:
        if dataset_file.path is None:
            continue
        note_path = dataset_file.path.parent / NOTE_FILENAME
        if not note_path.is_file():
            continue
        note = _read_note(note_path)
        fingerprints = note.get("fingerprints")
        if not isinstance(fingerprints, list) or dataset_file.file_fingerprint in fingerprints:
            texts.append(str(note.get(language) or note.get("en") or ""))
    return [text for text in dict.fromkeys(texts) if text]


def _read_note(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(read_text(path, max_bytes=MAX_NOTE_BYTES)[0])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this note is not valid TOML: {error}", Location(str(path))) from None
