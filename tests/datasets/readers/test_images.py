"""An image directory is read as labeled rows of one size."""

import numpy as np
import pytest
from PIL import Image

from labreport import InputError
from tests.support.datasets import encode_png, load_training_contexts
from tests.support.helpers import build_spec

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 2, 3), dtype=np.uint8)


@pytest.fixture
def dataset(workspace):
    workspace.write_file("faces/s2/9.png", encode_png(PIXELS[0]))
    workspace.write_file("faces/s2/10.PNG", encode_png(np.rot90(PIXELS[1]), orientation=6))
    workspace.write_file("faces/s10/1.png", encode_png(PIXELS[2].astype(np.uint16) * 257))
    workspace.write_file("faces/unlabeled.png", encode_png(np.dstack([PIXELS[3]] * 3)))
    workspace.write_file("faces/s2/._9.png", "macOS metadata")
    return {"images": workspace.path / "faces"}


@pytest.fixture
def mixed_size_dataset(workspace, dataset):
    workspace.write_file("faces/s10/2.png", encode_png(np.full((7, 7), 51, np.uint8)))
    return dataset


def test_images_are_upright_gray_rows_in_natural_order(dataset):
    (training_context,) = load_training_contexts({"d": dataset})
    assert pytest.approx(PIXELS.reshape(4, 6) / 255) == training_context.rows["d"].X
    assert training_context.rows["d"].y.tolist() == [0, 0, 1, -1]
    assert training_context.train.classes == ("s2", "s10")
    assert training_context.image_shape == (2, 3)


def test_images_of_different_sizes_require_size(workspace, mixed_size_dataset):
    assert "add `size: [2, 3]`" in workspace.get_error_message(build_spec("{images: faces}"))


def test_size_resizes_every_image(mixed_size_dataset):
    (training_context,) = load_training_contexts({"d": mixed_size_dataset | {"size": [4, 5]}})
    assert training_context.train.X[-1] == pytest.approx([0.2] * 20)


def test_size_must_match_that_of_the_training_images(mixed_size_dataset):
    datasets = {"d": mixed_size_dataset | {"size": [4, 5]}, "t": mixed_size_dataset | {"size": [5, 5]}}
    with pytest.raises(InputError, match="the training images are 4 × 5"):
        load_training_contexts(datasets, predict="t")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [(b"no", "damaged"), (b"P5 9000 9000 255 ", "limit"), (b"P5 90000 90000 255 ", "limit")],
)
def test_corrupt_or_oversized_image_is_rejected(workspace, dataset, content, expected_message):
    workspace.write_file("faces/s10/2.png", content)
    assert expected_message in workspace.get_error_message(build_spec("{images: faces}"))


def test_run_has_a_notice_of_skipped_image_files(workspace):
    for index, name in enumerate(["a/1.png", "a/2.png", "b/1.png", "b/2.png"]):
        Image.new("L", (2, 2), 50 * index).save(workspace.write_file(f"images/{name}", b""))
    workspace.write_file("images/a/notes.txt", "text")
    report = workspace.run_spec(build_spec("{images: images}", "{nearest_mean: }"))
    assert report.notices == ["dataset `d`: not read as images: `a/notes.txt`"]
