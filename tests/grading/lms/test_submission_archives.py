"""Every archive format is read under the same limits and path rules."""

import io
import random
import struct
import tarfile
import zipfile
import zlib
from functools import partial

import pytest
import rarfile

from labreport.grading.lms import unpacking
from labreport.grading.lms.archives import ArchiveQuota, FileEntry, SizeLimitError, list_archive_entries
from labreport.grading.lms.unpacking import read_submission_files
from tests.support.archives import build_7z


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(files, compression="", **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", **options) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if content is None:
                member.type = tarfile.SYMTYPE
                member.linkname = "lab.yaml"
            member.size = len(content or b"")
            archive.addfile(member, io.BytesIO(content or b""))
    return buffer.getvalue()


def build_rar(files, method=0x30):
    """Build a RAR 4 archive, which no free library writes. Method 0x30 stores the data uncompressed."""

    def build_block(block_type, flags, body):
        header = struct.pack("<BHH", block_type, flags, len(body) + 7) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    archive = b"Rar!\x1a\x07\x00" + build_block(0x73, 0, bytes(6))
    for name, content in files.items():
        fields = (len(content), len(content), 2, zlib.crc32(content), 0x58210000, 20, method, len(name.encode()), 0x20)
        archive += build_block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *fields) + name.encode()) + content
    return archive + build_block(0x7B, 0, b"")


BUILDERS = {
    "zip": build_zip,
    "tar": build_tar,
    "tar.gz": partial(build_tar, compression="gz"),
    "tar.bz2": partial(build_tar, compression="bz2"),
    "tar.xz": partial(build_tar, compression="xz"),
    "7z": build_7z,
    "rar": build_rar,
}
FILES = {"实验二/lab.yaml": b"title: a", "empty.txt": b"", "data/points.csv": b"1,2\n" * 50}


def read_files(files):
    return read_submission_files([FileEntry(name, len(data), partial(bytes, data)) for name, data in files.items()])


@pytest.mark.parametrize("suffix", BUILDERS)
def test_members_are_read_unchanged(suffix):
    assert read_files({f"lab.{suffix}": BUILDERS[suffix](FILES)}).contents == FILES


@pytest.mark.parametrize("name", ["lab.zip", "lab.tar-1.gz", "lab.tar (1).gz", "LAB.TGZ"])
def test_a_renamed_archive_is_read(name):
    assert read_files({name: build_tar(FILES, "gz")}).contents == FILES


@pytest.mark.parametrize("suffix", ["zip", "tar", "rar"])
def test_parent_paths_and_system_files_are_dropped(suffix):
    files = FILES | {"../outside.yaml": b"a", "__MACOSX/lab.yaml": b"b"}
    assert read_files({f"lab.{suffix}": BUILDERS[suffix](files)}).contents == FILES


def test_a_tar_link_is_not_followed():
    assert list(read_files({"lab.tar": build_tar({"lab.yaml": b"a", "link.yaml": None})}).contents) == ["lab.yaml"]


def test_gbk_names_in_a_tar_are_decoded():
    files = {"模式识别实验/实验配置.yaml": b"a"}
    assert read_files({"lab.tar": build_tar(files, format=tarfile.GNU_FORMAT, encoding="gbk")}).contents == files


@pytest.mark.parametrize("suffix", BUILDERS)
def test_a_member_past_the_size_limit_is_omitted_alone(suffix, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_TOTAL_BYTES", 1000)
    files = read_files({f"lab.{suffix}": BUILDERS[suffix]({"big.mat": bytes(2000)} | FILES)})
    assert files.contents == FILES
    assert [file.path for file in files.omitted] == ["big.mat"]


def test_the_spec_is_read_before_the_file_limit_is_reached():
    files = {f"data/{index}.txt": b"1" for index in range(2100)} | {"z/y/lab.yaml": b"title: a"}
    contents = read_files(files).contents
    assert len(contents) == 2000
    assert "z/y/lab.yaml" in contents


@pytest.mark.parametrize("suffix", ["tar.gz", "tar.bz2", "tar.xz", "7z"])
def test_decompression_of_a_solid_archive_is_limited(suffix):
    content = BUILDERS[suffix]({"zeros.bin": bytes(200_000)})
    with pytest.raises(SizeLimitError):
        list_archive_entries(FileEntry("lab", len(content), lambda: content), ArchiveQuota(100_000))


def test_archives_are_opened_two_levels_deep():
    inner = build_7z({"lab.yaml": b"a", "third.zip": build_zip({"deep.yaml": b"b"})})
    files = read_files({"first.rar": build_rar({"second.7z": inner})})
    assert list(files.contents) == ["lab.yaml"]
    assert [file.path for file in files.omitted] == ["third.zip"]


@pytest.mark.parametrize("suffix", BUILDERS)
def test_a_corrupt_archive_does_not_affect_other_files(suffix):
    rng = random.Random(0)
    original = BUILDERS[suffix](FILES)
    for _ in range(20):
        content = bytearray(original[: rng.choice([len(original), rng.randrange(1, len(original))])])
        content[rng.randrange(len(content))] ^= 0xFF
        assert read_files({f"lab.{suffix}": content, "intact.yaml": b"a"}).contents["intact.yaml"] == b"a"


def test_a_password_is_reported():
    (omitted,) = read_files({"lab.7z": build_7z(FILES, password="1234")}).omitted
    assert "password" in omitted.reason


def test_a_missing_rar_backend_names_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(rarfile, "CURRENT_SETUP", None)
    (omitted,) = read_files({"lab.rar": build_rar({"lab.yaml": b"a"}, method=0x33)}).omitted
    assert all(text in omitted.reason for text in ("no program", "7-Zip", "brew install unar", "apt install unar"))
