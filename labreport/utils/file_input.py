"""Locating, reading and decoding the files that a spec names."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath

from labreport.core import limits
from labreport.core.exceptions import InputError, Location, find_closest_match

ENCODINGS = ("utf_8", "utf_16", "gb18030", "cp950", "cp1252")

_recorded_stamps: ContextVar[dict[Path, object] | None] = ContextVar("recorded_stamps", default=None)


@contextmanager
def record_file_reads() -> Iterator[dict[Path, object]]:
    """Yield a dict that receives the stamp of each file when it is first read in the block.

    A directory in which a lookup fails is recorded too, so that a watcher notices when the file is created.
    """
    stamps = dict[Path, object]()
    token = _recorded_stamps.set(stamps)
    try:
        yield stamps
    finally:
        _recorded_stamps.reset(token)


def get_file_stamp(path: Path) -> object:
    """Return the modification time and size of `path`, or None if it is inaccessible."""
    try:
        file_stat = path.stat()
    except OSError:
        return None
    return file_stat.st_mtime_ns, file_stat.st_size


def _record_read(path: Path) -> None:
    stamps = _recorded_stamps.get()
    if stamps is not None:
        stamps.setdefault(path, get_file_stamp(path))


def get_resource_path(name: str) -> Path:
    """Return the directory "templates", "specs" or "data": in the installed package, or beside it in a checkout."""
    package_directory = Path(__file__).resolve().parents[1]
    installed_path = package_directory / name
    return installed_path if installed_path.is_dir() else package_directory.parent / name


def find_path(directory: Path, name: str) -> Path:
    """Resolve `name` under `directory` as Windows does: with either separator, and ignoring case."""
    path = directory
    try:
        for part in Path(name.replace("\\", "/")).parts:
            path = path / part if (path / part).exists() else _find_ignoring_case(path, part, name)
    except OSError as error:
        raise InputError(f"cannot open `{name}`: {error.strerror}") from None
    return path


def _find_ignoring_case(directory: Path, child_name: str, full_name: str) -> Path:
    """Return the one child of `directory` that matches `child_name`. `full_name` is for the error message."""
    existing_names = sorted(child.name for child in directory.iterdir()) if directory.is_dir() else []
    normalized_name = _normalize_file_name(child_name)
    matches = [name for name in existing_names if _normalize_file_name(name) == normalized_name]
    if len(matches) == 1:
        return directory / matches[0]
    _record_read(directory)
    stem_matches = [name for name in existing_names if _normalize_file_name(Path(name).stem) == normalized_name]
    suggestion = stem_matches[0] if stem_matches else find_closest_match(child_name, existing_names)
    fix = f"did you mean `{suggestion}`?" if suggestion else "check the name, and `data_dir` or --data-dir"
    raise InputError(f"cannot find `{full_name}`: there is no `{child_name}` in {directory.resolve()}; {fix}")


def _normalize_file_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def to_portable_name(name: str) -> str:
    """Reduce an absolute path to its file name, so that stored results do not depend on the machine."""
    path = PureWindowsPath(name)
    return path.name if path.root else name


def check_file_size(path: Path, max_bytes: int = limits.MAX_FILE_BYTES) -> None:
    """Raise `InputError` unless `path` is a regular file of at most `max_bytes`."""
    _record_read(path)
    location = Location(str(path))
    if not path.is_file():
        raise InputError("this is not a file" if path.exists() else "there is no such file", location)
    size = path.stat().st_size
    if size > max_bytes:
        raise InputError(f"the file has {size:,} bytes, and the limit is {max_bytes:,}", location)


def detect_and_decode(content: bytes, candidate_encodings: Sequence[str] = ENCODINGS) -> tuple[str, str] | None:
    """Return the decoded text and the detected encoding, or None if no candidate encoding fits."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=list(candidate_encodings), threshold=1.0)
    # Prefer UTF-8: the library ranks GBK first for UTF-8 text whose only non-ASCII characters are commas or accents.
    best_match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return None if best_match is None else (str(best_match), best_match.encoding)


def read_text(
    path: Path,
    encoding: str | None = None,
    max_bytes: int = limits.MAX_FILE_BYTES,
    candidate_encodings: Sequence[str] = ENCODINGS,
) -> tuple[str, str]:
    """Return the file's text with LF line endings, and its encoding, which is detected if `encoding` is None."""
    content, encoding = read_utf8(path, encoding, max_bytes, candidate_encodings)
    return content.decode(), encoding


def read_utf8(
    path: Path,
    encoding: str | None = None,
    max_bytes: int = limits.MAX_FILE_BYTES,
    candidate_encodings: Sequence[str] = ENCODINGS,
) -> tuple[bytes, str]:
    """Read a file like `read_text`, but return UTF-8 bytes, so that a large ASCII file is not decoded or copied."""
    check_file_size(path, max_bytes)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", Location(str(path))) from None
    if encoding is None and content.isascii():
        encoding = "utf_8"
    else:
        text, encoding = _decode_file(path, content, encoding, candidate_encodings)
        content = text.removeprefix("\ufeff").encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding.replace("_", "-")


def _decode_file(
    path: Path, content: bytes, encoding: str | None, candidate_encodings: Sequence[str]
) -> tuple[str, str]:
    if encoding is None:
        if text_and_encoding := detect_and_decode(content, candidate_encodings):
            return text_and_encoding
        raise InputError("this is not text in UTF-8, UTF-16, GBK or Big5; save it as UTF-8", Location(str(path)))
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        location = Location(str(path), content.count(b"\n", 0, error.start) + 1)
        raise InputError(f"this line is not {encoding} text; correct `encoding`, or leave it out", location) from None
