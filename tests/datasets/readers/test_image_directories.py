"""Every entry of an image directory is read at full range, or is reported."""

import io

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from labreport import InputError
from labreport.authoring.check import format_plan_summary
from labreport.datasets.readers.images import read_images
from labreport.execution.loading import load_prepared_plan
from tests.support.helpers import build_spec

LEVELS = np.array([[0, 51], [102, 255]], dtype=np.uint8)
SPEC = build_spec("{images: faces}", "{knn: {k: 1}}", "figures: {}")


def encode_image(pixels, image_format="TIFF", **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, image_format, **options)
    return buffer.getvalue()


def write_images(directory, *contents):
    for name, content in zip("ab", contents, strict=True):
        directory.write_file(f"faces/{name}/1.tif", content)


def read_pixels(directory, size=None):
    table = read_images(directory.path / "faces", size)
    return np.array([column.numbers for column in table.columns]).T


@pytest.mark.parametrize("image_format", ["GIF", "PNG", "BMP", "TIFF", "PPM", "PCX", "SGI"])
@pytest.mark.parametrize("name", ["one", "one.wink", "one.txt"])
def test_image_is_identified_by_content(workspace, image_format, name):
    workspace.write_file(f"faces/a/{name}", encode_image(LEVELS, image_format))
    assert read_pixels(workspace).tolist() == [[0, 0.2, 0.4, 1]]


def test_entries_that_are_not_images_are_listed(workspace):
    write_images(workspace, encode_image(LEVELS), encode_image(255 - LEVELS))
    workspace.write_file("faces/a/notes", "BMI of the subjects, in the order of the files")
    workspace.write_file("faces/b/extra/2.png", encode_image(LEVELS, "PNG"))
    workspace.write_file("faces/b/._1.tif", "metadata")
    workspace.write_file("faces/README", "P1 is the first subject")
    assert "3 entries were not read as images: a/notes, b/extra/ and README." in workspace.run_spec(SPEC, "html").page
    assert "not read as images: a/notes, b/extra/, README" in format_plan_summary(
        load_prepared_plan(workspace.path / "lab.yaml", None)
    )


def test_truncated_image_without_extension_is_rejected(workspace, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)  # As WeasyPrint sets it.
    workspace.write_file("faces/a/one", b"P5 4 4 255 abc")
    with pytest.raises(InputError, match="one: this image is damaged"):
        read_pixels(workspace)


def test_file_with_several_frames_is_listed(workspace):
    stack = encode_image(LEVELS, save_all=True, append_images=[Image.fromarray(LEVELS)])
    write_images(workspace, stack, encode_image(255 - LEVELS))
    assert "only the first frame of a/1.tif" in workspace.run_spec(SPEC, "html").page


@pytest.mark.parametrize("size", [None, (1, 1)])
@pytest.mark.parametrize(
    ("dtype", "values", "divisor"),
    [
        ("<f4", [0.5, 900.25], 1),
        ("<f4", [-3.5, 0.25], 1),
        ("<u2", [200, 60_000], 65535),
        (">u2", [200, 60_000], 65535),
        ("<i4", [-200, 5_000_000], 65535),
    ],
)
def test_deep_images_share_one_scale_without_clipping(workspace, dtype, values, divisor, size):
    write_images(workspace, *(encode_image(np.full((2, 2), value, dtype)) for value in values))
    assert read_pixels(workspace, size)[:, 0] * divisor == pytest.approx(values)


def test_unsigned_32_bit_values_do_not_wrap(workspace):
    signed = encode_image(np.full((2, 2), 4_000_000_000, np.uint32).view(np.int32))
    tag = TiffImagePlugin.SAMPLEFORMAT.to_bytes(2, "little") + b"\3\0\1\0\0\0"
    workspace.write_file("faces/a/1.tif", signed.replace(tag + b"\2", tag + b"\1"))
    assert read_pixels(workspace)[0] * 65535 == pytest.approx([4e9] * 4)


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_pixel_types_without_common_scale_are_rejected(workspace, dtype):
    write_images(workspace, encode_image(LEVELS), encode_image(LEVELS.astype(dtype)))
    with pytest.raises(InputError, match="no common scale"):
        read_pixels(workspace)


def test_report_does_not_claim_unit_range_for_larger_values(workspace):
    write_images(workspace, *(encode_image(LEVELS.astype(np.float32) + offset) for offset in (0, 9)))
    assert "not limited to the range 0 to 1" in workspace.run_spec(SPEC, "html").page
