"""IDX files are read with or without gzip compression."""

import gzip
import struct

import numpy as np
import pytest

from tests.support.datasets import load_training_contexts
from tests.support.helpers import build_spec

pytestmark = pytest.mark.parametrize(("suffix", "compress"), [("", bytes), (".gz", gzip.compress)])


def write_idx_files(workspace, suffix, compress, shape, pixels):
    image_path = workspace.write_file(f"x-idx3-ubyte{suffix}", compress(struct.pack(">4I", 2051, *shape) + pixels))
    label_path = workspace.write_file(
        f"y.idx1-ubyte{suffix}", compress(struct.pack(">2I", 2049, 4) + bytes([7, 1, 1, 7]))
    )
    return image_path, label_path


def test_images_and_labels_are_read(workspace, suffix, compress):
    image_path, label_path = write_idx_files(workspace, suffix, compress, (4, 2, 3), bytes(range(24)))
    (training_context,) = load_training_contexts({"d": {"file": image_path, "label_file": label_path}})
    assert np.array_equal(training_context.train.X, np.arange(24).reshape(4, 6) / 255)
    assert training_context.train.y.tolist() == [1, 0, 0, 1]
    assert training_context.train.classes == ("1", "7")
    assert training_context.image_shape == (2, 3)


@pytest.mark.parametrize(("shape", "expected_message"), [((4, 2, 3), "header declares"), ((10**9, 28, 28), "limit")])
def test_invalid_shape_is_rejected(workspace, suffix, compress, shape, expected_message):
    image_path, label_path = write_idx_files(workspace, suffix, compress, shape, bytes(5))
    assert expected_message in workspace.get_error_message(
        build_spec(f"{{file: {image_path.name}, label_file: {label_path.name}}}")
    )
